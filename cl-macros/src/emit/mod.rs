//! Writes the Rust items of a program.

mod code;
mod docs;
mod given;
mod kernel;
mod layout;
mod names;
mod program;
mod record;
mod rust_type;
mod types;

use crate::input::Input;
use crate::interface::Interface;
use crate::neighbours::Neighbours;
use crate::report::Report;
use cl_check::Disk;
use code::Code;
use names::Names;
use proc_macro::TokenStream;
use types::Types;

/// A macro call and what the checker made of it.
pub struct Call<'a> {
    pub input: &'a Input,
    pub interface: &'a Interface,
    /// The paths and texts of the included files.
    pub included: &'a [(String, String)],
    pub disk: &'a Disk,
    /// Whether it can run. If not, its items only keep the code that uses them free of further errors.
    pub is_valid: bool,
}

pub fn items(call: &Call, runtime: TokenStream, mut report: Report) -> TokenStream {
    let mut code = Code::new(runtime);
    let mut names = Names::default();
    let kernels = &call.interface.kernels;
    let kernel_names = names.distinct(kernels.iter().map(|kernel| kernel.name.clone()));
    let mut types = Types::new(call, names, &mut code);
    let mut neighbours = Neighbours::of(call.input.first_token);
    let mut implementations = String::new();
    for (index, (kernel, name)) in kernels.iter().zip(&kernel_names).enumerate() {
        if !neighbours.claim(name) {
            continue;
        }
        let own_name = call.input.tokens_at(&kernel.location).map(|spans| spans.0);
        let function = kernel::Function {
            kernel,
            name,
            index,
            is_valid: call.is_valid,
        };
        function.write(own_name, &mut types, &mut code);
        implementations += &function.implementations(&program::static_name(call));
        implementations += &function.safety(call.input, &mut code);
        if std::mem::take(&mut types.lacks_half) && !report.has_errors() {
            let message = format!(
                "`{}` takes `half` data, which needs the `half` feature of cl-kernel\n\
                 help: add `features = [\"half\"]` to the dependency in Cargo.toml",
                kernel.name
            );
            report.error_between(call.input.nearest(&kernel.location), &message);
        }
    }
    program::write(call, &implementations, &mut code);
    track_strings(call, &mut code);
    let shared = types.yield_to(&mut neighbours);
    if let Some(message) = neighbours.clash(&shared) {
        report.error(call.input.anchor(), &message);
    }
    types.write_records(call, &mut code, &mut report);
    let mut items = report.finish(types.error_alias());
    items.extend(code.finish());
    items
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
