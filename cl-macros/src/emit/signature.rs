//! The parameters of a kernel's Rust function.

use super::code::RT;
use super::names::Names;
use super::rust_type::Type;
use super::varying::{Hint, Varying, VaryingTypes};
use crate::family::Family;
use crate::instances::Parameters;
use cl_check::{Access, Generics, Parameter, ParameterKind, Shape};

pub struct Signature {
    /// The generic parameters that make a difference to the kernel.
    pub generic: Parameters,
    pub parameters: Vec<RustParameter>,
}

pub struct RustParameter {
    pub name: String,
    pub ty: String,
    /// The constructor of its argument, unless it goes by value.
    pub constructor: Option<&'static str>,
    /// Whether any instance writes to it.
    pub takes_mut: bool,
}

impl Signature {
    pub fn of(family: &Family, generics: &Generics, types: &mut VaryingTypes) -> Self {
        let first = family.first();
        let mut data = Vec::new();
        let mut generic = Parameters::default();
        let mut inferred = Parameters::default();
        let mut has_errors = family.defect.is_some();
        for position in 0..first.parameters.len() {
            let shapes = family.instances.iter();
            let shapes: Vec<&Shape> = shapes
                .filter_map(|one| shape(&one.parameters[position].kind))
                .collect();
            let varying = data_type(family, position, &shapes, types);
            has_errors |= shapes.contains(&&Shape::Unknown);
            generic |= varying.mentions;
            inferred |= varying.infers;
            data.push(varying);
        }
        // Otherwise rustc would ask for a parameter that only the broken type could have told it.
        if !has_errors {
            generic |= family.changing(generics);
        }
        infer_the_rest(&first.parameters, &mut data, inferred, types);

        let mut parameters = Vec::new();
        let names = parameter_names(&first.parameters);
        for (position, (name, varying)) in names.into_iter().zip(data).enumerate() {
            let mut instances = family.instances.iter();
            let takes_mut = instances.any(|one| is_written(&one.parameters[position].kind));
            let (ty, constructor) =
                passing(&first.parameters[position].kind, varying.ty.name, takes_mut);
            parameters.push(RustParameter {
                name,
                ty,
                constructor,
                takes_mut,
            });
        }
        Self {
            generic,
            parameters,
        }
    }
}

fn shape(kind: &ParameterKind) -> Option<&Shape> {
    match kind {
        ParameterKind::Value(shape)
        | ParameterKind::Local(shape)
        | ParameterKind::Buffer { element: shape, .. } => Some(shape),
        ParameterKind::Image(..) | ParameterKind::Sampler => None,
    }
}

/// The type of a parameter's value, elements or pixels.
fn data_type(
    family: &Family,
    position: usize,
    shapes: &[&Shape],
    types: &mut VaryingTypes,
) -> Varying {
    let kernel = family.first();
    let parameter = &kernel.parameters[position];
    let any = |bound: &str| Varying::fixed(Type::plain(format!("impl {bound}"), 1));
    let is_unknown = shapes.contains(&&Shape::Unknown)
        || family.defect.is_some() && shapes.iter().any(|&shape| shape != shapes[0]);
    match parameter.kind {
        ParameterKind::Image(..) | ParameterKind::Sampler => any(&format!("{RT}::Pixel")),
        ParameterKind::Value(_) if is_unknown => any("::core::marker::Sized"),
        _ if is_unknown || shapes.iter().all(|&shape| *shape == Shape::Opaque) => {
            any(&format!("{RT}::DeviceType"))
        }
        _ => {
            let hint = Hint {
                word: kernel.type_words.get(position).map_or("", String::as_str),
                fallback: &format!("{}_{}", kernel.name, parameter.name),
            };
            types.of(shapes, hint)
        }
    }
}

/// rustc cannot tell `T` from a `T::Vector4`, so where nothing else tells it, one argument is asked
/// the other way round. A buffer comes first: its type is known, and that of a `.into()` is not.
fn infer_the_rest(
    parameters: &[Parameter],
    data: &mut [Varying],
    mut inferred: Parameters,
    types: &mut VaryingTypes,
) {
    for wants_buffer in [true, false] {
        for (parameter, varying) in parameters.iter().zip(&mut *data) {
            let is_wanted = match parameter.kind {
                ParameterKind::Buffer { .. } => wants_buffer,
                ParameterKind::Value(_) => !wants_buffer,
                _ => false,
            };
            if is_wanted
                && !inferred.includes(varying.mentions)
                && let Some(inverted) = types.inverted(varying)
            {
                varying.ty.name = inverted;
                inferred |= varying.mentions;
            }
        }
    }
}

/// The Rust type of a parameter with this type of data, and the constructor of its argument.
fn passing(kind: &ParameterKind, data: String, takes_mut: bool) -> (String, Option<&'static str>) {
    let reference = if takes_mut { "&'a mut" } else { "&'a" };
    match kind {
        ParameterKind::Value(_) => (data, None),
        ParameterKind::Buffer { .. } => (
            format!("{reference} {RT}::Slice<{data}>"),
            Some(if takes_mut { "buffer_mut" } else { "buffer" }),
        ),
        ParameterKind::Local(_) => (format!("{RT}::Local<{data}>"), Some("local")),
        ParameterKind::Image(kind, _) => (
            format!("{reference} {RT}::{kind:?}<{data}>"),
            Some(if takes_mut { "image_mut" } else { "image" }),
        ),
        ParameterKind::Sampler => (format!("&'a {RT}::Sampler"), Some("sampler")),
    }
}

fn is_written(kind: &ParameterKind) -> bool {
    match kind {
        ParameterKind::Buffer { is_written, .. } => *is_written,
        ParameterKind::Image(_, access) => *access != Access::Read,
        _ => false,
    }
}

/// A parameter `N` would be read as a pattern where the user has a `const N`, so capitals become
/// small letters.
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
