//! Hands a launch's arguments to the driver.

use super::argument::{Kind, number};
use super::call::Call;
use super::shadow::Shadow;
use crate::faults::log::Entry;
use crate::program::instance::Bound;
use crate::schedule::storage::Block;
use crate::{Error, Result};
use cl_check::{Hidden, ParameterKind, ShadowArgument, Shape};
use std::ptr::null;

/// # Safety
/// The parameter takes this kind of memory.
#[inline]
unsafe fn set_block(kernel: &mut Bound, index: usize, block: &Block) -> Result<()> {
    // SAFETY: the handle is live, and the caller vouches for its kind.
    unsafe { kernel.set(index, Some(block.id), block.memory.raw()) }
}

/// # Safety
/// The parameter takes this part of a shadow.
unsafe fn set_shadow(
    kernel: &mut Bound,
    index: usize,
    part: ShadowArgument,
    shadow: &Shadow,
) -> Result<()> {
    let layout = &shadow.layout;
    // SAFETY: each value has the type that its part states, and the shadow's memory is live.
    unsafe {
        match part {
            ShadowArgument::Memory => set_block(kernel, index, shadow.allocation.block()),
            ShadowArgument::LocalMemory => set_local(kernel, index, layout.local_bytes),
            ShadowArgument::Number(number) => kernel.set_number(index, layout.numbers[number]),
        }
    }
}

/// # Safety
/// The parameter is a `local` pointer.
#[inline]
unsafe fn set_local(kernel: &mut Bound, index: usize, bytes: u64) -> Result<()> {
    // SAFETY: such a parameter takes a size without a value. Drivers refuse a size of 0.
    unsafe { kernel.set_bytes(index, Some(bytes), bytes.max(1) as usize, null()) }
}

/// Sets the arguments that the kernel declares.
#[inline]
pub fn own(call: &Call, kernel: &mut Bound) -> Result<()> {
    for (index, argument) in call.arguments.iter().enumerate() {
        // SAFETY: the checks matched each argument's kind and size to its parameter's, and the call
        // borrows every handle.
        unsafe {
            match argument.0 {
                Kind::Buffer(region) => set_block(kernel, index, region.allocation.block()),
                Kind::Image(image) => set_block(kernel, index, image.allocation.block()),
                Kind::Sampler(sampler) => kernel.set(index, None, sampler.object.0),
                Kind::Local { bytes } => set_local(kernel, index, bytes),
                Kind::Value { start, size } => {
                    let bytes = &call.values[start..start + size];
                    // Only a scalar is sure to have no padding.
                    let identity = match call.plan.parameters[index].declared.kind {
                        ParameterKind::Value(Shape::Number(scalar, 1)) => {
                            Some(number(bytes, scalar) as u64)
                        }
                        _ => None,
                    };
                    kernel.set_bytes(index, identity, size, bytes.as_ptr().cast())
                }
            }
        }?;
    }
    Ok(())
}

/// Sets those that its text takes after them. A guarded launch has an entry in the log.
#[inline]
pub fn hidden(
    call: &Call,
    kernel: &mut Bound,
    hidden: &[Hidden],
    log: Option<Entry>,
    shadow: Option<&Shadow>,
) -> Result<()> {
    for (index, &wanted) in (call.arguments.len()..).zip(hidden) {
        let subject = match wanted {
            Hidden::Offset(position) | Hidden::Size(position) | Hidden::Sampler(position) => {
                Some(call.arguments[position].0)
            }
            Hidden::Board | Hidden::Records | Hidden::Launch | Hidden::Shadow(_) => None,
        };
        // SAFETY: each value has the type that its `Hidden` states, and the log is live.
        unsafe {
            match (wanted, subject, log, shadow) {
                (Hidden::Offset(_), Some(Kind::Buffer(region)), ..) => {
                    kernel.set_number(index, region.bytes.start as u64)
                }
                (Hidden::Size(_), Some(Kind::Buffer(region)), ..) => {
                    kernel.set_number(index, region.bytes.len() as u64)
                }
                (Hidden::Size(_), Some(Kind::Local { bytes }), ..) => {
                    kernel.set_number(index, bytes)
                }
                (Hidden::Sampler(_), Some(Kind::Sampler(sampler)), ..) => {
                    kernel.set_number(index, sampler.traits)
                }
                (Hidden::Board, _, Some(log), _) => {
                    kernel.set(index, Some(log.identity), log.board.raw())
                }
                (Hidden::Records, _, Some(log), _) => {
                    kernel.set(index, Some(log.identity), log.records.raw())
                }
                (Hidden::Launch, _, Some(log), _) => kernel.set_number(index, log.number),
                (Hidden::Shadow(part), .., Some(shadow)) => set_shadow(kernel, index, part, shadow),
                _ => Err(Error::Source(format!(
                    "the launch has no value for {wanted:?}"
                ))),
            }
        }?;
    }
    Ok(())
}
