//! An access as the device's functions take it: an object, an offset in it, its size and a length.

use super::format::GRAIN_SHIFT;
use super::{Sanitizer, ULONG, Watched};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::Space;
use crate::facts::access::Items;
use crate::facts::origins::Object;
use crate::facts::reach::Slot;
use crate::facts::touch::{Piece, Route, Touch, field_offset};
use crate::ir::{Bound, Expr, Place, PlaceKind, Span, StatementKind};

/// Where an access starts. All are `ulong`s.
#[derive(Clone, Copy)]
pub struct Start {
    /// 0 if the object is not watched.
    pub object: Handle<Expr>,
    pub offset: Handle<Expr>,
    size: Handle<Expr>,
}

pub type Extent = [Handle<Expr>; 4];

impl Sanitizer<'_, '_> {
    /// The watched objects in one address space that an access may be in.
    pub(super) fn watched(&self, objects: &[Object], space: Space) -> Vec<(Object, Watched)> {
        let mut found = Vec::new();
        for object in objects {
            if let Some(&watched) = self
                .shadow
                .objects
                .get(object)
                .filter(|one| one.space == space)
            {
                found.push((*object, watched));
            }
        }
        found
    }

    pub(super) fn extent(&mut self, start: Start, piece: Piece) -> Extent {
        let offset = self.moved(start.offset, piece.offset);
        [
            start.object,
            offset,
            start.size,
            self.builder.ulong(piece.bytes),
        ]
    }

    pub(super) fn span_of(&self, touch: &Touch) -> Span {
        match touch.route {
            Route::Place(place) => self.original.places[place].span,
            Route::Builtin(_) => self.builder.span,
        }
    }

    /// All of a private variable or a result, if it is watched.
    pub(super) fn start_of_slot(&mut self, slot: Handle<Slot>) -> Option<Start> {
        let watched = *self.shadow.objects.get(&Object::Variable(slot))?;
        let reach = &self.assessment.reach;
        Some(Start {
            object: self.number_of(watched),
            offset: self.builder.ulong(0),
            size: self.builder.ulong(reach.types.stride(reach.type_of(slot))),
        })
    }

    /// The start of an access that may be in these objects.
    pub(super) fn start_of(
        &mut self,
        statement: StatementKind,
        route: Route,
        objects: &[(Object, Watched)],
    ) -> Start {
        let used = match route {
            Route::Place(place) => return self.start_of_place(place, objects),
            Route::Builtin(used) => used,
        };
        let mut start = self.start_of_pointer(used.pointer, objects);
        if let (Items::At { offset, stride }, StatementKind::Builtin { arguments, .. }) =
            (used.items, statement)
        {
            let types = self.assessment.reach.types;
            let element = types.pointee(self.original.ty(used.pointer));
            let bytes = u64::from(stride) * element.map_or(1, |element| types.stride(element));
            let index = self.original.operand(arguments, offset);
            start.offset = self.moved_by_index(start.offset, index, bytes);
        }
        start
    }

    pub(super) fn start_of_place(
        &mut self,
        place: Handle<Place>,
        objects: &[(Object, Watched)],
    ) -> Start {
        let types = self.assessment.reach.types;
        let Place { kind, ty, .. } = self.original.places[place];
        let mut start = match (kind, kind.whole()) {
            (_, Some(whole)) => self.start_of_place(whole, objects),
            (PlaceKind::Deref(pointer), _) => self.start_of_pointer(pointer, objects),
            _ => Start {
                object: self.number_of(objects[0].1),
                offset: self.builder.ulong(0),
                size: self.builder.ulong(types.stride(ty)),
            },
        };
        match kind {
            PlaceKind::Field(whole, index) => {
                let offset = field_offset(types, self.original.places[whole].ty, index);
                start.offset = self.moved(start.offset, offset);
            }
            PlaceKind::Element(_, index) => {
                start.offset = self.moved_by_index(start.offset, index, types.stride(ty))
            }
            _ => {}
        }
        start
    }

    fn start_of_pointer(&mut self, pointer: Handle<Expr>, objects: &[(Object, Watched)]) -> Start {
        let pointer = self.builder.keep(pointer);
        let named = self.builder.bound(Bound::Object, pointer);
        let mut object = self.builder.ulong(0);
        for &(candidate, watched) in objects {
            let known_as = self.draft.object_number(candidate);
            let is_named = self.builder.with_constant(BinaryOp::Eq, named, known_as);
            let number = self.number_of(watched);
            let chosen = self.builder.select(is_named, number, object);
            object = self.builder.keep(chosen);
        }
        Start {
            object,
            offset: self.builder.bound(Bound::Offset, pointer),
            size: self.builder.bound(Bound::Size, pointer),
        }
    }

    fn number_of(&mut self, watched: Watched) -> Handle<Expr> {
        let Some(start) = watched.start else {
            return self.builder.ulong(watched.number);
        };
        // The mask shows a compiler that the other fields are constants.
        let start = self.builder.shared(start, ULONG);
        let start = self
            .builder
            .with_constant(BinaryOp::BitAnd, start, (1 << GRAIN_SHIFT) - 1);
        self.builder
            .with_constant(BinaryOp::BitOr, start, watched.number as i64)
    }

    fn moved(&mut self, offset: Handle<Expr>, bytes: u64) -> Handle<Expr> {
        match bytes {
            0 => offset,
            _ => self
                .builder
                .with_constant(BinaryOp::Add, offset, bytes as i64),
        }
    }

    fn moved_by_index(
        &mut self,
        offset: Handle<Expr>,
        index: Handle<Expr>,
        stride: u64,
    ) -> Handle<Expr> {
        let index = self.builder.convert(index, ULONG);
        let bytes = self
            .builder
            .with_constant(BinaryOp::Mul, index, stride as i64);
        let moved = self.builder.binary(BinaryOp::Add, offset, bytes);
        self.builder.keep(moved)
    }
}
