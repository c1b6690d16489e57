//! What is wrong with a generated kernel, by comparing every access with every other.

use super::kernel::{Action, Form, GROUP, GROUPS, Kernel, Space, Step, line_of};
use crate::common::random::Random;
use std::collections::{BTreeMap, BTreeSet};

const HELPERS_LINE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deed {
    Read,
    Write(u8),
    Atomic,
    /// The group's asynchronous copy.
    Copy,
}

/// An access of one byte.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub deed: Deed,
    pub id: usize,
    /// The barriers passed that order its memory.
    pub epoch: usize,
    /// The waits for a copy that have come before.
    pub waits: usize,
    pub line: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Race {
    pub earlier: Event,
    pub later: Event,
    /// One of the two is not the first write of the byte by its group.
    pub has_second_write: bool,
}

#[derive(Default, Debug)]
pub struct Flaws {
    pub races: Vec<Race>,
    pub unset_reads: Vec<Event>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Correct,
    Unset,
    Race,
}

/// The events of each byte in their order, by its space, its owner and its offset.
fn events(kernel: &Kernel) -> BTreeMap<(Space, usize, usize), Vec<Event>> {
    let mut events: BTreeMap<_, Vec<Event>> = BTreeMap::new();
    let mut local_epoch = 0;
    let mut global_epoch = 0;
    let mut waits = 0;
    for time in 0..kernel.rounds * kernel.steps.len() {
        let position = time % kernel.steps.len();
        let line = line_of(position);
        for id in 0..GROUPS * GROUP {
            let event = Event {
                deed: Deed::Copy,
                id,
                epoch: local_epoch,
                waits,
                line,
            };
            match kernel.steps[position] {
                Step::Barrier { local, global } if id == 0 => {
                    local_epoch += usize::from(local);
                    global_epoch += usize::from(global);
                }
                Step::Copy { first, count } if id % GROUP == 0 => {
                    for offset in 4 * first..4 * (first + count) {
                        events
                            .entry((Space::Local, id / GROUP, offset))
                            .or_default()
                            .push(event);
                    }
                }
                Step::Access(access) => {
                    let (owner, epoch) = match access.space {
                        Space::Global => (0, global_epoch),
                        Space::Local => (id / GROUP, local_epoch),
                        Space::Private | Space::Register => (id, 0),
                    };
                    for (offset, value) in access.bytes(id) {
                        let event = Event {
                            deed: match access.action {
                                Action::Read => Deed::Read,
                                Action::Write(_) => Deed::Write(value),
                                Action::Atomic => Deed::Atomic,
                            },
                            epoch,
                            line: if access.form == Form::Helper {
                                HELPERS_LINE
                            } else {
                                line
                            },
                            ..event
                        };
                        events
                            .entry((access.space, owner, offset))
                            .or_default()
                            .push(event);
                    }
                }
                _ => {}
            }
        }
        waits += usize::from(matches!(kernel.steps[position], Step::Copy { .. }));
    }
    events
}

fn race(earlier: Event, later: Event) -> bool {
    let is_ordered = earlier.id / GROUP == later.id / GROUP && earlier.epoch != later.epoch;
    match (earlier.deed, later.deed) {
        _ if is_ordered => false,
        // It has been waited for.
        (Deed::Copy, _) => false,
        (_, Deed::Copy) => true,
        (one, other) => one != other && earlier.id != later.id,
    }
}

fn is_second_write(events: &[Event], position: usize) -> bool {
    let writes = |event: &Event| event.deed != Deed::Read;
    let own = &events[position];
    let mut of_group = events[..position]
        .iter()
        .filter(|event| event.id / GROUP == own.id / GROUP);
    writes(own) && of_group.any(writes)
}

impl Flaws {
    pub fn of(kernel: &Kernel) -> Self {
        let mut flaws = Self::default();
        for ((space, ..), events) in events(kernel) {
            let mut is_set = space == Space::Global;
            for (position, &later) in events.iter().enumerate() {
                match later.deed {
                    Deed::Read | Deed::Atomic if !is_set => flaws.unset_reads.push(later),
                    Deed::Write(_) | Deed::Copy => is_set = true,
                    _ => {}
                }
                for (before, &earlier) in events[..position].iter().enumerate() {
                    if race(earlier, later) {
                        flaws.races.push(Race {
                            earlier,
                            later,
                            has_second_write: is_second_write(&events, before)
                                || is_second_write(&events, position),
                        });
                    }
                }
            }
        }
        flaws
    }

    pub fn verdict(&self) -> Verdict {
        if !self.races.is_empty() {
            Verdict::Race
        } else if !self.unset_reads.is_empty() {
            Verdict::Unset
        } else {
            Verdict::Correct
        }
    }

    /// Whether a report that names just these lines is true.
    pub fn is_at(&self, lines: &BTreeSet<usize>) -> bool {
        match self.verdict() {
            Verdict::Race => {
                let mut races = self.races.iter();
                races.any(|race| *lines == BTreeSet::from([race.earlier.line, race.later.line]))
            }
            _ => self
                .unset_reads
                .iter()
                .any(|read| *lines == BTreeSet::from([read.line])),
        }
    }
}

/// A correct kernel, or one that is correct but for one step.
pub fn generate(seed: u64) -> Kernel {
    let random = &mut Random::new(seed);
    let mut kernel = Kernel {
        steps: Vec::new(),
        rounds: 1 + random.below(2),
    };
    let mut insert = |random: &mut Random, wanted: Verdict| {
        for _ in 0..200 {
            let mut tried = kernel.clone();
            let position = random.below(tried.steps.len() + 1);
            tried.steps.insert(position, Step::random(random));
            if Flaws::of(&tried).verdict() == wanted {
                kernel = tried;
                return;
            }
        }
    };
    for _ in 0..4 + random.below(12) {
        insert(random, Verdict::Correct);
    }
    let wanted = random.pick(&[
        Verdict::Correct,
        Verdict::Correct,
        Verdict::Unset,
        Verdict::Race,
        Verdict::Race,
    ]);
    insert(random, wanted);
    kernel
}
