//! Writes the Rust items of a program.

mod clash;
mod code;
mod constants;
mod docs;
mod generics;
mod given;
mod kernel;
mod layout;
mod names;
mod program;
mod record;
mod rust_type;
mod signature;
mod traits;
mod types;
mod varying;

use crate::family::Family;
use crate::input::Input;
use crate::interface::Interface;
use crate::neighbours::Neighbours;
use crate::report::Report;
use cl_check::{Disk, Generics};
use code::Code;
use generics::Spelling;
use names::Names;
use proc_macro::TokenStream;
use signature::Signature;
use types::Types;
use varying::VaryingTypes;

/// A macro call and what the checker made of it.
pub struct Call<'a> {
    pub input: &'a Input,
    pub generics: &'a Generics,
    /// One for each instance.
    pub interfaces: &'a [Interface],
    pub families: &'a [Family<'a>],
    /// The paths and texts of the included files.
    pub included: &'a [(String, String)],
    pub disk: &'a Disk,
    /// Whether it can run. If not, its items only keep the code that uses them free of further
    /// errors.
    pub is_valid: bool,
}

pub fn items(call: &Call, runtime: TokenStream, mut report: Report) -> TokenStream {
    let mut code = Code::new(runtime);
    let mut names = Names::default();
    let mut neighbours = Neighbours::of(call.input.first_token);
    let declared = &call.input.settings.generic.parameters;
    let spelling = Spelling::new(call.generics, declared, &mut names, &mut neighbours);
    let kernel_names = names.distinct(call.families.iter().map(|one| one.first().name.clone()));
    let types = Types::new(call, names, &mut code);
    let mut varying = VaryingTypes::new(call, &spelling, types, &mut report);

    let mut implementations = String::new();
    for (family, name) in call.families.iter().zip(&kernel_names) {
        if !neighbours.claim(name) {
            continue;
        }
        let function = kernel::Function {
            call,
            spelling: &spelling,
            family,
            signature: Signature::of(family, call.generics, &mut varying),
            name,
        };
        implementations += &function.write(&varying.traits, &mut code);
        if std::mem::take(&mut varying.types.lacks_half) && !report.has_errors() {
            report_half(family, call.input, &mut report);
        }
    }
    program::write(call, &implementations, &mut code);
    track_strings(call, &mut code);
    if let Some(message) = clash::settle(&spelling, &mut varying, &mut neighbours) {
        report.error(call.input.anchor(), &message);
    }
    varying.traits.write(&mut code);

    let mut types = varying.types;
    types.write_records(call, &mut code, &mut report);
    let mut items = report.finish(types.error_alias());
    items.extend(code.finish());
    items
}

fn report_half(family: &Family, input: &Input, report: &mut Report) {
    let kernel = family.first();
    let message = format!(
        "`{}` takes `half` data, which needs the `half` feature of cl-kernel\n\
         help: add `features = [\"half\"]` to the dependency in Cargo.toml",
        kernel.name
    );
    report.error_between(input.nearest(&kernel.location), &message);
}

/// Cargo rebuilds when something changes that rustc itself has read.
fn track_strings(call: &Call, code: &mut Code) {
    let dependencies = &call.input.settings.dependencies;
    for name in &dependencies.variables {
        code.push(&format!("const _: &str = ::core::env!({name:?});"));
    }
    for path in &dependencies.files {
        let path = call.disk.0.join(path).to_string_lossy().into_owned();
        code.push(&format!(
            "const _: &[u8] = ::core::include_bytes!({path:?});"
        ));
    }
}
