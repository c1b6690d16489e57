//! Initialisers, with C's designators and elided braces.

use super::{Parsed, Parser, Stop};
use crate::base::constant::Constant;
use crate::base::limits;
use crate::base::lint::Lint;
use crate::base::text::symbol::sym;
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, Scalar, Type};
use crate::front::sema::Purpose;
use crate::front::tree::{ExprId, ExprKind, Initializer, List};
use std::ops::Range;

/// An array or record that is being filled, and the index of its next part.
#[derive(Clone, Copy)]
struct Level {
    ty: Type,
    next: u64,
}

#[derive(Default)]
struct Filling {
    /// From the whole object inwards.
    levels: Vec<Level>,
    entries: Vec<Initializer>,
    /// One past the greatest outermost index.
    length: u64,
    has_designators: bool,
}

impl Parser<'_> {
    // initializer: assignment | '{' [item (',' item)* [',']] '}'
    /// Completes `ty` where it is an array without a length.
    pub(super) fn initializer(&mut self, ty: &mut Type) -> Parsed<ExprId> {
        if self.symbol != sym::L_BRACE {
            let value = self.assignment()?;
            return Ok(self.initial_value(value, ty));
        } else if !self.is_aggregate(*ty) {
            if matches!(self.sema.tree.types.kind(*ty), Kind::Sampler) {
                self.sema.error(
                    self.at,
                    "a sampler's flags are joined with `|`, without braces",
                );
            }
            return self.nested(|this| this.braced_value(*ty));
        } else if self.is_char_array(*ty)
            && self.peek_token(1).kind == crate::base::text::token::TokenKind::String
        {
            let (open, value) = (self.advance(), self.initializer(ty)?);
            self.eat(sym::COMMA);
            return self.close(sym::R_BRACE, open).map(|_| value);
        }
        let (open, mut filling) = (self.at, Filling::default());
        self.nested(|this| this.braced_list(*ty, &mut filling))?;
        self.complete(ty, filling.length);
        let list = List {
            start: self.sema.tree.initializers.len() as u32,
            len: filling.entries.len() as u32,
        };
        let values: Vec<ExprId> = filling.entries.iter().map(|entry| entry.value).collect();
        self.sema.tree.initializers.extend(filling.entries);
        Ok(self.sema.node(
            ExprKind::Aggregate(list),
            ty.value(),
            Constant::None,
            open,
            &values,
        ))
    }

    fn complete(&mut self, ty: &mut Type, length: u64) {
        if let Kind::Array(element, None) = self.sema.tree.types.kind(*ty) {
            *ty = self
                .sema
                .tree
                .types
                .array_of(element.within(*ty), Some(length));
        }
    }

    fn is_aggregate(&self, ty: Type) -> bool {
        matches!(
            self.sema.tree.types.kind(ty),
            Kind::Array(..) | Kind::Record(_)
        )
    }

    fn is_char_array(&self, ty: Type) -> bool {
        matches!(
            self.sema.tree.types.element(ty).and_then(Type::as_scalar),
            Some(Scalar::Char | Scalar::Uchar)
        )
    }

    fn initial_value(&mut self, value: ExprId, ty: &mut Type) -> ExprId {
        let expr = *self.sema.tree.expr(value);
        if self.sema.tree.types.element(*ty).is_none() {
            return self.sema.convert(value, *ty, Purpose::Initialize);
        }
        if matches!(expr.kind, ExprKind::String) && self.is_char_array(*ty) {
            self.complete(ty, self.sema.tree.types.stride(expr.ty));
            // The final NUL may be left out.
            if self.sema.tree.types.length(expr.ty) > self.sema.tree.types.length(*ty) + 1 {
                self.excess(expr.token, *ty);
            }
            return value;
        }
        if !expr.ty.is_error() {
            self.sema
                .error_in(value, "an array is initialised with a list in braces");
        }
        *ty = Type::ERROR;
        self.sema.invalid(expr.token)
    }

    /// Braces around a scalar, or around the parts of a vector.
    fn braced_value(&mut self, ty: Type) -> Parsed<ExprId> {
        let (open, mut parts) = (self.advance(), Vec::new());
        while self.symbol != sym::R_BRACE {
            if ty.is_error() && matches!(self.symbol, sym::DOT | sym::L_BRACKET) {
                return Err(Stop);
            }
            let part = ty
                .as_number()
                .map_or(ty, |(scalar, _)| Type::scalar(scalar));
            parts.push(if self.symbol == sym::L_BRACE {
                self.nested(|this| this.braced_value(part))?
            } else {
                self.assignment()?
            });
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.close(sym::R_BRACE, open)?;
        if ty.is_vector() && !parts.is_empty() {
            return Ok(self.sema.vector_literal(ty, &mut parts, open));
        }
        if let Some(&extra) = parts.get(1).filter(|_| !ty.is_error()) {
            self.excess(self.sema.tree.expr(extra).first, ty);
        }
        let value = parts
            .first()
            .copied()
            .unwrap_or_else(|| self.sema.integer(0, Type::INT, open));
        Ok(self.sema.convert(value, ty, Purpose::Initialize))
    }

    fn excess(&mut self, token: TokenId, ty: Type) {
        self.sema.warn(
            Lint::ExcessInitializers,
            token,
            format!(
                "more values than `{}` holds; the rest are dropped",
                self.sema.spell(ty.value())
            ),
        );
    }

    /// The type of the part that comes next at this level, unless the level is full.
    fn part(&self, level: Level) -> Option<Type> {
        let types = &self.sema.tree.types;
        match types.kind(level.ty) {
            Kind::Array(element, length) => length
                .is_none_or(|length| level.next < length)
                .then_some(element),
            _ => Some(types.record(level.ty)?.fields.get(level.next as usize)?.ty),
        }
    }

    fn step_past(&self, level: &mut Level) {
        let is_union = self
            .sema
            .tree
            .types
            .record(level.ty)
            .is_some_and(|record| record.is_union);
        level.next = if is_union {
            u32::MAX.into()
        } else {
            level.next + 1
        };
    }

    fn braced_list(&mut self, ty: Type, filling: &mut Filling) -> Parsed<()> {
        let (open, own) = (self.advance(), filling.levels.len());
        filling.levels.push(Level { ty, next: 0 });
        while self.symbol != sym::R_BRACE {
            let (first_entry, mut ranges) = (filling.entries.len(), Vec::new());
            if matches!(self.symbol, sym::DOT | sym::L_BRACKET) {
                filling.has_designators = true;
                filling.levels.truncate(own + 1);
                self.designators(filling, &mut ranges)?;
            }
            self.item(filling, own)?;
            for (level, indices) in ranges {
                self.repeat(filling, first_entry, level, indices)?;
            }
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        filling.levels.truncate(own);
        self.close(sym::R_BRACE, open).map(drop)
    }

    /// Gives the entries from `first` on to the other `indices` of the array at `level` too.
    fn repeat(
        &mut self,
        filling: &mut Filling,
        first: usize,
        level: usize,
        indices: Range<u32>,
    ) -> Parsed<()> {
        let entries = filling.entries[first..].to_vec();
        let steps: u64 = entries.iter().map(|entry| u64::from(entry.path.len)).sum();
        self.repeated_values += steps
            .max(1)
            .saturating_mul(indices.len() as u64)
            .min(u32::MAX.into());
        if self.repeated_values > limits::REPEATED_VALUES {
            self.sema.fatal(
                self.at,
                format!(
                    "ranges repeat more values than the limit of {}",
                    limits::REPEATED_VALUES
                ),
            );
            return Err(Stop);
        }
        for index in indices {
            for entry in &entries {
                let mut path = self.sema.tree.list(entry.path).to_vec();
                path.iter_mut()
                    .skip(level)
                    .take(1)
                    .for_each(|step| *step = index);
                filling.entries.push(Initializer {
                    path: self.sema.tree.add_list(&path),
                    value: entry.value,
                });
            }
        }
        Ok(())
    }

    // designators: ('.' name | '[' constant ['...' constant] ']')+ '='
    /// Goes to the last index of each range, and adds its level and its other indices to `ranges`.
    fn designators(
        &mut self,
        filling: &mut Filling,
        ranges: &mut Vec<(usize, Range<u32>)>,
    ) -> Parsed<()> {
        let mut ty = filling.levels.pop().map_or(Type::ERROR, |level| level.ty);
        while !self.eat(sym::EQ) {
            let token = self.at;
            let path = match (self.symbol, self.sema.tree.types.kind(ty)) {
                (sym::DOT, Kind::Record(_)) => {
                    self.advance();
                    let Some(path) = self
                        .sema
                        .field_path(ty, self.symbol)
                        .filter(|_| self.at_name())
                    else {
                        self.sema.unknown_field(ty, self.at);
                        return Err(Stop);
                    };
                    self.advance();
                    path
                }
                (sym::L_BRACKET, Kind::Array(_, length)) => {
                    self.advance();
                    let first = self.constant("a designator's index")?.unwrap_or(0);
                    let index = if self.eat(sym::ELLIPSIS) {
                        self.constant("a designator's index")?.unwrap_or(first)
                    } else {
                        first
                    };
                    if !(0..length.unwrap_or(u64::MAX).min(u32::MAX.into()).into()).contains(&index)
                    {
                        self.sema.error(
                            token,
                            format!("index {index} is outside `{}`", self.sema.spell(ty.value())),
                        );
                        return Err(Stop);
                    }
                    if !(0..=index).contains(&first) {
                        self.sema.error(
                            token,
                            format!("a range of indices cannot run from {first} to {index}"),
                        );
                        return Err(Stop);
                    } else if first < index {
                        ranges.push((filling.levels.len(), first as u32..index as u32));
                    }
                    self.close(sym::R_BRACKET, token)?;
                    vec![index as u32]
                }
                (sym::DOT | sym::L_BRACKET, _) => {
                    self.sema.error(
                        token,
                        format!(
                            "this designator does not fit the type `{}`",
                            self.sema.spell(ty.value())
                        ),
                    );
                    return Err(Stop);
                }
                _ => return self.expected("`=`"),
            };
            for index in path {
                let level = Level {
                    ty,
                    next: index.into(),
                };
                filling.levels.push(level);
                ty = self.part(level).unwrap_or(Type::ERROR);
            }
        }
        Ok(())
    }

    /// Reads one item of the list at level `own`, and puts it in the next free place.
    fn item(&mut self, filling: &mut Filling, own: usize) -> Parsed<()> {
        let start = self.at;
        let plain = if self.symbol == sym::L_BRACE {
            None
        } else {
            Some(self.assignment()?)
        };
        let mut ty = loop {
            let innermost = filling.levels.len() - 1;
            match self.part(filling.levels[innermost]) {
                Some(part) if plain.is_some_and(|value| self.fills_only_a_part(value, part)) => {
                    filling.levels.push(Level { ty: part, next: 0 })
                }
                Some(part) => break part,
                None if innermost > own => {
                    filling.levels.pop();
                    self.step_past(&mut filling.levels[innermost - 1]);
                }
                None => {
                    self.excess(start, filling.levels[own].ty);
                    return if plain.is_none() {
                        self.nested(|this| this.braced_value(Type::ERROR)).map(drop)
                    } else {
                        Ok(())
                    };
                }
            }
        };
        let types = &self.sema.tree.types;
        if matches!(types.kind(ty), Kind::Array(_, None))
            && self.sema.function.is_some()
            && self.peek(1) != sym::R_BRACE
        {
            self.sema.error(
                start,
                "a field without a length cannot be initialised in a function",
            );
        }
        filling.length = filling.length.max(filling.levels[0].next + 1);
        let value = match plain {
            Some(value) => Some(self.initial_value(value, &mut ty)),
            None if self.is_aggregate(ty)
                && self.peek_token(1).kind != crate::base::text::token::TokenKind::String
                || self.is_aggregate(ty) && !self.is_char_array(ty) =>
            {
                // Braces start their part afresh, whatever an earlier designator put in it.
                if filling.has_designators {
                    let kind = ExprKind::Aggregate(List::default());
                    let empty = self.sema.node(kind, ty.value(), Constant::None, start, &[]);
                    self.add_entry(filling, empty);
                }
                self.nested(|this| this.braced_list(ty, filling))?;
                None
            }
            None => Some(self.initializer(&mut ty)?),
        };
        if let Some(value) = value {
            self.add_entry(filling, value);
        }
        let innermost = filling.levels.len() - 1;
        self.step_past(&mut filling.levels[innermost]);
        Ok(())
    }

    fn add_entry(&mut self, filling: &mut Filling, value: ExprId) {
        let lists = &mut self.sema.tree.lists;
        let path = List {
            start: lists.len() as u32,
            len: filling.levels.len() as u32,
        };
        for level in &filling.levels {
            lists.push(level.next as u32);
        }
        filling.entries.push(Initializer { path, value });
    }

    /// Whether `value` is meant for the first part of `ty`, whose braces are left out. A vector's never are:
    /// one scalar fills all of it.
    fn fills_only_a_part(&self, value: ExprId, ty: Type) -> bool {
        let expr = self.sema.tree.expr(value);
        // An array without room would take no value, and a list of them would never end.
        let has_room = self.sema.tree.types.size(ty).is_some_and(|size| size > 0);
        self.is_aggregate(ty)
            && has_room
            && expr.ty.id != ty.id
            && !(matches!(expr.kind, ExprKind::String) && self.is_char_array(ty))
    }
}
