//! The function and the module of one kernel.

use super::code::{ALLOW, Code, RT};
use super::docs;
use super::names::Names;
use super::rust_type::scalar_name;
use super::types::Types;
use crate::input::Input;
use crate::interface::{Kernel, Safety};
use cl_check::{Access, ConstantValue, KernelConstant, Parameter, ParameterKind, Scalar, Shape};
use proc_macro::Span;

pub struct Function<'a> {
    pub kernel: &'a Kernel,
    /// Its name in Rust.
    pub name: &'a str,
    /// Its position among the program's kernels.
    pub index: usize,
    pub is_valid: bool,
}

impl Function<'_> {
    /// Writes the function and the module. `span` is that of the kernel's name in inline code.
    pub fn write(&self, span: Option<Span>, types: &mut Types, code: &mut Code) {
        let (kernel, module) = (self.kernel, self.name);
        let (mut parameters, mut arguments) = (String::new(), String::new());
        for (parameter, name) in kernel
            .parameters
            .iter()
            .zip(parameter_names(&kernel.parameters))
        {
            let (ty, constructor) = self.passing(parameter, types);
            parameters += &format!("{name}: {ty},");
            arguments += &match constructor {
                Some(constructor) => format!("{RT}::__private::Argument::{constructor}({name}),"),
                None => format!("__values.push({name}),"),
            };
        }
        let body = if self.is_valid {
            format!(
                "let mut __values = {RT}::__private::Bytes::new(); let __arguments = [{arguments}]; \
                 {RT}::Launch::__new(__arguments, __values)"
            )
        } else {
            "::core::unreachable!()".to_owned()
        };
        let name = span.map_or_else(|| module.to_owned(), |span| code.name_at(module, span));
        code.push(&format!(
            "{} {ALLOW} #[inline] pub fn {name}<'a>({parameters}) -> {RT}::Launch<'a, {module}::Kernel> {{ {body} }}",
            docs::of_kernel(kernel)
        ));

        let names = Names::default().distinct(
            kernel
                .constants
                .iter()
                .map(|constant| constant.name.clone()),
        );
        let constants: String = kernel
            .constants
            .iter()
            .zip(names)
            .map(|(value, name)| constant(value, &name))
            .collect();
        code.push(&format!(
            "#[doc = \"The constants that the kernel `{}` uses.\"] {ALLOW} pub mod {module} {{ \
             #[doc = \"Stands for the kernel in the type of its launches.\"] pub enum Kernel {{}} {constants} }}",
            kernel.name.escape_debug()
        ));
    }

    /// The Rust type of a parameter, and the constructor of its argument unless it goes by value.
    fn passing(&self, parameter: &Parameter, types: &mut Types) -> (String, Option<&'static str>) {
        let mut name =
            |shape| types.parameter(shape, &format!("{}_{}", self.kernel.name, parameter.name));
        let reference = if takes_mut(&parameter.kind) {
            "&'a mut"
        } else {
            "&'a"
        };
        match &parameter.kind {
            ParameterKind::Value(Shape::Unknown) => ("impl ::core::marker::Sized".to_owned(), None),
            ParameterKind::Value(shape) => (name(shape), None),
            ParameterKind::Buffer {
                element,
                is_written,
                ..
            } => (
                format!("{reference} {RT}::Slice<{}>", name(element)),
                Some(if *is_written { "buffer_mut" } else { "buffer" }),
            ),
            ParameterKind::Local(element) => {
                (format!("{RT}::Local<{}>", name(element)), Some("local"))
            }
            ParameterKind::Image(kind, access) => {
                let constructor = if *access == Access::Read {
                    "image"
                } else {
                    "image_mut"
                };
                (
                    format!("{reference} {RT}::{kind:?}<impl {RT}::Pixel>"),
                    Some(constructor),
                )
            }
            ParameterKind::Sampler => (format!("&'a {RT}::Sampler"), Some("sampler")),
        }
    }

    /// The implementation of `Kernel` for its marker type, given the name of the program's static.
    pub fn implementations(&self, program: &str) -> String {
        let (kernel, index, marker) = (self.kernel, self.index, format!("{}::Kernel", self.name));
        let kinds = || kernel.parameters.iter().map(|parameter| &parameter.kind);
        let parameters: Vec<(u64, bool)> = kinds()
            .map(|kind| (kind.fingerprint(), takes_mut(kind)))
            .collect();
        let bytes: u64 = kinds()
            .map(|kind| {
                if let ParameterKind::Value(shape) = kind {
                    shape.size()
                } else {
                    0
                }
            })
            .sum();
        let (name, count) = (&kernel.name, parameters.len());
        format!(
            "impl {RT}::__private::Generated for {marker} {{ \
                type Arguments<'a> = [{RT}::__private::Argument<'a>; {count}]; \
                type Values = {RT}::__private::Bytes<{bytes}>; \
                const SIGNATURE: &'static {RT}::__private::KernelSignature<'static> = \
                    &{RT}::__private::KernelSignature {{ name: {name:?}, index: {index}, parameters: &{parameters:?} }}; \
                #[inline] fn program() -> &'static {RT}::Program {{ &{program} }} \
            }}"
        )
    }

    /// The implementation of `SafeKernel`. For a kernel without a safe launch it has a bound that never holds, whose
    /// message gives the reason.
    pub fn safety(&self, input: &Input, code: &mut Code) -> String {
        let (name, marker) = (&self.kernel.name, format!("{}::Kernel", self.name));
        let (place, reason) = match &self.kernel.safety {
            Safety::Unsafe(unsafety) if self.is_valid => (&unsafety.location, &unsafety.reason),
            _ => return format!("impl {RT}::SafeKernel for {marker} {{}}"),
        };
        let message = format!(
            "kernel `{name}` has no safe launch: {reason}, at {}:{}",
            place.file, place.line
        );
        let message = message.replace('{', "{{").replace('}', "}}");
        // The binder keeps rustc from judging the bound before a launch asks for it. With the marker as the bound's
        // subject, rustc would print the message of `SafeKernel` instead.
        let [definition, keyword, rest] = [
            "pub trait HasCheckedBounds {}".to_owned(),
            "impl".to_owned(),
            format!("for {marker} where for<'x> ({marker},): HasCheckedBounds {{}}"),
        ]
        .map(|text| code.located(&text, input.nearest(place).0));
        format!(
            "const _: () = {{ \
                #[diagnostic::on_unimplemented(message = {message:?}, label = \"its accesses cannot be checked\", \
                    note = \"change that line, or call `launch_unchecked` in an `unsafe` block\")] \
                {definition} {keyword} {RT}::SafeKernel {rest} \
            }};"
        )
    }
}

fn takes_mut(kind: &ParameterKind) -> bool {
    matches!(
        kind,
        ParameterKind::Buffer {
            is_written: true,
            ..
        } | ParameterKind::Image(_, Access::Write | Access::ReadWrite)
    )
}

/// A parameter `N` would be read as a pattern where the user has a `const N`, so capitals become small letters.
fn parameter_names(parameters: &[Parameter]) -> Vec<String> {
    let mut names = Names::default();
    names.reserve(&["__values", "__arguments"]);
    names.distinct(
        parameters
            .iter()
            .enumerate()
            .map(|(index, parameter)| match &parameter.name {
                name if name.is_empty() => format!("argument{index}"),
                name if name.starts_with(char::is_uppercase) => name.to_lowercase(),
                name => name.clone(),
            }),
    )
}

fn constant(constant: &KernelConstant, name: &str) -> String {
    let (ty, value) = match (constant.scalar, constant.value) {
        (Scalar::Bool, value) => (
            "bool".to_owned(),
            (value != ConstantValue::Integer(0)).to_string(),
        ),
        (Scalar::Half, _) if !cfg!(feature = "half") => return String::new(),
        (Scalar::Half, ConstantValue::Float(value)) => (
            scalar_name(Scalar::Half),
            format!("{RT}::half::f16::from_f64_const({})", float(value, "f64")),
        ),
        (Scalar::Float, ConstantValue::Float(value)) if (value as f32).is_finite() => {
            ("f32".to_owned(), format!("{:?}", value as f32))
        }
        (Scalar::Float, ConstantValue::Float(value)) => {
            ("f32".to_owned(), float(f64::from(value as f32), "f32"))
        }
        (scalar, ConstantValue::Float(value)) => (scalar_name(scalar), float(value, "f64")),
        (scalar, ConstantValue::Integer(value)) if scalar.is_float() => {
            (scalar_name(scalar), format!("{value}.0"))
        }
        (scalar, ConstantValue::Integer(value)) => (scalar_name(scalar), value.to_string()),
    };
    format!(
        "#[doc = \"`{}` in the OpenCL C source.\"] pub const {name}: {ty} = {value};",
        constant.name.escape_debug()
    )
}

fn float(value: f64, ty: &str) -> String {
    match value {
        f64::INFINITY => format!("{ty}::INFINITY"),
        f64::NEG_INFINITY => format!("{ty}::NEG_INFINITY"),
        _ if value.is_nan() => format!("{ty}::NAN"),
        _ => format!("{value:?}"),
    }
}
