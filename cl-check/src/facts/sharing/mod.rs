//! How a kernel's work-items use the memory that they share. The sanitizer watches no more than
//! this shows to be needed.

mod allowed;
mod fences;
mod guesses;
mod intervals;
mod own;

pub use allowed::Allowed;
pub use own::OwnElements;

use super::origins::{Object, Origins};
use super::reach::{Member, Reach};
use super::touch::{Action, Route, Touch, touches};
use crate::base::handle::Handle;
use crate::base::types::Space;
use crate::front::builtins::{Group, Memory, Role};
use crate::front::syntax::Syntax;
use crate::ir::{Place, Statement, StatementKind};
use fences::Fences;
use intervals::{Intervals, Starts};
use std::collections::{BTreeMap, BTreeSet};

/// The most bytes that are watched as one.
const LARGEST_GRAIN: u64 = 16;

/// What the kernel does with one object.
#[derive(Clone, Debug)]
pub struct Usage {
    pub is_local: bool,
    /// No access touches only a part of a block of this many bytes.
    pub grain: u64,
    pub is_read: bool,
    pub is_written: bool,
    pub has_atomics: bool,
    /// Some store sets only some lanes of a vector.
    pub has_lane_stores: bool,
    /// The places in the source that access it.
    pub accesses: usize,
    /// The source says that races on it are intended.
    pub allows_races: bool,
    /// Set if each work-item accesses only elements that its id picks.
    pub own_elements: Option<OwnElements>,
    /// The barrier intervals in which it may change.
    changes_in: Starts,
}

/// What can order two work-items' accesses of one address space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ordering {
    pub by_group: bool,
    pub by_sub_group: bool,
}

pub struct Sharing {
    /// The objects in global, constant and local memory that the kernel accesses.
    pub objects: BTreeMap<Object, Usage>,
    pub global: Ordering,
    pub local: Ordering,
    pub has_async_copies: bool,
    intervals: Intervals,
    /// For each function.
    guesses: Vec<BTreeSet<Handle<Place>>>,
}

impl Sharing {
    pub fn new(syntax: &Syntax, reach: &Reach, origins: &Origins) -> Self {
        let mut sharing = Self {
            objects: BTreeMap::new(),
            global: Ordering::default(),
            local: Ordering::default(),
            has_async_copies: false,
            intervals: Intervals::new(syntax, reach),
            guesses: Vec::new(),
        };
        let allowed = Allowed::new(syntax, reach, origins);
        for member in reach.all() {
            sharing
                .guesses
                .push(guesses::guesses(reach, origins, member));
            let function = reach.function(member);
            function.walk(function.body, &mut |statement| {
                sharing.note_ordering(syntax, reach, member, statement.kind);
                for touch in sharing.touches(reach, origins, member, statement.kind) {
                    sharing.note_touch(reach, origins, member, statement, &touch);
                }
            });
        }
        for (&object, usage) in &mut sharing.objects {
            usage.allows_races =
                allowed.includes(object, syntax.name(origins.name_of(reach, object)));
        }
        sharing
    }

    /// Those of a statement, with a guess for a compare-and-exchange as an atomic read.
    pub fn touches(
        &self,
        reach: &Reach,
        origins: &Origins,
        member: Handle<Member>,
        kind: StatementKind,
    ) -> Vec<Touch> {
        let mut touches = touches(reach, origins, member, kind);
        if let [touch] = &mut touches[..]
            && let (Action::Read, Route::Place(place)) = (touch.action, touch.route)
            && self.guesses[member.index()].contains(&place)
        {
            touch.action = Action::AtomicRead;
        }
        touches
    }

    fn note_ordering(
        &mut self,
        syntax: &Syntax,
        reach: &Reach,
        member: Handle<Member>,
        kind: StatementKind,
    ) {
        let StatementKind::Builtin {
            builtin, arguments, ..
        } = kind
        else {
            return;
        };
        let behaviour = reach.module.builtins[builtin].behaviour;
        let fences = || Fences::of(syntax, reach.function(member), arguments);
        if matches!(behaviour.memory, Memory::Copy | Memory::Events) {
            self.has_async_copies = true;
            self.global.by_group = true;
        } else if behaviour.group == Group::Barrier {
            self.global.by_group |= fences().may_order_global();
        } else if behaviour.role == Role::SubGroupBarrier {
            self.global.by_sub_group |= fences().may_order_global();
            self.local.by_sub_group = true;
        }
    }

    fn note_touch(
        &mut self,
        reach: &Reach,
        origins: &Origins,
        member: Handle<Member>,
        statement: &Statement,
        touch: &Touch,
    ) {
        let function = reach.function(member);
        for &object in &touch.objects {
            let ty = origins.type_of(reach, object);
            if ty.space == Space::Private || matches!(object, Object::Global(_)) {
                continue;
            }
            let own_elements = match object {
                Object::Argument(position) if member == origins.kernel => {
                    OwnElements::of(reach, function, position, statement.kind, touch)
                }
                _ => None,
            };
            let usage = self.objects.entry(object).or_insert_with(|| Usage {
                is_local: ty.space == Space::Local,
                grain: reach.types.align(ty).min(LARGEST_GRAIN),
                is_read: false,
                is_written: false,
                has_atomics: false,
                has_lane_stores: false,
                accesses: 0,
                allows_races: false,
                own_elements: own_elements.clone(),
                changes_in: 0,
            });
            usage.grain = usage.grain.min(touch.grain(function, reach.types));
            usage.accesses += 1;
            usage.is_read |= touch.action == Action::Read;
            usage.is_written |= touch.action == Action::Write;
            usage.has_atomics |= touch.action == Action::Atomic;
            let earlier = usage.own_elements.take();
            usage.own_elements = earlier.and_then(|earlier| earlier.joined(own_elements?));
            usage.has_lane_stores |= !touch.lanes_left_alone(function).is_empty();
            if touch.action.changes() {
                usage.changes_in |= self.intervals.of(member, touch.route);
            }
        }
    }

    /// Whether a read of a local object can be between the same two barriers as a change of it.
    pub fn may_meet_a_change(&self, member: Handle<Member>, read: &Touch, usage: &Usage) -> bool {
        self.intervals.of(member, read.route) & usage.changes_in != 0
    }
}

impl Usage {
    /// Whether two of its own accesses can conflict, if they are of the same bytes.
    pub fn has_conflicts(&self) -> bool {
        !self.allows_races && (self.is_written || self.has_atomics && self.is_read)
    }

    pub fn changes(&self) -> bool {
        self.is_written || self.has_atomics
    }
}
