//! Constants whose values only rustc knows, and all that is computed from them.
//!
//! Such an expression has no `constant`, so every later pass treats it as it does an argument. The
//! questions here are asked only where a constant is required and none was found, so they cost
//! other programs nothing.

use super::Sema;
use crate::base::constant::Constant;
use crate::base::text::symbol::Symbol;
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, Type};
use crate::base::unknown::UnknownConstant;
use crate::front::tree::{ExprId, ExprKind};
use std::collections::BTreeMap;

/// Lengths that stand in for an unknown one, each with the largest element that it is taken for.
/// They are long so that no index seems out of range, yet arrays of arrays stay below the limit on
/// objects.
const STAND_IN_LENGTHS: [(u64, u64); 2] = [(1 << 16, 1 << 8), (1 << 10, 1 << 30)];
const SHORTEST_STAND_IN: u64 = 16;

/// A constant expression whose value is not known.
#[derive(Clone, Copy)]
pub struct Unknown {
    /// The word of the first Rust constant in it.
    word: Symbol,
    /// Whether it computes with floats, so that C does not take it as an array's length.
    pub has_float: bool,
}

#[derive(Default)]
pub struct Unknowns {
    exprs: BTreeMap<ExprId, Option<Unknown>>,
    /// By the type's id: the arrays of unknown length, and the records that were asked about.
    layouts: BTreeMap<u32, Option<Unknown>>,
    /// By the position among the enum constants.
    pub enumerators: BTreeMap<u32, Unknown>,
}

impl Sema<'_> {
    /// The expression for a name, if it is the word of a Rust constant.
    pub(super) fn rust_constant(&mut self, token: TokenId) -> Option<ExprId> {
        let word = self.tokens[token as usize].symbol;
        UnknownConstant::name_in(self.name(word))?;
        // A device gets the values, and what is checked for it must be exact.
        if self.options.device.is_some() || self.options.overrides.is_empty() {
            return None;
        }
        let unknown = Unknown {
            word,
            has_float: false,
        };
        Some(self.unknown_value(unknown, Type::INT, token))
    }

    pub fn unknown_value(&mut self, unknown: Unknown, ty: Type, token: TokenId) -> ExprId {
        let id = self.node(ExprKind::Named, ty, Constant::None, token, &[]);
        self.unknowns.exprs.insert(id, Some(unknown));
        id
    }

    /// Whether the expression will be a constant once the Rust constants have their values.
    pub fn unknown(&mut self, id: ExprId) -> Option<Unknown> {
        let expr = *self.tree.expr(id);
        if self.unknowns.exprs.is_empty() || expr.constant.is_known() {
            return None;
        } else if let Some(&known) = self.unknowns.exprs.get(&id) {
            return known;
        }
        let found = match expr.kind {
            ExprKind::Variable(variable) => {
                let variable = self.tree.variable(variable);
                let init = variable.init.filter(|_| variable.has_constant_init);
                // It may be initialised with itself.
                self.unknowns.exprs.insert(id, None);
                init.and_then(|init| self.unknown(init))
            }
            ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Conditional(..)
            | ExprKind::Cast(_)
            | ExprKind::Convert(_) => self.unknown_operands(id),
            _ => None,
        };
        let found = found.filter(|_| expr.ty.is_scalar_number());
        let found = found.map(|unknown| Unknown {
            has_float: unknown.has_float || expr.ty.is_float(),
            ..unknown
        });
        self.unknowns.exprs.insert(id, found);
        found
    }

    fn unknown_operands(&mut self, id: ExprId) -> Option<Unknown> {
        let mut operands = Vec::new();
        self.tree
            .for_each_operand(id, &mut |operand| operands.push(operand));
        let mut found: Option<Unknown> = None;
        for operand in operands {
            if !self.tree.expr(operand).constant.is_known() {
                let unknown = self.unknown(operand)?;
                found.get_or_insert(unknown).has_float |= unknown.has_float;
            }
        }
        found
    }

    /// The value of an integer constant that can wait until the program is checked again.
    pub fn integer_or_unknown(&mut self, id: ExprId, what: &str) -> Option<i128> {
        if self.tree.ty(id).is_integer() && self.unknown(id).is_some() {
            return None;
        }
        self.integer_constant(id, what)
    }

    /// An array of unknown length, which is a type of its own.
    pub fn unknown_array(&mut self, element: Type, unknown: Unknown) -> Type {
        if element.is_error() {
            return element;
        }
        let size = self.tree.types.stride(element);
        let fitting = STAND_IN_LENGTHS
            .iter()
            .find(|(_, largest)| size <= *largest);
        let length = fitting.map_or(SHORTEST_STAND_IN, |&(length, _)| length);
        let array = self.tree.types.distinct_array(element, length);
        self.unknowns.layouts.insert(array.id, Some(unknown));
        array
    }

    /// Whether the type's size, or the place of a field, depends on a Rust constant.
    pub fn unknown_layout(&mut self, ty: Type) -> Option<Unknown> {
        if self.unknowns.layouts.is_empty() {
            return None;
        } else if let Some(&known) = self.unknowns.layouts.get(&ty.id) {
            return known;
        }
        match self.tree.types.kind(ty) {
            Kind::Array(element, _) => self.unknown_layout(element),
            Kind::Record(id) if self.tree.types.records[id as usize].is_complete => {
                let fields = self.tree.types.records[id as usize].fields.iter();
                let fields: Vec<Type> = fields.map(|field| field.ty).collect();
                let found = fields
                    .into_iter()
                    .find_map(|field| self.unknown_layout(field));
                self.unknowns.layouts.insert(ty.id, found);
                found
            }
            _ => None,
        }
    }

    /// A size or an offset within `ty`, which is `bytes` unless the type's layout is unknown.
    pub fn bytes_within(&mut self, ty: Type, bytes: u64, token: TokenId) -> ExprId {
        match self.unknown_layout(ty) {
            Some(unknown) => self.unknown_value(unknown, Type::SIZE, token),
            None => self.integer(bytes as i64, Type::SIZE, token),
        }
    }

    /// Reports a use that needs the value. `subject` is what cannot wait for it.
    pub(super) fn refuse_unknown(&mut self, token: TokenId, subject: &str, unknown: Unknown) {
        let name = UnknownConstant::name_in(self.name(unknown.word)).unwrap_or_default();
        UnknownConstant::explain(self.error(token, ""), subject, name);
    }
}
