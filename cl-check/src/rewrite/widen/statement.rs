//! Statements that move pointers between registers, memory and functions.

use super::{Binding, Widen, stored_type};
use crate::base::handle::Handle;
use crate::base::types::{Kind, Space, Type};
use crate::front::builtins::Memory;
use crate::ir::{
    Builder, Expr, Function, Label, Operands, Place, PlaceKind, StatementKind, Translate, Variable,
};
use crate::rewrite::pointer::{Pointer, ULONG};

impl<'b> Translate<'b> for Widen<'_, 'b> {
    fn source(&self) -> &'b Function {
        self.source
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    fn variable(&mut self, variable: Handle<Variable>) -> Handle<Variable> {
        match self.binding(variable) {
            Binding::Plain(plain) | Binding::Sampler { sampler: plain, .. } => plain,
            _ => unreachable!("a pointer in a register is read and set by its parts"),
        }
    }

    fn label(&mut self, label: Handle<Label>) -> Handle<Label> {
        label
    }

    fn expr(&mut self, expr: Handle<Expr>) -> Handle<Expr> {
        self.plain(expr)
    }

    fn place(&mut self, place: Handle<Place>) -> Handle<Place> {
        let Place { kind, ty, .. } = self.source.places[place];
        match kind {
            // The private globals hold pointers as the device knows them.
            PlaceKind::Global(_) if ty.space == Space::Private => self.builder.place(kind, ty),
            _ => self.same_place(place),
        }
    }

    fn ty(&mut self, ty: Type) -> Type {
        stored_type(&mut self.draft.types, ty)
    }

    fn statement(&mut self, kind: StatementKind) {
        let source = self.source;
        let holds_pointer = |this: &Self, variable: Handle<Variable>| {
            source.variables[variable].is_register
                && this.draft.types.is_pointer(source.variables[variable].ty)
        };
        match kind {
            StatementKind::Declare(variable) if holds_pointer(self, variable) => {
                let base_type = self.base_type_of(source.variables[variable].ty);
                let null = Pointer::null(&mut self.builder, base_type);
                self.assign_pointer(variable, null);
            }
            StatementKind::Assign { target, value } if holds_pointer(self, target) => {
                let value = self.pointer(value);
                self.assign_pointer(target, value);
            }
            StatementKind::Load {
                target,
                place,
                is_volatile,
            } if holds_pointer(self, target) => self.load_pointer(target, place, is_volatile),
            StatementKind::Store { place, value } => {
                let value = self.stored(value);
                let place = self.place(place);
                self.builder.store(place, value);
            }
            StatementKind::Call {
                target,
                callee,
                arguments,
            } => {
                let arguments = self.arguments(arguments);
                match target {
                    Some(target) if holds_pointer(self, target) => {
                        self.call_for_pointer(target, callee, arguments)
                    }
                    _ => {
                        let target = target.map(|target| self.variable(target));
                        self.builder.push(StatementKind::Call {
                            target,
                            callee,
                            arguments,
                        });
                    }
                }
            }
            // A hint's pointer may be anywhere.
            StatementKind::Builtin { builtin, .. }
                if self.draft.module.builtins[builtin].behaviour.memory == Memory::Hint => {}
            StatementKind::Return(value) => self.leave(value),
            _ => self.same_statement(kind),
        }
    }
}

impl Widen<'_, '_> {
    fn load_pointer(&mut self, target: Handle<Variable>, place: Handle<Place>, is_volatile: bool) {
        let assessment = self.draft.assessment;
        let ty = self.source.variables[target].ty;
        let place = self.place(place);
        let bits = self.builder.temporary(ULONG);
        self.builder.push(StatementKind::Load {
            target: bits,
            place,
            is_volatile,
        });
        let bits = self.builder.read(bits);

        let objects = &assessment
            .origins
            .of_slot(assessment.reach.slot(self.member, target))
            .objects;
        let starts = self.starts(objects, ty);
        let base_type = self.base_type_of(ty);
        let pointer = Pointer::loaded(&mut self.builder, bits, &starts, base_type);
        self.assign_pointer(target, pointer);
    }

    fn arguments(&mut self, arguments: Operands) -> Operands {
        let source = self.source;
        let mut values = Vec::new();
        for &argument in &source.operands[arguments] {
            match self.draft.types.kind(source.ty(argument)) {
                Kind::Pointer(_) => values.extend(self.pointer(argument).parts()),
                Kind::Sampler => values.extend([self.plain(argument), self.traits(argument)]),
                _ => values.push(self.plain(argument)),
            }
        }
        self.builder.operands(&values)
    }

    fn call_for_pointer(
        &mut self,
        target: Handle<Variable>,
        callee: Handle<Function>,
        arguments: Operands,
    ) {
        let Binding::Pointer(parts) = self.binding(target) else {
            return;
        };
        self.builder.push(StatementKind::Call {
            target: Some(parts.base),
            callee,
            arguments,
        });
        for (variable, global) in [parts.offset, parts.size, parts.object]
            .into_iter()
            .zip(self.shared.returned)
        {
            let value = self
                .builder
                .shared(global, self.builder.function.variables[variable].ty.value());
            self.builder.assign(variable, value);
        }
    }

    fn leave(&mut self, value: Option<Handle<Expr>>) {
        let mut value = value.map(|value| {
            if !self.is_pointer(value) {
                return self.plain(value);
            }
            let pointer = self.pointer(value);
            for (part, global) in [pointer.offset, pointer.size, pointer.object]
                .into_iter()
                .zip(self.shared.returned)
            {
                self.builder.set_shared(global, part);
            }
            pointer.base
        });
        if !self.own_anchors.is_empty() {
            value = value.map(|value| self.builder.keep(value));
            self.lift_anchors();
        }
        self.builder.push(StatementKind::Return(value));
    }
}
