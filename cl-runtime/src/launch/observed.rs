//! A launch that is being profiled or tuned. Others pay only for finding that they are not.

use super::argument::{Kind, number};
use super::call::Call;
use super::enqueue::{Ready, Timing};
use super::request::Request;
use crate::memory::trial::{self, Trial};
use crate::memory::undo::Write;
use crate::profile::recorder::Subject;
use crate::program::specialization::Checked;
use crate::{Device, DeviceKind, Event, Result};
use cl_check::{Access, ParameterKind, Shape};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

/// The start of such a launch.
pub struct Observation {
    started: Instant,
    build_steps: usize,
}

impl Observation {
    #[inline]
    pub fn start(device: &Device) -> Option<Self> {
        let is_observed = device.shared().profiles.is_on() || trial::is_on();
        is_observed.then(|| Self {
            started: Instant::now(),
            build_steps: device.target().statistics.build_steps(),
        })
    }

    /// # Safety
    /// As for [`Ready::enqueue`].
    #[inline(never)]
    pub unsafe fn enqueue(&self, checked: &Checked, mut ready: Ready) -> Result<Event> {
        let call = ready.call;
        let device = call.device;
        let profiles = &device.shared().profiles;
        let name = &call.plan.name;
        let reason = profiles
            .is_on()
            .then(|| checked.reason(call.plan, ready.instance))
            .flatten();
        let has_built = device.target().statistics.build_steps() != self.build_steps;

        trial::with(|trial| announce_writes(trial, &call))?;
        let series = series(&ready, checked)?;
        ready.timing = match series {
            // A trial must learn of a fault, which takes a whole event.
            _ if ready.timing == Timing::Event || trial::is_on() => Timing::Event,
            Some(series) if profiles.can_skip(series) => Timing::Skipped,
            _ => Timing::Commands,
        };
        let issued = Instant::now();
        // SAFETY: the caller vouches for it.
        let event = unsafe { ready.enqueue() }?;

        let commands = event.commands();
        let subject = Subject::Kernel {
            name,
            reason,
            series,
        };
        let queue = device.stream().main.id.queue_number();
        profiles.record(|recording| {
            if has_built {
                recording.add_build(name, self.started..issued);
            }
            match &commands {
                Some(commands) => recording.add_commands(subject, queue, commands, issued),
                None => recording.add_untimed(subject, queue),
            }
        });
        trial::with(|trial| {
            trial.run.commands.extend(commands);
            trial.run.events.push(event.share());
            Ok(())
        })?;
        Ok(event)
    }
}

/// A key that it shares only with launches that do the same work, whatever their buffers hold.
/// Without one, a profile always times it.
fn series(ready: &Ready, checked: &Checked) -> Result<Option<u64>> {
    let call = &ready.call;
    // There, timing adds little to a launch.
    if call.device.kind() == DeviceKind::Cpu {
        return Ok(None);
    }
    let dependence = checked.dependence(call.plan)?;
    if dependence.loops_on_data {
        return Ok(None);
    }

    let mut hasher = DefaultHasher::new();
    ready.instance.id.hash(&mut hasher);
    [call.grid.size.sides, call.grid.start(), ready.groups.size].hash(&mut hasher);
    for &position in &dependence.deciding {
        let parameter = &call.plan.parameters[position].declared;
        let (&ParameterKind::Value(Shape::Number(scalar, lanes)), Kind::Value { start, .. }) =
            (&parameter.kind, call.arguments[position].0)
        else {
            return Ok(None);
        };
        for lane in 0..usize::from(lanes) {
            let bytes = &call.values[start + lane * scalar.size() as usize..];
            // SAFETY: the argument has the parameter's type, so this lane is a number.
            unsafe { number(bytes, scalar) }.hash(&mut hasher);
        }
    }
    Ok(Some(hasher.finish()))
}

/// Even a launch on an empty grid shows a tuner which kernel the closure has.
#[inline(never)]
pub fn note_kernel(request: &Request) -> Result<()> {
    trial::with(|trial| {
        let name = request.signature.name;
        trial.run.is_unchecked |= !request.mode.is_safe;
        trial
            .run
            .add_kernel(request.definition, name, request.defines);
        Ok(())
    })
}

fn announce_writes(trial: &mut Trial, call: &Call) -> Result<()> {
    let plan = call.plan;
    if plan.requirements.has_program_state {
        return Err(plan.refusal(
            "it uses a program-scope variable, which a tuner cannot put back; keep that in a buffer",
        ));
    }
    for (parameter, argument) in plan.parameters.iter().zip(call.arguments) {
        let label = format!("`{}` of `{}`", parameter.declared.name, plan.name);
        match (&parameter.declared.kind, argument.0) {
            (ParameterKind::Buffer { element, .. }, Kind::Buffer(region)) => {
                let layout = trial.learn(element);
                if parameter.is_written_buffer() {
                    trial.prepare(&Write {
                        allocation: &region.allocation,
                        bytes: region.bytes.clone(),
                        extent: None,
                        layout,
                        label: &label,
                    })?;
                }
            }
            (ParameterKind::Image(_, access), Kind::Image(image)) if *access != Access::Read => {
                image.announce_write(trial, &label)?;
            }
            _ => {}
        }
    }
    Ok(())
}
