//! A kernel's parameter, as a program can inspect it.

use cl_check::{Access, ParameterKind, Scalar, Shape};

/// A parameter of an [`AnyKernel`](crate::AnyKernel).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    name: String,
    declaration: String,
    rust_type: String,
}

impl Parameter {
    pub(super) fn new(declared: &cl_check::Parameter) -> Self {
        Self {
            name: declared.name.clone(),
            declaration: declared.declaration.trim_end().to_owned(),
            rust_type: rust_type(&declared.kind),
        }
    }

    /// Its name, which is empty if it has none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its declaration in OpenCL C, such as `global const float* x`.
    pub fn declaration(&self) -> &str {
        &self.declaration
    }

    /// The type of its argument, such as `f32`, `&Buffer<Float4>`, `&mut Buffer<u8>` or `Local<i32>`.
    /// A struct has its name in the source, and `_` stands for any type.
    pub fn rust_type(&self) -> &str {
        &self.rust_type
    }
}

pub fn rust_type(kind: &ParameterKind) -> String {
    match kind {
        ParameterKind::Value(shape) => data_type(shape),
        ParameterKind::Buffer {
            element,
            is_written,
            ..
        } => {
            let reference = if *is_written { "&mut " } else { "&" };
            format!("{reference}Buffer<{}>", data_type(element))
        }
        ParameterKind::Local(element) => format!("Local<{}>", data_type(element)),
        ParameterKind::Image(kind, Access::Read) => format!("&{kind:?}<_>"),
        ParameterKind::Image(kind, _) => format!("&mut {kind:?}<_>"),
        ParameterKind::Sampler => "&Sampler".to_owned(),
    }
}

pub fn data_type(shape: &Shape) -> String {
    match shape {
        Shape::Number(scalar, 1) => scalar_type(*scalar).to_owned(),
        Shape::Number(scalar, lanes) => {
            let (initial, rest) = scalar.name().split_at(1);
            format!("{}{rest}{lanes}", initial.to_uppercase())
        }
        Shape::Array(element, length) => format!("[{}; {length}]", data_type(element)),
        Shape::Record(record) if record.name.is_empty() => "{unnamed}".to_owned(),
        Shape::Record(record) => record.name.clone(),
        Shape::Opaque | Shape::Unknown => "_".to_owned(),
    }
}

fn scalar_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Char => "i8",
        Scalar::Bool | Scalar::Uchar => "u8",
        Scalar::Short => "i16",
        Scalar::Ushort => "u16",
        Scalar::Int => "i32",
        Scalar::Uint => "u32",
        Scalar::Long => "i64",
        Scalar::Ulong => "u64",
        Scalar::Half => "f16",
        Scalar::Float => "f32",
        Scalar::Double => "f64",
    }
}
