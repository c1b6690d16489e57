//! Guards on loads and stores.

use super::{Guards, Test, ULONG};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::Space;
use crate::facts::site::{Site, Subject};
use crate::ir::{Bound, Expr, Place, PlaceKind, StatementKind, Variable};
use crate::rewrite::fault::{Check, FaultLog};
use crate::rewrite::mutation::keeps;

/// No variable is aligned further for the sake of a cast.
const MOST_ALIGNMENT: u64 = 128;

/// What an access through a pointer needs.
#[derive(Clone, Copy)]
pub struct Passage {
    /// The pointer as the facts know it.
    pub original: Handle<Expr>,
    /// The same value, kept. It is the one that must be aligned.
    pub pointer: Handle<Expr>,
    pub align: u64,
    pub bytes: u64,
    pub writes: bool,
}

impl Guards<'_, '_> {
    pub(super) fn load(
        &mut self,
        target: Handle<Variable>,
        place: Handle<Place>,
        is_volatile: bool,
    ) {
        let (mut place, mut passes) = self.guarded(place);
        let root = self.builder.function.places[self.builder.function.root(place)];
        let types = &self.draft.types;
        let fits_in_zeros = types.stride(root.ty) <= (FaultLog::RECORDS - FaultLog::ZEROS) as u64
            && types.align(root.ty) <= FaultLog::ZEROS as u64;
        if let (Some(test), PlaceKind::Deref(pointer), Space::Global, true) =
            (passes, root.kind, root.ty.space, fits_in_zeros)
        {
            // A load from another address, unlike a branch, can be issued with those around it.
            let log = self.builder.shared(self.state.log, self.state.log_type);
            let words = self.builder.int(FaultLog::ZEROS as i64 / 4);
            let zeros = self.builder.offset(log, words);
            let zeros = self
                .builder
                .convert(zeros, self.builder.function.ty(pointer));
            let either = self.builder.select(test, pointer, zeros);
            place = self.with_root(place, either);
            passes = None;
        }
        self.push_if(
            passes,
            StatementKind::Load {
                target,
                place,
                is_volatile,
            },
        );
    }

    pub(super) fn store(&mut self, place: Handle<Place>, value: Handle<Expr>) {
        let (place, passes) = self.guarded(place);
        self.push_if(passes, StatementKind::Store { place, value });
    }

    fn with_root(&mut self, place: Handle<Place>, pointer: Handle<Expr>) -> Handle<Place> {
        let Place { mut kind, ty, .. } = self.builder.function.places[place];
        match &mut kind {
            PlaceKind::Field(whole, _)
            | PlaceKind::Element(whole, _)
            | PlaceKind::Lanes(whole, _) => *whole = self.with_root(*whole, pointer),
            root => *root = PlaceKind::Deref(pointer),
        }
        self.builder.place(kind, ty)
    }

    pub(super) fn writes(&self, place: Handle<Place>) -> bool {
        let findings = &self.draft.assessment.findings;
        let site = Site {
            member: self.member,
            subject: Subject::Place(place),
        };
        findings
            .find(site)
            .is_some_and(|demand| findings.demands[demand].writes)
    }

    /// The place to access after its guards, and whether the access may be made.
    fn guarded(&mut self, place: Handle<Place>) -> (Handle<Place>, Option<Handle<Expr>>) {
        let root = self.original.root(place);
        let is_open =
            self.is_open(Subject::Place(root)) && !self.swept.contains(&root) && keeps("pointer");
        let (PlaceKind::Deref(original), true) = (self.original.places[root].kind, is_open) else {
            return (self.with_guarded_indices(place, None), None);
        };
        let pointer = self.builder.keep(original);
        let guarded = self.with_guarded_indices(place, Some(pointer));

        let touched = self.builder.function.touched(guarded);
        let touched_type = self.builder.function.places[touched].ty;
        let pointer_type = self.draft.types.pointer_to(touched_type);
        let start = self.builder.address(touched, pointer_type);
        let passage = Passage {
            original,
            pointer,
            align: self.draft.types.align(self.original.places[root].ty),
            bytes: self.draft.types.stride(touched_type),
            writes: self.writes(root),
        };
        (guarded, self.require_inside(start, passage))
    }

    fn with_guarded_indices(
        &mut self,
        place: Handle<Place>,
        pointer: Option<Handle<Expr>>,
    ) -> Handle<Place> {
        let Place { mut kind, ty, .. } = self.original.places[place];
        match &mut kind {
            PlaceKind::Variable(_) | PlaceKind::Global(_) => return place,
            PlaceKind::Deref(original) => *original = pointer.unwrap_or(*original),
            PlaceKind::Field(whole, _) | PlaceKind::Lanes(whole, _) => {
                *whole = self.with_guarded_indices(*whole, pointer)
            }
            PlaceKind::Element(whole, index) => {
                let array = self.original.places[*whole];
                *whole = self.with_guarded_indices(*whole, pointer);
                if self.is_open(Subject::Place(place)) && keeps("element") {
                    *index = self.guarded_index(*index, array, self.writes(place));
                }
            }
        }
        self.builder.place(kind, ty)
    }

    fn guarded_index(&mut self, index: Handle<Expr>, array: Place, writes: bool) -> Handle<Expr> {
        let length = self.draft.types.length(array.ty);
        let index = self.builder.keep(index);
        let at = self.builder.convert(index, ULONG);
        let limit = self.builder.ulong(length);
        let passes = self.builder.binary(BinaryOp::Lt, at, limit);
        let array = self
            .draft
            .assessment
            .syntax
            .quote(array.span.first, array.span.last);
        let passes = self.require(Test {
            passes,
            check: Check::Element { array, length },
            writes,
            at,
            object: None,
        });
        self.or_zero(passes, index)
    }

    /// Requires the bytes from `start` on to lie inside its object.
    pub(super) fn require_inside(
        &mut self,
        start: Handle<Expr>,
        passage: Passage,
    ) -> Option<Handle<Expr>> {
        let builder = &mut self.builder;
        let at = builder.bound(Bound::Offset, start);
        let at = builder.keep(at);
        // The limit does not change in a loop, which leaves one comparison for each access.
        let size = builder.bound(Bound::Size, start);
        let size = builder.keep(size);
        let has_room = builder.with_constant(BinaryOp::Ge, size, passage.bytes as i64);
        let limit = builder.with_constant(BinaryOp::Sub, size, passage.bytes as i64 - 1);
        let none = builder.ulong(0);
        let limit = builder.select(has_room, limit, none);
        let is_inside = builder.binary(BinaryOp::Lt, at, limit);
        self.require_pointer(is_inside, at, passage)
    }

    /// Requires `is_inside`, and that the pointer is aligned and may be written through.
    pub(super) fn require_pointer(
        &mut self,
        is_inside: Handle<Expr>,
        at: Handle<Expr>,
        passage: Passage,
    ) -> Option<Handle<Expr>> {
        let assessment = self.draft.assessment;
        let targets = assessment.origins.of(self.member, passage.original);
        let object = self.builder.bound(Bound::Object, passage.pointer);
        let mut passes = is_inside;

        let align = if targets.may_be_misaligned && keeps("align") {
            passage.align
        } else {
            1
        };
        if align > 1 {
            let address = self.builder.convert(passage.pointer, ULONG);
            let excess = self
                .builder
                .with_constant(BinaryOp::BitAnd, address, align as i64 - 1);
            let is_aligned = self.builder.not(excess);
            passes = self.builder.binary(BinaryOp::BitAnd, passes, is_aligned);
            if align <= MOST_ALIGNMENT {
                self.realigned
                    .extend(targets.objects.iter().map(|&object| (object, align)));
            }
        }
        for &target in targets
            .objects
            .iter()
            .filter(|_| passage.writes && keeps("read-only"))
        {
            if assessment.origins.is_read_only(&assessment.reach, target) {
                let is_other = self.builder.with_constant(
                    BinaryOp::Ne,
                    object,
                    self.draft.object_number(target),
                );
                let both = self.builder.binary(BinaryOp::BitAnd, passes, is_other);
                passes = self.builder.keep(both);
            }
        }
        let check = Check::Pointer {
            bytes: passage.bytes,
            align,
        };
        self.require(Test {
            passes,
            check,
            writes: passage.writes,
            at,
            object: Some(object),
        })
    }

    /// How many items of this size lie between a pointer and the end of its object.
    pub(super) fn room(&mut self, pointer: Handle<Expr>, item: u64) -> Handle<Expr> {
        let builder = &mut self.builder;
        let offset = builder.bound(Bound::Offset, pointer);
        let size = builder.bound(Bound::Size, pointer);
        let is_inside = builder.binary(BinaryOp::Le, offset, size);
        let bytes = builder.binary(BinaryOp::Sub, size, offset);
        let items = builder.with_constant(BinaryOp::Div, bytes, item.max(1) as i64);
        let none = builder.ulong(0);
        let room = builder.select(is_inside, items, none);
        builder.keep(room)
    }
}
