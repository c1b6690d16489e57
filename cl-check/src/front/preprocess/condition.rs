//! The expressions of `#if` and `#elif`.

use super::Preprocessor;
use crate::base::constant::Constant;
use crate::base::constant::fold_integers;
use crate::base::limits;
use crate::base::operator::BinaryOp;
use crate::base::text::symbol::sym;
use crate::base::text::token::{Token, TokenKind};
use crate::base::types::Scalar;
use crate::front::builtins::{self, constants};
use crate::front::literal::{self, Number};

/// clang's questions about itself. Drivers differ, so the answer is no, except for what all of them take.
const QUERIES: [&str; 4] = [
    "__has_attribute",
    "__has_builtin",
    "__has_extension",
    "__has_feature",
];
const COMMON_ATTRIBUTES: [&str; 6] = [
    "aligned",
    "packed",
    "overloadable",
    "always_inline",
    "noinline",
    "unused",
];

/// The preprocessor computes in `long` and `ulong` only.
#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self {
            bits: truth.into(),
            unsigned: false,
        }
    }
}

type Evaluated = Result<Value, (Token, String)>;

struct Evaluator<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    token: Token,
    depth: u32,
}

impl Preprocessor<'_> {
    pub(super) fn evaluate_condition(&mut self, directive: Token, line: &[Token]) -> bool {
        let result = self.isolated(line, |preprocessor| {
            let mut evaluator = Evaluator {
                token: preprocessor.next_expanded(),
                preprocessor,
                depth: 0,
            };
            let value = evaluator.conditional(true)?;
            if evaluator.token.is_end() {
                Ok(value)
            } else {
                evaluator.expected("an operator")
            }
        });
        match result {
            Ok(value) => value.bits != 0,
            Err((token, _)) if self.refuse_rust_constant(token, "`#if`") => {
                self.report.stopped = true;
                false
            }
            Err((token, message)) => {
                // Which text is active is now unknown, so later errors would be guesses.
                self.fatal(
                    if token.is_end() {
                        line.last().copied().unwrap_or(directive)
                    } else {
                        token
                    },
                    message,
                );
                false
            }
        }
    }
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.preprocessor.next_expanded())
    }

    fn expected(&self, what: &str) -> Evaluated {
        let found = if self.token.is_end() {
            "the end of the line".to_owned()
        } else {
            format!("`{}`", self.preprocessor.name(self.token))
        };
        Err((
            self.token,
            format!("expected {what} in the `#if` condition, found {found}"),
        ))
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Evaluated) -> Evaluated {
        if self.depth >= limits::NESTING {
            return Err((
                self.token,
                format!(
                    "the condition is nested deeper than the limit of {}",
                    limits::NESTING
                ),
            ));
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    // conditional: binary ['?' conditional ':' conditional]
    // A part that is not `live` is skipped by `&&`, `||` or `?`, and may divide by zero.
    fn conditional(&mut self, live: bool) -> Evaluated {
        let condition = self.binary(1, live)?;
        if self.token.symbol != sym::QUESTION {
            return Ok(condition);
        }
        self.advance();
        let holds = condition.bits != 0;
        let yes = self.nested(|this| this.conditional(live && holds))?;
        if self.token.symbol != sym::COLON {
            return self.expected("`:`");
        }
        self.advance();
        let no = self.nested(|this| this.conditional(live && !holds))?;
        Ok(Value {
            bits: if holds { yes.bits } else { no.bits },
            unsigned: yes.unsigned || no.unsigned,
        })
    }

    // binary: unary (operator unary)*
    fn binary(&mut self, weakest: u8, live: bool) -> Evaluated {
        let mut left = self.unary(live)?;
        while let Some(op) =
            BinaryOp::from_symbol(self.token.symbol).filter(|op| op.precedence() >= weakest)
        {
            let operator = self.advance();
            let decided =
                op == BinaryOp::And && left.bits == 0 || op == BinaryOp::Or && left.bits != 0;
            let right = self.binary(op.precedence() + 1, live && !decided)?;
            let unsigned = left.unsigned || right.unsigned && !op.is_shift();
            let bits = match fold_integers(
                op,
                left.bits,
                right.bits,
                if unsigned {
                    Scalar::Ulong
                } else {
                    Scalar::Long
                },
            ) {
                None if live => {
                    return Err((
                        operator,
                        "division by zero in the `#if` condition".to_owned(),
                    ));
                }
                folded => folded.unwrap_or(0),
            };
            left = Value {
                bits,
                unsigned: unsigned && !op.gives_truth(),
            };
        }
        Ok(left)
    }

    // unary: ('+' | '-' | '~' | '!') unary | '(' conditional ')' | defined | number | name
    fn unary(&mut self, live: bool) -> Evaluated {
        match self.token.symbol {
            sym::PLUS | sym::MINUS | sym::TILDE | sym::BANG => {
                let operator = self.advance().symbol;
                let value = self.nested(|this| this.unary(live))?;
                Ok(match operator {
                    sym::PLUS => value,
                    sym::MINUS => Value {
                        bits: value.bits.wrapping_neg(),
                        ..value
                    },
                    sym::TILDE => Value {
                        bits: !value.bits,
                        ..value
                    },
                    _ => (value.bits == 0).into(),
                })
            }
            sym::L_PAREN => {
                self.advance();
                let value = self.nested(|this| this.conditional(live))?;
                if self.token.symbol != sym::R_PAREN {
                    return self.expected("`)`");
                }
                self.advance();
                Ok(value)
            }
            sym::DEFINED => self.defined(),
            _ if self.preprocessor.name(self.token) == "__has_include" => self.has_include(),
            _ if QUERIES.contains(&self.preprocessor.name(self.token)) => self.query(),
            _ => {
                let value = self.operand()?;
                let name = self.advance();
                if name.is_word() && self.token.symbol == sym::L_PAREN {
                    return Err((
                        name,
                        format!(
                            "`{}` is not a macro, and `#if` cannot call functions or `sizeof`",
                            self.preprocessor.name(name)
                        ),
                    ));
                }
                Ok(value)
            }
        }
    }

    fn operand(&self) -> Evaluated {
        let (token, text) = (self.token, self.preprocessor.name(self.token));
        let not_integer = || {
            Err((
                token,
                format!("`#if` works on integers only, and `{text}` is not one"),
            ))
        };
        match token.kind {
            TokenKind::Number => match literal::number(text).map_err(|message| (token, message))? {
                Number::Integer(bits, _) => Ok(Value {
                    bits,
                    unsigned: bits < 0 || text.contains(['u', 'U']),
                }),
                Number::Float(..) => not_integer(),
            },
            TokenKind::Character => literal::character(text)
                .map(|bits| Value {
                    bits,
                    unsigned: false,
                })
                .map_err(|message| (token, message)),
            TokenKind::Word if self.preprocessor.is_named_constant(token.symbol) => {
                match constants::find(text, self.preprocessor.options.standard) {
                    Some(constants::Named {
                        value: Constant::Integer(bits),
                        scalar,
                        ..
                    }) => Ok(Value {
                        bits,
                        unsigned: scalar == Scalar::Ulong,
                    }),
                    _ => not_integer(),
                }
            }
            TokenKind::Word => Ok((token.symbol == sym::TRUE).into()),
            _ => self.expected("a value"),
        }
    }

    // defined: 'defined' name | 'defined' '(' name ')'
    fn defined(&mut self) -> Evaluated {
        self.token = self.preprocessor.next_unexpanded();
        let parenthesised = self.token.symbol == sym::L_PAREN;
        if parenthesised {
            self.token = self.preprocessor.next_unexpanded();
        }
        if !self.token.is_word() {
            return self.expected("a macro name");
        }
        let defined = self.preprocessor.is_defined(self.token.symbol);
        if parenthesised {
            self.token = self.preprocessor.next_unexpanded();
            if self.token.symbol != sym::R_PAREN {
                return self.expected("`)`");
            }
        }
        self.advance();
        Ok(defined.into())
    }

    // query: name '(' name ')'
    fn query(&mut self) -> Evaluated {
        let [open, name, close] = [(); 3].map(|()| self.preprocessor.next_unexpanded());
        if (open.symbol, close.symbol) != (sym::L_PAREN, sym::R_PAREN) {
            return Err((
                self.token,
                format!(
                    "`{}` takes one name in parentheses",
                    self.preprocessor.name(self.token)
                ),
            ));
        }
        let query = self.advance();
        let name = self.preprocessor.name(name);
        Ok(Value::from(match self.preprocessor.name(query) {
            "__has_attribute" => COMMON_ATTRIBUTES.contains(&name.trim_matches('_')),
            "__has_builtin" => builtins::is_offered(name, self.preprocessor.options),
            _ => false,
        }))
    }

    // has_include: '__has_include' '(' header ')'
    fn has_include(&mut self) -> Evaluated {
        let tokens = std::iter::repeat_with(|| self.preprocessor.next_unexpanded());
        let inside: Vec<Token> = tokens
            .skip(1)
            .take_while(|token| !token.is_end() && token.symbol != sym::R_PAREN)
            .collect();
        let Some((header, _)) = self.preprocessor.header_name(&inside) else {
            return self.expected("a file name");
        };
        self.advance();
        Ok(self.preprocessor.header_exists(&header).into())
    }
}
