//! Accesses through a pointer into a variable of known size, by builtins and helpers too.
//!
//! A pointer's value is its distance in bytes from the start of the whole variable, so it may run
//! from one row or field into the next.

use super::linear::{Counter, Linear};
use super::walk::Walk;
use crate::base::handle::{Handle, Table};
use crate::base::lint::Lint;
use crate::base::text::symbol::Symbol;
use crate::base::types::Type;
use crate::base::words::count;
use crate::facts::access::{Items, PointerUse, pointer_uses};
use crate::ir::{Builtin, Expr, ExprKind, Function, Operands, Place, PlaceKind, Span};
use std::mem::replace;

/// The variable that a pointer points into.
#[derive(Clone, Copy)]
pub struct Object {
    name: Symbol,
    ty: Type,
}

/// The outermost call that the walk has followed.
#[derive(Clone, Copy)]
pub struct Caller {
    span: Span,
    /// While this stays the same, no condition in the helpers stands in the way.
    first_sure: Counter,
}

impl<'w> Walk<'w, '_> {
    pub fn object(&self, pointer: Handle<Expr>) -> Option<Object> {
        match self.function.exprs[pointer].kind {
            ExprKind::Read(variable) => self.objects[variable],
            ExprKind::Offset { pointer, .. } => self.object(pointer),
            ExprKind::Convert { operand, .. } => self.object(operand),
            ExprKind::Address(place) => self.object_around(place),
            _ => None,
        }
    }

    fn object_around(&self, place: Handle<Place>) -> Option<Object> {
        let Place { kind, ty, .. } = self.function.places[self.function.root(place)];
        let name = match kind {
            PlaceKind::Deref(pointer) => return self.object(pointer),
            PlaceKind::Variable(variable) => self.function.variables[variable].name,
            PlaceKind::Global(global) => self.linter.module.globals[global].name,
            _ => return None,
        };
        let is_named = !self.linter.syntax.name(name).is_empty();
        (is_named && self.bytes(ty)? > 0).then_some(Object { name, ty })
    }

    fn bytes(&self, ty: Type) -> Option<i64> {
        let bytes = self.linter.tree.types.stride(ty).try_into().ok()?;
        Linear::constant(bytes)?.as_constant()
    }

    pub fn offset(&self, pointer: Handle<Expr>) -> Option<Linear> {
        let Expr { kind, ty, .. } = self.function.exprs[pointer];
        self.linter.tree.types.pointee(ty)?;
        match kind {
            ExprKind::Read(variable) => self.values[variable].clone(),
            ExprKind::Convert { operand, .. } => self.offset(operand),
            ExprKind::Address(place) => self.offset_of_place(place),
            ExprKind::Offset { pointer: base, .. } => {
                self.offset(base)?.plus(1, &self.movement(pointer)?)
            }
            _ => None,
        }
    }

    /// The bytes by which `p + i` or `p - i` moves `p`.
    pub fn movement(&self, moved: Handle<Expr>) -> Option<Linear> {
        let Expr { kind, ty, .. } = self.function.exprs[moved];
        let ExprKind::Offset {
            index, is_backward, ..
        } = kind
        else {
            return None;
        };
        let stride = self.bytes(self.linter.tree.types.pointee(ty)?)?;
        let stride = if is_backward { -stride } else { stride };
        Linear::default().plus(stride, &self.value(index)?)
    }

    fn offset_of_place(&self, place: Handle<Place>) -> Option<Linear> {
        let places = &self.function.places;
        let (whole, factor, amount) = match places[place].kind {
            PlaceKind::Variable(_) | PlaceKind::Global(_) => return Some(Linear::default()),
            PlaceKind::Deref(pointer) => return self.offset(pointer),
            PlaceKind::Lanes(..) => return None,
            PlaceKind::Element(whole, index) => {
                (whole, self.bytes(places[place].ty)?, self.value(index)?)
            }
            PlaceKind::Field(whole, field) => {
                let record = self.linter.tree.types.record(places[whole].ty)?;
                let offset = record.fields[field as usize].offset;
                (whole, 1, Linear::constant(offset.try_into().ok()?)?)
            }
        };
        self.offset_of_place(whole)?.plus(factor, &amount)
    }

    pub fn check_dereference(&mut self, place: Handle<Place>) -> Option<()> {
        let function = self.function;
        let PlaceKind::Deref(pointer) = function.places[function.root(place)].kind else {
            return None;
        };
        let object = self.object(pointer)?;
        let Place { ty, span, .. } = function.places[place];
        let bytes = match ty.as_number() {
            Some((scalar, lanes)) => scalar.size() as i64 * i64::from(lanes),
            None => self.bytes(ty)?,
        };
        let start = self.offset_of_place(place)?;
        let (least, greatest) = self.sure_extremes(&start)?;
        self.check_bytes(object, least, greatest + bytes - 1, span, None)
    }

    pub fn check_builtin(&mut self, builtin: Handle<Builtin>, arguments: Operands, span: Span) {
        let behaviour = self.linter.module.builtins[builtin].behaviour;
        for used in pointer_uses(self.function, &self.linter.tree.types, behaviour, arguments) {
            self.check_use(used, arguments, span);
        }
    }

    fn check_use(&mut self, used: PointerUse, arguments: Operands, span: Span) -> Option<()> {
        let function = self.function;
        let object = self.object(used.pointer)?;
        let argument = |position| function.operand(arguments, position);
        let element = self.bytes(self.linter.tree.types.pointee(function.ty(used.pointer))?)?;
        let mut start = self.offset(used.pointer)?;
        let mut bytes = used.bytes as i64;
        let mut help = None;
        let mut is_written_out = false;
        match used.items {
            Items::One => {}
            Items::At { offset, stride } => {
                start = start.plus(element * i64::from(stride), &self.value(argument(offset))?)?;
            }
            Items::Run { count, .. } => {
                let items = self.value(argument(count))?.as_constant();
                bytes = element * items.filter(|&items| items > 0)?;
                is_written_out = function.integer(argument(count)).is_some()
                    && matches!(function.exprs[used.pointer].kind, ExprKind::Address(_));
                help = (items == self.bytes(object.ty)).then_some("count elements, not bytes");
            }
        }
        let (least, greatest) = match start.as_constant() {
            // A literal length is too long for its array under any condition.
            Some(0) if is_written_out && self.first_sure != Counter::MAX => (0, 0),
            _ => self.sure_extremes(&start)?,
        };
        self.check_bytes(object, least, greatest + bytes - 1, span, help)
    }

    fn check_bytes(
        &mut self,
        object: Object,
        first: i64,
        last: i64,
        span: Span,
        help: Option<&str>,
    ) -> Option<()> {
        let size = self.bytes(object.ty)?;
        let outside = [last, first]
            .into_iter()
            .find(|byte| !(0..size).contains(byte))?;
        let is_conditional = |caller: Caller| caller.first_sure != self.first_sure;
        let subject = self.caller.map_or(span, |caller| caller.span);
        if self.is_rehearsing
            || self.caller.is_some_and(is_conditional)
            || !self.reported.insert(subject.token)
        {
            return None;
        }
        let element = self.linter.tree.types.element(object.ty);
        let stride = self.bytes(element.unwrap_or(object.ty))?.max(1);
        let message = format!(
            "this reaches element {} of `{}`, which is out of range: it has {}",
            outside.div_euclid(stride),
            self.linter.syntax.name(object.name),
            count((size / stride) as usize, "element")
        );
        let access = self.linter.locate(span);
        let diagnostic = self.linter.warn(Lint::IndexOutOfRange, subject, message);
        if let Some(help) = help {
            diagnostic.help(help);
        }
        if self.caller.is_some() {
            diagnostic.note("the access is here", Some(access));
        }
        Some(())
    }

    /// Walks a helper that is given a pointer into a variable.
    pub fn follow_call(&mut self, callee: &'w Function, arguments: Operands, span: Span) {
        let arguments = &self.function.operands[arguments];
        let size = callee.statements.len() + callee.variables.len();
        if callee.has_goto
            || callee.is_recursive
            || self.is_rehearsing
            || self.first_sure == Counter::MAX
            || size > self.helper_budget
            || arguments.iter().all(|&given| self.object(given).is_none())
        {
            return;
        }
        self.helper_budget -= size;
        let mut values = Table::new(callee.variables.len(), None);
        let mut objects = Table::new(callee.variables.len(), None);
        for (&parameter, &argument) in callee.parameters.iter().zip(arguments) {
            values[parameter] = self.value(argument);
            objects[parameter] = self.object(argument);
        }
        let first_sure = self.first_sure;
        let caller = self.caller;
        self.caller = caller.or(Some(Caller { span, first_sure }));
        // With one more counter, any condition in the helper raises `first_sure`.
        self.counters.push(None);
        let function = replace(&mut self.function, callee);
        let values = replace(&mut self.values, values);
        let objects = replace(&mut self.objects, objects);
        self.statements(&callee.statements[callee.body]);
        self.function = function;
        self.values = values;
        self.objects = objects;
        self.caller = caller;
        self.first_sure = first_sure;
    }
}
