//! Runs one work-item's statements along one path.

use super::control::{Construct, Notes};
use super::copies::Transfer;
use super::launch::{Item, Launch};
use super::memory::Private;
use super::outline::{Outline, Surveys, scaling};
use super::trace::{Call, Clock, CopyFault, Site, Trace};
use super::value::{DATA, ITEM, NO_OBJECT, OPAQUE, SIZE, Taint, UNSET, Value, mix};
use super::world::World;
use crate::base::handle::{Arena, Handle};
use crate::base::operator::BinaryOp;
use crate::facts::reach::Reach;
use crate::front::syntax::Syntax;
use crate::ir::{Block, Expr, Function, Label, Operands, Span, Statement, StatementKind, Variable};
use std::rc::Rc;

#[derive(Clone, Copy)]
pub enum Flow {
    Next,
    Break(Handle<Label>),
    Continue(Handle<Label>),
    Return,
    /// The budget is spent, or the code cannot be followed.
    Stop,
}

pub struct Run<'a> {
    pub syntax: &'a Syntax,
    pub reach: &'a Reach<'a>,
    pub surveys: &'a Surveys<'a>,
    /// For each function, by the first statement of a block.
    pub notes: Vec<Vec<Notes>>,
    pub empty: Rc<Outline>,
    pub registers: Vec<Value>,
    pub calls: Arena<Call>,
    pub faults: Vec<CopyFault>,

    pub launch: Rc<Launch>,
    pub world: World,
    pub trial: u32,
    /// The trials before the kernel's first.
    pub earlier_trials: u32,
    /// The trial passed over a block that touches shared memory, and that no trial has entered.
    pub has_more_paths: bool,
    /// The local ids that tests such as `id == 5` single out.
    pub named_ids: Vec<i64>,

    pub steps_left: isize,
    pub trace: Trace,
    pub clock: Clock,
    pub moment: usize,
    pub private: Vec<Private>,
    pub lanes: Vec<Value>,
    pub transfers: Vec<Transfer>,

    /// It has looped on a signal, which may order what it does next in that memory.
    pub may_hold_local_lock: bool,
    pub may_hold_global_lock: bool,
    /// The conditions that the current statement depends on.
    pub guard: Taint,
    pub constructs: Vec<Construct>,
    pub loops: u32,
    pub result: Value,

    pub function: &'a Function,
    pub handle: Handle<Function>,
    pub first_slot: usize,
    call: Option<Handle<Call>>,
}

fn empty_trace(item: Item) -> Trace {
    Trace {
        item,
        accesses: Vec::new(),
        written: Vec::new(),
        barriers: Vec::new(),
        work: 0,
        barrier_limit: 0,
        is_cut_short: false,
        overruns: false,
    }
}

impl<'a> Run<'a> {
    pub fn new(
        syntax: &'a Syntax,
        reach: &'a Reach<'a>,
        surveys: &'a Surveys<'a>,
        launch: Rc<Launch>,
    ) -> Self {
        Self {
            syntax,
            reach,
            surveys,
            notes: vec![Vec::new(); reach.module.functions.len()],
            empty: Rc::default(),
            registers: vec![Value::ZERO; reach.slots],
            calls: Arena::default(),
            faults: Vec::new(),
            launch,
            world: World::default(),
            trial: 0,
            earlier_trials: 0,
            has_more_paths: false,
            named_ids: Vec::new(),
            steps_left: 0,
            trace: empty_trace(Item::FIRST),
            clock: Clock::default(),
            moment: 0,
            private: Vec::new(),
            lanes: Vec::new(),
            transfers: Vec::new(),

            may_hold_local_lock: false,
            may_hold_global_lock: false,
            guard: 0,
            constructs: Vec::new(),
            loops: 0,
            result: Value::ZERO,
            function: &reach.module.constants,
            handle: Handle::at(0),
            first_slot: 0,
            call: None,
        }
    }

    pub fn start_kernel(&mut self, launch: Rc<Launch>) {
        self.launch = launch;
        self.earlier_trials = self.trial;
        self.calls = Arena::default();
        self.faults.clear();
    }

    pub fn start_trial(&mut self) {
        self.trial += 1;
        self.world = World::default();
        self.has_more_paths = false;
        self.named_ids.clear();
    }

    /// Runs the kernel as one work-item, for as long as `steps_left` lasts.
    pub fn item(&mut self, kernel: Handle<Function>, item: Item, barrier_limit: u32) -> Trace {
        self.trace.item = item;
        self.trace.barrier_limit = barrier_limit;
        self.clock = Clock::default();
        self.moment = 0;
        self.private.clear();
        self.lanes.clear();
        self.transfers.clear();

        self.may_hold_local_lock = false;
        self.may_hold_global_lock = false;
        self.guard = 0;
        self.call = None;

        self.enter(kernel);
        for &parameter in &self.function.parameters {
            let object = self.object(parameter);
            let value = match self
                .reach
                .types
                .pointee(self.function.variables[parameter].ty)
            {
                Some(target) => Value::start_of(object, target.space),
                None => Value::unknown(mix(object.into(), 0), 0),
            };
            self.set(parameter, value);
        }
        for argument in &self.launch.clone().arguments {
            self.set(argument.parameter, Value::number(argument.value, SIZE));
        }
        self.trace.is_cut_short = matches!(self.body(), Flow::Stop);
        if !self.trace.is_cut_short {
            self.end_copies();
        }
        std::mem::replace(&mut self.trace, empty_trace(item))
    }

    fn enter(&mut self, function: Handle<Function>) {
        self.handle = function;
        self.function = &self.reach.module.functions[function];
        let member = self.reach.member(function);
        self.first_slot = self.reach.slot(member, Handle::at(0)).index();
    }

    #[inline(always)]
    pub fn site(&self, span: Span) -> Site {
        Site {
            span,
            call: self.call,
        }
    }

    pub fn block(&mut self, block: Block) -> Flow {
        for statement in block {
            self.moment += 1;
            self.steps_left -= 1;
            if self.steps_left < 0 || self.clock.all > self.trace.barrier_limit {
                return Flow::Stop;
            }
            let flow = self.statement(&self.function.statements[statement]);
            if !matches!(flow, Flow::Next) {
                return flow;
            }
        }
        Flow::Next
    }

    fn statement(&mut self, statement: &Statement) -> Flow {
        match statement.kind {
            StatementKind::Declare(variable) => {
                self.set(variable, Value::unknown(1, UNSET | OPAQUE));
            }
            StatementKind::Assign { target, value } => self.assign(target, value),
            StatementKind::Load {
                target,
                place,
                is_volatile,
            } => {
                let value = self.load_place(place, is_volatile);
                self.set(target, value);
            }
            StatementKind::Store { place, value } => self.store_place(place, value),
            StatementKind::Call {
                target,
                callee,
                arguments,
            } => return self.call(target, callee, arguments, statement.span),
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            } => {
                let Some(value) = self.effect(builtin, arguments, statement.span) else {
                    return Flow::Stop;
                };
                if let Some(target) = target {
                    self.set(target, value);
                }
            }
            StatementKind::Assembly(_) | StatementKind::Entry(_) => return Flow::Stop,
            StatementKind::If {
                condition,
                then,
                otherwise,
            } => return self.branch(condition, then, otherwise),
            StatementKind::Loop { label, body, step } => {
                return self.repeat(label, body, step, statement.span);
            }
            StatementKind::Switch {
                label,
                subject,
                cases,
            } => return self.switch(label, subject, cases),
            StatementKind::Labelled { label, body } => return self.labelled(label, body),
            StatementKind::Break(label) => return Flow::Break(label),
            StatementKind::Continue(label) => return Flow::Continue(label),
            StatementKind::Return(value) => {
                if let Some(value) = value {
                    self.result = self.expr(value);
                }
                return Flow::Return;
            }
        }
        Flow::Next
    }

    fn assign(&mut self, target: Handle<Variable>, expr: Handle<Expr>) {
        let mut value = self.expr(expr);
        // Whatever a halved argument starts as, its last values can be 2 and 1.
        if value.symbol != 0
            && self.loops > 0
            && value.taint & (ITEM | DATA | OPAQUE) == 0
            && matches!(
                scaling(self.function, target, expr),
                Some(BinaryOp::Shr | BinaryOp::Div)
            )
        {
            value = Value::number(2, value.taint);
        }
        self.set(target, value);
    }

    /// Floats are never known, so a run of such a call would tell nothing.
    fn only_computes_floats(&self, callee: Handle<Function>, arguments: &[Value]) -> bool {
        let survey = self.surveys.of[callee];
        survey.effects == 0
            && survey.global_ids | survey.local_ids | survey.group_ids == 0
            && self.reach.module.functions[callee].result.is_float()
            && arguments.iter().all(|value| value.object == NO_OBJECT)
    }

    fn call(
        &mut self,
        target: Option<Handle<Variable>>,
        callee: Handle<Function>,
        arguments: Operands,
        span: Span,
    ) -> Flow {
        let function = &self.reach.module.functions[callee];
        if !function.is_defined || function.is_recursive {
            return Flow::Stop;
        }
        let values = self.arguments(arguments);
        if let Some(target) = target
            && self.only_computes_floats(callee, &values)
        {
            let mut result = Value::unknown(mix(callee.index() as u64, 5), 0);
            for value in &values {
                result = result.combined(&self.whole(value));
            }
            self.set(target, result);
            return Flow::Next;
        }
        let handle = self.handle;
        let caller = self.call;
        self.call = Some(self.calls.add(Call { span, caller }));
        self.enter(callee);
        for (&parameter, &value) in function.parameters.iter().zip(&values) {
            self.set(parameter, value);
        }
        let flow = self.body();
        self.enter(handle);
        self.call = caller;

        if matches!(flow, Flow::Stop) {
            return flow;
        }
        if let Some(target) = target {
            self.set(target, self.result);
        }
        Flow::Next
    }
}
