//! Where a place lies, and what an access of it needs.

use super::{Value, Walk};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::Type;
use crate::facts::origins::Object;
use crate::facts::ranges::claim::{Extent, Need};
use crate::facts::ranges::program::Operation;
use crate::facts::ranges::term::{Term, ZERO};
use crate::facts::site::Subject;
use crate::ir::{Place, PlaceKind};

/// Where an access goes.
#[derive(Clone, Copy)]
pub struct Location {
    /// The start of the variable, or the pointer, that the place lies in.
    pub root: Value,
    /// From there, in bytes.
    pub distance: Handle<Term>,
    /// The innermost enclosing part at a constant distance, which an access stays inside.
    pub fixed_distance: u64,
    pub fixed_type: Type,
    pub is_fixed: bool,
}

impl Walk<'_> {
    /// Follows the way to a place. For an access, `writes` says which, and each index is checked.
    fn locate(&mut self, place: Handle<Place>, writes: Option<bool>) -> Location {
        let types = self.reach.types;
        let Place { kind, ty, .. } = self.function.places[place];
        let root = match kind {
            PlaceKind::Variable(variable) => {
                self.pointer_to(Object::Variable(self.reach.slot(self.member, variable)))
            }
            PlaceKind::Global(global) => self.pointer_to(Object::Global(global)),
            PlaceKind::Deref(pointer) => self.expr(pointer),
            PlaceKind::Field(whole, index) => {
                let location = self.locate(whole, writes);
                let offset = self
                    .part_of(self.function.places[whole].ty, index as usize)
                    .offset;
                let offset = self.terms.constant(offset.into());
                return self.inside(location, offset, ty, true);
            }
            PlaceKind::Element(whole, index) => {
                let location = self.locate(whole, writes);
                let index = self.integer(index);
                let length = types.length(self.function.places[whole].ty).into();
                if let Some(writes) = writes {
                    let length = self.terms.constant(length);
                    self.need_index(Subject::Place(place), writes, index, length);
                }
                let is_in_range = self
                    .terms
                    .value(index)
                    .is_some_and(|index| (0..length).contains(&index));
                let offset = self.terms.times(index, types.stride(ty).into());
                return self.inside(location, offset, ty, is_in_range);
            }
            PlaceKind::Lanes(whole, lanes) => {
                let location = self.locate(whole, writes);
                let offset = self
                    .terms
                    .constant((u64::from(lanes.at(0)) * types.stride(ty)).into());
                return self.inside(location, offset, ty, lanes.len() == 1);
            }
        };
        Location {
            root,
            distance: ZERO,
            fixed_distance: 0,
            fixed_type: ty,
            is_fixed: true,
        }
    }

    fn inside(
        &mut self,
        whole: Location,
        offset: Handle<Term>,
        ty: Type,
        is_fixed: bool,
    ) -> Location {
        let distance = self.terms.exact(BinaryOp::Add, whole.distance, offset);
        match self.terms.value(distance) {
            Some(fixed) if whole.is_fixed && is_fixed => Location {
                distance,
                fixed_distance: fixed as u64,
                fixed_type: ty,
                ..whole
            },
            _ => Location {
                distance,
                is_fixed: false,
                ..whole
            },
        }
    }

    pub(super) fn address(&mut self, place: Handle<Place>) -> Value {
        let location = self.locate(place, None);
        self.moved(location.root, BinaryOp::Add, location.distance)
    }

    /// Notes what an access of the place needs.
    pub(super) fn access(&mut self, place: Handle<Place>, writes: bool) -> Location {
        let function = self.function;
        let types = self.reach.types;
        let location = self.locate(place, Some(writes));
        let root = function.root(place);
        if matches!(function.places[root].kind, PlaceKind::Deref(_)) {
            let touched = function.touched(place);
            let Value::Pointer { offset, .. } = location.root else {
                self.lose(Subject::Place(root), writes);
                return location;
            };
            let distance = if location.is_fixed && touched == place {
                location.distance
            } else {
                self.possible_distance(touched)
            };
            let extent = Extent {
                start: self.terms.exact(BinaryOp::Add, offset, distance),
                bytes: types.stride(function.places[touched].ty),
                align: types.align(function.places[root].ty),
                writes,
            };
            self.need_access(Subject::Place(root), location.root, extent);
        }
        location
    }

    /// The distances of a place from its root, where an index that fails its own guard has become 0.
    fn possible_distance(&mut self, place: Handle<Place>) -> Handle<Term> {
        let types = self.reach.types;
        let Place { kind, ty, .. } = self.function.places[place];
        let Some(whole) = kind.whole() else {
            return ZERO;
        };
        let start = self.possible_distance(whole);
        let whole_type = self.function.places[whole].ty;
        let offset = match kind {
            PlaceKind::Field(_, index) => self
                .terms
                .constant(self.part_of(whole_type, index as usize).offset.into()),
            PlaceKind::Element(_, index) => {
                let index = self.integer(index);
                let last = self
                    .terms
                    .constant(i128::from(types.length(whole_type)) - 1);
                let index = self.terms.min(index, last);
                let index = self.terms.max(index, ZERO);
                let index = self.terms.some(Operation::Between, ZERO, index);
                self.terms.times(index, types.stride(ty).into())
            }
            _ => ZERO,
        };
        self.terms.exact(BinaryOp::Add, start, offset)
    }

    pub(super) fn need_access(&mut self, subject: Subject, value: Value, extent: Extent) {
        match value {
            Value::Pointer { object, offset } => self.need(
                subject,
                extent.writes,
                Need::Access {
                    object,
                    pointer: offset,
                    extent,
                },
            ),
            _ => self.lose(subject, extent.writes),
        }
    }
}
