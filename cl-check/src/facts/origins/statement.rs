//! The edges along which statements copy pointers, and the writes that they make.

use super::NOWHERE;
use super::graph::{Graph, Holder, Write};
use crate::base::handle::Handle;
use crate::base::types::{Kind, Type};
use crate::facts::access::pointer_uses;
use crate::facts::reach::Slot;
use crate::ir::{Expr, ExprKind, Operands, PlaceKind, StatementKind};

impl Graph<'_> {
    pub(super) fn statement(&mut self, kind: StatementKind) {
        let (reach, function) = (self.reach, self.function);
        match kind {
            StatementKind::Assign { target, value } => {
                self.pass(value, reach.slot(self.member, target))
            }
            StatementKind::Return(Some(value)) => self.pass(value, reach.result_slot(self.member)),
            StatementKind::Load { target, place, .. } => {
                self.note_unions(place);
                if reach.types.is_pointer(function.places[place].ty) {
                    let holder = self.holder(self.holder_of(place));
                    let target = self.slot(reach.slot(self.member, target));
                    self.flow(holder, target);
                }
            }
            StatementKind::Store { place, value } => {
                self.note_unions(place);
                if !function.ty(value).is_number() {
                    self.keep(value, self.holder_of(place));
                }
                if let PlaceKind::Deref(pointer) = function.places[function.root(place)].kind {
                    self.write(pointer, function.places[function.touched(place)].ty);
                }
            }
            StatementKind::Call {
                callee, arguments, ..
            } if !reach.module.functions[callee].is_defined => self.escape(arguments),
            StatementKind::Call {
                target,
                callee,
                arguments,
            } => {
                let callee = reach.member(callee);
                for (argument, parameter) in reach.passed(callee, &function.operands[arguments]) {
                    self.pass(argument, parameter);
                }
                if let Some(target) =
                    target.filter(|_| reach.types.is_pointer(reach.function(callee).result))
                {
                    let result = self.slot(reach.result_slot(callee));
                    let target = self.slot(reach.slot(self.member, target));
                    self.flow(result, target);
                }
            }
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            } => {
                for used in pointer_uses(
                    function,
                    reach.types,
                    reach.module.builtins[builtin].behaviour,
                    arguments,
                ) {
                    if used.writes
                        && let Some(ty) = reach.types.pointee(function.ty(used.pointer))
                    {
                        self.write(used.pointer, ty);
                    }
                }
                // `to_global` and its kind give back their argument.
                if let Some(target) =
                    target.filter(|&target| reach.types.is_pointer(function.variables[target].ty))
                {
                    self.pass(
                        function.operand(arguments, 0),
                        reach.slot(self.member, target),
                    );
                }
            }
            StatementKind::Assembly(operands) => self.escape(operands),
            _ => {}
        }
    }

    /// Notes that a value goes to memory, where a pointer or an array of them lies in `holder`.
    pub(super) fn keep(&mut self, value: Handle<Expr>, holder: Holder) {
        let Expr { kind, ty, .. } = self.function.exprs[value];
        match (kind, self.reach.types.kind(ty)) {
            (_, Kind::Pointer(_)) => {
                let holder = self.holder(holder);
                self.flow(self.exprs[value], holder);
            }
            (ExprKind::Compose(parts), _) if self.reach.types.holds_pointer(ty) => {
                let is_record = self.reach.types.record(ty).is_some();
                for part in &self.function.parts[parts] {
                    self.keep(
                        part.value,
                        if is_record {
                            Holder::Field(ty.id, part.index)
                        } else {
                            holder
                        },
                    );
                }
            }
            (ExprKind::Select { yes, no, .. }, _) => {
                self.keep(yes, holder);
                self.keep(no, holder);
            }
            _ => {}
        }
    }

    fn write(&mut self, pointer: Handle<Expr>, ty: Type) {
        self.writes.insert(Write {
            pointer: self.exprs[pointer],
            has_holes: self.reach.types.has_holes(ty),
        });
    }

    pub(super) fn escape(&mut self, arguments: Operands) {
        for argument in arguments {
            self.flow(self.exprs[self.function.operands[argument]], self.escaped);
        }
    }

    #[inline(always)]
    fn pass(&mut self, value: Handle<Expr>, slot: Handle<Slot>) {
        if self.exprs[value] != NOWHERE {
            let slot = self.slot(slot);
            self.flow(self.exprs[value], slot);
        }
    }
}
