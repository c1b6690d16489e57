//! Checks the types of arguments that no generated function has checked.

use crate::dynamic::{data_type, rust_type};
use crate::program::plan::KernelPlan;
use crate::{DeviceType, Result};
use cl_check::{Access, ImageKind, Parameter, ParameterKind, RecordShape, Shape};

/// How many of a struct's fields a message lists.
const LISTED_FIELDS: usize = 16;

/// What is left of an argument's Rust type.
#[derive(Clone, Copy)]
pub struct ArgumentType {
    pub(super) class: Class,
    pub(super) is_mutable: bool,
    /// The name of the type; for an image, of its pixels.
    pub(super) name: &'static str,
}

#[derive(Clone, Copy)]
pub enum Class {
    Value(Data),
    Buffer(Data),
    Local(Data),
    Image(ImageKind),
    Sampler,
}

#[derive(Clone, Copy)]
pub struct Data {
    layout: u64,
    size: usize,
}

impl Data {
    fn of<T: DeviceType>() -> Self {
        Self {
            layout: T::LAYOUT,
            size: size_of::<T>(),
        }
    }
}

impl Class {
    pub fn value<T: DeviceType>() -> Self {
        Self::Value(Data::of::<T>())
    }

    pub fn buffer<T: DeviceType>() -> Self {
        Self::Buffer(Data::of::<T>())
    }

    pub fn local<T: DeviceType>() -> Self {
        Self::Local(Data::of::<T>())
    }
}

/// The parameters of a signature for the kernel, if the arguments fit it.
pub fn signature(plan: &KernelPlan, types: &[ArgumentType]) -> Result<Vec<(u64, bool)>> {
    if types.len() != plan.parameters.len() {
        return Err(plan.refusal(wrong_count(plan, types.len())));
    }
    let mut parameters = Vec::with_capacity(types.len());
    for (position, (parameter, given)) in plan.parameters.iter().zip(types).enumerate() {
        let declared = &parameter.declared;
        if let Err(advice) = check(&declared.kind, given) {
            return Err(plan.refusal(format_args!(
                "argument {}, for `{}`, must be `{}`, but it is `{}`{advice}",
                position + 1,
                named(declared),
                rust_type(&declared.kind),
                given.spelling()
            )));
        }
        parameters.push((declared.kind.fingerprint(), given.is_mutable));
    }
    Ok(parameters)
}

/// Its name, or its type if it has none.
fn named(parameter: &Parameter) -> &str {
    match parameter.name.as_str() {
        "" => parameter.declaration.trim_end(),
        name => name,
    }
}

#[cold]
fn wrong_count(plan: &KernelPlan, given: usize) -> String {
    let declared = plan.parameters.iter().map(|parameter| &parameter.declared);
    let declarations: Vec<&str> = declared.clone().map(|one| &*one.declaration).collect();
    let missing: Vec<&str> = declared.skip(given).map(named).collect();
    let count = declarations.len();
    let mut message = format!(
        "it takes {count} argument{} ({}), but was given {given}",
        if count == 1 { "" } else { "s" },
        declarations.join(", ")
    );
    if !missing.is_empty() {
        message += &format!("; there is none for `{}`", missing.join("`, `"));
    }
    message
}

/// The error is the end of the message, which may be empty.
fn check(kind: &ParameterKind, given: &ArgumentType) -> Result<(), String> {
    let is_written = match (kind, given.class) {
        (ParameterKind::Value(shape), Class::Value(data))
        | (ParameterKind::Local(shape), Class::Local(data)) => {
            check_data(shape, data)?;
            false
        }
        (
            ParameterKind::Buffer {
                element,
                is_written,
                ..
            },
            Class::Buffer(data),
        ) => {
            check_data(element, data)?;
            *is_written
        }
        (ParameterKind::Image(wanted, access), Class::Image(kind)) if *wanted == kind => {
            *access != Access::Read
        }
        (ParameterKind::Sampler, Class::Sampler) => false,
        _ => return Err(String::new()),
    };
    if is_written && !given.is_mutable {
        return Err("; the kernel writes to it, so it must be mutable".to_owned());
    }
    Ok(())
}

fn check_data(shape: &Shape, data: Data) -> Result<(), String> {
    match shape {
        Shape::Opaque => Ok(()),
        _ if shape.fingerprint() == data.layout => Ok(()),
        Shape::Record(record) => Err(format!(
            "; the layouts differ: the Rust type has {} bytes, and the kernel's {}, with {}",
            data.size,
            record.size,
            fields(record)
        )),
        Shape::Number(scalar, 1) => Err(format!("; the kernel has `{}`", scalar.name())),
        Shape::Number(scalar, lanes) => Err(format!("; the kernel has `{}{lanes}`", scalar.name())),
        _ => Err(String::new()),
    }
}

fn fields(record: &RecordShape) -> String {
    let mut parts = Vec::new();
    for field in record.fields.iter().take(LISTED_FIELDS) {
        let ty = data_type(&field.shape);
        parts.push(format!("`{}: {ty}` at byte {}", field.name, field.offset));
    }
    if record.fields.len() > LISTED_FIELDS {
        parts.push("and more".to_owned());
    }
    parts.join(", ")
}

impl ArgumentType {
    fn spelling(&self) -> String {
        let name = without_paths(self.name);
        match self.class {
            Class::Image(kind) if self.is_mutable => format!("&mut {kind:?}<{name}>"),
            Class::Image(kind) => format!("&{kind:?}<{name}>"),
            _ => name,
        }
    }
}

/// `Buffer<Body>` for `cl_runtime::memory::buffer::Buffer<app::Body>`.
fn without_paths(type_name: &str) -> String {
    let is_in_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | '{' | '}');
    let mut short = String::new();
    for part in type_name.split("::") {
        short.truncate(short.trim_end_matches(is_in_path).len());
        short += part;
    }
    short
}
