//! Runs the first rounds of a loop, and forgets what the others may change.

use super::control::leaving;
use super::launch::Item;
use super::outline::{COPIES, Outline, READS, WAITS, WRITES, WRITES_PRIVATE};
use super::run::{Flow, Run};
use super::trace::Access;
use super::value::{ITEM, NO_OBJECT, OPAQUE};
use super::world::Truth;
use crate::base::handle::Handle;
use crate::base::types::Space;
use crate::ir::{Block, Label, Span, StatementKind};
use std::rc::Rc;

/// The rounds of a loop that are run: if it doubles or halves a variable, if it waits or
/// writes, and if it only reads. The rest is skipped.
const GEOMETRIC_ROUNDS: u32 = 11;
const WRITING_ROUNDS: u32 = 4;
const READING_ROUNDS: u32 = 3;
/// Those of a short outer loop that writes, where the last round may stray into another's part.
const SHORT_ROUNDS: u32 = 17;
const SHORT_STATEMENTS: usize = 8;
/// Those of a loop whose count is unknown, or that lies inside two others.
const FEW_ROUNDS: u32 = 2;
/// The largest group whose elements a loop is followed across.
const GATHERED: i64 = 64;

impl Run<'_> {
    pub fn repeat(&mut self, label: Handle<Label>, body: Block, step: Block, span: Span) -> Flow {
        let outlines = [self.outline(body), self.outline(step)];
        let effects = outlines[0].effects | outlines[1].effects;
        let is_geometric = outlines[0].is_geometric || outlines[1].is_geometric;
        let mut rounds = if is_geometric {
            GEOMETRIC_ROUNDS
        } else if self.loops >= 2 || effects & (READS | WRITES | WAITS | COPIES) == 0 {
            FEW_ROUNDS
        } else if self.loops == 0
            && effects & WRITES != 0
            && outlines[0].statements <= SHORT_STATEMENTS
        {
            SHORT_ROUNDS
        } else if effects & (WRITES | WAITS | COPIES) != 0 {
            WRITING_ROUNDS
        } else {
            READING_ROUNDS
        };

        let before = self.guard;
        let depth = self.constructs.len();
        self.open(Some(label));
        self.loops += 1;
        let mut flow = Flow::Next;
        let mut round = 0;
        while round < rounds && matches!(flow, Flow::Next) {
            flow = match self.block(body) {
                Flow::Next => self.block(step),
                Flow::Continue(target) if target == label => self.block(step),
                flow => flow,
            };
            round += 1;
            if self.constructs[depth].is_assumed {
                rounds = if is_geometric {
                    WRITING_ROUNDS
                } else if effects == READS && self.gathers_after_barrier() {
                    self.launch.size[0] as u32 + 1
                } else {
                    FEW_ROUNDS
                };
            }
        }
        if matches!(flow, Flow::Next) && !self.ends_now(label, body, effects & WAITS != 0) {
            self.skip_rounds(label, &outlines, span);
        }
        self.loops -= 1;
        let taint = self.close(before);
        self.steer(&outlines[0], taint);
        self.steer(&outlines[1], taint);
        leaving(label, flow)
    }

    /// Whether the first work-item reads back a buffer after a barrier, as if that waited for the
    /// whole launch. Its loop then runs on into the part of the next group.
    fn gathers_after_barrier(&self) -> bool {
        let launch = &self.launch;
        let is_read_back =
            |last: &Access| last.taint & ITEM == 0 && self.trace.written.contains(&last.object);
        launch.ignores_groups
            && launch.groups[0] > 1
            && launch.size[0] <= GATHERED
            && self.loops == 1
            && self.clock.all > 0
            && self.trace.item == Item::FIRST
            && self.trace.accesses.last().is_some_and(is_read_back)
    }

    /// Whether the test at the top of a loop ends it. An unknown count is taken to go on, unless
    /// the code after the loop could meet what the round did after its last barrier.
    fn ends_now(&mut self, label: Handle<Label>, body: Block, waits: bool) -> bool {
        let statements = &self.function.statements;
        let Some(StatementKind::If {
            condition,
            then,
            otherwise,
        }) = statements[body].first().map(|first| first.kind)
        else {
            return false;
        };
        let is_exit = |block: Block| match &statements[block] {
            [only] => matches!(only.kind, StatementKind::Break(exit) if exit == label),
            _ => false,
        };
        if !is_exit(then) && !is_exit(otherwise) {
            return false;
        }
        let last = self.trace.accesses.last();
        let should_end = waits && last.is_some_and(|last| last.clock.all == self.clock.all);
        let truth = self.decide(condition, Some(is_exit(then) == should_end));
        is_exit(if truth.holds { then } else { otherwise })
    }

    /// Forgets all that the later rounds of a loop may change.
    fn skip_rounds(&mut self, label: Handle<Label>, outlines: &[Rc<Outline>; 2], span: Span) {
        for outline in outlines {
            self.steps_left -= outline.assigned.len() as isize;
            for &variable in &outline.assigned {
                self.forget(variable);
            }
            for &exit in &outline.exits {
                if exit != Some(label) {
                    self.hold(exit, Truth::known(true, OPAQUE));
                }
            }
        }
        let effects = outlines[0].effects | outlines[1].effects;
        if effects & WRITES_PRIVATE != 0 {
            self.forget_private(NO_OBJECT);
        }
        if effects & COPIES != 0 {
            self.transfers.clear();
        }
        if effects & WAITS != 0 {
            self.pass_barrier(&[Space::Local, Space::Global], span);
        }
    }
}
