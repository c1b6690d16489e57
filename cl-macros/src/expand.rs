//! `cl_kernel!`, from its tokens to its items.

use crate::diagnostic::place;
use crate::emit;
use crate::input::Input;
use crate::interface::Interface;
use crate::manifest;
use crate::report::Report;
use cl_check::Disk;
use proc_macro::{TokenStream, TokenTree};

pub fn expand(runtime: TokenStream, tokens: Vec<TokenTree>) -> TokenStream {
    let (mut report, disk) = (Report::default(), Disk(manifest::directory()));
    let input = Input::read(tokens, &disk, &mut report);
    let checked = cl_check::check(
        input.sources.clone(),
        &input.settings.options,
        &disk,
        Interface::of,
    );
    // After a wrong option or a missing file, the checker's errors would only follow from that one.
    let is_reliable = !report.has_errors() && !input.is_guessed;
    let is_valid = is_reliable && checked.accepted();
    if is_reliable {
        for diagnostic in &checked.diagnostics {
            place(diagnostic, &input, &mut report);
        }
    }
    let interface = checked.output.unwrap_or_default();
    if is_valid && interface.kernels.is_empty() {
        report_no_kernel(&interface, &input, &mut report);
    }
    let call = emit::Call {
        input: &input,
        interface: &interface,
        included: &checked.included,
        disk: &disk,
        is_valid,
    };
    emit::items(&call, runtime, report)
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
