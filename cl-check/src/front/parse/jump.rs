//! Statements that jump, and the labels that they jump to.

use super::{Parsed, Parser};
use crate::base::text::symbol::{Symbol, sym};
use crate::base::text::token::TokenId;
use crate::base::types::Type;
use crate::front::sema::Purpose;
use crate::front::tree::{ExprId, StmtId, StmtKind};
use std::collections::BTreeMap;

const ENTERS_EXPRESSION: &str = "a jump cannot enter a statement expression";

struct Label {
    token: TokenId,
    /// The `{` of the statement expression that holds it, or 0.
    expression: TokenId,
}

struct Switch {
    token: TokenId,
    ty: Type,
    /// Each `case` by its least value, with its greatest.
    cases: BTreeMap<i128, (i128, TokenId)>,
    default: Option<TokenId>,
}

/// What the current function's jumps can reach.
#[derive(Default)]
pub struct Jumps {
    pub loops: u32,
    switches: Vec<Switch>,
    labels: BTreeMap<Symbol, Label>,
    gotos: Vec<(Symbol, TokenId)>,
    /// The `{` of the innermost open statement expression, or 0. No jump may enter one.
    pub open_expression: TokenId,
    /// The end of each statement expression, by its `{`.
    pub expression_ends: BTreeMap<TokenId, TokenId>,
}

impl Jumps {
    pub fn is_in_switch(&self) -> bool {
        !self.switches.is_empty()
    }
}

impl Parser<'_> {
    // switch: 'switch' '(' expression ')' statement
    pub(super) fn switch(&mut self) -> Parsed<StmtKind> {
        let token = self.advance();
        let (open, subject) = (self.expect(sym::L_PAREN)?, self.expression()?);
        self.close(sym::R_PAREN, open)?;
        let subject = self.sema.value(subject);
        let subject = self.sema.promote(subject);
        let mut ty = self.sema.tree.ty(subject);
        if !ty.is_integer() && !ty.is_error() {
            self.sema.error_in(
                subject,
                format!(
                    "`switch` needs an integer, not `{}`",
                    self.sema.spell(ty.value())
                ),
            );
            ty = Type::ERROR;
        }
        self.jumps.switches.push(Switch {
            token,
            ty,
            cases: BTreeMap::new(),
            default: None,
        });
        let body = self.statement();
        self.jumps.switches.pop();
        Ok(StmtKind::Switch(subject, body?))
    }

    // case: ('case' constant ['...' constant] | 'default') ':' statement
    pub(super) fn case(&mut self) -> Parsed<StmtKind> {
        let (is_default, token, mut values) = (self.symbol == sym::DEFAULT, self.advance(), None);
        if !is_default {
            let least = self.case_value()?;
            values = Some((
                least,
                if self.eat(sym::ELLIPSIS) {
                    self.case_value()?
                } else {
                    least
                },
            ));
        }
        self.expect(sym::COLON)?;
        let tree = &self.sema.tree;
        let value = |id| Some(tree.ty(id).as_integer()?.value(tree.integer(id)?));
        let range = values.and_then(|(least, greatest)| value(least).zip(value(greatest)));
        let clash = match (self.jumps.switches.last_mut(), range) {
            (None, _) => {
                self.sema.error(
                    token,
                    format!("`{}` is outside any `switch`", self.sema.spelling(token)),
                );
                None
            }
            (Some(switch), _) if switch.token < self.jumps.open_expression => {
                self.sema.error(token, ENTERS_EXPRESSION);
                None
            }
            (Some(switch), _) if is_default => switch
                .default
                .replace(token)
                .map(|earlier| ("default".to_owned(), earlier)),
            (Some(switch), Some((least, greatest))) if least <= greatest => {
                let overlap = switch
                    .cases
                    .range(..=greatest)
                    .next_back()
                    .filter(|(_, (end, _))| *end >= least);
                let clash = overlap
                    .map(|(&start, &(_, earlier))| (format!("case {}", start.max(least)), earlier));
                switch.cases.insert(least, (greatest, token));
                clash
            }
            _ => None,
        };
        if let Some((label, earlier)) = clash {
            let earlier = self.sema.locate(earlier);
            self.sema
                .error(token, format!("this `switch` has `{label}` twice"))
                .note("the first is here", earlier);
        }
        Ok(StmtKind::Case(values, self.labelled()?))
    }

    fn case_value(&mut self) -> Parsed<ExprId> {
        let value = self.conditional()?;
        self.sema.integer_or_unknown(value, "a `case` value");
        Ok(self.sema.coerce(
            value,
            self.jumps
                .switches
                .last()
                .map_or(Type::ERROR, |switch| switch.ty),
        ))
    }

    // label: name ':' statement
    pub(super) fn label(&mut self) -> Parsed<StmtKind> {
        let (name, token) = (self.symbol, self.advance());
        self.advance();
        let expression = self.jumps.open_expression;
        if let Some(earlier) = self.jumps.labels.insert(name, Label { token, expression }) {
            self.sema.redefinition(token, earlier.token);
        }
        if self.symbol == sym::ATTRIBUTE
            && self
                .sema
                .spelling((self.at + 3).min(self.tokens.len() as TokenId - 1))
                .contains("unused")
        {
            self.trailing_attributes()?;
        }
        Ok(StmtKind::Label(name, self.labelled()?))
    }

    fn labelled(&mut self) -> Parsed<StmtId> {
        if self.symbol == sym::R_BRACE {
            Ok(self.add_statement(StmtKind::Empty, self.at))
        } else {
            self.block_item()
        }
    }

    // jump: ('break' | 'continue' | 'goto' name | 'return' [expression]) ';'
    pub(super) fn jump(&mut self) -> Parsed<StmtKind> {
        let (keyword, token) = (self.symbol, self.advance());
        let kind = match keyword {
            sym::RETURN => StmtKind::Return(self.returned_value(token)?),
            sym::GOTO if !self.at_name() => return self.expected("a label"),
            sym::GOTO => {
                let (label, token) = (self.symbol, self.advance());
                self.jumps.gotos.push((label, token));
                StmtKind::Goto(label)
            }
            sym::BREAK if self.jumps.loops > 0 || !self.jumps.switches.is_empty() => {
                StmtKind::Break
            }
            sym::CONTINUE if self.jumps.loops > 0 => StmtKind::Continue,
            _ => {
                let places = if keyword == sym::BREAK {
                    "loop or `switch`"
                } else {
                    "loop"
                };
                self.sema
                    .error(
                        token,
                        format!("`{}` is outside any {places}", self.sema.name(keyword)),
                    )
                    .help("to end the work-item, write `return`");
                StmtKind::Empty
            }
        };
        self.semicolon(if keyword == sym::RETURN {
            "`return`"
        } else {
            "the jump"
        })
        .map(|()| kind)
    }

    fn returned_value(&mut self, token: TokenId) -> Parsed<Option<ExprId>> {
        let value = if matches!(self.symbol, sym::SEMI | sym::R_BRACE) {
            None
        } else {
            Some(self.expression()?)
        };
        let Some(function) = self.sema.function else {
            return Ok(value);
        };
        let (result, name) = (
            self.sema.tree.result_type(function),
            self.sema.name(self.sema.tree.function(function).name),
        );
        match value {
            // A kernel with a return type has its error already.
            None if !result.is_void()
                && !result.is_error()
                && !self.sema.tree.function(function).is_kernel =>
            {
                self.sema.error(
                    token,
                    format!(
                        "`{name}` must return a value of type `{}`",
                        self.sema.spell(result)
                    ),
                );
            }
            Some(value) if !result.is_void() => {
                return Ok(Some(self.sema.convert(value, result, Purpose::Return)));
            }
            Some(value)
                if !self.sema.tree.ty(value).is_void() && !self.sema.tree.ty(value).is_error() =>
            {
                self.sema.error(
                    token,
                    format!("`{name}` returns `void`, so `return` cannot have a value"),
                );
            }
            _ => {}
        }
        Ok(value)
    }

    /// Checks the function's `goto` statements, and says whether it has any.
    pub(super) fn finish_jumps(&mut self) -> bool {
        let jumps = std::mem::take(&mut self.jumps);
        for &(name, token) in &jumps.gotos {
            let Some(label) = jumps.labels.get(&name) else {
                let name = self.sema.name(name);
                self.sema
                    .error(token, format!("this function has no label `{name}`"));
                continue;
            };
            if let Some(&end) = jumps.expression_ends.get(&label.expression)
                && !(label.expression..end).contains(&token)
            {
                self.sema.error(token, ENTERS_EXPRESSION);
            }
        }
        !jumps.gotos.is_empty()
    }
}
