//! Statements in a guarded copy, with votes where a group could part ways.

use super::fault::SiteKind;
use super::{Guards, Printer};
use crate::front::tree::{ExprId, Loop, StmtId, StmtKind, Storage};

impl Printer<'_> {
    /// `value`, as the first work-item of the group has it.
    fn vote(&mut self, token: u32, value: &str) -> String {
        self.has_votes = true;
        format!(
            "__clk_vote(__clk, {value}, {})",
            self.site(token, SiteKind::Barrier, false)
        )
    }

    fn is_put_to_vote(&self, condition: ExprId) -> bool {
        self.guards == Guards::All && self.bounds.forks.conditions.contains(&condition)
    }

    /// An expression that decides a branch.
    pub(super) fn condition(&mut self, id: ExprId) -> String {
        let text = self.number(id);
        if self.is_put_to_vote(id) {
            self.vote(self.tree.expr(id).token, &format!("!!{text}"))
        } else {
            text
        }
    }

    pub(super) fn statement(&mut self, id: StmtId) {
        if self.guards != Guards::All || !self.bounds.forks.escapes.contains(&id) {
            return self.plain_statement(id);
        }
        let (statement, tree) = (self.tree.stmt(id), self.tree);
        self.emit(statement.token, format!("{{ int __clk_exit{id} = 0;"));
        self.escape = Some(id);
        self.plain_statement(id);
        self.escape = None;
        let exits =
            self.bounds.forks.exits.iter().filter(|&&exit| {
                (statement.token..=statement.last).contains(&tree.stmt(exit).token)
            });
        let jumps: std::collections::BTreeSet<_> = exits.map(|&exit| self.jump(exit)).collect();
        let vote = self.vote(statement.token, &format!("__clk_exit{id}"));
        let jumps: String = jumps
            .into_iter()
            .map(|(code, jump)| format!(" if (__clk_exit{id} == {code}) {jump};"))
            .collect();
        self.emit(
            statement.last,
            format!("__clk_after{id}: __clk_exit{id} = {vote};{jumps} }}"),
        );
    }

    /// The number that stands for a jump in a vote, and the jump.
    fn jump(&self, id: StmtId) -> (u8, &'static str) {
        match self.tree.stmt(id).kind {
            StmtKind::Break => (1, "break"),
            StmtKind::Continue => (2, "continue"),
            _ if self.function == self.bounds.kernel.id => (3, "goto __clk_end"),
            _ if self.tree.result_type(self.function).is_void() => (3, "return"),
            _ => (3, "return __clk_result"),
        }
    }

    pub(super) fn braced(&mut self, id: StmtId) {
        self.emit(self.tree.stmt(id).token, "{");
        self.statement(id);
        self.emit(self.tree.stmt(id).last, "}");
    }

    /// The pragmas that stand right before the statement and pass `wanted`.
    fn pragmas(&mut self, token: u32, wanted: fn(&crate::front::preprocess::Pragma) -> bool) {
        let pragmas = &self.program.preprocessed.pragmas;
        for pragma in pragmas[pragmas.partition_point(|pragma| pragma.before < token)..]
            .iter()
            .take_while(|pragma| pragma.before == token)
            .filter(|pragma| wanted(pragma))
        {
            self.emit(token, format!("#pragma {}", pragma.text));
        }
    }

    fn plain_statement(&mut self, id: StmtId) {
        let (tree, token) = (self.tree, self.tree.stmt(id).token);
        let text = match tree.stmt(id).kind {
            StmtKind::Empty | StmtKind::Asm(_) => ";".to_owned(),
            StmtKind::Expr(value) => self.expr(value) + ";",
            StmtKind::Declare(list) => {
                tree.list(list)
                    .iter()
                    .map(|&variable| self.declaration(variable))
                    .collect::<String>()
                    + ";"
            }
            StmtKind::Block(list) => {
                self.emit(token, "{");
                self.pragmas(token + 1, |pragma| {
                    pragma.text.starts_with("OPENCL FP_CONTRACT")
                });
                tree.list(list)
                    .iter()
                    .for_each(|&item| self.statement(item));
                return self.emit(tree.stmt(id).last, "}");
            }
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.condition(condition);
                self.emit(token, format!("if ({condition})"));
                self.braced(then);
                if let Some(otherwise) = otherwise {
                    self.emit(tree.stmt(otherwise).token, "else");
                    // No braces: a long `else if` chain would pass the driver's limit on nesting.
                    self.statement(otherwise);
                }
                return;
            }
            StmtKind::Loop(parts) => return self.repeat(id, parts),
            StmtKind::Switch(subject, body) => {
                let mut text = self.expr(subject);
                if self.is_put_to_vote(subject) {
                    text = format!(
                        "({}){}",
                        self.declare_plain(tree.ty(subject).value(), ""),
                        self.vote(token, &text)
                    );
                }
                self.emit(token, format!("switch ({text})"));
                return self.statement(body);
            }
            StmtKind::Case(values, inner) => {
                let label = match values {
                    None => "default".to_owned(),
                    Some((least, greatest)) if least == greatest => {
                        format!("case {}", self.expr(least))
                    }
                    Some((least, greatest)) => {
                        format!("case {} ... {}", self.expr(least), self.expr(greatest))
                    }
                };
                return self.labelled(token, label, inner);
            }
            StmtKind::Label(name, inner) => {
                return self.labelled(token, format!("label{name}"), inner);
            }
            StmtKind::Goto(name) => format!("goto label{name};"),
            kind @ (StmtKind::Break | StmtKind::Continue | StmtKind::Return(_)) => {
                let value = match kind {
                    StmtKind::Return(Some(value)) if tree.result_type(self.function).is_void() => {
                        self.expr(value)
                    }
                    StmtKind::Return(Some(value)) if self.escape.is_none() => {
                        return self.emit_return(token, value);
                    }
                    StmtKind::Return(Some(value)) => format!("__clk_result = {}", self.expr(value)),
                    _ => String::new(),
                };
                match (
                    self.escape
                        .filter(|_| self.bounds.forks.exits.contains(&id)),
                    self.jump(id),
                ) {
                    (Some(escape), (code, _)) => {
                        format!(
                            "{{ {value}; __clk_exit{escape} = {code}; goto __clk_after{escape}; }}"
                        )
                    }
                    (None, (_, jump)) => format!("{{ {value}; {jump}; }}"),
                }
            }
        };
        self.emit(token, text);
    }

    fn emit_return(&mut self, token: u32, value: ExprId) {
        let value = self.expr(value);
        self.emit(token, format!("return {value};"));
    }

    fn labelled(&mut self, token: u32, label: String, inner: StmtId) {
        let before_declaration = matches!(self.tree.stmt(inner).kind, StmtKind::Declare(_));
        self.emit(token, label + if before_declaration { ":;" } else { ":" });
        self.statement(inner);
    }

    fn declaration(&mut self, variable: u32) -> String {
        match self.tree.variable(variable).init {
            _ if self.is_outermost(variable)
                || self.tree.variable(variable).storage == Storage::Static =>
            {
                String::new()
            }
            Some(init) if self.is_hoisted(variable) => {
                format!("{} = {}; ", self.variable_name(variable), self.expr(init))
            }
            None if self.is_hoisted(variable) => String::new(),
            init => self.definition(variable, init) + " ",
        }
    }

    fn repeat(&mut self, id: StmtId, parts: Loop) {
        let (token, last) = (self.tree.stmt(id).token, self.tree.stmt(id).last);
        self.emit(token, "{");
        parts.init.into_iter().for_each(|init| self.statement(init));
        self.sweep(token, parts);
        let condition = parts
            .condition
            .map_or(String::new(), |condition| self.condition(condition));
        let step = parts.step.map_or(String::new(), |step| self.expr(step));
        self.pragmas(token, crate::front::preprocess::Pragma::is_loop_hint);
        // The attribute belongs to OpenCL C 2.0; the pragma works in every version.
        parts.unroll_hint.into_iter().for_each(|count| {
            self.emit(
                token,
                if count == 0 {
                    "#pragma unroll".to_owned()
                } else {
                    format!("#pragma unroll {count}")
                },
            )
        });
        self.emit(
            token,
            if parts.tests_first {
                format!("for (; {condition}; {step})")
            } else {
                "do".to_owned()
            },
        );
        self.braced(parts.body);
        self.emit(
            last,
            if parts.tests_first {
                "}".to_owned()
            } else {
                format!("while ({condition}); }}")
            },
        );
    }
}
