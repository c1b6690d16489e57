//! Checks on a launch's arguments. Drivers accept many wrong ones, and crash later.

use super::argument::{Argument, Kind};
use crate::program::instance::Instance;
use crate::program::plan::{KernelPlan, ParameterPlan};
use crate::{Device, Error, Result};
use cl_check::{ParameterKind, Scalar};

#[cold]
pub fn refusal(plan: &KernelPlan, reason: impl std::fmt::Display) -> Error {
    Error::Launch(format!("cannot launch `{}`: {reason}", plan.name))
}

#[inline]
pub fn arguments(device: &Device, plan: &KernelPlan, arguments: &[Argument]) -> Result<()> {
    let (mut constants, mut value_bytes) = (0, 0);
    for (parameter, argument) in plan.parameters.iter().zip(arguments) {
        check_argument(device, plan, parameter, argument.0)?;
        constants += usize::from(matches!(
            parameter.declared.kind,
            ParameterKind::Buffer {
                is_constant: true,
                ..
            }
        ));
        value_bytes += if let Kind::Value { size, .. } = argument.0 {
            size
        } else {
            0
        };
    }
    let info = device.info();
    if arguments.len() != plan.parameters.len() {
        Err(refusal(plan, "the number of arguments is wrong"))
    } else if constants > info.constant_arguments {
        Err(refusal(
            plan,
            format_args!(
                "it has {constants} `constant` arguments, but {} allows {}; make some `global const`",
                info.name, info.constant_arguments
            ),
        ))
    } else if value_bytes > info.parameter_bytes {
        Err(refusal(
            plan,
            format_args!(
                "its arguments have {value_bytes} bytes, but {} allows {}; pass the large ones in a buffer",
                info.name, info.parameter_bytes
            ),
        ))
    } else {
        Ok(())
    }
}

#[inline]
fn check_argument(
    device: &Device,
    plan: &KernelPlan,
    parameter: &ParameterPlan,
    argument: Kind,
) -> Result<()> {
    let (name, info) = (&parameter.declared.name, device.info());
    let owner = match (argument, &parameter.declared.kind) {
        (Kind::Value { size, .. }, ParameterKind::Value(shape)) if size as u64 == shape.size() => {
            return Ok(());
        }
        (Kind::Local { .. }, ParameterKind::Local(_)) => return Ok(()),
        (Kind::Sampler(sampler), ParameterKind::Sampler) => &sampler.device,
        (Kind::Buffer(region), ParameterKind::Buffer { is_constant, .. }) => {
            let (start, bytes, align) = (
                region.bytes.start,
                region.bytes.len(),
                parameter.declared.align,
            );
            if let Some(reason) = &region.invalid {
                return Err(Error::InvalidArgument(format!(
                    "cannot launch `{}`: in argument `{name}`, {reason}",
                    plan.name
                )));
            } else if *is_constant && bytes as u64 > info.constant_bytes {
                return Err(refusal(
                    plan,
                    format_args!(
                        "constant argument `{name}` has {bytes} bytes, but {} allows {}; make it `global const`",
                        info.name, info.constant_bytes
                    ),
                ));
            } else if start as u64 & (align - 1) != 0 {
                return Err(refusal(
                    plan,
                    format_args!(
                        "argument `{name}` starts at byte {start} of its buffer, which is not aligned to {align} bytes"
                    ),
                ));
            } else if start != 0 && plan.requirements.has_program_state {
                return Err(refusal(
                    plan,
                    format_args!(
                        "argument `{name}` must start at its buffer's start, since the kernel uses a program-scope `global` variable"
                    ),
                ));
            }
            &region.allocation.device
        }
        (Kind::Image(image), ParameterKind::Image(..)) => {
            if let Some(used) = parameter
                .pixel_types
                .iter()
                .find(|&&used| used != image.format.seen_as)
            {
                let advice = if *used == Scalar::Float {
                    "`f32` or `Unorm<u8>`"
                } else if *used == Scalar::Int {
                    "signed integer"
                } else {
                    "unsigned integer"
                };
                return Err(refusal(
                    plan,
                    format_args!(
                        "it uses the pixels of `{name}` as `{}`, but they are `{}`; give the image {advice} channels",
                        used.name(),
                        image.format.seen_as.name()
                    ),
                ));
            }
            &image.allocation.device
        }
        _ => {
            return Err(refusal(
                plan,
                format_args!(
                    "the argument for `{}` has the wrong kind or size",
                    parameter.declared.declaration
                ),
            ));
        }
    };
    if owner == device {
        return Ok(());
    }
    let other = if owner.name() == device.name() {
        "another device or context of the same name"
    } else {
        owner.name()
    };
    Err(Error::WrongDevice(format!(
        "cannot launch `{}` on {}: argument `{name}` belongs to another device ({other}); copy it over with `copy_from`",
        plan.name, info.name
    )))
}

#[inline]
pub fn local_memory(
    device: &Device,
    plan: &KernelPlan,
    instance: Option<&Instance>,
    arguments: &[Argument],
) -> Result<()> {
    let sizes = plan
        .parameters
        .iter()
        .zip(arguments)
        .filter_map(|(parameter, argument)| {
            if let Kind::Local { bytes } = argument.0 {
                Some((&parameter.declared, bytes))
            } else {
                None
            }
        });
    let own = instance.map_or(plan.requirements.local_bytes, |instance| {
        instance.local_bytes
    });
    let total = sizes.clone().fold(own, |total, (parameter, bytes)| {
        total
            .checked_next_multiple_of(parameter.align)
            .unwrap_or(u64::MAX)
            .saturating_add(bytes)
    });
    if total <= device.info().local_bytes {
        return Ok(());
    }
    let parts: String = sizes
        .map(|(parameter, bytes)| format!(", {bytes} for `{}`", parameter.name))
        .collect();
    Err(refusal(
        plan,
        format_args!(
            "it needs {total} bytes of local memory ({own} for its variables{parts}), but {} has {}",
            device.name(),
            device.info().local_bytes
        ),
    ))
}
