//! A launch while a profile or a tuner runs. Others pay only for finding that none does.

use super::argument::{Kind, number};
use super::call::Call;
use super::callee::Callee;
use super::enqueue::{Ready, Timing};
use super::request::{Mode, Request};
use crate::memory::exposure::Reader;
use crate::memory::running;
use crate::memory::saved::Write;
use crate::memory::trial::Trial;
use crate::profile::recorder::Subject;
use crate::program::definition::Defines;
use crate::program::specialization::Checked;
use crate::target::statistics::build_steps;
use crate::{Device, DeviceKind, Event, Result};
use cl_check::{Access, Dependence, ParameterKind, Shape};
use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

/// The start of such a launch.
pub struct Observation {
    started: Instant,
    /// `None` once the profile has heard of any build.
    build_steps: Cell<Option<usize>>,
}

impl Observation {
    #[inline]
    pub fn start(device: &Device) -> Option<Self> {
        let is_observed = device.shared().profiles.is_on() || running::is_any();
        is_observed.then(|| Self {
            started: Instant::now(),
            build_steps: Cell::new(Some(build_steps())),
        })
    }

    /// The time so far is the kernel's build, if there was one. Only the first call counts.
    pub fn end_build(&self, device: &Device, name: &str) {
        let before = self.build_steps.take();
        if before.is_some_and(|before| before != build_steps()) {
            let span = self.started..Instant::now();
            let profiles = &device.shared().profiles;
            profiles.record(|recording| recording.add_build(name, span.clone()));
        }
    }

    /// # Safety
    /// As for [`Ready::enqueue`].
    #[inline(never)]
    pub unsafe fn enqueue(
        &self,
        request: &Request,
        checked: &Checked,
        mut ready: Ready,
    ) -> Result<Event> {
        // A tuner must hear of the user's buffers, and not of the copies that stand in for them.
        let call = Call {
            arguments: request.arguments,
            ..ready.call
        };
        let device = call.device;
        let profiles = &device.shared().profiles;
        show_to_other_trials(&call);
        if !profiles.is_on() && !running::is_on(device) {
            // SAFETY: the caller vouches for it.
            return unsafe { ready.enqueue() };
        }

        let name = &call.plan.name;
        let reason = profiles
            .is_on()
            .then(|| checked.reason(call.plan, ready.instance))
            .flatten();
        self.end_build(device, name);

        running::with(device, |trial| {
            announce_writes(trial, &call)?;
            announce_reads(trial, &call, checked.dependence(call.plan)?, request.mode)
        })?;
        let series = series(&ready, checked)?;
        ready.timing = match series {
            // A trial must learn of a fault, which takes a whole event.
            _ if ready.timing == Timing::Event || running::is_on(device) => Timing::Event,
            Some(series) if profiles.can_skip(series) => Timing::Skipped,
            _ => Timing::Commands,
        };
        let issued = Instant::now();
        // SAFETY: the caller vouches for it.
        let mut event = unsafe { ready.enqueue() }?;

        let commands = event.commands();
        let subject = Subject::Kernel {
            name,
            reason,
            series,
        };
        let queue = device.stream().main.id.queue_number();
        profiles.record(|recording| match &commands {
            Some(commands) => recording.add_commands(subject, queue, commands, issued),
            None => recording.add_untimed(subject, queue),
        });
        running::with(device, |trial| {
            trial.run.add_commands(device, commands);
            trial.run.events.push(event.share());
            if trial.run.hides_faults() {
                event.hide_fault();
            }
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

/// Even a launch that fails, or has an empty grid, shows a tuner which kernel the closure has.
pub fn note_kernel(device: &Device, callee: Callee, defines: &Defines) -> Result<()> {
    running::with(device, |trial| {
        let program = callee.program();
        let definition = program.with_current(|definition| Ok(definition.clone()))?;
        trial.add_kernel(program, &definition, callee.name(), defines);
        Ok(())
    })
}

fn show_to_other_trials(call: &Call) {
    for argument in call.arguments {
        match argument.0 {
            Kind::Buffer(region) => running::show_to_others(&region.allocation),
            Kind::Image(image) => running::show_to_others(&image.allocation),
            _ => {}
        }
    }
}

fn announce_reads(
    trial: &mut Trial,
    call: &Call,
    dependence: &Dependence,
    mode: Mode,
) -> Result<()> {
    // The caller vouched for an unchecked launch, but only with the data that it had.
    let reader = match mode.is_safe && !dependence.loops_on_data {
        true => Reader::Robust,
        false => Reader::Fragile,
    };
    for (position, parameter) in call.plan.parameters.iter().enumerate() {
        match (&parameter.declared.kind, call.arguments[position].0) {
            (_, Kind::Buffer(region)) if dependence.read.contains(&position) => {
                trial.add_read(&region.allocation, reader)?;
            }
            (ParameterKind::Image(_, access), Kind::Image(image)) if *access != Access::Write => {
                trial.add_read(&image.allocation, reader)?;
            }
            _ => {}
        }
    }
    Ok(())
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
                        pixels: None,
                        layout,
                        stride: element.size() as usize,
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
