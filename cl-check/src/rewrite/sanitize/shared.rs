//! Accesses of global and local memory.

use super::extent::Start;
use super::{Sanitizer, Watched};
use crate::base::handle::Handle;
use crate::base::types::{Scalar, Space, Type};
use crate::facts::access::Items;
use crate::facts::origins::Object;
use crate::facts::touch::{Action, Piece, Route, Touch};
use crate::front::builtins::Role;
use crate::ir::{Expr, Place, StatementKind};

const BYTE: Type = Type::scalar(Scalar::Uchar).in_space(Space::Private);

impl Sanitizer<'_, '_> {
    pub(super) fn watch_shared(&mut self, statement: StatementKind, touch: &Touch) {
        for space in [Space::Global, Space::Local] {
            let objects = self.watched(&touch.objects, space);
            if objects.is_empty() {
                continue;
            }
            let start = self.start_of(statement, touch.route, &objects);
            if space == Space::Local && self.uses_old_value(statement, touch) {
                self.require_set(Space::Local, touch, start);
                self.load_marks("unset_as_local", statement, start);
            }
            if self.needs_a_record(touch, space, &objects) {
                let site = self.recorded_site(touch, space);
                self.record(statement, touch, space, site, start);
            }
        }
    }

    pub(super) fn uses_old_value(&self, statement: StatementKind, touch: &Touch) -> bool {
        match (touch.action, statement) {
            (
                Action::Atomic,
                StatementKind::Builtin {
                    target, builtin, ..
                },
            ) => {
                let replaces = self.draft.module.builtins[builtin].behaviour.role == Role::Replace;
                !replaces || target.is_some_and(|target| self.original.uses(target))
            }
            (action, _) => !action.changes(),
        }
    }

    fn needs_a_record(&self, touch: &Touch, space: Space, objects: &[(Object, Watched)]) -> bool {
        match (touch.action, touch.route) {
            // A guess. Its compare-and-exchange conflicts with all that it would.
            (Action::AtomicRead, Route::Place(_)) => false,
            (action, _) if action.changes() || space == Space::Global => true,
            _ => self.may_race(touch, objects),
        }
    }

    /// Of a read of local memory.
    fn may_race(&self, read: &Touch, objects: &[(Object, Watched)]) -> bool {
        let sharing = &self.shadow.sharing;
        objects.iter().any(|(object, watched)| {
            let meets_a_change =
                sharing.may_meet_a_change(self.member, read, &sharing.objects[object]);
            watched.finds_races && (meets_a_change || sharing.has_async_copies)
        })
    }

    fn has_atomics(&self) -> bool {
        let mut usages = self.shadow.sharing.objects.values();
        usages.any(|usage| usage.has_atomics)
    }

    /// A site that cells can name.
    fn recorded_site(&mut self, touch: &Touch, space: Space) -> Handle<Expr> {
        let mut site = self.site_at(self.span_of(touch), space, touch.action);
        site.is_async_copy = touch.is_async_copy();
        site.is_partial = !touch.lanes_left_alone(self.original).is_empty();

        let is_local = space == Space::Local;
        let watch = &self.shadow.watch;
        let cells = if is_local { watch.local } else { watch.global };
        let earlier = &mut self.shadow.recorded_sites[usize::from(is_local)];
        site.short = 1 + *earlier % ((1 << cells.site_bits) - 1);
        *earlier += 1;
        self.add_site(site)
    }

    fn record(
        &mut self,
        statement: StatementKind,
        touch: &Touch,
        space: Space,
        site: Handle<Expr>,
        start: Start,
    ) {
        let (verb, value) = match touch.action {
            // A cell has no kind for it, so it takes that of the accesses it is likelier to meet.
            Action::AtomicRead if self.has_atomics() => ("atomic", None),
            Action::Read | Action::AtomicRead => ("read", None),
            Action::Atomic => ("atomic", None),
            Action::Write => ("write", self.written_bytes(statement, touch.route)),
        };
        for piece in touch.pieces(self.original, self.assessment.reach.types) {
            let mut arguments = vec![site];
            arguments.extend(self.extent(start, piece));
            if let Some(value) = value {
                let offset = self.builder.ulong(piece.offset_in_value);
                arguments.push(self.builder.offset(value, offset));
            }
            self.call(&format!("{verb}_{}", space.name()), &arguments);
        }
        // A store of some lanes loads the whole vector and stores it back, which undoes another
        // work-item's store in between.
        for piece in touch.lanes_left_alone(self.original) {
            let mut arguments = vec![site];
            arguments.extend(self.extent(start, piece));
            self.call(&format!("read_{}", space.name()), &arguments);
        }
    }

    /// A pointer to a private copy of what the statement writes.
    fn written_bytes(&mut self, statement: StatementKind, route: Route) -> Option<Handle<Expr>> {
        let copy = match (statement, route) {
            (StatementKind::Store { value, .. }, _) => self.in_memory(value),
            // `atomic_init`
            (StatementKind::Builtin { arguments, .. }, Route::Builtin(used))
                if used.position == 0 =>
            {
                self.in_memory(self.original.operand(arguments, 1))
            }
            // The builtin itself knows best what it makes of its arguments.
            (
                StatementKind::Builtin {
                    builtin, arguments, ..
                },
                Route::Builtin(used),
            ) => {
                let types = &mut self.draft.types;
                let element = types.pointee(self.original.ty(used.pointer))?;
                let pointer_type = types.pointer_to(element.value().in_space(Space::Private));
                let copy = self.builder.memory(types.array_of(BYTE, Some(used.bytes)));
                self.builder.function.variables[copy].aligned = used.align;
                let place = self.builder.variable_place(copy);

                let mut arguments = self.original.operands[arguments].to_vec();
                arguments[used.position] = self.builder.address(place, pointer_type);
                if let Items::At { offset, .. } = used.items {
                    arguments[offset] = self.builder.int(0);
                }
                let arguments = self.builder.operands(&arguments);
                self.builder.push(StatementKind::Builtin {
                    target: None,
                    builtin,
                    arguments,
                });
                place
            }
            _ => return None,
        };
        Some(
            self.builder
                .address(copy, self.draft.types.pointer_to(BYTE)),
        )
    }

    fn in_memory(&mut self, value: Handle<Expr>) -> Handle<Place> {
        let copy = self.builder.memory(self.original.ty(value));
        let place = self.builder.variable_place(copy);
        self.builder.store(place, value);
        place
    }

    /// Whether all of a loaded value must have been set. Correct programs copy structs that are set
    /// only in part, and vectors of which they set and need only some lanes.
    fn needs_all(&self, ty: Type, space: Space, objects: &[Object]) -> bool {
        let usages = &self.shadow.sharing.objects;
        let has_lane_stores = |object| {
            usages
                .get(object)
                .is_some_and(|usage| usage.has_lane_stores)
        };
        if ty.is_vector() {
            space == Space::Local && !objects.iter().any(has_lane_stores)
        } else {
            self.draft.types.record(ty).is_none()
        }
    }

    /// Reports unless what an access reads has been set.
    pub(super) fn require_set(&mut self, space: Space, touch: &Touch, start: Start) {
        let mut pieces = touch.pieces(self.original, self.assessment.reach.types);
        let needs_all = match touch.route {
            Route::Place(place) => {
                self.needs_all(self.original.places[place].ty, space, &touch.objects)
            }
            Route::Builtin(_) => true,
        };
        if !needs_all {
            pieces = vec![hull(&pieces)];
        }
        for piece in pieces {
            let site = self.site_at(self.span_of(touch), space, touch.action);
            self.require(site, start, piece, needs_all);
        }
    }

    pub(super) fn async_copy(&mut self, statement: StatementKind, target: &Touch, source: &Touch) {
        let Route::Builtin(written) = target.route else {
            return;
        };
        let written = self.draft.types.pointee(self.original.ty(written.pointer));
        let spaces = match written.map(|written| written.space) {
            Some(Space::Local) => [Space::Local, Space::Global],
            _ => [Space::Global, Space::Local],
        };
        let mut ends = Vec::new();
        for (touch, space) in [target, source].into_iter().zip(spaces) {
            let objects = self.watched(&touch.objects, space);
            let start = self.start_of(statement, touch.route, &objects);
            let site = if objects.is_empty() {
                self.builder.int(0)
            } else {
                self.recorded_site(touch, space)
            };
            ends.extend([site, start.object, start.offset]);
        }
        self.call("prepare_copy", &ends);

        self.barrier();
        self.in_place_of(statement, spaces[0].name());
        self.barrier();
    }
}

/// From the first byte of any to the last.
pub fn hull(pieces: &[Piece]) -> Piece {
    let offset = pieces.iter().map(|piece| piece.offset).min().unwrap_or(0);
    let end = pieces.iter().map(|piece| piece.offset + piece.bytes).max();
    Piece {
        offset,
        offset_in_value: 0,
        bytes: end.unwrap_or(0) - offset,
    }
}
