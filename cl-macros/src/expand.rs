//! `cl_kernel!`, from its tokens to its items.

use crate::check;
use crate::diagnostic::place;
use crate::emit;
use crate::family::Family;
use crate::input::{Input, UNUSED_CONSTANT};
use crate::interface::Interface;
use crate::manifest;
use crate::report::Report;
use cl_check::{Disk, Generics};
use proc_macro::{TokenStream, TokenTree};

pub fn expand(runtime: TokenStream, tokens: Vec<TokenTree>) -> TokenStream {
    let (mut report, disk) = (Report::default(), Disk(manifest::directory()));
    let input = Input::read(tokens, &disk, &mut report);
    let generics = input.settings.generic.generics();
    let outcome = check::run(&input, &generics, &disk);
    let families = Family::all(&outcome.interfaces, &generics);
    // After a wrong option or a missing file, the checker's errors would only follow from that one.
    let is_reliable = !report.has_errors() && !input.is_guessed;
    if is_reliable {
        for diagnostic in &outcome.diagnostics {
            place(diagnostic, &input, &mut report);
        }
    }
    if is_reliable && !report.has_errors() {
        report_missing_types(&outcome.interfaces, &generics, &input, &mut report);
    }
    if is_reliable && !report.has_errors() {
        for family in &families {
            if let Some(defect) = &family.defect {
                report.error_between(input.nearest(&family.first().location), defect);
            }
        }
        report_unused_constants(&outcome.interfaces, &input, &mut report);
        if families.is_empty() {
            report_no_kernel(&outcome.interfaces[0], &input, &mut report);
        }
    }
    let call = emit::Call {
        input: &input,
        generics: &generics,
        interfaces: &outcome.interfaces,
        families: &families,
        included: &outcome.included,
        disk: &disk,
        is_valid: is_reliable && !report.has_errors(),
    };
    emit::items(&call, runtime, report)
}

fn report_missing_types(
    interfaces: &[Interface],
    generics: &Generics,
    input: &Input,
    report: &mut Report,
) {
    for (index, parameter) in input.settings.generic.parameters.iter().enumerate() {
        for (position, choice) in parameter.choices.iter().enumerate() {
            let lacks_it = |(instance, interface): (usize, &Interface)| {
                generics.choice(instance, index) == position && interface.choices[index].is_none()
            };
            if interfaces.iter().enumerate().any(lacks_it) {
                report.error(choice.span.unwrap(), &choice.unknown());
            }
        }
    }
}

/// It is most likely misspelt, while the source goes on with a `#define` of its own.
fn report_unused_constants(interfaces: &[Interface], input: &Input, report: &mut Report) {
    for constant in &input.settings.constants {
        let name = constant.name.to_string();
        if interfaces
            .iter()
            .all(|one| one.unused_constants.contains(&name))
        {
            let message = format!("the source never mentions `{name}`");
            let level = input.settings.level(UNUSED_CONSTANT);
            report.lint(
                level,
                constant.name.span().unwrap(),
                UNUSED_CONSTANT,
                &message,
            );
        }
    }
}

fn report_no_kernel(interface: &Interface, input: &Input, report: &mut Report) {
    let (spans, help) = match &interface.last_helper {
        Some((name, location)) => (
            input.nearest(location),
            format!("to launch `{name}`, write `kernel void {name}(..)`"),
        ),
        None => (
            (input.anchor(), input.anchor()),
            "a kernel is a function such as `kernel void name(global float* x) { .. }`".to_owned(),
        ),
    };
    report.error_between(spans, &format!("this program has no kernel\nhelp: {help}"));
}
