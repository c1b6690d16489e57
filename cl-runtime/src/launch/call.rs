//! A kernel with its arguments, and what can be read off them.

use super::argument::{Argument, Kind, number};
use super::grid::Grid;
use crate::Device;
use crate::faults::journal::Use;
use crate::memory::region::Region;
use crate::program::plan::{KernelPlan, Variant};
use crate::schedule::storage::Operand;
use cl_check::{Access, Input, Overwrite, Parameter, ParameterKind};
use std::mem::MaybeUninit;

/// Its arguments fit the plan's parameters, once `checks::arguments` has passed them.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub device: &'a Device,
    pub plan: &'a KernelPlan,
    pub grid: Grid,
    pub arguments: &'a [Argument<'a>],
    pub values: &'a [MaybeUninit<u8>],
}

impl<'a> Call<'a> {
    /// The buffer arguments, with their positions.
    #[inline]
    pub fn buffers(&self) -> impl Iterator<Item = (usize, &'a Region)> + use<'a> {
        let arguments = self.arguments.iter().enumerate();
        arguments.filter_map(|(position, argument)| match argument.0 {
            Kind::Buffer(region) => Some((position, region)),
            _ => None,
        })
    }

    /// The `local` arguments, with their bytes.
    #[inline]
    pub fn locals(&self) -> impl Iterator<Item = (&'a Parameter, u64)> + use<'a> {
        let pairs = self.plan.parameters.iter().zip(self.arguments);
        pairs.filter_map(|(parameter, argument)| match argument.0 {
            Kind::Local { bytes } => Some((&parameter.declared, bytes)),
            _ => None,
        })
    }

    /// The local memory that it takes, with `own` bytes of variables.
    #[inline]
    pub fn local_bytes(&self, own: u64) -> u64 {
        let mut total = own;
        for (parameter, bytes) in self.locals() {
            let start = total.checked_next_multiple_of(parameter.align);
            total = start.unwrap_or(u64::MAX).saturating_add(bytes);
        }
        total
    }

    /// The variant that it runs if it needs no rewritten copy.
    #[inline]
    pub fn variant_as_written(&self) -> Variant {
        if self.buffers().any(|(_, region)| region.bytes.start != 0) {
            return Variant::WithOffsets;
        }
        Variant::Plain
    }

    /// A number that the host test asks for.
    #[inline]
    pub fn input(&self, input: Input, group: [usize; 3]) -> i128 {
        let position = match input {
            Input::GlobalSize(axis) => return self.grid.size.sides[usize::from(axis)] as i128,
            Input::LocalSize(axis) => return group[usize::from(axis)] as i128,
            Input::GlobalOffset(axis) => return self.grid.start()[usize::from(axis)] as i128,
            Input::Aliased => return self.writes_an_aliased_buffer().into(),
            Input::Argument { position, .. }
            | Input::Bytes(position)
            | Input::Offset(position)
            | Input::Extent(position, _)
            | Input::Sampler(position) => usize::from(position),
        };
        match (input, self.arguments[position].0) {
            (Input::Argument { offset, scalar, .. }, Kind::Value { start, .. }) => {
                let field = &self.values[start + offset as usize..];
                // SAFETY: the analysis names only number fields outside unions, and the fingerprints
                // show that the layouts agree.
                unsafe { number(field, scalar) }
            }
            (Input::Bytes(_), Kind::Buffer(region)) => region.bytes.len() as i128,
            (Input::Bytes(_), Kind::Local { bytes }) => bytes.into(),
            (Input::Offset(_), Kind::Buffer(region)) => region.bytes.start as i128,
            (Input::Extent(_, axis), Kind::Image(image)) => image.extent[usize::from(axis)] as i128,
            (Input::Sampler(_), Kind::Sampler(sampler)) => sampler.traits.into(),
            _ => 0,
        }
    }

    #[inline]
    fn is_aliased(&self, position: usize, region: &Region) -> bool {
        self.buffers()
            .any(|(other, theirs)| other != position && region.overlaps(theirs))
    }

    fn writes_an_aliased_buffer(&self) -> bool {
        self.buffers().any(|(position, region)| {
            self.plan.parameters[position].is_written_buffer() && self.is_aliased(position, region)
        })
    }

    /// Whether the launch writes every byte of the region, and reads none.
    #[inline]
    fn overwrites(&self, position: usize, region: &Region, overwrite: &Overwrite) -> bool {
        if self.is_aliased(position, region) {
            return false;
        }
        let Overwrite::ById {
            limits,
            element_bytes,
        } = overwrite
        else {
            return self.plan.parameters[position].is_written_buffer();
        };
        if self.grid.start() != [0; 3] {
            return false;
        }
        let mut elements = self.grid.size.sides[0].min(i32::MAX as usize) as i128;
        for &limit in limits {
            elements = elements.min(self.input(limit, [1; 3]));
        }
        elements * i128::from(*element_bytes) >= region.bytes.len() as i128
    }

    #[inline]
    fn operand(&self, position: usize) -> Option<Operand<'a>> {
        let parameter = &self.plan.parameters[position];
        match self.arguments[position].0 {
            Kind::Buffer(region) => Some(region.operand(match &parameter.overwrite {
                Some(overwrite) if self.overwrites(position, region, overwrite) => Use::Overwrite,
                _ if parameter.is_written_buffer() => Use::Update,
                _ => Use::Read,
            })),
            Kind::Image(image) => Some(image.allocation.whole(match parameter.declared.kind {
                ParameterKind::Image(_, Access::Read) => Use::Read,
                _ => Use::Update,
            })),
            _ => None,
        }
    }

    /// What it does with each buffer and image.
    #[inline]
    pub fn operands(&self) -> impl Iterator<Item = Operand<'a>> + Clone {
        (0..self.arguments.len()).filter_map(|position| self.operand(position))
    }
}
