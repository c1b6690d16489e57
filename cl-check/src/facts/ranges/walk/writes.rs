//! The followed variables that a function or a loop may change.

use super::Walk;
use crate::base::handle::Handle;
use crate::facts::access::pointer_uses;
use crate::facts::origins::Object;
use crate::facts::reach::{Member, Slot};
use crate::ir::{Block, Label, PlaceKind, StatementKind, VariableKind};

impl Walk<'_> {
    /// Adds the followed variables that a statement may write through pointers.
    fn indirect_writes(
        &self,
        member: Handle<Member>,
        kind: StatementKind,
        slots: &mut Vec<Handle<Slot>>,
    ) {
        let function = self.reach.function(member);
        let mut through = |pointer| {
            for &object in &self.inputs.origins.of(member, pointer).objects {
                match object {
                    Object::Variable(slot) if self.is_followed(slot) => slots.push(slot),
                    _ => {}
                }
            }
        };
        match kind {
            StatementKind::Store { place, .. } => {
                if let PlaceKind::Deref(pointer) = function.places[function.root(place)].kind {
                    through(pointer);
                }
            }
            StatementKind::Builtin {
                builtin, arguments, ..
            } => {
                for used in pointer_uses(
                    function,
                    self.reach.types,
                    self.reach.module.builtins[builtin].behaviour,
                    arguments,
                ) {
                    if used.writes {
                        through(used.pointer);
                    }
                }
            }
            StatementKind::Call { callee, .. } => slots.extend(
                self.function_writes[self.reach.member(callee)]
                    .iter()
                    .flatten(),
            ),
            _ => {}
        }
    }

    pub(super) fn find_function_writes(&mut self) {
        let is_followed =
            |object: &Object| matches!(*object, Object::Variable(slot) if self.is_followed(slot));
        if !self.inputs.origins.written.iter().any(is_followed) {
            return;
        }
        for member in self.reach.all() {
            let mut slots = Vec::new();
            let mut distinct = 0;
            for statement in self.reach.function(member).statements.items() {
                self.indirect_writes(member, statement.kind, &mut slots);
                if slots.len() > 2 * distinct + 64 {
                    distinct = sort_distinct(&mut slots);
                }
            }
            sort_distinct(&mut slots);
            self.function_writes[member] = Some(slots);
        }
    }

    pub(super) fn writes_of_loop(
        &mut self,
        label: Handle<Label>,
        body: Block,
        step: Block,
    ) -> Vec<Handle<Slot>> {
        if let Some(slots) = self.loop_writes.get(&(self.member, label)) {
            return slots.clone();
        }
        let function = self.function;
        let has_indirect_writes = self.function_writes[self.member].is_some();
        let mut slots = Vec::new();
        for block in [body, step] {
            function.walk(block, &mut |statement| {
                if let Some(variable) = function.written_variable(statement.kind)
                    && !matches!(function.variables[variable].kind, VariableKind::Temporary)
                {
                    slots.push(self.reach.slot(self.member, variable));
                }
                if has_indirect_writes {
                    self.indirect_writes(self.member, statement.kind, &mut slots);
                }
            });
        }
        sort_distinct(&mut slots);
        self.loop_writes.insert((self.member, label), slots.clone());
        slots
    }
}

/// Returns how many are left.
fn sort_distinct(slots: &mut Vec<Handle<Slot>>) -> usize {
    slots.sort_unstable();
    slots.dedup();
    slots.len()
}
