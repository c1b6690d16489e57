//! Lvalues, and what each access demands.

use super::{Demand, Interpreter, Object, Value};
use crate::base::operator::BinaryOp;
use crate::base::types::Space;
use crate::bounds::host::Condition;
use crate::bounds::range::Input;
use crate::bounds::site::{PointerUse, SiteKey};
use crate::bounds::term::{Term, TermId, Terms};
use crate::front::sema::swizzle_lanes;
use crate::front::tree::{ExprId, ExprKind};

impl Interpreter<'_> {
    /// Accesses an lvalue, and returns what it holds.
    pub(super) fn place(&mut self, id: ExprId, writes: bool) -> Value {
        let (tree, expr) = (self.tree, self.tree.expr(id));
        match expr.kind {
            ExprKind::Variable(variable) if self.is_followed(variable) => {
                return self.get(variable);
            }
            ExprKind::Variable(_) | ExprKind::String => {}
            ExprKind::Temporary(variable) => self.declare(variable),
            ExprKind::Member(whole, field) => {
                if let (Value::Argument(index, offset), Some(record)) =
                    (self.place(whole, writes), tree.types.record(tree.ty(whole)))
                    // The host cannot read a union's bytes: some may be uninitialised.
                    && !record.is_union
                {
                    return self.argument(
                        index,
                        u64::from(offset) + record.fields[field as usize].offset,
                        expr.ty,
                    );
                }
            }
            ExprKind::Swizzle(vector) => {
                let value = self.place(vector, writes);
                if let (true, Some(lanes)) =
                    (expr.ty.is_integer(), self.lanes(value, tree.ty(vector)))
                {
                    let picked = swizzle_lanes(
                        self.text
                            .names
                            .text(self.tokens[expr.token as usize].symbol),
                        tree.ty(vector).as_number().map_or(0, |number| number.1),
                    );
                    return picked
                        .ok()
                        .and_then(|picked| lanes.get(usize::from(picked[0])))
                        .map_or(Value::Poison, |&lane| Value::Integer(lane));
                }
            }
            ExprKind::Lane(vector, index) => {
                self.place(vector, writes);
                self.element(
                    (id, 0),
                    index,
                    tree.ty(vector)
                        .as_number()
                        .map_or(0, |number| number.1.into()),
                    writes,
                );
            }
            ExprKind::Index(pointer, _) | ExprKind::Deref(pointer) => {
                match (expr.kind, tree.indexed_array(pointer)) {
                    (ExprKind::Index(_, index), Some((array, length))) => {
                        self.place(array, writes);
                        self.element((id, 0), index, length, writes);
                    }
                    _ => {
                        let address = self.address(id);
                        self.reach(
                            (id, 0),
                            address,
                            PointerUse {
                                bytes: tree.types.stride(expr.ty),
                                align: tree.types.align(expr.ty),
                                writes,
                            },
                        );
                    }
                }
            }
            _ => return self.expr(id),
        }
        // Private memory may be uninitialised, or hold the result of an overflow.
        if matches!(
            expr.ty.space,
            Space::Global | Space::Local | Space::Constant
        ) {
            self.any(expr.ty)
        } else {
            Value::Poison
        }
    }

    pub(super) fn address(&mut self, id: ExprId) -> Value {
        let tree = self.tree;
        match tree.expr(id).kind {
            ExprKind::Variable(variable) => Value::Pointer(Object::Variable(variable), Terms::ZERO),
            ExprKind::Temporary(variable) => {
                self.declare(variable);
                Value::Pointer(Object::Variable(variable), Terms::ZERO)
            }
            ExprKind::Deref(pointer) => self.expr(pointer),
            ExprKind::Index(pointer, index) => {
                let (base, distance) = (self.expr(pointer), self.integer(index));
                self.moved(base, tree.ty(pointer), BinaryOp::Add, distance)
            }
            ExprKind::Member(whole, field) => {
                match (self.address(whole), tree.types.record(tree.ty(whole))) {
                    (Value::Pointer(object, offset), Some(record)) => {
                        let distance = self
                            .terms
                            .constant(record.fields[field as usize].offset.into());
                        Value::Pointer(object, self.terms.exact(BinaryOp::Add, offset, distance))
                    }
                    _ => Value::Poison,
                }
            }
            _ => Value::Poison,
        }
    }

    pub(super) fn demand(&mut self, site: SiteKey, writes: bool) -> &mut Demand {
        let demand = self.demands.entry(site).or_default();
        demand.writes |= writes;
        demand
    }

    /// Demands that `start..start + size` lies in `0..limit`.
    pub(super) fn within(
        &mut self,
        site: SiteKey,
        start: TermId,
        size: u64,
        limit: TermId,
        writes: bool,
    ) {
        let condition = Condition::Within {
            start: self.terms.range(start, self.path.facts),
            size,
            limit: self.terms.range(limit, 0),
        };
        self.demand(site, writes).conditions.push(condition);
    }

    fn element(&mut self, site: SiteKey, index: ExprId, length: u64, writes: bool) {
        let term = self.integer(index);
        // Such an access is not worth a mention: `v[2]` of a `float v[4]`.
        if self.tree.integer(index).is_some()
            && self
                .terms
                .value(term)
                .is_some_and(|index| (0..length.into()).contains(&index))
        {
            self.demand(site, writes).is_constant = true;
        } else {
            let limit = self.terms.constant(length.into());
            self.within(site, term, 1, limit, writes);
        }
    }

    /// Demands that a pointer can be used as `usage` says.
    pub(super) fn reach(&mut self, site: SiteKey, pointer: Value, usage: PointerUse) {
        let Value::Pointer(object, offset) = pointer else {
            self.demand(site, usage.writes).is_lost = true;
            return;
        };
        let types = &self.tree.types;
        let (limit, base_align) = match object {
            Object::Variable(id) => {
                let variable = self.tree.variable(id);
                (
                    self.terms
                        .constant(types.size(variable.ty).unwrap_or(0).into()),
                    types.align(variable.ty).max(variable.aligned),
                )
            }
            Object::Argument(index) => {
                let target = types.pointee(
                    self.tree
                        .variable(self.tree.function(self.kernel).parameters[usize::from(index)])
                        .ty,
                );
                let mut align = target.map_or(1, |target| types.align(target));
                // An allocation is aligned for every built-in type; a slice of it is the host's to test.
                if align < usage.align
                    && usage.align <= 128
                    && target.is_some_and(|target| target.space != Space::Local)
                {
                    let start = self.terms.add(Term::Input(Input::Offset(index)));
                    let condition = Condition::Aligned(self.terms.range(start, 0), usage.align);
                    self.demand(site, usage.writes).conditions.push(condition);
                    align = usage.align;
                }
                (self.terms.add(Term::Input(Input::Bytes(index))), align)
            }
        };
        if base_align < usage.align || 1 << self.terms.trailing_zeros(offset) < usage.align {
            self.demand(site, usage.writes).is_lost = true;
        }
        self.within(site, offset, usage.bytes, limit, usage.writes);
    }
}
