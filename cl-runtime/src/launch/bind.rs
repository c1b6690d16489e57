//! Hands a launch's arguments to the driver.

use super::argument::{Kind, number};
use super::call::Request;
use crate::memory::allocation::Block;
use crate::program::instance::Bound;
use crate::program::plan::KernelPlan;
use crate::{Error, Result};
use cl_check::{Hidden, ParameterKind, Shape};
use std::ptr::null;

impl Request<'_> {
    /// Sets the arguments that the kernel declares.
    #[inline]
    pub(super) fn bind_own(&self, kernel: &mut Bound, plan: &KernelPlan) -> Result<()> {
        for (index, argument) in self.arguments.iter().enumerate() {
            let (identity, handle) = match argument.0 {
                Kind::Buffer(region) => {
                    (Some(region.allocation.id), region.allocation.memory.raw())
                }
                Kind::Image(image) => (Some(image.allocation.id), image.allocation.memory.raw()),
                Kind::Sampler(sampler) => (None, sampler.object.0),
                Kind::Local { bytes } => {
                    // SAFETY: a local argument is a size without a value. Drivers refuse a size of 0.
                    unsafe { kernel.set_bytes(index, Some(bytes), bytes.max(1) as usize, null()) }?;
                    continue;
                }
                Kind::Value { start, size } => {
                    let bytes = &self.values[start..start + size];
                    let identity = match plan.parameters[index].declared.kind {
                        ParameterKind::Value(Shape::Number(scalar, 1)) => {
                            // SAFETY: a scalar has no padding.
                            Some(unsafe { number(bytes, scalar) } as u64)
                        }
                        _ => None,
                    };
                    // SAFETY: the checks matched the size to the parameter's.
                    unsafe { kernel.set_bytes(index, identity, size, bytes.as_ptr().cast()) }?;
                    continue;
                }
            };
            // SAFETY: the checks matched the argument's kind to the parameter's, and the handle is live.
            unsafe { kernel.set(index, identity, handle) }?;
        }
        Ok(())
    }

    /// Sets those that its text takes after them. A guarded launch has a `log`, and its number in it.
    #[inline]
    pub(super) fn bind_hidden(
        &self,
        kernel: &mut Bound,
        hidden: &[Hidden],
        log: Option<(&Block, u64)>,
    ) -> Result<()> {
        for (index, &wanted) in (self.arguments.len()..).zip(hidden) {
            let subject = match wanted {
                Hidden::Offset(position) | Hidden::Size(position) | Hidden::Sampler(position) => {
                    Some(self.arguments[position].0)
                }
                Hidden::Log | Hidden::Launch => None,
            };
            // SAFETY: each value has the type that its `Hidden` states, and the log is live.
            unsafe {
                match (wanted, subject, log) {
                    (Hidden::Offset(_), Some(Kind::Buffer(region)), _) => {
                        kernel.set_number(index, region.bytes.start as u64)
                    }
                    (Hidden::Size(_), Some(Kind::Buffer(region)), _) => {
                        kernel.set_number(index, region.bytes.len() as u64)
                    }
                    (Hidden::Size(_), Some(Kind::Local { bytes }), _) => {
                        kernel.set_number(index, bytes)
                    }
                    (Hidden::Sampler(_), Some(Kind::Sampler(sampler)), _) => {
                        kernel.set_number(index, sampler.traits)
                    }
                    (Hidden::Log, _, Some((log, _))) => {
                        kernel.set(index, Some(log.id), log.memory.raw())
                    }
                    (Hidden::Launch, _, Some((_, launch))) => {
                        kernel.set_number(index, launch as u32)
                    }
                    _ => Err(Error::Source(format!(
                        "the launch has no value for {wanted:?}"
                    ))),
                }
            }?;
        }
        Ok(())
    }
}
