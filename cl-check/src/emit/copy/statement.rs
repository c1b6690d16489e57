//! Statements.

use super::Emitter;
use super::expression::integer_literal;
use crate::base::handle::{Handle, List};
use crate::base::text::token::TokenId;
use crate::base::types::{Scalar, Space, Type, VOLATILE};
use crate::ir::{Block, Case, Expr, Label, Place, Selector, Statement, StatementKind, Variable};

/// Deeper statements are written flat, with `goto`: drivers limit the nesting of braces, and parse on a small stack.
const NESTING: usize = 48;

/// A statement that jumps can leave, while it is being written.
pub struct Open {
    label: Handle<Label>,
    number: usize,
    /// C's own `break` leaves it.
    is_breakable: bool,
    is_left: bool,
    is_continued: bool,
}

impl<'a> Emitter<'a> {
    pub(super) fn block(&mut self, block: Block) {
        let function = self.function;
        for statement in &function.statements[block] {
            self.statement(statement);
        }
    }

    fn braced(&mut self, token: TokenId, opening: &str, block: Block) {
        self.code.at(token, opening);
        self.depth += 1;
        self.block(block);
        self.depth -= 1;
        self.code.at(self.last_token(block).unwrap_or(token), "}");
    }

    fn last_token(&self, block: Block) -> Option<TokenId> {
        self.function.statements[block]
            .last()
            .map(|statement| statement.span.token)
    }

    fn new_label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }

    fn float_pragmas(&self, token: TokenId) -> &'a [String] {
        let modes = &self.syntax.tree.float_modes;
        let in_force = modes
            .partition_point(|mode| mode.from <= token)
            .checked_sub(1);
        in_force.map_or(&[], |position| &modes[position].pragmas)
    }

    /// Writes a statement without blocks, under the pragmas that its source was under.
    fn simple(&mut self, token: TokenId, text: &str) {
        let pragmas = self.float_pragmas(token);
        if pragmas.is_empty() {
            return self.code.at(token, text);
        }
        self.code.at(token, "{");
        for pragma in pragmas {
            self.code.pragma(pragma);
        }
        self.code.at(token, text);
        self.code.at(token, "}");
    }

    /// The text of a condition or subject. Under pragmas, it is evaluated first.
    fn decision(&mut self, token: TokenId, value: Handle<Expr>, is_truth: bool) -> String {
        let text = self.expr(value);
        if self.float_pragmas(token).is_empty() {
            return text;
        }
        self.simple(
            token,
            &format!(
                "__clk_decision = {}{text};",
                if is_truth { "!!" } else { "" }
            ),
        );
        if is_truth {
            "__clk_decision".to_owned()
        } else {
            format!(
                "({})__clk_decision",
                self.names.name(self.function.ty(value))
            )
        }
    }

    fn result(&self, target: Option<Handle<Variable>>) -> String {
        target.map_or(String::new(), |target| {
            format!("{} = ", self.variable(target))
        })
    }

    fn statement(&mut self, statement: &Statement) {
        let token = statement.span.token;
        let text = match statement.kind {
            StatementKind::Declare(variable) if self.function.variables[variable].is_register => {
                format!(
                    "{} = {};",
                    self.variable(variable),
                    self.zero(self.function.variables[variable].ty)
                )
            }
            StatementKind::Declare(_) | StatementKind::Assembly(_) | StatementKind::Entry(_) => {
                return;
            }
            StatementKind::Assign { target, value } => {
                format!("{} = {};", self.variable(target), self.expr(value))
            }
            StatementKind::Load {
                target,
                place,
                is_volatile,
            } => format!(
                "{} = {};",
                self.variable(target),
                self.load(place, is_volatile)
            ),
            StatementKind::Store { place, value } => self.store(place, value),
            StatementKind::Call {
                target,
                callee,
                arguments,
            } => {
                let separator = if arguments.is_empty() { "" } else { ", " };
                format!(
                    "{}{}(__clk{separator}{});",
                    self.result(target),
                    self.function_name(callee),
                    self.list(arguments)
                )
            }
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            } => {
                format!(
                    "{}{}({});",
                    self.result(target),
                    self.module.builtins[builtin].name,
                    self.builtin_arguments(&self.module.builtins[builtin], arguments)
                )
            }
            StatementKind::Return(Some(value)) => format!("return {};", self.expr(value)),
            StatementKind::Return(None) => return self.code.at(token, "return;"),
            StatementKind::Break(label) => return self.jump(token, label, false),
            StatementKind::Continue(label) => return self.jump(token, label, true),
            StatementKind::If {
                condition,
                then,
                otherwise,
            } => return self.branch(token, condition, then, otherwise),
            StatementKind::Loop { label, body, step } => {
                return self.repeat(token, label, body, step);
            }
            StatementKind::Switch {
                label,
                subject,
                cases,
            } => return self.switch(token, label, subject, cases),
            StatementKind::Labelled { label, body } => {
                self.open(label, false);
                self.block(body);
                return self.close(token);
            }
        };
        self.simple(token, &text);
    }

    /// A `bool` in memory may hold any byte.
    fn load(&mut self, place: Handle<Place>, is_volatile: bool) -> String {
        let ty = self.function.places[place].ty;
        let text = self.place(place, is_volatile);
        if ty.as_scalar() != Some(Scalar::Bool) || !is_volatile {
            return text;
        }
        format!(
            "*({})&{text} != 0",
            self.names
                .pointer_to(Type::scalar(Scalar::Uchar).within(ty).with(VOLATILE))
        )
    }

    /// An aggregate goes through a declaration, which compilers turn into one copy. C assigns an array only inside a struct.
    fn store(&mut self, place: Handle<Place>, value: Handle<Expr>) -> String {
        let ty = self.function.places[place].ty;
        let place = self.place(place, false);
        if self.types.element(ty).is_none() {
            return format!("{place} = {};", self.expr(value));
        }
        let field = self.names.declare(ty.value(), "all");
        let value = self.initializer(value);
        let space = Space::Private.name();
        format!(
            "{{ typedef struct {{ {field}; }} __clk_array; __clk_array __clk_value = {{{value}}}; *({space} __clk_array*)&{place} = __clk_value; }}"
        )
    }

    fn open(&mut self, label: Handle<Label>, is_breakable: bool) -> usize {
        let number = self.new_label();
        self.open.push(Open {
            label,
            number,
            is_breakable,
            is_left: false,
            is_continued: false,
        });
        number
    }

    fn close(&mut self, token: TokenId) {
        if let Some(Open {
            number,
            is_left: true,
            ..
        }) = self.open.pop()
        {
            self.code.at(token, &format!("after{number}:;"));
        }
    }

    fn jump(&mut self, token: TokenId, label: Handle<Label>, continues: bool) {
        let Some(position) = self.open.iter().rposition(|open| open.label == label) else {
            return;
        };
        let is_innermost = self.open[position + 1..]
            .iter()
            .all(|inner| !inner.is_breakable);
        let open = &mut self.open[position];
        let text = if continues {
            open.is_continued = true;
            format!("goto step{};", open.number)
        } else if open.is_breakable && is_innermost {
            "break;".to_owned()
        } else {
            open.is_left = true;
            format!("goto after{};", open.number)
        };
        self.code.at(token, &text);
    }

    fn branch(&mut self, token: TokenId, condition: Handle<Expr>, then: Block, otherwise: Block) {
        let condition = self.decision(token, condition, true);
        if self.depth >= NESTING {
            let number = self.new_label();
            self.code
                .at(token, &format!("if (!{condition}) goto otherwise{number};"));
            self.block(then);
            self.code
                .at(token, &format!("goto after{number}; otherwise{number}:;"));
            self.block(otherwise);
            self.code.at(token, &format!("after{number}:;"));
        } else if then.is_empty() {
            self.braced(token, &format!("if (!{condition}) {{"), otherwise);
        } else {
            self.braced(token, &format!("if ({condition}) {{"), then);
            if !otherwise.is_empty() {
                self.braced(token, "else {", otherwise);
            }
        }
    }

    fn repeat(&mut self, token: TokenId, label: Handle<Label>, body: Block, step: Block) {
        let is_nested = self.depth < NESTING;
        let number = self.open(label, is_nested);
        if is_nested {
            self.loop_hints(label);
            self.code.at(token, "for (;;) {");
        } else {
            self.code.at(token, &format!("round{number}:;"));
        }
        self.depth += 1;
        self.block(body);
        if self.open.last().is_some_and(|open| open.is_continued) {
            self.code.at(token, &format!("step{number}:;"));
        }
        self.block(step);
        self.depth -= 1;
        self.code.at(
            token,
            &if is_nested {
                "}".to_owned()
            } else {
                format!("goto round{number};")
            },
        );
        self.close(token);
    }

    fn loop_hints(&mut self, label: Handle<Label>) {
        let Label {
            token, unroll_hint, ..
        } = self.function.labels[label];
        let written = self
            .syntax
            .tree
            .loop_hints
            .get(&token)
            .map_or(&[][..], Vec::as_slice);
        for hint in written {
            self.code.pragma(hint);
        }
        // The attribute belongs to OpenCL C 2.0; the pragma works in every version.
        match unroll_hint.filter(|_| written.is_empty()) {
            Some(0) => self.code.pragma("unroll"),
            Some(count) => self.code.pragma(&format!("unroll {count}")),
            None => {}
        }
    }

    fn switch(
        &mut self,
        token: TokenId,
        label: Handle<Label>,
        subject: Handle<Expr>,
        cases: List<Case>,
    ) {
        let function = self.function;
        let scalar = function.ty(subject).as_integer().unwrap_or(Scalar::Int);
        let selector = |case: &Case| match case.selector {
            Selector::Values { least, greatest } if least == greatest => {
                format!("case {}:", integer_literal(least, scalar))
            }
            Selector::Values { least, greatest } => format!(
                "case {} ... {}:",
                integer_literal(least, scalar),
                integer_literal(greatest, scalar)
            ),
            Selector::Default => "default:".to_owned(),
            Selector::Never => String::new(),
        };
        let subject = self.decision(token, subject, false);
        let is_nested = self.depth < NESTING;
        let number = self.open(label, is_nested);
        self.code.at(token, &format!("switch ({subject}) {{"));
        if !is_nested {
            for (position, case) in function.cases[cases].iter().enumerate() {
                if case.selector != Selector::Never {
                    self.code.at(
                        token,
                        &format!("{} goto case{number}_{position};", selector(case)),
                    );
                }
            }
            self.code.at(token, "}");
            self.jump(token, label, false);
        }
        self.depth += 1;
        for (position, case) in function.cases[cases].iter().enumerate() {
            let start = if is_nested {
                selector(case)
            } else {
                format!("case{number}_{position}:")
            };
            self.code.at(token, &format!("{start};"));
            self.block(case.body);
        }
        self.depth -= 1;
        if is_nested {
            self.code.at(token, "}");
        }
        self.close(token);
    }
}
