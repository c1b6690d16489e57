//! What a host sees of a program: its kernels, their parameters and the types of those.

mod constants;
mod docs;
pub mod layout;
mod shape;
mod usage;

pub use constants::{ConstantValue, KernelConstant};
pub use shape::{FieldShape, RecordShape, Shape};
pub use usage::Overwrite;

use crate::Program;
use crate::base::feature::Feature;
use crate::base::text::source::Location;
use crate::base::types::{Access, ImageKind, Kind, Space};
use crate::front::tree::{FunctionId, VarId};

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

/// A kernel that the program defines.
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    pub(crate) program: &'a Program<'a>,
    pub(crate) id: FunctionId,
}

/// What a kernel asks of the device and of the launch.
#[derive(Clone, Debug)]
pub struct Requirements {
    /// Optional features, each with the `file:line` of its first use.
    pub features: Vec<(Feature, String)>,
    /// The bytes of its `local` variables.
    pub local_bytes: u64,
    /// The bytes of one work-item's private variables.
    pub private_bytes: u64,
    /// Whether it can tell how the grid is divided into groups or launches.
    pub sees_groups: bool,
    /// Whether it uses a variable that keeps its value between launches.
    pub has_program_state: bool,
    /// Its `reqd_work_group_size`.
    pub group_size: Option<[u64; 3]>,
}

impl Program<'_> {
    /// The kernels, in the order of their first declarations.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel<'_>> {
        let is_kernel = |&id: &FunctionId| {
            self.tree.function(id).is_kernel && !self.tree.function(id).tokens.is_empty()
        };
        (0..self.tree.functions.len() as FunctionId)
            .filter(is_kernel)
            .map(|id| Kernel { program: self, id })
    }

    /// The functions that have a body but are not kernels, by name and place.
    pub fn helpers(&self) -> impl Iterator<Item = (&str, Location)> {
        let helpers = self
            .tree
            .functions
            .iter()
            .filter(|function| !function.is_kernel && function.body.is_some());
        helpers.map(|function| (self.name(function.name), self.locate(function.token)))
    }
}

impl<'a> Kernel<'a> {
    /// Its name in the source.
    pub fn name(self) -> &'a str {
        self.program.name(self.program.tree.function(self.id).name)
    }

    /// Where its name stands in its definition.
    pub fn location(self) -> Location {
        self.program
            .locate(self.program.tree.function(self.id).token)
    }

    /// Its parameters.
    pub fn parameters(self) -> Vec<Parameter> {
        self.program
            .tree
            .function(self.id)
            .parameters
            .iter()
            .map(|&id| self.parameter(id))
            .collect()
    }

    fn parameter(self, id: VarId) -> Parameter {
        let (program, types, variable) = (
            self.program,
            &self.program.tree.types,
            self.program.tree.variable(id),
        );
        let kind = match types.kind(variable.ty) {
            Kind::Pointer(target) if target.space == Space::Local => {
                ParameterKind::Local(program.shape(target))
            }
            Kind::Pointer(target) => {
                let is_constant = target.space == Space::Constant;
                // Without an analysis the kernel is never launched, and `&mut` coerces to `&`: this fits every call.
                let is_written = !is_constant
                    && !target.is_const()
                    && program.accepted()
                    && program.analysis().pointers.may_be_written(id);
                ParameterKind::Buffer {
                    element: program.shape(target),
                    is_constant,
                    is_written,
                }
            }
            Kind::Image(kind, access) => ParameterKind::Image(kind, access),
            Kind::Sampler => ParameterKind::Sampler,
            _ => ParameterKind::Value(program.shape(variable.ty)),
        };
        let name = program.name(variable.name).to_owned();
        let declaration = format!(
            "{} {name}",
            types.spell(variable.ty.value(), &program.text.names)
        );
        Parameter {
            name,
            kind,
            declaration,
            align: types.align(types.pointee(variable.ty).unwrap_or(variable.ty)),
        }
    }

    /// What it asks of the device and of the launch.
    pub fn requirements(self) -> Requirements {
        let needs = &self.program.needs()[self.id as usize];
        Requirements {
            features: needs
                .features
                .iter()
                .map(|&(feature, token)| (feature, self.program.file_and_line(token)))
                .collect(),
            local_bytes: needs.local_bytes,
            private_bytes: needs.private_bytes,
            sees_groups: needs.sees_groups,
            has_program_state: needs.program_state.is_some(),
            group_size: self.program.tree.function(self.id).required_group_size,
        }
    }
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
