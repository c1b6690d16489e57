//! A launch that is being profiled or tuned. Others pay only for finding that they are not.

use super::argument::Kind;
use super::call::Call;
use super::enqueue::Ready;
use super::request::Request;
use crate::memory::trial::{self, Trial};
use crate::memory::undo::Write;
use crate::profile::recorder::Subject;
use crate::program::specialization::Checked;
use crate::{Device, Event, Result};
use cl_check::{Access, ParameterKind};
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
        // A trial must learn of a fault, which takes a whole event.
        ready.wants_event |= trial::is_on();
        ready.is_timed = true;
        let issued = Instant::now();
        // SAFETY: the caller vouches for it.
        let event = unsafe { ready.enqueue() }?;

        if let Some(commands) = event.commands() {
            let subject = Subject::Kernel { name, reason };
            let queue = device.stream().main.id.queue_number();
            profiles.record(|recording| {
                if has_built {
                    recording.add_build(name, self.started..issued);
                }
                recording.add_commands(subject, queue, &commands, issued);
            });
        }
        trial::with(|trial| {
            trial.run.commands.extend(event.commands());
            trial.run.events.push(event.share());
            Ok(())
        })?;
        Ok(event)
    }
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
