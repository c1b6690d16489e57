//! A kernel's parameters.

use super::layout;
use super::shape::{Shape, Shapes};
use crate::base::handle::Handle;
use crate::base::text::token::TokenId;
use crate::base::types::{Access, ImageKind, Kind, Space, Types};
use crate::facts::origins::{Object, Origins};
use crate::facts::reach::Reach;
use crate::front::syntax::Syntax;
use crate::front::tree::Variable;
use crate::ir::{Function, Module};

/// How a kernel takes one argument.
#[derive(Clone, Debug, PartialEq)]
pub enum ParameterKind {
    /// By value.
    Value(Shape),
    /// A pointer into global or constant memory.
    Buffer {
        /// What it points to.
        element: Shape,
        /// Whether it is in constant memory.
        is_constant: bool,
        /// Whether the kernel may write through it.
        is_written: bool,
    },
    /// A pointer into local memory.
    Local(Shape),
    /// An image.
    Image(ImageKind, Access),
    /// A sampler.
    Sampler,
}

/// A kernel's parameter.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name, which is empty if it has none.
    pub name: String,
    /// How it is passed.
    pub kind: ParameterKind,
    /// Its declaration in OpenCL C.
    pub declaration: String,
    /// The alignment of the type that it is or points to.
    pub align: u64,
}

impl Parameter {
    pub(crate) fn new(
        syntax: &Syntax,
        shapes: &Shapes,
        variable: &Variable,
        may_be_written: bool,
    ) -> Self {
        let types = &syntax.tree.types;
        let kind = match types.kind(variable.ty) {
            Kind::Pointer(target) if target.space == Space::Local => {
                ParameterKind::Local(shapes.of(syntax, target))
            }
            Kind::Pointer(target) => {
                let is_constant = target.space == Space::Constant;
                let is_written = may_be_written && !is_constant && !target.is_const();
                ParameterKind::Buffer {
                    element: shapes.of(syntax, target),
                    is_constant,
                    is_written,
                }
            }
            Kind::Image(kind, access) => ParameterKind::Image(kind, access),
            Kind::Sampler => ParameterKind::Sampler,
            _ => ParameterKind::Value(shapes.of(syntax, variable.ty)),
        };
        let name = syntax.name(variable.name).to_owned();
        let declaration = format!(
            "{} {name}",
            types.spell(variable.ty.value(), &syntax.text.names)
        );
        Self {
            name,
            kind,
            declaration,
            align: types.align(types.pointee(variable.ty).unwrap_or(variable.ty)),
        }
    }
}

/// The word that a parameter's declaration names its type by, as the user wrote it.
pub fn type_word<'a>(syntax: &'a Syntax, variable: &Variable) -> &'a str {
    const SKIPPED: [&str; 10] = [
        "*", "(", "const", "volatile", "restrict", "global", "local", "constant", "private", "",
    ];
    let is_type = |&id: &TokenId| !SKIPPED.contains(&syntax.spelling(id).trim_matches('_'));
    let Some(id) = (0..variable.token).rfind(is_type) else {
        return "";
    };
    let mut token = syntax.token(id);
    while token.expansion != 0 {
        token = syntax.text.expansions[token.expansion as usize - 1].call;
    }
    syntax.name(token.symbol)
}

/// The positions of the parameters that the kernel may write through. One whose address it keeps in
/// memory, or lets out of sight, counts as written.
pub fn written_parameters(module: &Module, types: &Types, kernel: Handle<Function>) -> Vec<usize> {
    let reach = Reach::of_kernel(module, types, kernel);
    let origins = Origins::new(&reach, reach.member(kernel));
    let mut positions = Vec::new();
    for objects in [&origins.written, &origins.anchored, &origins.escaped] {
        for &object in objects {
            if let Object::Argument(position) = object {
                positions.push(position);
            }
        }
    }
    positions
}

impl ParameterKind {
    /// A number that changes when the Rust type of the argument would have to, mutability aside.
    pub fn fingerprint(&self) -> u64 {
        match self {
            Self::Value(shape) => layout::value(shape.fingerprint()),
            Self::Buffer { element, .. } => layout::buffer(element.fingerprint()),
            Self::Local(shape) => layout::mix(3, shape.fingerprint()),
            Self::Image(kind, access) => layout::mix(layout::mix(4, *kind as u64), *access as u64),
            Self::Sampler => 5,
        }
    }
}
