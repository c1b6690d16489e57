//! The last step of a launch: its commands go on a queue, and the schedule hears of them.

use super::bind;
use super::call::Call;
use super::groups::Groups;
use super::shadow::Shadow;
use crate::device::stream::Seat;
use crate::driver::EventObject;
use crate::event::{Guards, Work};
use crate::faults::fault::Outcome;
use crate::faults::findings::PendingFindings;
use crate::faults::log::GuardedLaunch;
use crate::program::instance::Instance;
use crate::schedule::Schedule;
use crate::{Event, Result, lock};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub struct Ready<'a> {
    pub call: Call<'a>,
    pub instance: &'a Instance,
    pub groups: Groups,
    /// Of a sanitized launch.
    pub shadow: Option<&'a Shadow>,
    pub timing: Timing,
}

/// How much a launch tells of its run. Each costs more than those before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    None,
    /// Nothing, but it stays on the timed queue, since a move between queues takes markers.
    Skipped,
    /// An event that holds only its commands.
    Commands,
    Event,
}

impl Timing {
    #[inline]
    pub fn of(wants_event: bool) -> Self {
        if wants_event { Self::Event } else { Self::None }
    }
}

impl Ready<'_> {
    /// # Safety
    /// The arguments have been checked, and this variant has no undefined behaviour with them.
    #[inline]
    pub unsafe fn enqueue(&self) -> Result<Event> {
        let stream = self.call.device.stream();
        // SAFETY: the caller vouches for the launch.
        stream.with_memory(|| unsafe { self.attempt() })?
    }

    /// The outer error means that nothing has run, so that it can be tried again.
    ///
    /// # Safety
    /// As for [`Self::enqueue`].
    #[inline]
    unsafe fn attempt(&self) -> Result<Result<Event>> {
        let call = &self.call;
        let stream = call.device.stream();
        let seat = match self.timing {
            Timing::None => &stream.main,
            _ => stream.timed()?,
        };
        let mut schedule = stream.begin();
        // The order with a shared queue takes an event.
        let is_timed = match self.timing {
            Timing::None => false,
            Timing::Skipped => stream.is_exported.load(Relaxed),
            Timing::Commands | Timing::Event => true,
        };
        let mut kernel = lock(&self.instance.kernel);
        for operand in call.operands() {
            schedule.prepare(seat.id, &operand)?;
        }
        if let Some(shadow) = self.shadow {
            schedule.prepare(seat.id, &shadow.operand())?;
        }
        if is_timed && stream.is_exported.load(Relaxed) {
            schedule.follow(seat.id, stream.main.id)?;
        }
        // Program-scope variables are no operand, so nothing else orders a handle's two queues for them.
        if call.plan.requirements.has_program_state {
            for other in stream.seats().filter(|other| !std::ptr::eq(*other, seat)) {
                schedule.follow(seat.id, other.id)?;
            }
        }

        let mut entry = None;
        if self.instance.can_fault() {
            let log = &mut schedule.lane(seat.id).log;
            entry = Some(log.entry(call.device.target(), &seat.queue)?);
        }
        bind::own(call, &mut kernel)?;
        bind::hidden(call, &mut kernel, &self.instance.hidden, entry, self.shadow)?;

        let mut events = Vec::new();
        let mut failure = None;
        for (index, piece) in self.groups.pieces(&call.grid).enumerate() {
            // SAFETY: every argument is set, and the caller vouches for what the kernel does.
            match unsafe { kernel.run(&seat.queue, &piece, is_timed) } {
                Ok(event) => events.extend(event),
                Err(error) if index == 0 => return Err(error),
                Err(error) => {
                    failure = Some(error);
                    break;
                }
            }
        }
        drop(kernel);

        let findings = self.fetch_findings(seat).unwrap_or_else(|error| {
            failure.get_or_insert(error);
            None
        });
        let outcome = self.add_to_log(&mut schedule, seat, findings);
        if let Some(error) = failure {
            schedule.record_failure(seat.id, &error, call.operands());
            return Ok(Err(error));
        }
        schedule.record(seat.id, outcome.clone(), call.operands());
        let mut event = Ok(Event::default());
        if is_timed {
            event = self.event(&mut schedule, seat, events, outcome);
        }
        stream.end(seat, schedule);
        Ok(event)
    }

    #[inline]
    fn fetch_findings(&self, seat: &Seat) -> Result<Option<PendingFindings>> {
        let Some((shadow, meanings)) = self.shadow.zip(self.instance.meanings.as_ref()) else {
            return Ok(None);
        };
        let memory = &shadow.allocation.block().memory;
        PendingFindings::fetch(&seat.queue, memory, meanings.clone(), shadow.layout.items).map(Some)
    }

    #[inline]
    fn add_to_log(
        &self,
        schedule: &mut Schedule,
        seat: &Seat,
        findings: Option<PendingFindings>,
    ) -> Option<Arc<Outcome>> {
        if !self.instance.can_fault() {
            return None;
        }
        let device = self.call.device;
        let outcome = Arc::new(Outcome::new());
        let statistics = &device.target().statistics;
        schedule.lane(seat.id).log.push(GuardedLaunch {
            order: statistics.guarded_launches.fetch_add(1, Relaxed),
            faults: self.instance.faults.clone(),
            findings,
            dimensions: self.call.grid.size.dimensions,
            outcome: outcome.clone(),
            inbox: device.inbox().clone(),
        });
        Some(outcome)
    }

    fn event(
        &self,
        schedule: &mut Schedule,
        seat: &Seat,
        pieces: Vec<Arc<EventObject>>,
        outcome: Option<Arc<Outcome>>,
    ) -> Result<Event> {
        let device = self.call.device;
        let is_exported = device.stream().is_exported.load(Relaxed);
        // An end costs a flush.
        if self.timing != Timing::Event && !is_exported {
            return Ok(Event::new(Work {
                ends: Vec::new(),
                pieces,
                guards: None,
                device: device.clone(),
            }));
        }
        let lane = schedule.lane(seat.id);
        // The read of the sanitizer's findings comes after the last piece.
        let end = lane.marker_or(pieces.last().filter(|_| self.shadow.is_none()))?;
        let guards = outcome.map(|outcome| Guards {
            outcome,
            lane: seat.id,
            position: lane.log.end(),
        });
        if is_exported {
            device.stream().main.queue.follow(&end)?;
        }
        Ok(Event::new(Work {
            ends: vec![end],
            pieces,
            guards,
            device: device.clone(),
        }))
    }
}
