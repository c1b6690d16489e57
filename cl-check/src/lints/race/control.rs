//! Chooses a work-item's way at each branch, and follows which conditions its code depends on.

use super::outline::{COPIES, Outline, READS, USES_LOCAL, WAITS, WRITES, WRITES_PRIVATE};
use super::run::{Flow, Run};
use super::value::{CHOSEN, DATA, GROUP, GUARDS, ITEM, NO_OBJECT, SIGNAL, Taint, Value};
use super::world::Truth;
use crate::base::handle::{Handle, List};
use crate::base::operator::BinaryOp;
use crate::ir::{Block, Case, Expr, Label, Selector};
use std::rc::Rc;

/// An open statement that jumps can leave, or an open function.
pub struct Construct {
    label: Option<Handle<Label>>,
    /// The conditions that could have left it, or one around it.
    taint: Taint,
    /// One of its own was assumed.
    pub is_assumed: bool,
}

/// What is remembered of a block.
#[derive(Clone, Default)]
pub struct Notes {
    outline: Option<Rc<Outline>>,
    /// The first trial that entered it on an unknown condition. Trials count from 1.
    entered_in: u32,
}

impl Run<'_> {
    fn notes(&mut self, block: Block) -> &mut Notes {
        let notes = &mut self.notes[self.handle.index()];
        if notes.is_empty() {
            notes.resize(self.function.statements.len(), Notes::default());
        }
        &mut notes[block.at(0).index()]
    }

    pub fn outline(&mut self, block: Block) -> Rc<Outline> {
        if block.is_empty() {
            return self.empty.clone();
        }
        if let Some(outline) = &self.notes(block).outline {
            return outline.clone();
        }
        let outline = Rc::new(self.surveys.outline(self.function, block));
        self.steps_left -= outline.statements as isize;
        self.notes(block).outline = Some(outline.clone());
        outline
    }

    pub fn open(&mut self, label: Option<Handle<Label>>) {
        self.constructs.push(Construct {
            label,
            taint: self.held(),
            is_assumed: false,
        });
    }

    /// Goes back to the guard from `before` a construct. Returns the conditions that are its own.
    pub fn close(&mut self, before: Taint) -> Taint {
        let inside = self.held();
        self.constructs.pop();
        self.guard = before | self.held() & GUARDS;
        inside & !self.held()
    }

    fn held(&self) -> Taint {
        match self.constructs.as_slice() {
            [.., innermost] => innermost.taint,
            [] => 0,
        }
    }

    /// Makes all code up to the end of the statement that `exit` names depend on a condition.
    pub fn hold(&mut self, exit: Option<Handle<Label>>, truth: Truth) {
        for construct in self.constructs.iter_mut().rev() {
            construct.taint |= truth.taint & (GUARDS | ITEM | GROUP);
            self.steps_left -= 1;
            if construct.label == exit {
                construct.is_assumed |= truth.is_assumed;
                break;
            }
        }
    }

    pub fn body(&mut self) -> Flow {
        let before = self.guard;
        self.open(None);
        let flow = self.block(self.function.body);
        let taint = self.close(before);
        self.result = steered(self.result, taint);
        flow
    }

    /// The kernel's trials before this one.
    pub fn turn(&self) -> usize {
        (self.trial - self.earlier_trials - 1) as usize
    }

    /// How much a trial gains by entering the block.
    fn promise(&mut self, block: Block, outline: &Outline) -> u8 {
        if outline.effects & (READS | WRITES | WAITS | COPIES) == 0 {
            return if outline.exits.is_empty() { 2 } else { 0 };
        }
        let entered_in = self.notes(block).entered_in;
        let is_new = entered_in <= self.earlier_trials || entered_in == self.trial;
        let is_first_trial = self.turn() == 0;
        match (is_new, outline.exits.is_empty()) {
            (true, true) if outline.effects & (WRITES | WAITS | COPIES) != 0 => 6,
            (true, true) => 5,
            (true, false) if !is_first_trial => 4,
            (false, true) => 3,
            _ => 1,
        }
    }

    fn note_choice(&mut self, block: Block, outline: &Outline, is_entered: bool) {
        if block.is_empty() || self.notes(block).entered_in > self.earlier_trials {
            return;
        }
        if is_entered {
            self.notes(block).entered_in = self.trial;
        } else if outline.effects & (WRITES | USES_LOCAL | COPIES) != 0 {
            self.has_more_paths = true;
        }
    }

    pub fn branch(&mut self, condition: Handle<Expr>, then: Block, otherwise: Block) -> Flow {
        let yes = self.outline(then);
        let no = self.outline(otherwise);
        let yes_promise = self.promise(then, &yes);
        let no_promise = self.promise(otherwise, &no);
        let wanted = (yes_promise != no_promise).then_some(yes_promise > no_promise);
        let truth = self.decide(condition, wanted);
        let taken = if truth.holds { then } else { otherwise };
        if truth.is_assumed || truth.taint & CHOSEN != 0 {
            self.note_choice(then, &yes, truth.holds);
            self.note_choice(otherwise, &no, !truth.holds);
        } else if truth.taint & (GUARDS | ITEM | GROUP) == 0 {
            return self.block(taken);
        }
        self.note_exits(&yes, truth);
        self.note_exits(&no, truth);

        let before = self.guard;
        self.guard |= truth.taint & GUARDS;
        self.moment += if truth.holds { 0 } else { yes.statements };
        let flow = self.block(taken);
        self.moment += if truth.holds { no.statements } else { 0 };
        self.guard = before | self.held() & GUARDS;
        self.steer(&yes, truth.taint);
        self.steer(&no, truth.taint);
        if matches!(flow, Flow::Return) {
            self.result = steered(self.result, truth.taint);
        }
        flow
    }

    fn note_exits(&mut self, outline: &Outline, truth: Truth) {
        for &exit in &outline.exits {
            self.hold(exit, truth);
            if truth.taint & SIGNAL != 0 && self.loops > 0 {
                self.may_hold_local_lock = true;
                self.may_hold_global_lock = true;
            }
        }
    }

    /// Marks what a block may assign as depending on the condition that it runs under.
    pub fn steer(&mut self, outline: &Outline, taint: Taint) {
        let taint = taint & (GUARDS | ITEM | GROUP | SIGNAL);
        if taint == 0 {
            return;
        }
        self.steps_left -= outline.assigned.len() as isize / 4;
        for &variable in &outline.assigned {
            if self.function.variables[variable].is_register {
                let register = &mut self.registers[self.first_slot + variable.index()];
                *register = steered(*register, taint);
            } else {
                self.taint_private(self.object(variable), taint);
            }
        }
        if outline.effects & WRITES_PRIVATE != 0 {
            self.taint_private(NO_OBJECT, taint & GUARDS);
        }
    }

    pub fn labelled(&mut self, label: Handle<Label>, body: Block) -> Flow {
        let before = self.guard;
        self.open(Some(label));
        let flow = self.block(body);
        let taint = self.close(before);
        let outline = self.outline(body);
        self.steer(&outline, taint);
        leaving(label, flow)
    }

    pub fn switch(
        &mut self,
        label: Handle<Label>,
        subject: Handle<Expr>,
        cases: List<Case>,
    ) -> Flow {
        let cases = &self.function.cases[cases];
        let subject = self.expr(subject);
        self.steps_left -= cases.len() as isize;
        let mut truth = Truth::known(true, subject.taint);
        let mut start = cases
            .iter()
            .position(|case| case.selector == Selector::Default);
        let turn = self.turn();
        for (position, case) in cases.iter().enumerate() {
            let Selector::Values { least, greatest } = case.selector else {
                continue;
            };
            let holds = if subject.is_known() {
                (least..=greatest).contains(&subject.known)
            } else {
                self.has_more_paths = true;
                let least = Value::number(least, 0);
                let test = self
                    .world
                    .compare(BinaryOp::Eq, &subject, &least, position >= turn);
                truth.taint |= test.taint;
                test.holds
            };
            if holds {
                start = Some(position);
                break;
            }
        }

        let before = self.guard;
        self.open(Some(label));
        self.hold(Some(label), truth);
        self.guard |= truth.taint & GUARDS;
        let mut flow = Flow::Next;
        for case in &cases[start.unwrap_or(cases.len())..] {
            flow = self.block(case.body);
            if !matches!(flow, Flow::Next) {
                break;
            }
        }
        for case in cases {
            let outline = self.outline(case.body);
            self.note_exits(&outline, truth);
            self.steer(&outline, self.held());
        }
        self.close(before);
        leaving(label, flow)
    }
}

/// The flow after a statement with this label.
pub fn leaving(label: Handle<Label>, flow: Flow) -> Flow {
    match flow {
        Flow::Break(target) if target == label => Flow::Next,
        _ => flow,
    }
}

/// A value that conditions have chosen. Data stay data, whichever work-item loaded them.
fn steered(value: Value, taint: Taint) -> Value {
    let kept = if value.taint & DATA == 0 {
        ITEM | GROUP
    } else {
        0
    };
    value.tainted(taint & (GUARDS | SIGNAL | kept))
}
