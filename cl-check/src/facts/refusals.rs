//! Finds what no guard can make safe. `docs/safety.md` lists the same reasons.

use super::access::{literal, pointer_uses};
use super::origins::{Object, Origins};
use super::reach::{Member, Reach};
use crate::base::handle::Handle;
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, Space, Type};
use crate::front::builtins::Memory;
use crate::front::sema::printf;
use crate::front::syntax::Syntax;
use crate::ir::{
    Builtin, Content, Expr, ExprKind, Function, Operands, Place, PlaceKind, Statement,
    StatementKind,
};

/// A pointer in memory has 15 bits for the number of its object.
pub const MOST_OBJECTS: usize = (1 << 15) - 1;

pub struct Refusal {
    pub token: TokenId,
    pub reason: String,
}

type Verdict = Result<(), Refusal>;

fn refuse(token: TokenId, reason: impl Into<String>) -> Verdict {
    Err(Refusal {
        token,
        reason: reason.into(),
    })
}

struct Screen<'a> {
    syntax: &'a Syntax,
    reach: &'a Reach<'a>,
    origins: &'a Origins,
    member: Handle<Member>,
    function: &'a Function,
}

pub fn screen(syntax: &Syntax, reach: &Reach, origins: &Origins) -> Verdict {
    if origins.anchored.len() > MOST_OBJECTS {
        let reason = format!("it keeps pointers to more than {MOST_OBJECTS} objects in memory");
        return refuse(reach.function(origins.kernel).token, reason);
    }
    for member in reach.all().into_iter().rev() {
        Screen {
            syntax,
            reach,
            origins,
            member,
            function: reach.function(member),
        }
        .function()?;
    }
    Ok(())
}

impl Screen<'_> {
    fn function(&self) -> Verdict {
        let function = self.function;
        let name = self.syntax.name(function.name);
        let has_own_memory = || {
            function.has_own_constants
                || function
                    .variables
                    .items()
                    .iter()
                    .any(|variable| variable.ty.space == Space::Local)
        };
        if !function.is_defined {
            return refuse(
                function.token,
                format!("it calls `{name}`, which is not defined here"),
            );
        } else if function.is_recursive {
            return refuse(function.token, format!("`{name}` is recursive"));
        } else if self.member == self.origins.kernel {
            self.parameters()?;
        } else if function.is_kernel && has_own_memory() {
            let reason = format!(
                "it calls the kernel `{name}`, whose `local` or `constant` variables each driver treats its own way"
            );
            return refuse(function.token, reason);
        }
        for statement in function.statements.items() {
            self.statement(statement)?;
        }
        for place in function.places.items() {
            if let PlaceKind::Global(global) = place.kind {
                self.global(global, place.span.token)?;
            }
        }
        for expr in function.exprs.handles() {
            if matches!(
                function.exprs[expr].kind,
                ExprKind::Convert { .. } | ExprKind::Builtin(..)
            ) {
                self.expr(expr)?;
            }
        }
        self.lifetimes()
    }

    fn parameters(&self) -> Verdict {
        let types = self.reach.types;
        for &parameter in &self.function.parameters {
            let parameter = &self.function.variables[parameter];
            if !types.is_pointer(parameter.ty) && types.holds_pointer(parameter.ty) {
                let name = self.syntax.name(parameter.name);
                return refuse(
                    parameter.token,
                    format!("`{name}` brings a pointer from the host, whose bounds are unknown"),
                );
            }
        }
        Ok(())
    }

    fn global(&self, global: Handle<crate::ir::Global>, token: TokenId) -> Verdict {
        let global = &self.reach.module.globals[global];
        if matches!(global.content, Content::Elsewhere) {
            refuse(token, "it uses a variable that is not defined here")
        } else if global.ty.space == Space::Global && !global.ty.is_const() {
            refuse(
                token,
                "it uses a program-scope `global` variable, which its guarded copy would not share",
            )
        } else {
            Ok(())
        }
    }

    /// Refuses a pointer variable, or a result, that can hold the address of a variable with a shorter life.
    fn lifetimes(&self) -> Verdict {
        let (reach, function) = (self.reach, self.function);
        if !function
            .variables
            .items()
            .iter()
            .any(|variable| variable.is_addressed)
        {
            return Ok(());
        }
        let own_slots = reach.slot(self.member, Handle::at(0))..reach.result_slot(self.member);
        let holders = function.variables.handles().into_iter();
        let holders = holders.map(|holder| {
            (
                reach.slot(self.member, holder),
                function.variables[holder].nesting,
            )
        });
        for (holder, nesting) in holders.chain([(own_slots.end, 0)]) {
            for &object in &self.origins.of_slot(holder).objects {
                let Object::Variable(slot) = object else {
                    continue;
                };
                if own_slots.contains(&slot) && reach.variable(slot).nesting > nesting {
                    let target = reach.variable(slot);
                    return match self.syntax.name(target.name) {
                        "" => refuse(
                            target.token,
                            "a pointer to a temporary value can outlive it",
                        ),
                        name => refuse(
                            target.token,
                            format!("a pointer to `{name}` can outlive it"),
                        ),
                    };
                }
            }
        }
        Ok(())
    }

    fn statement(&self, statement: &Statement) -> Verdict {
        let function = self.function;
        match statement.kind {
            StatementKind::Assembly(_) => refuse(statement.span.token, "it has inline assembly"),
            StatementKind::Load { place, .. }
                if self.reach.types.is_pointer(function.places[place].ty) =>
            {
                self.pointer_in_buffer(place)
            }
            StatementKind::Store { place, .. } => {
                if self.reach.types.is_pointer(function.places[place].ty) {
                    self.pointer_in_buffer(place)?;
                }
                match function.places[function.root(place)].kind {
                    PlaceKind::Deref(pointer) => self.write(pointer),
                    _ => Ok(()),
                }
            }
            StatementKind::Builtin {
                builtin, arguments, ..
            } => self.builtin(builtin, arguments, statement.span.token),
            _ => Ok(()),
        }
    }

    fn pointer_in_buffer(&self, place: Handle<Place>) -> Verdict {
        let root = &self.function.places[self.function.root(place)];
        let PlaceKind::Deref(pointer) = root.kind else {
            return Ok(());
        };
        for &object in &self.origins.of(self.member, pointer).objects {
            if matches!(object, Object::Argument(_))
                && self.origins.type_of(self.reach, object).space != Space::Local
            {
                return refuse(
                    root.span.token,
                    "it keeps a pointer in a buffer, where the host can change it",
                );
            }
        }
        Ok(())
    }

    /// A write that may also reach other objects is left to a guard.
    fn write(&self, pointer: Handle<Expr>) -> Verdict {
        let objects = &self.origins.of(self.member, pointer).objects;
        let kernel = self.reach.function(self.origins.kernel);
        let name = match objects.first() {
            _ if !objects
                .iter()
                .all(|&object| self.origins.is_read_only(self.reach, object)) =>
            {
                return Ok(());
            }
            Some(&Object::Argument(position)) => kernel.variables[kernel.parameters[position]].name,
            Some(&Object::Global(global)) => self.reach.module.globals[global].name,
            _ => return Ok(()),
        };
        let reason = format!(
            "it writes to `{}`, which is read-only, by casting `const` away",
            self.syntax.name(name)
        );
        refuse(self.function.exprs[pointer].span.first, reason)
    }

    fn builtin(&self, builtin: Handle<Builtin>, arguments: Operands, token: TokenId) -> Verdict {
        let Builtin { name, behaviour } = &self.reach.module.builtins[builtin];
        let takes_pointer = || {
            let mut arguments = self.function.operands[arguments].iter();
            arguments.any(|&argument| self.reach.types.is_pointer(self.function.ty(argument)))
        };
        match behaviour.memory {
            Memory::Untouched if !takes_pointer() => Ok(()),
            Memory::Unstated if !takes_pointer() => {
                refuse(token, format!("no guard is known for `{name}` on an image"))
            }
            Memory::Untouched | Memory::Unstated => refuse(
                token,
                format!("the guards cannot follow a pointer through `{name}`"),
            ),
            Memory::Print if self.is_harmless_print(&self.function.operands[arguments]) => Ok(()),
            Memory::Print => refuse(
                token,
                "this `printf` may read a string or an argument that is not there",
            ),
            _ => {
                for used in pointer_uses(self.function, self.reach.types, *behaviour, arguments) {
                    if used.writes {
                        self.write(used.pointer)?;
                    }
                }
                Ok(())
            }
        }
    }

    fn is_harmless_print(&self, arguments: &[Handle<Expr>]) -> bool {
        let Some(format) = literal(self.reach.module, self.function, arguments[0]) else {
            return false;
        };
        let Ok(conversions) = printf::conversions(&String::from_utf8_lossy(format)) else {
            return false;
        };
        let fits = |(conversion, &value): (&printf::Conversion, &Handle<Expr>)| {
            let lanes = self
                .function
                .ty(value)
                .as_number()
                .map_or(1, |(_, lanes)| lanes);
            match conversion.letter {
                's' => self.origins.is_string(self.reach, self.member, value),
                _ => lanes == conversion.lanes,
            }
        };
        conversions.len() < arguments.len() && conversions.iter().zip(&arguments[1..]).all(fits)
    }

    fn expr(&self, handle: Handle<Expr>) -> Verdict {
        let types = self.reach.types;
        let Expr { kind, ty, span, .. } = self.function.exprs[handle];
        let operand = match kind {
            ExprKind::Builtin(builtin, arguments) => {
                return self.builtin(builtin, arguments, span.token);
            }
            ExprKind::Convert { operand, .. } if !ty.is_number() => operand,
            _ => return Ok(()),
        };
        let is_event = |ty: Type| matches!(types.kind(types.innermost(ty)), Kind::Event);
        match (types.pointee(self.function.ty(operand)), types.kind(ty)) {
            (None, Kind::Pointer(to))
                if is_event(to) || self.origins.of(self.member, handle).objects.is_empty() =>
            {
                refuse(
                    span.token,
                    "it makes a pointer from an integer that no pointer was turned into",
                )
            }
            (Some(from), Kind::Pointer(to)) if !to.space.includes(from.space) => refuse(
                span.token,
                "it casts a generic pointer to a named address space",
            ),
            (Some(from), Kind::Pointer(to)) if is_event(from) != is_event(to) => {
                refuse(span.token, "it reinterprets an event")
            }
            _ => Ok(()),
        }
    }
}
