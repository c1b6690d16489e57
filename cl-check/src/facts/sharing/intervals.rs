//! The barriers that a work-item may have passed last when it makes an access, counting only those
//! that order local memory. A group passes its barriers together, so two accesses of local memory
//! can race only if they have such a barrier in common.

use super::fences::Fences;
use crate::base::handle::{Handle, Table};
use crate::facts::reach::{Member, Reach};
use crate::facts::touch::Route;
use crate::front::builtins::Group;
use crate::front::syntax::Syntax;
use crate::ir::{Block, Expr, Function, Label, Place, Selector, StatementKind};

/// A bit for each barrier. Where there are too many, several share one.
pub type Starts = u64;

/// Stands for the starts of the intervals in which the function is called.
const CALLER: Starts = 1;
const KERNEL_START: Starts = 2;
const FIRST_BARRIER_BIT: usize = 2;

fn resolved(starts: Starts, callers: Starts) -> Starts {
    if starts & CALLER == 0 {
        starts
    } else {
        starts & !CALLER | callers
    }
}

struct Summary {
    at_place: Table<Place, Starts>,
    at_pointer: Table<Expr, Starts>,
    at_call: Vec<(Handle<Member>, Starts)>,
    at_exit: Starts,
    /// What `CALLER` stands for.
    callers: Starts,
}

pub struct Intervals(Vec<Summary>);

impl Intervals {
    pub fn new(syntax: &Syntax, reach: &Reach) -> Self {
        let mut summaries = Vec::new();
        let mut barriers = 0;
        for member in reach.all() {
            let function = reach.function(member);
            let mut walk = Walk::new(syntax, reach, function, &summaries, barriers);
            walk.function();
            barriers = walk.barriers;
            let summary = walk.summary;
            summaries.push(summary);
        }

        if let Some(kernel) = summaries.last_mut() {
            kernel.callers = KERNEL_START;
        }
        for caller in (0..summaries.len()).rev() {
            for (callee, starts) in std::mem::take(&mut summaries[caller].at_call) {
                summaries[callee.index()].callers |= resolved(starts, summaries[caller].callers);
            }
        }
        Self(summaries)
    }

    pub fn of(&self, member: Handle<Member>, route: Route) -> Starts {
        let summary = &self.0[member.index()];
        let starts = match route {
            Route::Place(place) => summary.at_place[place],
            Route::Builtin(used) => summary.at_pointer[used.pointer],
        };
        resolved(starts, summary.callers)
    }
}

struct Walk<'a> {
    syntax: &'a Syntax,
    reach: &'a Reach<'a>,
    function: &'a Function,
    callees: &'a [Summary],
    summary: Summary,
    /// 0 where control cannot be.
    here: Starts,
    /// How many have been numbered.
    barriers: usize,
    at_round: Table<Label, Starts>,
    at_break: Table<Label, Starts>,
    at_continue: Table<Label, Starts>,
    is_settled: bool,
}

impl<'a> Walk<'a> {
    fn new(
        syntax: &'a Syntax,
        reach: &'a Reach<'a>,
        function: &'a Function,
        callees: &'a [Summary],
        barriers: usize,
    ) -> Self {
        let labels = function.labels.len();
        Self {
            syntax,
            reach,
            function,
            callees,
            summary: Summary {
                at_place: Table::new(function.places.len(), 0),
                at_pointer: Table::new(function.exprs.len(), 0),
                at_call: Vec::new(),
                at_exit: 0,
                callers: 0,
            },
            here: 0,
            barriers,
            at_round: Table::new(labels, 0),
            at_break: Table::new(labels, 0),
            at_continue: Table::new(labels, 0),
            is_settled: false,
        }
    }

    fn function(&mut self) {
        let earlier_barriers = self.barriers;
        while !self.is_settled {
            self.is_settled = true;
            self.barriers = earlier_barriers;
            self.summary.at_call.clear();
            self.here = CALLER;
            self.block(self.function.body);
            self.summary.at_exit |= self.here;
        }
    }

    fn block(&mut self, block: Block) {
        for statement in block {
            self.statement(self.function.statements[statement].kind);
        }
    }

    fn leave(&mut self) -> Starts {
        std::mem::take(&mut self.here)
    }

    fn statement(&mut self, kind: StatementKind) {
        let before = self.here;
        match kind {
            StatementKind::Load { place, .. } | StatementKind::Store { place, .. } => {
                self.summary.at_place[place] |= before
            }
            StatementKind::Builtin {
                builtin, arguments, ..
            } => {
                for &argument in &self.function.operands[arguments] {
                    self.summary.at_pointer[argument] |= before;
                }
                if self.reach.module.builtins[builtin].behaviour.group == Group::Barrier
                    && Fences::of(self.syntax, self.function, arguments).orders_local()
                {
                    let bits = Starts::BITS as usize - FIRST_BARRIER_BIT;
                    self.here = 1 << (FIRST_BARRIER_BIT + self.barriers % bits);
                    self.barriers += 1;
                }
            }
            StatementKind::Call { callee, .. } => {
                let callee = self.reach.member(callee);
                self.summary.at_call.push((callee, before));
                self.here = resolved(self.callees[callee.index()].at_exit, before);
            }
            StatementKind::If {
                then, otherwise, ..
            } => {
                self.block(then);
                let after_then = std::mem::replace(&mut self.here, before);
                self.block(otherwise);
                self.here |= after_then;
            }
            StatementKind::Loop { label, body, step } => {
                self.at_round[label] |= before;
                self.here = self.at_round[label];
                self.block(body);
                self.here |= self.at_continue[label];
                self.block(step);
                self.is_settled &= self.here & !self.at_round[label] == 0;
                self.at_round[label] |= self.here;
                self.here = self.at_break[label];
            }
            StatementKind::Switch { label, cases, .. } => {
                let cases = &self.function.cases[cases];
                for case in cases {
                    self.here |= before;
                    self.block(case.body);
                }
                self.here |= self.at_break[label];
                if cases.iter().all(|case| case.selector != Selector::Default) {
                    self.here |= before;
                }
            }
            StatementKind::Labelled { label, body } => {
                self.block(body);
                self.here |= self.at_break[label];
            }
            StatementKind::Break(label) => self.at_break[label] |= self.leave(),
            StatementKind::Continue(label) => self.at_continue[label] |= self.leave(),
            StatementKind::Return(_) => self.summary.at_exit |= self.leave(),
            _ => {}
        }
    }
}
