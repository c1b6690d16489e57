//! Declarations and their initialisers. Parts are evaluated in the order of their places, as in clang.

use super::{Binding, Lowerer};
use crate::base::handle::Handle;
use crate::base::types::{Kind, Scalar, Space, Type};
use crate::front::tree::{self, ExprId, Initializer, VarId};
use crate::ir::{Expr, ExprKind, Part, PlaceKind, Span};
use std::collections::BTreeMap;

/// The values that a range designator repeats and that have effects, once they are evaluated.
type Evaluated = BTreeMap<ExprId, Handle<Expr>>;

impl Lowerer<'_> {
    pub(super) fn declare(&mut self, id: VarId) {
        let source = self.tree.variable(id);
        if matches!(self.tree.types.kind(source.ty), Kind::Sampler) {
            if let Some(init) = source.init.filter(|_| !self.is_global(id)) {
                *self.binding(id) = Binding::Sampler(self.value(init));
            }
            return;
        }
        if self.is_global(id) {
            self.builder.function.has_own_constants |= source.storage == tree::Storage::Automatic;
            return;
        }
        let variable = self.variable(id);
        let Some(init) = source.init else {
            if matches!(source.ty.space, Space::Private) {
                self.builder.span = Span::at(source.token);
                self.builder.declare(variable);
            }
            return;
        };
        *self.binding(id) = Binding::Initializing(variable);
        let value = self.initial_value(init, source.ty);
        *self.binding(id) = Binding::Variable(variable);
        self.builder.span = Span::at(source.token);
        self.initialize(variable, value);
    }

    pub(super) fn initial_value(&mut self, id: ExprId, ty: Type) -> Handle<Expr> {
        match self.tree.expr(id).kind {
            tree::ExprKind::String => self.characters(id, ty),
            tree::ExprKind::Aggregate(entries) => {
                let mut entries = self.tree.initializers(entries).to_vec();
                self.order.begin_operands();
                let value = self.compose(ty, &mut entries, 0, &mut Evaluated::new());
                self.order.end_operands();
                value
            }
            _ => self.value(id),
        }
    }

    fn characters(&mut self, id: ExprId, ty: Type) -> Handle<Expr> {
        let parts = self.character_parts(id, ty);
        let parts = self.builder.function.parts.add_all(&parts);
        self.builder.expr(ExprKind::Compose(parts), ty.value())
    }

    fn character_parts(&mut self, id: ExprId, ty: Type) -> Vec<Part> {
        let types = &self.tree.types;
        let scalar = types
            .element(ty)
            .and_then(Type::as_scalar)
            .unwrap_or(Scalar::Char);
        let mut bytes = self.string_bytes(id);
        bytes.truncate(types.stride(ty) as usize);
        self.enter(id);
        let mut parts = Vec::new();
        for (index, byte) in (0..).zip(bytes) {
            parts.push(Part {
                index,
                value: self.builder.integer(byte.into(), scalar),
            });
        }
        parts
    }

    /// The value that `entries` give an object. The first `depth` steps of their paths lead to it.
    fn compose(
        &mut self,
        ty: Type,
        mut entries: &mut [Initializer],
        depth: usize,
        evaluated: &mut Evaluated,
    ) -> Handle<Expr> {
        let tree = self.tree;
        let mut parts = Vec::new();
        if let Some(whole) = entries
            .iter()
            .rposition(|entry| entry.path.len as usize == depth)
        {
            if whole + 1 == entries.len() {
                self.drop_overridden(&entries[..whole]);
                return self.entry(entries[whole].value, ty, evaluated);
            }
            self.drop_overridden(&entries[..=whole]);
            let base = entries[whole].value;
            entries = &mut entries[whole + 1..];
            match tree.expr(base).kind {
                tree::ExprKind::String => parts = self.character_parts(base, ty),
                tree::ExprKind::Aggregate(_) => {}
                _ if self.source.is_none() => {}
                _ => return self.amend(base, ty, entries, depth, evaluated),
            }
        }
        let step = |entry: &Initializer| tree.list(entry.path)[depth];
        let record = tree.types.record(ty);
        if record.is_some_and(|record| record.is_union)
            && let Some(member) = entries.last().map(step)
            && let Some(other) = entries.iter().rposition(|entry| step(entry) != member)
        {
            self.drop_overridden(&entries[..=other]);
            entries = &mut entries[other + 1..];
        }

        entries.sort_by_key(step);
        let is_overridden = |part: &Part| entries.binary_search_by_key(&part.index, step).is_ok();
        parts.retain(|part| !is_overridden(part));
        for group in entries.chunk_by_mut(|a, b| step(a) == step(b)) {
            let index = step(&group[0]);
            let part_type = match record {
                Some(record) => record.fields[index as usize].ty,
                None => tree.types.element(ty).unwrap_or(ty),
            };
            parts.push(Part {
                index,
                value: self.compose(part_type, group, depth + 1, evaluated),
            });
        }
        parts.sort_by_key(|part| part.index);
        let parts = self.builder.function.parts.add_all(&parts);
        self.builder.expr(ExprKind::Compose(parts), ty.value())
    }

    /// The value of `base`, with the parts that later designators name replaced.
    fn amend(
        &mut self,
        base: ExprId,
        ty: Type,
        entries: &[Initializer],
        depth: usize,
        evaluated: &mut Evaluated,
    ) -> Handle<Expr> {
        let tree = self.tree;
        let value = self.entry(base, ty, evaluated);
        let variable = self.builder.memory(ty);
        let whole = self.builder.variable_place(variable);
        self.builder.store(whole, value);

        for entry in entries {
            let mut place = self.builder.variable_place(variable);
            let mut part_type = ty;
            for &index in &tree.list(entry.path)[depth..] {
                let kind = if let Some(record) = tree.types.record(part_type) {
                    part_type = record.fields[index as usize].ty;
                    PlaceKind::Field(place, index)
                } else {
                    part_type = tree.types.element(part_type).unwrap_or(part_type);
                    PlaceKind::Element(place, self.builder.ulong(index.into()))
                };
                place = self.builder.place(kind, part_type.in_space(Space::Private));
            }
            let value = self.entry(entry.value, part_type, evaluated);
            self.builder.store(place, value);
        }
        let whole = self.builder.variable_place(variable);
        self.builder.load(whole)
    }

    fn entry(&mut self, id: ExprId, ty: Type, evaluated: &mut Evaluated) -> Handle<Expr> {
        let source = self.tree.expr(id);
        if source.has_effects
            && let Some(&value) = evaluated.get(&id)
        {
            self.doubt(
                source.token,
                "a range designator repeats a value that has effects",
            );
            return self.builder.again(value);
        }
        let mut value = self.initial_value(id, ty);
        if source.has_effects && self.source.is_some() {
            value = self.builder.keep(value);
            evaluated.insert(id, value);
        }
        self.order.next_operand();
        value
    }

    fn drop_overridden(&mut self, entries: &[Initializer]) {
        for entry in entries {
            let source = self.tree.expr(entry.value);
            if !matches!(source.kind, tree::ExprKind::Aggregate(_)) {
                self.doubt(source.token, "a later initialiser overrides this one");
            }
        }
    }
}
