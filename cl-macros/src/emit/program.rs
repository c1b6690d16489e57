//! The static that holds a program's sources.

use super::Call;
use super::code::{ALLOW, Code, RT};
use crate::input::RustConstant;
use cl_check::{Shape, Source};
use proc_macro::Literal;
use std::ffi::OsString;

pub fn static_name(call: &Call) -> String {
    call.input
        .settings
        .program
        .as_ref()
        .map_or_else(|| "__CL_PROGRAM".to_owned(), ToString::to_string)
}

/// Writes the static, and the kernels' `implementations` where they can see it.
pub fn write(call: &Call, implementations: &str, code: &mut Code) {
    let value = match rust_side(call, code) {
        Some(rust_side) => format!("__with({}, {rust_side})", embedded(call)),
        None => format!("__new({})", embedded(call)),
    };
    let value = format!("{RT}::Program = {RT}::Program::{value}");
    let private = match &call.input.settings.program {
        Some(name) => {
            let name = code.name_at(&name.to_string(), name.span().unwrap());
            code.push(&format!(
                "#[doc = \"An OpenCL program.\"] {ALLOW} pub static {name}: {value};"
            ));
            String::new()
        }
        None => format!("static {}: {value};", static_name(call)),
    };
    // Including a file is what makes Cargo rebuild when it changes.
    let paths = call
        .input
        .files()
        .chain(call.included.iter().map(|(path, _)| path.as_str()));
    let tracked: String = paths
        .filter_map(|path| call.disk.0.join(path).into_os_string().into_string().ok())
        .map(|path| format!("const _: &[u8] = ::core::include_bytes!({path:?});"))
        .collect();
    code.push(&format!(
        "{ALLOW} const _: () = {{ {private} {tracked} {implementations} }};"
    ));
}

/// The generic parameters and the constants, if it has any.
fn rust_side(call: &Call, code: &mut Code) -> Option<String> {
    let mut generics = String::new();
    for parameter in &call.generics.0 {
        generics += &format!("({:?}, &{:?}),", parameter.name, parameter.types);
    }
    let mut constants = String::new();
    for constant in &call.input.settings.constants {
        constants += &rust_constant(constant, code);
    }
    (!generics.is_empty() || !constants.is_empty()).then(|| {
        format!(
            "&{RT}::__private::RustSide {{ generics: &[{generics}], constants: &[{constants}] }}"
        )
    })
}

/// A constant is evaluated by rustc, so that a panic or an overflow in it fails the build.
fn rust_constant(constant: &RustConstant, code: &mut Code) -> String {
    let ty = code.hole(constant.ty.clone().into());
    let value = code.hole(constant.value.clone().into());
    let mut statement = format!("__numbers.push({RT}::__private::Number::text(*__part));");
    let mut shape = Some(&constant.shape);
    while let Some(whole @ (Shape::Array(..) | Shape::Number(_, 2..))) = shape {
        statement = format!("for __part in __part.iter() {{ {statement} }}");
        shape = match whole {
            Shape::Array(element, _) => Some(element),
            _ => None,
        };
    }
    format!(
        "{RT}::__private::Constant {{ name: \"{}\", template: {:?}, numbers: |__numbers| {{ \
            static __VALUE: {ty} = {value}; let __part = &__VALUE; {statement} \
        }} }},",
        constant.name,
        constant.template(),
    )
}

fn file_positions(call: &Call, sources: &[Source]) -> Vec<usize> {
    let mut positions = Vec::new();
    for (position, source) in sources.iter().enumerate() {
        if call.input.files().any(|path| path == source.name) {
            positions.push(position);
        }
    }
    positions
}

/// Where reloading looks for the files. A build that hides its paths leaves it to the current
/// directory.
fn directory<'a>(call: &Call<'a>) -> &'a str {
    let is_remap = |argument: OsString| {
        argument
            .as_encoded_bytes()
            .starts_with(b"--remap-path-prefix")
    };
    if std::env::args_os().any(is_remap) {
        return "";
    }
    call.disk.0.to_str().unwrap_or_default()
}

fn embedded(call: &Call) -> String {
    let options = &call.input.settings.options;
    let (sources, included) = if call.is_valid {
        (&call.input.sources[..], call.included)
    } else {
        (&[][..], &[][..])
    };
    let files = file_positions(call, sources);
    let directory = if files.is_empty() && included.is_empty() {
        ""
    } else {
        directory(call)
    };
    let sources: String = sources
        .iter()
        .map(|source| {
            format!(
                "({:?}, {}, &{:?}),",
                source.name,
                Literal::string(&source.text),
                source.line_marks
            )
        })
        .collect();
    let included: String = included
        .iter()
        .map(|(path, text)| format!("({path:?}, {}),", Literal::string(text)))
        .collect();
    let mut lint_levels = String::new();
    for (lint, level) in &options.lint_levels {
        let lint = match lint {
            Some(lint) => format!("Some({RT}::__private::Lint::{lint:?})"),
            None => "None".to_owned(),
        };
        lint_levels +=
            &format!("(::core::option::Option::{lint}, {RT}::__private::Level::{level:?}),");
    }
    format!(
        "{RT}::__private::Embedded {{ sources: &[{sources}], included: &[{included}], \
         standard: {:?}, \
         defines: &{:?}, include_dirs: &{:?}, driver_options: &{:?}, lint_levels: \
         &[{lint_levels}], \
         files: &{files:?}, directory: {directory:?} }}",
        options.standard.name(),
        options.defines,
        options.include_dirs,
        options.driver_options,
    )
}
