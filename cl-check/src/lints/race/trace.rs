//! What a run of one work-item leaves behind.

use super::launch::Item;
use super::value::{Object, Taint};
use crate::base::handle::Handle;
use crate::base::types::Space;
use crate::ir::Span;

/// A call that the run has made.
#[derive(Clone, Copy)]
pub struct Call {
    pub span: Span,
    pub caller: Option<Handle<Call>>,
}

/// A place in the source, with the calls that lead there.
#[derive(Clone, Copy)]
pub struct Site {
    pub span: Span,
    pub call: Option<Handle<Call>>,
}

/// The barriers that a work-item has passed.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    /// Those of the group, whatever they fence.
    pub all: u32,
    pub local: u32,
    pub global: u32,
    pub sub_group: u32,
}

impl Clock {
    #[inline(always)]
    pub fn of(&self, space: Space) -> u32 {
        if matches!(space, Space::Local) {
            self.local
        } else {
            self.global
        }
    }
}

/// An access of global or local memory.
#[derive(Clone, Copy)]
pub struct Access {
    pub object: Object,
    pub space: Space,
    pub offset: i64,
    pub symbol: u64,
    pub bytes: i64,
    /// Of the address, and of the conditions around the access.
    pub taint: Taint,
    /// The data choose the element. They may well choose the one at `offset`.
    pub is_scattered: bool,
    pub writes: bool,
    pub is_atomic: bool,
    pub is_volatile: bool,
    /// It is the global side of an asynchronous copy, which stands for the whole group.
    pub is_copy: bool,
    /// It stands for the whole vector around this stored lane, and meets those around others.
    pub around_lane: Option<u64>,
    /// It is half of a read and a later write of one address.
    pub updates: bool,
    /// It adds a constant to what was read.
    pub is_count: bool,
    /// It writes a known number.
    pub is_constant: bool,
    /// The identity of what is read or written.
    pub value: u64,
    pub group: u64,
    pub clock: Clock,
    pub site: Site,
    /// The statements that the work-item has run or passed over, by which two runs line up.
    pub moment: usize,
    /// The position of its work-item in the trial, and its own in that one's run.
    pub item: usize,
    pub order: usize,
}

pub struct Trace {
    pub item: Item,
    pub accesses: Vec<Access>,
    /// The global and local objects that it has written.
    pub written: Vec<Object>,
    /// The barriers of the group in turn. A loop stands for those in its skipped rounds.
    pub barriers: Vec<Site>,
    /// A hash of all addresses and stored values. Work-items that agree on it do the same work.
    pub work: u64,
    /// The run stops at the barrier after this many.
    pub barrier_limit: u32,
    /// It was given up before the kernel's end.
    pub is_cut_short: bool,
    /// It indexes outside a local array, so the kernel is not meant for such a work-item.
    pub overruns: bool,
}

/// The objects that some work-item writes.
pub fn written_objects(traces: &[Trace]) -> Vec<Object> {
    let mut written = Vec::new();
    for trace in traces {
        for &object in &trace.written {
            if !written.contains(&object) {
                written.push(object);
            }
        }
    }
    written
}

/// A fault around an asynchronous copy. One work-item's run shows it.
#[derive(Clone, Copy)]
pub enum CopyFault {
    NeverAwaited {
        copy: Site,
    },
    UsedEarly {
        copy: Site,
        access: Site,
        object: Object,
        writes: bool,
    },
    StartedEarly {
        copy: Site,
        access: Site,
        object: Object,
        space: Space,
    },
    SpentEvent {
        used: Site,
        wait: Site,
    },
    UnsetEvent {
        used: Site,
    },
}
