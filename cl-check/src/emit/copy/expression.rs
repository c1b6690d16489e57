//! Expressions and places. Each text has exactly the type of its node, and binds as tightly as a name.

use super::support::float_literal;
use super::{Emitter, plain_name};
use crate::base::handle::Handle;
use crate::base::types::{Kind, Scalar, Space, Type, VOLATILE};
use crate::facts::access::is_chosen_string;
use crate::front::builtins::Memory;
use crate::ir::{
    Builtin, Content, Expr, ExprKind, Global, Lanes, Operands, Place, PlaceKind, Support, Variable,
};
use crate::rewrite::sanitize::format::PREFIX;

impl Emitter<'_> {
    pub(super) fn variable(&self, variable: Handle<Variable>) -> String {
        match self.syntax.name(self.function.variables[variable].name) {
            "" => format!("t{variable:?}"),
            name => format!("v{variable:?}_{}", plain_name(name)),
        }
    }

    pub(super) fn list(&mut self, operands: Operands) -> String {
        let function = self.function;
        let texts: Vec<String> = function.operands[operands]
            .iter()
            .map(|&operand| self.expr(operand))
            .collect();
        texts.join(", ")
    }

    pub(super) fn builtin_arguments(&mut self, builtin: &Builtin, arguments: Operands) -> String {
        if builtin.name.starts_with(PREFIX) {
            return format!("&__clk->watch, {}", self.list(arguments));
        }
        if !self.is_for_nvidia || builtin.behaviour.memory != Memory::Print {
            return self.list(arguments);
        }
        let function = self.function;
        let mut texts = Vec::new();
        for &argument in &function.operands[arguments] {
            let mut text = self.expr(argument);
            if is_chosen_string(self.module, self.types, function, argument) {
                self.has_generic_string = true;
                text = format!("{}((ulong){text})", super::ptx::GENERIC);
            }
            texts.push(text);
        }
        texts.join(", ")
    }

    pub(super) fn expr(&mut self, handle: Handle<Expr>) -> String {
        let Expr { kind, ty, .. } = self.function.exprs[handle];
        let scalar = self
            .names
            .scalar(ty.as_number().map_or(Scalar::Int, |(scalar, _)| scalar));
        match kind {
            ExprKind::Integer(bits) => integer_literal(bits, scalar),
            ExprKind::Float(value) if value.is_sign_negative() => {
                format!("(-{})", float_literal(-value, scalar))
            }
            ExprKind::Float(value) => float_literal(value, scalar),
            ExprKind::Named(name) => format!("(({}){})", scalar.name(), self.syntax.name(name)),
            ExprKind::Zero => self.zero(ty),
            ExprKind::Sampler(sampler) => {
                self.samplers.insert(sampler);
                format!("__clk_sampler{}", sampler.0)
            }
            ExprKind::Read(variable) => self.variable(variable),
            ExprKind::Address(place) => match self.literal(place) {
                Some(literal) => literal,
                None => format!("(({})&{})", self.names.name(ty), self.place(place, false)),
            },
            ExprKind::Fixed(place) => self.place(place, false),
            ExprKind::Unary(op, operand) => format!("({}{})", op.text(), self.expr(operand)),
            ExprKind::Binary(op, left, right) => {
                format!("({} {} {})", self.expr(left), op.text(), self.expr(right))
            }
            ExprKind::Offset {
                pointer,
                index,
                is_backward,
            } => {
                format!(
                    "({} {} {})",
                    self.expr(pointer),
                    if is_backward { '-' } else { '+' },
                    self.expr(index)
                )
            }
            ExprKind::Distance(left, right) => {
                format!("((long)({} - {}))", self.expr(left), self.expr(right))
            }
            ExprKind::Convert { operand, .. } => self.conversion(operand, ty),
            ExprKind::Select { condition, yes, no } => format!(
                "({} ? {} : {})",
                self.expr(condition),
                self.expr(yes),
                self.expr(no)
            ),
            ExprKind::Vector(parts) => format!("(({})({}))", self.names.name(ty), self.list(parts)),
            ExprKind::Swizzle(vector, lanes) => format!("{}.{lanes}", self.expr(vector)),
            ExprKind::Compose(_) => {
                format!("(({}){})", self.names.name(ty), self.initializer(handle))
            }
            ExprKind::Builtin(builtin, arguments) => format!(
                "{}({})",
                self.module.builtins[builtin].name,
                self.list(arguments)
            ),
            ExprKind::Support(Support::BothFences, _) => {
                "(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)".to_owned()
            }
            ExprKind::Support(support, operands) => {
                let ty = self.names.name(Type { align: 0, ..ty });
                format!(
                    "{}({})",
                    self.support.name(support, &ty, scalar),
                    self.list(operands)
                )
            }
            ExprKind::Bound(..) => unreachable!("pointers have been widened"),
        }
    }

    fn conversion(&mut self, operand: Handle<Expr>, to: Type) -> String {
        let from = self.function.ty(operand);
        let text = self.expr(operand);
        let is_same_pointer = self
            .types
            .pointee(from)
            .zip(self.types.pointee(to))
            .is_some_and(|(from, to)| from.id == to.id && from.space == Space::Constant);
        match self.types.kind(to) {
            Kind::Atomic(_) => text,
            // Drivers want a string for `printf` without a cast.
            Kind::Pointer(_) if is_same_pointer => text,
            Kind::Number(_, 2..) => format!("(({})({text}))", self.names.name(to)),
            _ => format!("(({}){text})", self.names.name(to)),
        }
    }

    pub(super) fn zero(&mut self, ty: Type) -> String {
        match self.types.kind(ty) {
            Kind::Event => "__clk_no_event".to_owned(),
            Kind::Record(_) => format!("(({}){{}})", self.names.name(ty)),
            Kind::Number(Scalar::Int, 1) | Kind::Atomic(_) => "0".to_owned(),
            _ => format!("(({})(0))", self.names.name(ty)),
        }
    }

    /// The value as it stands after the `=` of a declaration.
    pub(super) fn initializer(&mut self, value: Handle<Expr>) -> String {
        let function = self.function;
        let Expr { kind, ty, .. } = function.exprs[value];
        let record = self.types.record(ty);
        let parts = match (kind, self.types.kind(ty)) {
            (ExprKind::Compose(parts), _) => parts,
            (ExprKind::Zero, Kind::Array(..) | Kind::Record(_)) => return "{}".to_owned(),
            (ExprKind::Zero, Kind::Event) => return "0".to_owned(),
            _ => return self.expr(value),
        };
        let mut text = String::from("{");
        let mut next = 0;
        for part in &function.parts[parts] {
            if record.is_some() {
                text += &format!(".f{} = ", part.index);
            } else if part.index != next {
                text += &format!("[{}] = ", part.index);
            }
            text += &self.initializer(part.value);
            text += ", ";
            next = part.index.wrapping_add(1);
        }
        text + "}"
    }

    /// The string literal that a place is.
    fn literal(&self, place: Handle<Place>) -> Option<String> {
        match self.function.places[place].kind {
            PlaceKind::Global(global) => string_literal(&self.module.globals[global]),
            _ => None,
        }
    }

    pub(super) fn place(&mut self, handle: Handle<Place>, is_volatile: bool) -> String {
        let Place { kind, ty, .. } = self.function.places[handle];
        let volatile = ty.with(VOLATILE);
        match kind {
            PlaceKind::Variable(variable) if is_volatile => format!(
                "(*({})&{})",
                self.names.pointer_to(volatile),
                self.variable(variable)
            ),
            PlaceKind::Variable(variable) => self.variable(variable),
            PlaceKind::Global(global) => self.literal(handle).unwrap_or_else(|| {
                self.globals.insert(global);
                let owner = if ty.space == Space::Private {
                    "__clk->"
                } else {
                    ""
                };
                format!("{owner}{}", self.global_name(global))
            }),
            PlaceKind::Deref(pointer) if is_volatile || ty.flags & VOLATILE != 0 => {
                format!(
                    "(*({}){})",
                    self.names.pointer_to(volatile),
                    self.expr(pointer)
                )
            }
            PlaceKind::Deref(pointer) => format!("(*{})", self.expr(pointer)),
            PlaceKind::Field(whole, index) => {
                format!("{}.f{index}", self.place(whole, is_volatile))
            }
            PlaceKind::Element(whole, index) => {
                format!("{}[{}]", self.place(whole, is_volatile), self.expr(index))
            }
            PlaceKind::Lanes(whole, lanes) => {
                let is_short = self.types.length(self.function.places[whole].ty) == 3;
                let picked = match lanes {
                    _ if !is_short || (0..lanes.len()).all(|position| lanes.at(position) < 3) => {
                        lanes.to_string()
                    }
                    _ => with_missing_lane(lanes),
                };
                format!("{}.{picked}", self.place(whole, is_volatile))
            }
        }
    }
}

/// Only `hi` and `odd` can name the fourth lane of a 3-vector.
fn with_missing_lane(lanes: Lanes) -> String {
    let mut half = "hi";
    let mut picked = Lanes::NONE;
    for position in 0..lanes.len() {
        if lanes.at(position) == 1 {
            half = "odd";
        }
        picked.push(u8::from(lanes.at(position) == 3));
    }
    format!("{half}.{picked}")
}

pub fn integer_literal(bits: i64, scalar: Scalar) -> String {
    let suffix = match scalar {
        Scalar::Int => "",
        Scalar::Uint => "U",
        Scalar::Long => "L",
        Scalar::Ulong => "UL",
        _ => {
            return format!(
                "(({}){})",
                scalar.name(),
                integer_literal(bits, Scalar::Int)
            );
        }
    };
    match scalar.value(bits) {
        value @ 0.. => format!("{value}{suffix}"),
        least if least == scalar.range().0 => format!("({}{suffix} - 1)", least + 1),
        value => format!("({value}{suffix})"),
    }
}

fn string_literal(global: &Global) -> Option<String> {
    let Content::Text(bytes) = &global.content else {
        return None;
    };
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' | b'?' | ..b' ' | 127.. => text += &format!("\\{byte:03o}"),
            _ => text.push(byte.into()),
        }
    }
    Some(text + "\"")
}
