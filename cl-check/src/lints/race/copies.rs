//! Asynchronous copies. The whole group makes each, so it conflicts with any one work-item's
//! accesses.

use super::memory::{Touch, overlap};
use super::run::Run;
use super::trace::{Access, CopyFault, Site};
use super::value::{GUARDS, NO_OBJECT, OPAQUE, UNSET, Value, mix};
use crate::base::types::Space;
use crate::facts::access::{Items, pointer_uses};
use crate::front::builtins::Behaviour;
use crate::ir::{Operands, Span};

/// A wait for more events than this is taken to wait for all.
const EVENTS: i64 = 16;
const EVENT_BYTES: i64 = 8;

/// The elements on one side of a copy. Of an unknown count or stride, only the first is sure.
#[derive(Clone, Copy)]
struct Side {
    start: Value,
    element: i64,
    count: i64,
    stride: i64,
    writes: bool,
}

pub struct Transfer {
    event: i64,
    sides: Vec<Side>,
    site: Site,
    /// The wait that has ended it.
    wait: Option<Site>,
}

impl Side {
    fn covers(&self, address: &Value, bytes: i64) -> bool {
        let start = &self.start;
        if start.object != address.object || start.symbol != address.symbol || self.count <= 0 {
            return false;
        }
        let step = self.element.saturating_mul(self.stride).max(1);
        let nearest = (address.known.saturating_sub(start.known) / step).clamp(0, self.count - 1);
        let offset = start.known.saturating_add(nearest.saturating_mul(step));
        overlap(offset, self.element, address.known, bytes)
    }

    fn conflicts_with(&self, access: &Access) -> bool {
        let address = Value {
            known: access.offset,
            symbol: if access.is_scattered {
                0
            } else {
                access.symbol
            },
            ..Value::start_of(access.object, access.space)
        };
        (self.writes || access.writes) && self.covers(&address, access.bytes)
    }

    fn meets(&self, other: &Self) -> bool {
        let holds_start = |a: &Self, b: &Self| b.count > 0 && a.covers(&b.start, b.element);
        (self.writes || other.writes) && (holds_start(self, other) || holds_start(other, self))
    }
}

impl Run<'_> {
    /// Returns the copy's event.
    pub fn start_copy(
        &mut self,
        behaviour: Behaviour,
        arguments: Operands,
        values: &[Value],
        span: Span,
    ) -> Value {
        let site = self.site(span);
        let mut sides = Vec::new();
        for used in pointer_uses(self.function, self.reach.types, behaviour, arguments) {
            let Items::Run { count, stride } = used.items else {
                continue;
            };
            let count = values[count];
            let stride = stride.map_or(Value::number(1, 0), |stride| values[stride]);
            let side = Side {
                start: values[used.position],
                element: used.bytes as i64,
                count: if count.is_known() && stride.is_known() {
                    count.known
                } else {
                    1
                },
                stride: stride.known.max(1),
                writes: used.writes,
            };
            let taint = side.start.taint | count.taint | self.guard;
            if side.start.object != NO_OBJECT && taint & OPAQUE == 0 {
                self.check_start(&side, site);
                sides.push(side);
            }
        }

        for side in &sides {
            self.show_to_other_groups(side, span);
        }

        let given = values[values.len() - 1];
        self.check_event(&given, site);
        if !given.is_known() || self.guard & GUARDS != 0 {
            return given.forgotten();
        }
        let event = match given.known {
            0 => self.moment as i64,
            shared => shared,
        };
        self.transfers.push(Transfer {
            event,
            sides,
            site,
            wait: None,
        });
        Value::number(event, 0)
    }

    fn show_to_other_groups(&mut self, side: &Side, span: Span) {
        if side.start.space != Space::Global || side.count <= 0 {
            return;
        }
        let count = if side.stride == 1 { side.count } else { 1 };
        let touch = Touch {
            is_copy: true,
            ..Touch::plain(side.element.saturating_mul(count), span)
        };
        let content = Value::unknown(mix(self.trace.work, self.group_number()), 0);
        self.record(&side.start, touch, &content, side.writes);
    }

    fn check_start(&mut self, side: &Side, copy: Site) {
        let object = side.start.object;
        let space = side.start.space;
        self.steps_left -= (self.transfers.len() + self.trace.accesses.len() / 4) as isize;
        for transfer in &self.transfers {
            if transfer.wait.is_none() && transfer.sides.iter().any(|other| side.meets(other)) {
                self.faults.push(CopyFault::UsedEarly {
                    copy: transfer.site,
                    access: copy,
                    object,
                    writes: side.writes,
                });
            }
        }
        if self.launch.size == [1; 3] {
            return;
        }
        let is_unordered = |access: &&Access| {
            let is_unfenced = access.clock.of(space) == self.clock.of(space);
            is_unfenced && !access.is_copy && side.conflicts_with(access)
        };
        if let Some(access) = self.trace.accesses.iter().rfind(is_unordered) {
            self.faults.push(CopyFault::StartedEarly {
                copy,
                access: access.site,
                object,
                space,
            });
        }
    }

    fn check_event(&mut self, event: &Value, used: Site) {
        if self.guard & GUARDS != 0 {
            return;
        }
        if event.taint & UNSET != 0 {
            self.faults.push(CopyFault::UnsetEvent { used });
        }
        let has_event = |transfer: &&Transfer| event.is_known() && transfer.event == event.known;
        if let Some(wait) = self
            .transfers
            .iter()
            .rfind(has_event)
            .and_then(|found| found.wait)
        {
            self.faults.push(CopyFault::SpentEvent { used, wait });
        }
    }

    pub fn await_copies(&mut self, count: &Value, list: &Value, span: Span) {
        if !count.is_known() || count.known > EVENTS {
            return self.transfers.clear();
        }
        let site = self.site(span);
        let touch = Touch::plain(EVENT_BYTES, span);
        let mut events = Vec::new();
        for position in 0..count.known {
            let event = self.load(&list.plus((position * EVENT_BYTES) as u64), touch);
            self.check_event(&event, site);
            events.push(event);
        }
        self.steps_left -= (events.len() * self.transfers.len()) as isize;
        for event in events {
            if !event.is_known() {
                return self.transfers.clear();
            }
            for transfer in &mut self.transfers {
                if transfer.event == event.known {
                    transfer.wait = Some(site);
                }
            }
        }
    }

    pub fn check_against_copies(&mut self, access: &Access) {
        self.steps_left -= self.transfers.len() as isize;
        for transfer in &self.transfers {
            let is_pending = transfer.wait.is_none();
            if is_pending
                && transfer
                    .sides
                    .iter()
                    .any(|side| side.conflicts_with(access))
            {
                self.faults.push(CopyFault::UsedEarly {
                    copy: transfer.site,
                    access: access.site,
                    object: access.object,
                    writes: access.writes,
                });
            }
        }
    }

    pub fn end_copies(&mut self) {
        for transfer in &self.transfers {
            if transfer.wait.is_none() {
                self.faults.push(CopyFault::NeverAwaited {
                    copy: transfer.site,
                });
            }
        }
    }
}
