//! A launch that is being profiled. Others pay only for finding that they are not.

use super::enqueue::Ready;
use crate::profile::recorder::Subject;
use crate::program::specialization::Checked;
use crate::{Device, Event, Result};
use std::time::Instant;

/// The start of such a launch.
pub struct Observation {
    started: Instant,
    build_steps: usize,
}

impl Observation {
    #[inline]
    pub fn start(device: &Device) -> Option<Self> {
        device.shared().profiles.is_on().then(|| Self {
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
        let reason = checked.reason(call.plan, ready.instance);
        let has_built = device.target().statistics.build_steps() != self.build_steps;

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
        Ok(event)
    }
}
