//! Lets structured code be entered in its middle.
//!
//! A state variable holds the number of the `Entry` to go to, or 0 for running as usual. While it
//! is not 0, statements are skipped, and each branch goes towards that entry, which clears it.

use super::{Block, Builder, Case, Expr, Label, Selector, StatementKind, Variable};
use crate::base::handle::{Handle, List};
use crate::base::operator::BinaryOp;
use crate::base::types::Type;

/// The numbers of the entries in some code. They rise in the order of the statements.
#[derive(Clone, Copy)]
struct Entries {
    first: u32,
    last: u32,
}

fn joined(earlier: Option<Entries>, later: Option<Entries>) -> Option<Entries> {
    match (earlier, later) {
        (Some(earlier), Some(later)) => Some(Entries {
            first: earlier.first,
            last: later.last,
        }),
        _ => earlier.or(later),
    }
}

/// A block that does nothing while the state names an entry outside it.
struct Resumable {
    block: Block,
    entries: Option<Entries>,
}

struct Resumer<'a> {
    builder: &'a mut Builder,
    state: Handle<Variable>,
}

/// The block without its `Entry` statements, starting at the one that the `int` `state` names.
pub fn make_resumable(builder: &mut Builder, block: Block, state: Handle<Variable>) -> Block {
    let mut resumer = Resumer { builder, state };
    let resumable = resumer.block(block);
    if resumable.entries.is_some() {
        resumable.block
    } else {
        block
    }
}

impl Resumer<'_> {
    fn is_running(&mut self) -> Handle<Expr> {
        let state = self.builder.read(self.state);
        self.builder.with_constant(BinaryOp::Eq, state, 0)
    }

    fn is_bound_for(&mut self, entries: Option<Entries>) -> Handle<Expr> {
        let Some(entries) = entries else {
            return self.builder.int(0);
        };
        let state = self.builder.read(self.state);
        let from_first = self
            .builder
            .with_constant(BinaryOp::Ge, state, entries.first.into());
        let state = self.builder.read(self.state);
        let to_last = self
            .builder
            .with_constant(BinaryOp::Le, state, entries.last.into());
        self.builder.binary(BinaryOp::And, from_first, to_last)
    }

    fn block(&mut self, block: Block) -> Resumable {
        let whole = self.builder.open();
        let mut plain = self.builder.open();
        let mut entries = None;
        for statement in block {
            let statement = self.builder.function.statements[statement];
            self.builder.span = statement.span;
            let Some(inner) = self.statement(statement.kind) else {
                self.builder.span = statement.span;
                self.builder.push(statement.kind);
                continue;
            };
            let skipped = self.builder.close(plain);
            self.while_running(skipped);
            self.builder.splice(inner.block);
            plain = self.builder.open();
            entries = joined(entries, inner.entries);
        }
        let skipped = self.builder.close(plain);
        self.while_running(skipped);
        Resumable {
            block: self.builder.close(whole),
            entries,
        }
    }

    fn while_running(&mut self, block: Block) {
        if !block.is_empty() {
            let is_running = self.is_running();
            self.builder.branch(is_running, block, Block::EMPTY);
        }
    }

    /// What replaces the statement, if it holds an entry.
    fn statement(&mut self, kind: StatementKind) -> Option<Resumable> {
        let mark = self.builder.open();
        let entries = match kind {
            StatementKind::Entry(number) => self.entry(number),
            StatementKind::If {
                condition,
                then,
                otherwise,
            } => self.branch(condition, then, otherwise)?,
            StatementKind::Loop { label, body, step } => self.repeat(label, body, step)?,
            StatementKind::Switch {
                label,
                subject,
                cases,
            } => self.switch(label, subject, cases)?,
            StatementKind::Labelled { label, body } => {
                let body = self.block(body);
                let entries = body.entries?;
                self.builder.push(StatementKind::Labelled {
                    label,
                    body: body.block,
                });
                entries
            }
            _ => return None,
        };
        Some(Resumable {
            block: self.builder.close(mark),
            entries: Some(entries),
        })
    }

    fn entry(&mut self, number: u32) -> Entries {
        let state = self.state;
        let current = self.builder.read(state);
        let is_here = self
            .builder
            .with_constant(BinaryOp::Eq, current, number.into());
        self.builder.when(is_here, |builder| {
            let running = builder.int(0);
            builder.assign(state, running);
        });
        Entries {
            first: number,
            last: number,
        }
    }

    fn branch(
        &mut self,
        condition: Handle<Expr>,
        then: Block,
        otherwise: Block,
    ) -> Option<Entries> {
        let then = self.block(then);
        let otherwise = self.block(otherwise);
        let entries = joined(then.entries, otherwise.entries)?;

        let is_running = self.is_running();
        let fails = self.builder.not(condition);
        let holds = self.builder.not(fails);
        let is_bound_for_then = self.is_bound_for(then.entries);
        let condition = self.builder.select(is_running, holds, is_bound_for_then);
        self.builder.branch(condition, then.block, otherwise.block);
        Some(entries)
    }

    fn repeat(&mut self, label: Handle<Label>, body: Block, step: Block) -> Option<Entries> {
        let body = self.block(body);
        let step = self.block(step);
        let entries = joined(body.entries, step.entries)?;

        // The first round has passed the entry by its end. A compiler that cannot tell makes an
        // endless loop for the other states, and with one of those PoCL miscompiles barriers.
        let state = self.state;
        let step = self.builder.block(|builder| {
            builder.splice(step.block);
            let running = builder.int(0);
            builder.assign(state, running);
        });

        let is_running = self.is_running();
        let is_bound_for_it = self.is_bound_for(Some(entries));
        let enters = self
            .builder
            .binary(BinaryOp::Or, is_running, is_bound_for_it);
        self.builder.when(enters, |builder| {
            builder.push(StatementKind::Loop {
                label,
                body: body.block,
                step,
            })
        });
        Some(entries)
    }

    /// Works out the position of the case first, since a `default` has no value to go by.
    fn switch(
        &mut self,
        label: Handle<Label>,
        subject: Handle<Expr>,
        cases: List<Case>,
    ) -> Option<Entries> {
        let cases = self.builder.function.cases[cases].to_vec();
        let mut bodies = Vec::new();
        let mut entries = None;
        for case in &cases {
            let body = self.block(case.body);
            entries = joined(entries, body.entries);
            bodies.push(body);
        }
        let entries = entries?;

        let position = self.builder.scratch(Type::INT);
        let chooser = self.builder.label();
        let none = self.builder.int(-1);
        self.builder.assign(position, none);
        let mut choices = Vec::new();
        let mut numbered = Vec::new();
        for (index, (case, body)) in cases.iter().zip(&bodies).enumerate() {
            let index = index as i64;
            let choose = |builder: &mut Builder| {
                let index = builder.int(index);
                builder.assign(position, index);
            };
            if body.entries.is_some() {
                let is_bound_for_it = self.is_bound_for(body.entries);
                self.builder.when(is_bound_for_it, choose);
            }
            let choice = self.builder.block(|builder| {
                choose(builder);
                builder.push(StatementKind::Break(chooser));
            });
            choices.push(Case {
                selector: case.selector,
                body: choice,
            });
            numbered.push(Case {
                selector: Selector::Values {
                    least: index,
                    greatest: index,
                },
                body: body.block,
            });
        }
        let cases = self.builder.function.cases.add_all(&choices);
        let choice = self.builder.block(|builder| {
            builder.push(StatementKind::Switch {
                label: chooser,
                subject,
                cases,
            })
        });
        self.while_running(choice);

        let subject = self.builder.read(position);
        let cases = self.builder.function.cases.add_all(&numbered);
        self.builder.push(StatementKind::Switch {
            label,
            subject,
            cases,
        });
        Some(entries)
    }
}
