//! Checks on a launch's arguments. Drivers accept many wrong ones, and crash later.

use super::argument::Kind;
use super::call::Call;
use crate::memory::image::RawImage;
use crate::memory::region::Region;
use crate::program::plan::ParameterPlan;
use crate::{Device, Error, Result};
use cl_check::{ImageKind, ParameterKind, Scalar};

#[inline]
pub fn arguments(call: &Call) -> Result<()> {
    let plan = call.plan;
    if call.arguments.len() != plan.parameters.len() {
        return Err(plan.refusal("the number of arguments is wrong"));
    }
    for (parameter, argument) in plan.parameters.iter().zip(call.arguments) {
        match (argument.0, &parameter.declared.kind) {
            (Kind::Value { size, .. }, ParameterKind::Value(shape))
                if size as u64 == shape.size() => {}
            (Kind::Local { .. }, ParameterKind::Local(_)) => {}
            (Kind::Sampler(sampler), ParameterKind::Sampler) => {
                owner(call, parameter, &sampler.device)?
            }
            (Kind::Buffer(region), ParameterKind::Buffer { .. }) => {
                buffer(call, parameter, region)?
            }
            (Kind::Image(given), ParameterKind::Image(..)) => image(call, parameter, given)?,
            _ => {
                return Err(plan.refusal(format_args!(
                    "the argument for `{}` has the wrong kind or size",
                    parameter.declared.declaration
                )));
            }
        }
    }
    Ok(())
}

#[inline]
fn buffer(call: &Call, parameter: &ParameterPlan, region: &Region) -> Result<()> {
    let plan = call.plan;
    let info = call.device.info();
    let name = &parameter.declared.name;
    let align = parameter.declared.align;
    let start = region.bytes.start;
    let bytes = region.bytes.len();

    if let Some(reason) = &region.invalid {
        Err(Error::InvalidArgument(format!(
            "cannot launch `{}`: in argument `{name}`, {reason}",
            plan.name
        )))
    } else if parameter.is_constant_buffer() && bytes as u64 > info.constant_bytes {
        Err(plan.refusal(format_args!(
            "constant argument `{name}` has {bytes} bytes, but {} allows {}; make it `global const`",
            info.name, info.constant_bytes
        )))
    } else if start as u64 & (align - 1) != 0 {
        Err(plan.refusal(format_args!(
            "argument `{name}` starts at byte {start} of its buffer, which is not aligned to {align} bytes"
        )))
    } else if start != 0 && plan.requirements.has_program_state {
        Err(plan.refusal(format_args!(
            "argument `{name}` must start at its buffer's start, since the kernel uses a program-scope `global` variable"
        )))
    } else {
        owner(call, parameter, &region.allocation.device)
    }
}

fn image(call: &Call, parameter: &ParameterPlan, image: &RawImage) -> Result<()> {
    let given = image.format.seen_as;
    let Some(used) = parameter.pixel_types.iter().find(|&&used| used != given) else {
        return owner(call, parameter, &image.allocation.device);
    };
    let advice = match used {
        Scalar::Float => "`f32` or `Unorm<u8>`",
        Scalar::Int => "signed integer",
        _ => "unsigned integer",
    };
    Err(call.plan.refusal(format_args!(
        "it uses the pixels of `{}` as `{}`, but they are `{}`; give the image {advice} channels",
        parameter.declared.name,
        used.name(),
        given.name()
    )))
}

#[inline]
fn owner(call: &Call, parameter: &ParameterPlan, owner: &Device) -> Result<()> {
    if owner == call.device {
        return Ok(());
    }
    let device = call.device.name();
    let other = if owner.name() == device {
        "another device or context of the same name"
    } else {
        owner.name()
    };
    Err(Error::WrongDevice(format!(
        "cannot launch `{}` on {device}: argument `{}` belongs to another device ({other}); copy it over with `copy_from`",
        call.plan.name, parameter.declared.name
    )))
}

/// For a launch whose hidden arguments include no buffer.
#[inline]
pub fn lone_buffer_image(call: &Call) -> Result<()> {
    if !call.device.info().crashes_on_lone_buffer_image {
        return Ok(());
    }
    let mut lone = None;
    for parameter in &call.plan.parameters {
        match parameter.declared.kind {
            ParameterKind::Image(ImageKind::Image1dBuffer, _) if lone.is_none() => {
                lone = Some(&parameter.declared.name);
            }
            ParameterKind::Image(..) | ParameterKind::Buffer { .. } => return Ok(()),
            _ => {}
        }
    }
    let Some(name) = lone else {
        return Ok(());
    };
    Err(call.plan.refusal(format_args!(
        "`{name}` is its only buffer or image, on which PoCL before 7 crashes; \
         add a buffer parameter, or use an `image1d_t`"
    )))
}

/// Checks that the `local` arguments fit after `own` bytes of variables.
#[inline]
pub fn local_memory(call: &Call, own: u64) -> Result<()> {
    let total = call.local_bytes(own);
    if total > call.device.info().local_bytes {
        return Err(too_much_local_memory(call, own, total));
    }
    Ok(())
}

#[cold]
fn too_much_local_memory(call: &Call, own: u64, total: u64) -> Error {
    let info = call.device.info();
    let mut parts = format!("{own} for its variables");
    for (parameter, bytes) in call.locals() {
        parts += &format!(", {bytes} for `{}`", parameter.name);
    }
    call.plan.refusal(format_args!(
        "it needs {total} bytes of local memory ({parts}), but {} has {}",
        info.name, info.local_bytes
    ))
}

/// Names the cause if a driver refused the launch for its `constant` arguments together. Only some
/// drivers limit their sum, so it is no reason to refuse beforehand.
#[cold]
pub fn explain(call: &Call, error: Error) -> Error {
    let info = call.device.info();
    let mut total = 0;
    let mut parts = Vec::new();
    for (position, region) in call.buffers() {
        let parameter = &call.plan.parameters[position];
        if parameter.is_constant_buffer() {
            let bytes = region.allocation.block().bytes;
            total += bytes as u64;
            parts.push(format!(
                "{bytes} in the buffer of `{}`",
                parameter.declared.name
            ));
        }
    }
    if matches!(error, Error::Driver { code: -5, .. }) && total > info.constant_bytes {
        return call.plan.refusal(format_args!(
            "its `constant` arguments have {total} bytes in all ({}), but {} allows {}; make some `global const`",
            parts.join(", "),
            info.name,
            info.constant_bytes
        ));
    }
    error.during(format_args!(
        "launching `{}` on {}",
        call.plan.name, info.name
    ))
}
