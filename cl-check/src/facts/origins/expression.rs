//! The node of each pointer that an expression gives.

use super::graph::{Graph, Holder};
use super::{NOWHERE, Object, Targets};
use crate::base::handle::{Handle, Table};
use crate::base::types::Type;
use crate::ir::{Expr, ExprKind, Place, PlaceKind};

impl Graph<'_> {
    pub(super) fn expressions(&mut self) {
        let function = self.function;
        self.exprs = Table::new(function.exprs.len(), NOWHERE);
        for handle in function.exprs.handles() {
            let expr = &function.exprs[handle];
            if !expr.ty.is_number() {
                self.exprs[handle] = self.targets(expr);
            } else if let ExprKind::Convert { operand, .. } = expr.kind
                && let Some(target) = self.reach.types.pointee(function.ty(operand))
                && expr.ty.as_scalar() != Some(crate::base::types::Scalar::Bool)
            {
                let exposed = self.exposed(target.space);
                self.flow(self.exprs[operand], exposed);
            } else if let ExprKind::Builtin(_, arguments) = expr.kind {
                self.escape(arguments);
            }
        }
    }

    fn targets(&mut self, expr: &Expr) -> Handle<Targets> {
        let types = self.reach.types;
        let Some(target) = types.pointee(expr.ty) else {
            return NOWHERE;
        };
        match expr.kind {
            ExprKind::Read(variable) => self.slot(self.reach.slot(self.member, variable)),
            ExprKind::Address(place) => self.address(place),
            ExprKind::Fixed(place) => self.holder(self.holder_of(place)),
            ExprKind::Offset { pointer, .. } => {
                let node = self.exprs[pointer];
                self.origins.nodes[node].is_moved = true;
                if types.stride(target).is_multiple_of(types.align(target)) {
                    node
                } else {
                    self.misaligned(node)
                }
            }
            ExprKind::Convert { operand, .. } => self.converted(operand, target),
            ExprKind::Select { yes, no, .. } => {
                let node = self.copy_of(self.exprs[yes]);
                self.flow(self.exprs[no], node);
                node
            }
            _ => NOWHERE,
        }
    }

    fn misaligned(&mut self, from: Handle<Targets>) -> Handle<Targets> {
        let node = self.copy_of(from);
        self.origins.nodes[node].may_be_misaligned = true;
        node
    }

    fn converted(&mut self, operand: Handle<Expr>, to: Type) -> Handle<Targets> {
        let types = self.reach.types;
        let Some(from) = types.pointee(self.function.ty(operand)) else {
            self.origins.is_punned |= types.holds_pointer(to);
            return self.exposed(to.space);
        };
        let is_stricter = types.align(to) > types.align(from);
        if from.id == to.id && !is_stricter {
            return self.exprs[operand];
        }
        self.origins.is_punned |= types.holds_pointer(from) || types.holds_pointer(to);
        let node = self.copy_of(self.exprs[operand]);
        self.origins.nodes[node].may_be_misaligned = is_stricter;
        self.origins.nodes[node].is_recast = true;
        node
    }

    fn address(&mut self, place: Handle<Place>) -> Handle<Targets> {
        self.note_unions(place);
        let types = self.reach.types;
        let pointee = types.innermost(self.function.places[place].ty);
        if types.is_pointer(pointee) {
            let own = self.holder(self.holder_of(place));
            let any = self.holder(Holder::Elsewhere(pointee.id));
            self.join(own, any);
        }
        let node = self.part(place);
        let root = self.function.places[self.function.root(place)].ty;
        if self.lies_in_packed_field(place) || types.align(root) < types.align(pointee) {
            return self.misaligned(node);
        }
        node
    }

    fn lies_in_packed_field(&self, place: Handle<Place>) -> bool {
        let types = self.reach.types;
        let part = &self.function.places[place];
        let Some(whole) = part.kind.whole() else {
            return false;
        };
        if let (PlaceKind::Field(_, index), Some(record)) =
            (part.kind, types.record(self.function.places[whole].ty))
            && record.fields[index as usize].align
                < types
                    .align(part.ty)
                    .max(types.align(types.innermost(part.ty)))
        {
            return true;
        }
        self.lies_in_packed_field(whole)
    }

    /// The node for the address of a place. Nothing tests the indices on the way there.
    fn part(&mut self, place: Handle<Place>) -> Handle<Targets> {
        let object = match self.function.places[place].kind {
            PlaceKind::Deref(pointer) => return self.exprs[pointer],
            PlaceKind::Field(whole, _) => {
                let whole = self.part(whole);
                let node = self.copy_of(whole);
                self.origins.nodes[node].is_in_field = true;
                return node;
            }
            PlaceKind::Element(whole, _) | PlaceKind::Lanes(whole, _) => {
                let node = self.part(whole);
                self.origins.nodes[node].is_moved = true;
                return node;
            }
            PlaceKind::Variable(variable) => {
                Object::Variable(self.reach.slot(self.member, variable))
            }
            PlaceKind::Global(global) => Object::Global(global),
        };
        let node = self.new_node();
        self.seeds.push((object, node));
        node
    }

    pub(super) fn holder_of(&self, place: Handle<Place>) -> Holder {
        match self.function.places[place].kind {
            PlaceKind::Element(whole, _) => self.holder_of(whole),
            PlaceKind::Field(whole, index) => {
                Holder::Field(self.function.places[whole].ty.id, index)
            }
            _ => Holder::Elsewhere(
                self.reach
                    .types
                    .innermost(self.function.places[place].ty)
                    .id,
            ),
        }
    }

    /// Notes a union with a pointer in it on the way to a place.
    pub(super) fn note_unions(&mut self, mut place: Handle<Place>) {
        while let Some(whole) = self.function.places[place].kind.whole() {
            let record = self.reach.types.record(self.function.places[whole].ty);
            self.origins.is_punned |=
                record.is_some_and(|record| record.is_union && record.holds_pointer);
            place = whole;
        }
    }
}
