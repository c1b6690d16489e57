//! Guards on loads and stores.

use super::test::Test;
use super::{Guards, ULONG};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{Space, Type};
use crate::facts::coverage::Assessment;
use crate::facts::origins::Object;
use crate::facts::site::{Site, Subject};
use crate::ir::{Bound, Expr, ExprKind, Place, PlaceKind, StatementKind, Variable};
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
        let load = |place| StatementKind::Load {
            target,
            place,
            is_volatile,
        };
        let (place, test) = self.guarded(place);
        let Some(pointer) = self.divertible_pointer(place) else {
            return self.push_tested(test, load(place));
        };
        let Some(passes) = test.and_then(|test| self.require(test)) else {
            return self.builder.push(load(place));
        };
        // A load from another address, unlike a branch, can be issued with those around it.
        let builder = &mut self.builder;
        let board = builder.shared(self.state.board, self.state.board_type);
        let words = builder.int(FaultLog::ZEROS as i64 / 4);
        let zeros = builder.offset(board, words);
        let zeros = builder.convert(zeros, builder.function.ty(pointer));
        let either = builder.select(passes, pointer, zeros);
        let diverted = self.with_root(place, either);
        self.builder.push(load(diverted));
    }

    /// The pointer that the place is behind, if the board's zeros are to stand in for its target.
    fn divertible_pointer(&self, place: Handle<Place>) -> Option<Handle<Expr>> {
        let root = self.builder.function.places[self.builder.function.root(place)];
        let PlaceKind::Deref(pointer) = root.kind else {
            return None;
        };
        let types = &self.draft.types;
        let fits = types.stride(root.ty) <= (FaultLog::BOARD_BYTES - FaultLog::ZEROS) as u64
            && types.align(root.ty) <= FaultLog::ZEROS as u64;
        let is_wanted = !self.prefers_one_branch() && root.ty.space == Space::Global;
        (is_wanted && fits).then_some(pointer)
    }

    pub(super) fn store(&mut self, place: Handle<Place>, value: Handle<Expr>) {
        let (place, test) = self.guarded(place);
        self.push_tested(test, StatementKind::Store { place, value });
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

    /// The place with its indices guarded, and the test that its pointer must pass.
    fn guarded(&mut self, place: Handle<Place>) -> (Handle<Place>, Option<Test>) {
        let root = self.original.root(place);
        let is_open =
            self.is_open(Subject::Place(root)) && !self.swept.contains(&root) && keeps("pointer");
        let (PlaceKind::Deref(original), true) = (self.original.places[root].kind, is_open) else {
            return (self.with_guarded_indices(place, None), None);
        };
        let pointer = self.builder.keep(original);
        let guarded = self.with_guarded_indices(place, Some(pointer));

        // One test then serves all the fields of an element, and a compiler drops the repeats.
        let touched = if self.is_whole_element(place, original) {
            self.builder.function.root(guarded)
        } else {
            self.builder.function.touched(guarded)
        };
        let touched_type = self.builder.function.places[touched].ty;
        let pointer_type = self.draft.types.pointer_to(touched_type);
        let start = self.builder.address(touched, pointer_type);
        let root_type = self.original.places[root].ty;
        let passage = Passage {
            original,
            pointer,
            align: self.draft.types.align(root_type),
            bytes: self.draft.types.stride(touched_type),
            writes: self.writes(root),
        };
        let at = self.builder.bound(Bound::Offset, start);
        let at = self.builder.keep(at);
        let is_inside = match self.int_index(original) {
            Some(index) if self.builder.function.root(guarded) == touched => {
                self.is_below_length(index, start, passage.bytes)
            }
            _ => self.is_inside(start, at, passage.bytes),
        };
        let mut test = self.pointer_test(is_inside, at, passage);
        test.is_in_a_stream = self.draft.types.record(root_type).is_none();
        (guarded, Some(test))
    }

    /// Whether the place is a field of one element of an argument, so that all of that element is inside or none.
    fn is_whole_element(&self, mut place: Handle<Place>, pointer: Handle<Expr>) -> bool {
        while let PlaceKind::Field(whole, _) | PlaceKind::Lanes(whole, _) =
            self.original.places[place].kind
        {
            place = whole;
        }
        let Place {
            kind: PlaceKind::Deref(_),
            ty,
            ..
        } = self.original.places[place]
        else {
            return false;
        };
        let Assessment { origins, reach, .. } = self.draft.assessment;
        let targets = origins.of(self.member, pointer);
        let holds_these = |&object: &Object| {
            matches!(object, Object::Argument(_)) && origins.type_of(reach, object).id == ty.id
        };
        !targets.is_recast && targets.objects.iter().all(holds_these)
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
            pointer: None,
            is_in_a_stream: false,
        });
        self.or_zero(passes, index)
    }

    /// Requires the bytes from `start` on to lie inside its object.
    pub(super) fn require_inside(
        &mut self,
        start: Handle<Expr>,
        passage: Passage,
    ) -> Option<Handle<Expr>> {
        let at = self.builder.bound(Bound::Offset, start);
        let at = self.builder.keep(at);
        let is_inside = self.is_inside(start, at, passage.bytes);
        self.require_pointer(is_inside, at, passage)
    }

    fn is_inside(&mut self, start: Handle<Expr>, at: Handle<Expr>, bytes: u64) -> Handle<Expr> {
        let builder = &mut self.builder;
        // The limit does not change in a loop, which leaves one comparison for each access.
        let size = builder.bound(Bound::Size, start);
        let size = builder.keep(size);
        let has_room = builder.with_constant(BinaryOp::Ge, size, bytes as i64);
        let limit = builder.with_constant(BinaryOp::Sub, size, bytes as i64 - 1);
        let none = builder.ulong(0);
        let limit = builder.select(has_room, limit, none);
        builder.binary(BinaryOp::Lt, at, limit)
    }

    /// The index in `argument + index`, if it fits an `int`.
    fn int_index(&self, sum: Handle<Expr>) -> Option<Handle<Expr>> {
        let function = self.original;
        let ExprKind::Offset {
            pointer,
            index,
            is_backward: false,
        } = function.exprs[sum].kind
        else {
            return None;
        };
        let ExprKind::Read(variable) = function.exprs[pointer].kind else {
            return None;
        };
        let is_argument = self.member == self.draft.assessment.origins.kernel
            && function.parameters.contains(&variable)
            && function.variables[variable].writes == 0;
        let element = self.draft.types.pointee(function.ty(pointer))?;
        let is_empty = self.draft.types.stride(element) == 0;
        let (_, highest) = function.ty(index).as_integer()?.range();
        (is_argument && !is_empty && highest <= i32::MAX.into()).then_some(index)
    }

    /// A comparison of 32 bits, which takes a GPU half the instructions.
    fn is_below_length(
        &mut self,
        index: Handle<Expr>,
        element: Handle<Expr>,
        stride: u64,
    ) -> Handle<Expr> {
        let builder = &mut self.builder;
        let size = builder.bound(Bound::Size, element);
        let length = builder.with_constant(BinaryOp::Div, size, stride as i64);
        // As a `uint`, a negative index is at least this.
        let most = builder.ulong(1 << 31);
        let length = self.draft.call(builder, "min", &[length, most], ULONG);
        let length = builder.convert(length, Type::UINT);
        let index = builder.convert(index, Type::UINT);
        builder.binary(BinaryOp::Lt, index, length)
    }

    /// Requires `is_inside`, and that the pointer is aligned and may be written through.
    pub(super) fn require_pointer(
        &mut self,
        is_inside: Handle<Expr>,
        at: Handle<Expr>,
        passage: Passage,
    ) -> Option<Handle<Expr>> {
        let test = self.pointer_test(is_inside, at, passage);
        self.require(test)
    }

    fn pointer_test(
        &mut self,
        is_inside: Handle<Expr>,
        at: Handle<Expr>,
        passage: Passage,
    ) -> Test {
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
            // Unlike an address, an offset is mostly known to the driver's compiler.
            let starts_aligned = |&object: &Object| {
                self.draft
                    .types
                    .align(assessment.origins.type_of(&assessment.reach, object))
                    >= align
            };
            let address = if targets.objects.iter().all(starts_aligned) {
                self.builder.bound(Bound::Offset, passage.pointer)
            } else {
                self.builder.convert(passage.pointer, ULONG)
            };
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
        Test {
            passes,
            check,
            writes: passage.writes,
            at,
            pointer: Some(passage.pointer),
            is_in_a_stream: true,
        }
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
