//! The values that a whole group must agree on, and that may differ between its work-items.
//!
//! Drivers compile barriers on the promise that the whole group reaches them, and drop tests that
//! only a broken promise would need. A *tie* is a barrier, or a jump that can pass one. A condition
//! that leads to a tie is a fork, and so is an argument that a group operation wants the same for all.

use super::access::agreed_arguments;
use super::origins::Origins;
use super::reach::{Member, Reach};
use super::uniformity::{self, ALIASED, MAY_VARY, Summary};
use crate::base::handle::{Handle, Table};
use crate::ir::{Block, Expr, Function, Label, StatementKind};
use std::collections::BTreeSet;

/// After this many walks, every loop of a function counts as holding a tie.
const PRECISE_WALKS: u32 = 4;

#[derive(Default)]
pub struct Forks {
    pub varying: BTreeSet<(Handle<Member>, Handle<Expr>)>,
    /// Some other such value may differ if two arguments overlap.
    pub depends_on_aliasing: bool,
    /// Some branch skips a barrier, and goes on to other code. PoCL's optimiser can then join that code
    /// with code after the barrier, and sends the whole group down its first work-item's branches there.
    pub has_bypass: bool,
    /// The functions that hold a barrier or another group operation, or call one that does.
    pub collective: BTreeSet<Handle<Member>>,
}

impl Forks {
    pub fn new(reach: &Reach, origins: &Origins) -> Self {
        let mut forks = Self::default();
        let is_collective = |kind| matches!(kind, StatementKind::Builtin { builtin, .. } if reach.module.builtins[builtin].behaviour.is_collective());
        let holds_one = |member| {
            reach
                .function(member)
                .statements
                .items()
                .iter()
                .any(|statement| is_collective(statement.kind))
        };
        if !reach.all().into_iter().any(holds_one) {
            return forks;
        }
        let summaries = uniformity::analyze(reach, Some(origins));
        for member in reach.all() {
            if summaries[member.index()].has_collective {
                forks.collective.insert(member);
                Finder::new(reach, &summaries, member, &mut forks).function();
            }
        }
        forks
    }
}

/// The ties that had been seen when the walk, which goes backwards, was at the place that a jump goes to.
#[derive(Clone, Copy, Default)]
struct Destination {
    ties: usize,
    /// How many of the loops around that place hold a tie.
    tied_loops: usize,
}

struct Finder<'a> {
    reach: &'a Reach<'a>,
    summaries: &'a [Summary],
    member: Handle<Member>,
    function: &'a Function,
    forks: &'a mut Forks,
    here: Destination,
    breaks: Table<Label, Destination>,
    continues: Table<Label, Destination>,
    is_loop: Table<Label, bool>,
    is_tied: Table<Label, bool>,
    is_settled: bool,
}

impl<'a> Finder<'a> {
    fn new(
        reach: &'a Reach<'a>,
        summaries: &'a [Summary],
        member: Handle<Member>,
        forks: &'a mut Forks,
    ) -> Self {
        let function = reach.function(member);
        let labels = function.labels.len();
        Self {
            reach,
            summaries,
            member,
            function,
            forks,
            here: Destination::default(),
            breaks: Table::new(labels, Destination::default()),
            continues: Table::new(labels, Destination::default()),
            is_loop: Table::new(labels, false),
            is_tied: Table::new(labels, false),
            is_settled: false,
        }
    }

    fn function(mut self) {
        let mut walks = 0;
        while !self.is_settled {
            walks += 1;
            if walks > PRECISE_WALKS {
                self.is_tied = Table::new(self.function.labels.len(), true);
            }
            self.is_settled = true;
            self.here = Destination::default();
            self.block(self.function.body);
        }
    }

    fn must_agree(&mut self, value: Handle<Expr>) {
        let mask = self.summaries[self.member.index()].of(value);
        if mask & MAY_VARY != 0 {
            self.forks.varying.insert((self.member, value));
        }
        self.forks.depends_on_aliasing |= mask & ALIASED != 0;
    }

    /// Whether the block does no more than end the kernel or a loop.
    fn is_plain_exit(&self, block: Block) -> bool {
        block
            .into_iter()
            .all(|statement| match self.function.statements[statement].kind {
                StatementKind::Return(_) => self.function.is_kernel,
                StatementKind::Break(label) => self.is_loop[label],
                _ => false,
            })
    }

    fn jump(&mut self, to: Destination) {
        if self.here.ties > to.ties || self.here.tied_loops > to.tied_loops {
            self.here.ties += 1;
        }
    }

    fn block(&mut self, block: Block) {
        for statement in block.into_iter().rev() {
            self.statement(self.function.statements[statement].kind);
        }
    }

    fn statement(&mut self, kind: StatementKind) {
        let after = self.here;
        match kind {
            StatementKind::Builtin {
                builtin, arguments, ..
            } => {
                let behaviour = self.reach.module.builtins[builtin].behaviour;
                self.here.ties += usize::from(behaviour.is_collective());
                for argument in
                    agreed_arguments(self.function, self.reach.types, behaviour, arguments)
                {
                    self.must_agree(argument);
                }
            }
            StatementKind::Call { callee, .. } => {
                self.here.ties +=
                    usize::from(self.summaries[self.reach.member(callee).index()].has_collective)
            }
            StatementKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.block(otherwise);
                self.block(then);
                if self.here.ties > after.ties {
                    self.must_agree(condition);
                    let is_plain = self.is_plain_exit(then) && self.is_plain_exit(otherwise);
                    self.forks.has_bypass |=
                        !is_plain && self.function.integer(condition).is_none();
                }
            }
            StatementKind::Switch {
                label,
                subject,
                cases,
            } => {
                self.breaks[label] = after;
                for case in self.function.cases[cases].iter().rev() {
                    self.block(case.body);
                }
                if self.here.ties > after.ties {
                    self.must_agree(subject);
                    self.forks.has_bypass = true;
                }
            }
            StatementKind::Loop { label, body, step } => {
                self.breaks[label] = after;
                self.is_loop[label] = true;
                self.here.tied_loops += usize::from(self.is_tied[label]);
                self.block(step);
                self.continues[label] = self.here;
                self.block(body);
                self.here.tied_loops = after.tied_loops;
                if self.here.ties > after.ties && !self.is_tied[label] {
                    self.is_tied[label] = true;
                    self.is_settled = false;
                }
            }
            StatementKind::Labelled { label, body } => {
                self.breaks[label] = after;
                self.block(body);
            }
            StatementKind::Break(label) => self.jump(self.breaks[label]),
            StatementKind::Continue(label) => self.jump(self.continues[label]),
            StatementKind::Return(_) => self.jump(Destination::default()),
            _ => {}
        }
    }
}
