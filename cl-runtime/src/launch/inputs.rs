//! The numbers of a launch that the host test asks for.

use super::argument::{Kind, number};
use super::call::Request;
use crate::memory::slice::Region;
use crate::program::plan::KernelPlan;
use cl_check::{Input, ParameterKind};

impl Request<'_> {
    #[inline]
    pub(super) fn input(&self, plan: &KernelPlan, input: Input, group: [usize; 3]) -> i128 {
        let position = match input {
            Input::GlobalSize(axis) => return self.grid.size.sides[usize::from(axis)] as i128,
            Input::LocalSize(axis) => return group[usize::from(axis)] as i128,
            Input::GlobalOffset(axis) => return self.grid.start()[usize::from(axis)] as i128,
            Input::Aliased => return self.is_aliased(plan).into(),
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

    /// Whether a slice that the kernel writes overlaps another argument.
    fn is_aliased(&self, plan: &KernelPlan) -> bool {
        for (position, parameter) in plan.parameters.iter().enumerate() {
            let ParameterKind::Buffer {
                is_written: true, ..
            } = parameter.declared.kind
            else {
                continue;
            };
            let Kind::Buffer(written) = self.arguments[position].0 else {
                continue;
            };
            for (other_position, other) in self.arguments.iter().enumerate() {
                if let Kind::Buffer(other) = other.0
                    && other_position != position
                    && overlap(written, other)
                {
                    return true;
                }
            }
        }
        false
    }
}

fn overlap(a: &Region, b: &Region) -> bool {
    a.allocation.id == b.allocation.id && a.bytes.start < b.bytes.end && b.bytes.start < a.bytes.end
}
