//! Which values can differ between the work-items of a group, and what decides whether code runs.
//!
//! Each function is walked, callees first, with a bit standing for each parameter, until what its
//! loops carry has settled. A second pass, callers first, gathers what the parameters are given.

use super::access::pointer_uses;
use super::origins::{Origins, Race};
use super::reach::{Member, Reach};
use crate::base::handle::{Handle, Table};
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::types::Space;
use crate::front::builtins::{Behaviour, Memory, Role, Varies};
use crate::ir::{
    Block, Expr, ExprKind, Function, Label, Operands, Place, PlaceKind, Span, Statement,
    StatementKind, Variable, VariableKind,
};

/// What a value, or the choice of a path, depends on.
pub type Mask = u64;

/// A work-item's id.
pub const ID: Mask = 1;
/// Memory at an address that depends on an id, or an atomic's result.
pub const DATA: Mask = 2;
/// Something that the analysis does not follow, or memory that another work-item may be writing.
pub const UNKNOWN: Mask = 4;
/// A test such as `id == 0`, which may single out one work-item.
pub const SELECTS: Mask = 8;
/// Memory that another work-item may be writing if two arguments overlap.
pub const ALIASED: Mask = 16;
pub const MAY_VARY: Mask = ID | DATA | UNKNOWN;
const FIRST_PARAMETER: usize = 5;
const OWN: Mask = (1 << FIRST_PARAMETER) - 1;
/// After this many walks of a function, all that a loop carries depends on what any of it does.
const PRECISE_WALKS: u32 = 8;

/// Parameters beyond the last bit share it.
fn parameter_bit(position: usize) -> Mask {
    1 << (FIRST_PARAMETER + position).min(63)
}

fn substitute(mask: Mask, arguments: &[Mask]) -> Mask {
    let mut substituted = mask & OWN;
    if substituted != mask {
        for (position, &argument) in arguments.iter().enumerate() {
            if mask & parameter_bit(position) != 0 {
                substituted |= argument;
            }
        }
    }
    substituted
}

#[derive(Clone, Copy)]
pub enum EventKind {
    /// Of local memory.
    Read(Handle<Place>),
    /// Of global or local memory.
    Write {
        place: Handle<Place>,
        value: Mask,
        updates: bool,
    },
    Collective,
    Call(Handle<Member>, Operands),
}

#[derive(Clone, Copy)]
pub struct Event {
    pub kind: EventKind,
    pub span: Span,
    pub control: Control,
}

/// Conditions that some work-items may have failed on the way to a statement.
#[derive(Clone, Copy)]
pub struct Control {
    pub mask: Mask,
    /// The innermost condition that may vary.
    pub cause: Option<Handle<Expr>>,
}

impl Control {
    const NONE: Self = Self {
        mask: 0,
        cause: None,
    };

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        let prefers_other =
            other.mask & (ID | DATA) != 0 || self.mask & (ID | DATA) == 0 && other.mask != 0;
        Self {
            mask: self.mask | other.mask,
            cause: if prefers_other {
                other.cause
            } else {
                self.cause
            },
        }
    }
}

pub struct Summary {
    /// In the order in which they happen; an innermost loop's appear twice.
    pub events: Vec<Event>,
    pub has_collective: bool,
    pub uses_id: bool,
    /// What decides whether the function is called.
    pub called_under: Mask,
    result: Mask,
    /// What each parameter is given.
    arguments: Vec<Mask>,
    exprs: Table<Expr, Mask>,
    /// What each accessed place's address depends on.
    places: Table<Place, Mask>,
}

impl Summary {
    /// The mask with the function's parameters replaced by what any caller passes.
    pub fn resolve(&self, mask: Mask) -> Mask {
        substitute(mask, &self.arguments)
    }

    pub fn of(&self, expr: Handle<Expr>) -> Mask {
        self.resolve(self.exprs[expr])
    }

    pub fn of_address(&self, place: Handle<Place>) -> Mask {
        self.resolve(self.places[place])
    }
}

/// A summary for each member. With `origins`, memory that may race counts as varying.
pub fn analyze(reach: &Reach, origins: Option<&Origins>) -> Vec<Summary> {
    let mut summaries: Vec<Summary> = Vec::with_capacity(reach.members.len());
    for member in reach.all() {
        let summary = Walk::new(reach, origins, &summaries, member).function();
        summaries.push(summary);
    }
    for caller in reach.all().into_iter().rev() {
        let function = reach.function(caller);
        let (callees, [caller, ..]) = summaries.split_at_mut(caller.index()) else {
            continue;
        };
        for event in &caller.events {
            let EventKind::Call(callee, arguments) = event.kind else {
                continue;
            };
            let Some(callee) = callees.get_mut(callee.index()) else {
                continue;
            };
            callee.called_under |= caller.resolve(event.control.mask) | caller.called_under;
            for (given, &argument) in callee
                .arguments
                .iter_mut()
                .zip(&function.operands[arguments])
            {
                *given |= caller.of(argument);
            }
        }
    }
    summaries
}

/// A statement that jumps can leave, or the function itself.
#[derive(Clone, Copy)]
struct Construct {
    label: Option<Handle<Label>>,
    /// The conditions inside it, and outside any construct inside it, that enclose the current statement.
    enclosing: Control,
    /// What made some work-items leave it, and what made some go on to its next round.
    left: Control,
    continued: Control,
}

/// What a loop's later rounds have that its first does not.
#[derive(Clone, Default)]
struct Carried {
    variables: Vec<(Handle<Variable>, Mask)>,
    left: Option<Control>,
}

/// An assignment, with the variable's mask before it.
#[derive(Clone, Copy)]
struct Change {
    variable: Handle<Variable>,
    old: Mask,
}

struct Walk<'a> {
    reach: &'a Reach<'a>,
    origins: Option<&'a Origins>,
    callees: &'a [Summary],
    member: Handle<Member>,
    function: &'a Function,
    summary: Summary,
    variables: Table<Variable, Mask>,
    /// The assignments in the open regions.
    trail: Vec<Change>,
    constructs: Vec<Construct>,
    /// All the conditions of the open constructs together.
    control: Control,
    carried: Table<Label, Carried>,
    /// The dimensions in which the function asks for a local id, as bits.
    group_dimensions: u8,
    walks: u32,
    is_settled: bool,
    loops_seen: usize,
    last_load: Option<Handle<Place>>,
}

impl<'a> Walk<'a> {
    fn new(
        reach: &'a Reach<'a>,
        origins: Option<&'a Origins>,
        callees: &'a [Summary],
        member: Handle<Member>,
    ) -> Self {
        let function = reach.function(member);
        let summary = Summary {
            events: Vec::new(),
            has_collective: false,
            uses_id: false,
            called_under: 0,
            result: if function.is_defined && !function.is_recursive {
                0
            } else {
                UNKNOWN
            },
            arguments: vec![0; function.parameters.len()],
            exprs: Table::new(function.exprs.len(), 0),
            places: Table::new(function.places.len(), 0),
        };
        Self {
            reach,
            origins,
            callees,
            member,
            function,
            summary,
            variables: Table::new(function.variables.len(), 0),
            trail: Vec::new(),
            constructs: Vec::new(),
            control: Control::NONE,
            carried: Table::new(function.labels.len(), Carried::default()),
            group_dimensions: 0,
            walks: 0,
            is_settled: false,
            loops_seen: 0,
            last_load: None,
        }
    }

    fn function(mut self) -> Summary {
        let function = self.function;
        for expr in function.exprs.items() {
            if let ExprKind::Builtin(builtin, arguments) = expr.kind
                && matches!(
                    self.reach.module.builtins[builtin].behaviour.role,
                    Role::LocalId
                )
            {
                self.group_dimensions |= self.dimension_bit(arguments);
            }
        }
        while !self.is_settled {
            self.is_settled = true;
            self.walks += 1;
            if self.walks > 1 {
                self.variables = Table::new(function.variables.len(), 0);
                self.summary.events.clear();
                self.trail.clear();
            }
            for (position, &parameter) in function.parameters.iter().enumerate() {
                self.variables[parameter] = parameter_bit(position);
            }
            self.control = Control::NONE;
            self.open(None, Control::NONE);
            self.block(function.body);
            self.constructs.clear();
        }
        self.summary
    }

    fn dimension_bit(&self, arguments: Operands) -> u8 {
        let dimension = self.function.integer(self.function.operand(arguments, 0));
        dimension.map_or(u8::MAX, |dimension| 1 << dimension.clamp(0, 7))
    }

    fn event(&mut self, kind: EventKind, span: Span) {
        self.summary.events.push(Event {
            kind,
            span,
            control: self.control,
        });
    }

    #[inline(always)]
    fn set(&mut self, variable: Handle<Variable>, mask: Mask) {
        if !matches!(
            self.function.variables[variable].kind,
            VariableKind::Temporary
        ) {
            self.trail.push(Change {
                variable,
                old: self.variables[variable],
            });
        }
        self.variables[variable] = mask;
    }

    /// Makes each variable that was assigned since `start` depend on every value that it had
    /// since, and on `control`. The trail keeps one entry for each, from before.
    fn join(&mut self, start: usize, control: Mask) {
        if self.trail.len() == start {
            return;
        }
        let mut kept = start;
        for position in start..self.trail.len() {
            let change = self.trail[position];
            self.variables[change.variable] |= change.old | control;
            let is_repeat = self.trail[start..kept]
                .iter()
                .rev()
                .take(8)
                .any(|earlier| earlier.variable == change.variable);
            if !is_repeat {
                self.trail[kept] = change;
                kept += 1;
            }
        }
        self.trail.truncate(kept);
    }

    fn innermost(&mut self) -> &mut Construct {
        let last = self.constructs.len() - 1;
        &mut self.constructs[last]
    }

    fn open(&mut self, label: Option<Handle<Label>>, left: Control) {
        self.constructs.push(Construct {
            label,
            enclosing: Control::NONE,
            left,
            continued: Control::NONE,
        });
        self.control = self.control.and(left);
    }

    /// Returns what made some work-items leave the construct.
    fn close(&mut self, before: Control, start: usize) -> Control {
        let left = self
            .constructs
            .pop()
            .map_or(Control::NONE, |construct| construct.left);
        self.join(start, left.mask);
        self.rejoin(before);
        left
    }

    /// Goes back to the conditions from `before` a statement, and those of the jumps out of it.
    fn rejoin(&mut self, before: Control) {
        let innermost = *self.innermost();
        self.control = innermost.left.and(innermost.continued).and(before);
    }

    fn jump(&mut self, label: Option<Handle<Label>>, continues: bool) -> Control {
        let target = self
            .constructs
            .iter()
            .rposition(|construct| construct.label == label)
            .unwrap_or(0);
        let mut control = Control::NONE;
        for construct in &self.constructs[target..] {
            control = control
                .and(construct.left)
                .and(construct.continued)
                .and(construct.enclosing);
        }
        for (depth, construct) in self.constructs[target..].iter_mut().enumerate() {
            if depth == 0 && continues {
                construct.continued = construct.continued.and(control);
            } else {
                construct.left = construct.left.and(control);
            }
        }
        control
    }

    fn test(&mut self, condition: Handle<Expr>) -> Control {
        let mut mask = self.expr(condition);
        let is_comparison = match self.function.exprs[condition].kind {
            ExprKind::Binary(op, ..) => op.gives_truth(),
            ExprKind::Read(variable) => matches!(
                self.function.variables[variable].kind,
                VariableKind::Scratch
            ),
            _ => false,
        };
        if mask & ID != 0 && !is_comparison {
            mask |= SELECTS;
        }
        Control {
            mask,
            cause: Some(condition),
        }
    }

    /// Walks a block that runs only where `control` lets it.
    fn under(&mut self, control: Control, block: Block) {
        let before = self.control;
        let enclosing = self.innermost().enclosing;
        self.innermost().enclosing = enclosing.and(control);
        self.control = before.and(control);
        self.block(block);
        self.innermost().enclosing = enclosing;
        self.control = before;
    }

    fn block(&mut self, block: Block) {
        for statement in block {
            self.statement(&self.function.statements[statement]);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement.kind {
            StatementKind::Declare(variable) => self.set(variable, 0),
            StatementKind::Assign { target, value } => {
                let mask = self.expr(value);
                self.set(target, mask);
            }
            StatementKind::Load { target, place, .. } => self.variables[target] = self.load(place),
            StatementKind::Store { place, value } => self.store(place, value),
            StatementKind::Call {
                target,
                callee,
                arguments,
            } => {
                let mask = self.call(self.reach.member(callee), arguments, statement.span);
                if let Some(target) = target {
                    self.variables[target] = mask;
                }
            }
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            } => {
                let behaviour = self.reach.module.builtins[builtin].behaviour;
                let mask = self.builtin(behaviour, arguments);
                if behaviour.is_collective() {
                    self.summary.has_collective = true;
                    self.event(EventKind::Collective, statement.span);
                }
                if let Some(target) = target {
                    self.variables[target] = mask;
                }
            }
            StatementKind::Assembly(operands) => {
                for &operand in &self.function.operands[operands] {
                    if let ExprKind::Read(variable) = self.function.exprs[operand].kind {
                        self.set(variable, UNKNOWN);
                    }
                }
            }
            StatementKind::If {
                condition,
                then,
                otherwise,
            } => self.branch(condition, then, otherwise),
            StatementKind::Loop { label, body, step } => self.repeat(label, body, step),
            StatementKind::Switch {
                label,
                subject,
                cases,
            } => {
                let (control, before, start) = (self.test(subject), self.control, self.trail.len());
                self.open(Some(label), Control::NONE);
                for case in &self.function.cases[cases] {
                    let case_start = self.trail.len();
                    self.under(control, case.body);
                    self.join(case_start, control.mask);
                    self.rejoin(before);
                }
                self.close(before, start);
            }
            StatementKind::Labelled { label, body } => {
                let (before, start) = (self.control, self.trail.len());
                self.open(Some(label), Control::NONE);
                self.block(body);
                self.close(before, start);
            }
            StatementKind::Break(label) => _ = self.jump(Some(label), false),
            StatementKind::Continue(label) => _ = self.jump(Some(label), true),
            StatementKind::Return(value) => {
                let value = value.map_or(0, |value| self.expr(value));
                self.summary.result |= value | self.jump(None, false).mask;
            }
            StatementKind::Entry(_) => {}
        }
    }

    fn branch(&mut self, condition: Handle<Expr>, then: Block, otherwise: Block) {
        let control = self.test(condition);
        let start = self.trail.len();
        self.under(control, then);
        if self.trail.len() > start && self.tests_for_group_of_one(condition) {
            for position in start..self.trail.len() {
                let mask = &mut self.variables[self.trail[position].variable];
                *mask = unsure(*mask);
            }
        }
        self.join(start, control.mask);
        if !otherwise.is_empty() {
            self.under(control, otherwise);
            self.join(start, control.mask);
        }
        self.rejoin(self.control);
    }

    /// Whether it is `get_local_size(..) == 1`, under which a work-item may have no other to differ from.
    fn tests_for_group_of_one(&self, condition: Handle<Expr>) -> bool {
        let function = self.function;
        let ExprKind::Binary(BinaryOp::Eq, size, one) = function.exprs[condition].kind else {
            return false;
        };
        function.integer(one) == Some(1)
            && matches!(function.exprs[function.underlying(size)].kind,
                ExprKind::Builtin(builtin, _) if self.reach.module.builtins[builtin].behaviour.role == Role::LocalSize)
    }

    fn repeat(&mut self, label: Handle<Label>, body: Block, step: Block) {
        let before = self.control;
        let start = self.trail.len();
        let first_event = self.summary.events.len();
        let mut carried = std::mem::take(&mut self.carried[label]);
        for &(variable, mask) in &carried.variables {
            self.set(variable, self.variables[variable] | mask);
        }
        self.loops_seen += 1;
        let loops_seen = self.loops_seen;

        let round_start = self.trail.len();
        let left_before = carried.left.unwrap_or(Control::NONE);
        self.open(Some(label), left_before);
        self.block(body);
        let continued = std::mem::replace(&mut self.innermost().continued, Control::NONE);
        self.join(round_start, continued.mask);
        self.rejoin(before);
        self.block(step);
        self.join(round_start, 0);
        self.carry(&mut carried, round_start);

        let left = self.close(before, start);
        let is_call =
            |event: &Event| matches!(event.kind, EventKind::Collective | EventKind::Call(..));
        let misses_exit = |event: &Event| is_call(event) && left.mask & !event.control.mask != 0;
        if left.mask != left_before.mask
            && self.summary.events[first_event..].iter().any(misses_exit)
        {
            self.is_settled = false;
        }
        carried.left = Some(left);
        self.carried[label] = carried;
        if loops_seen == self.loops_seen {
            self.summary.events.extend_from_within(first_event..);
        }
    }

    /// Notes the variables that end a round depending on more than they began it with.
    fn carry(&mut self, carried: &mut Carried, round_start: usize) {
        let changes = &mut self.trail[round_start..];
        changes.sort_by_key(|change| change.variable);
        let mut all = 0;
        if self.walks >= PRECISE_WALKS {
            for change in changes.iter() {
                all |= self.variables[change.variable];
            }
        }
        let function = self.function;
        for group in changes.chunk_by(|a, b| a.variable == b.variable) {
            let Change { variable, old } = group[0];
            let mask = self.variables[variable] | all;
            let is_fresh_each_round =
                !function.has_goto && function.variables[variable].is_unchanged();
            if mask & !old != 0 && !is_fresh_each_round {
                carried.variables.push((variable, mask));
                self.is_settled = false;
            }
        }
    }

    /// What the address of a place depends on.
    fn place(&mut self, place: Handle<Place>) -> Mask {
        let mask = match self.function.places[place].kind {
            PlaceKind::Variable(_) | PlaceKind::Global(_) => 0,
            PlaceKind::Deref(pointer) => self.expr(pointer),
            PlaceKind::Field(whole, _) | PlaceKind::Lanes(whole, _) => self.place(whole),
            PlaceKind::Element(whole, index) => self.place(whole) | self.expr(index),
        };
        self.summary.places[place] |= mask;
        mask
    }

    fn load(&mut self, place: Handle<Place>) -> Mask {
        let address = self.place(place);
        let Place { ty, span, .. } = self.function.places[place];
        self.last_load = Some(place);
        match (ty.space, self.function.root_variable(place)) {
            (Space::Private, Some(variable)) if !self.function.variables[variable].is_addressed => {
                address | self.variables[variable]
            }
            (Space::Private, Some(variable)) => address | self.variables[variable] | UNKNOWN,
            (Space::Private | Space::Generic, _) => address | UNKNOWN,
            (space, _) => {
                if matches!(space, Space::Local) {
                    self.event(EventKind::Read(place), span);
                }
                let race = self.origins.map_or(Race::None, |origins| {
                    origins.race(self.reach, self.member, place)
                });
                loaded(address, race)
            }
        }
    }

    fn store(&mut self, place: Handle<Place>, value: Handle<Expr>) {
        let value = self.expr(value);
        let address = self.place(place);
        let Place { kind, ty, span, .. } = self.function.places[place];
        match (ty.space, self.function.root_variable(place)) {
            (Space::Private, Some(variable)) if matches!(kind, PlaceKind::Variable(_)) => {
                self.set(variable, value)
            }
            (Space::Private, Some(variable)) => {
                self.set(variable, value | address | self.variables[variable])
            }
            (Space::Global | Space::Local, _) => {
                // `a[i] += x` loads and stores the one place, and counts as a write only.
                let updates = self.last_load == Some(place);
                if updates && matches!(ty.space, Space::Local) {
                    self.summary.events.pop();
                }
                self.event(
                    EventKind::Write {
                        place,
                        value,
                        updates,
                    },
                    span,
                );
            }
            _ => {}
        }
    }

    fn call(&mut self, callee: Handle<Member>, arguments: Operands, span: Span) -> Mask {
        let mut masks = Vec::with_capacity(arguments.len());
        for argument in arguments {
            masks.push(self.expr(self.function.operands[argument]));
        }
        self.event(EventKind::Call(callee, arguments), span);
        let Some(summary) = self.callees.get(callee.index()) else {
            return UNKNOWN;
        };
        self.summary.has_collective |= summary.has_collective;
        self.summary.uses_id |= summary.uses_id;
        let mask = substitute(summary.result, &masks);
        // A function with barriers often hands the whole group one result, in ways that are not followed here.
        if summary.has_collective {
            unsure(mask)
        } else {
            mask
        }
    }

    fn expr(&mut self, expr: Handle<Expr>) -> Mask {
        let function = self.function;
        let mask = match function.exprs[expr].kind {
            ExprKind::Integer(_) | ExprKind::Float(_) => return 0,
            ExprKind::Read(variable) => self.variables[variable],
            ExprKind::Convert { operand, .. } | ExprKind::Swizzle(operand, _) => self.expr(operand),
            ExprKind::Offset { pointer, index, .. } => self.expr(pointer) | self.expr(index),
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) => {
                self.test(left).mask | self.test(right).mask
            }
            ExprKind::Binary(op, left, right) => {
                let mask = self.expr(left) | self.expr(right);
                let is_near_zero = |side| matches!(function.integer(side), Some(0 | 1));
                let singles_out = matches!(op, BinaryOp::Eq | BinaryOp::Ne)
                    || op.is_comparison() && (is_near_zero(left) || is_near_zero(right));
                if singles_out && mask & !(DATA | ALIASED) != 0 {
                    mask | SELECTS
                } else {
                    mask
                }
            }
            ExprKind::Unary(UnaryOp::Not, operand) => self.test(operand).mask,
            ExprKind::Select { condition, yes, no } => {
                let yes = self.expr(yes);
                let yes = if yes & MAY_VARY != 0 && self.tests_for_group_of_one(condition) {
                    unsure(yes)
                } else {
                    yes
                };
                self.test(condition).mask | yes | self.expr(no)
            }
            ExprKind::Builtin(builtin, arguments) => {
                self.builtin(self.reach.module.builtins[builtin].behaviour, arguments)
            }
            kind => {
                let mut mask = 0;
                function.for_each_operand(kind, &mut |operand| mask |= self.expr(operand));
                mask
            }
        };
        self.summary.exprs[expr] |= mask;
        mask
    }

    fn builtin(&mut self, behaviour: Behaviour, arguments: Operands) -> Mask {
        let mut mask = 0;
        for argument in arguments {
            mask |= self.expr(self.function.operands[argument]);
        }
        match behaviour.varies {
            Varies::WithId => {
                self.summary.uses_id = true;
                // Code that uses local ids in some dimensions only tends to run groups one wide in the others.
                let is_outside_group = matches!(behaviour.role, Role::GlobalId)
                    && self.group_dimensions != 0
                    && self.group_dimensions & self.dimension_bit(arguments) == 0;
                mask | if is_outside_group { UNKNOWN } else { ID }
            }
            Varies::Always => mask | DATA | SELECTS,
            Varies::Unknown => mask | UNKNOWN,
            Varies::Never => 0,
            Varies::WithArguments => self.read_by_builtin(behaviour, arguments, mask),
        }
    }

    fn read_by_builtin(&mut self, behaviour: Behaviour, arguments: Operands, mask: Mask) -> Mask {
        let types = self.reach.types;
        match behaviour.memory {
            Memory::ReadImage => {
                let image = self.function.ty(self.function.operand(arguments, 0));
                let is_written = matches!(
                    types.kind(image),
                    crate::base::types::Kind::Image(_, crate::base::types::Access::ReadWrite)
                );
                loaded(
                    mask,
                    if is_written && self.origins.is_some() {
                        Race::Possible
                    } else {
                        Race::None
                    },
                )
            }
            Memory::Vector { writes: false, .. } => {
                let pointer = pointer_uses(self.function, types, behaviour, arguments)[0].pointer;
                let space = types
                    .pointee(self.function.ty(pointer))
                    .map(|target| target.space);
                if matches!(space, Some(Space::Private | Space::Generic)) {
                    return mask | UNKNOWN;
                }
                loaded(
                    mask,
                    self.origins
                        .map_or(Race::None, |origins| origins.of(self.member, pointer).race),
                )
            }
            _ => mask,
        }
    }
}

/// A mask that may vary, as one that is not known to.
fn unsure(mask: Mask) -> Mask {
    if mask & MAY_VARY != 0 {
        mask & !MAY_VARY | UNKNOWN
    } else {
        mask
    }
}

/// What memory that the group shares holds at an address.
fn loaded(address: Mask, race: Race) -> Mask {
    let own = if address & ID != 0 { DATA } else { 0 };
    let others = match race {
        Race::None => 0,
        Race::IfAliased => ALIASED,
        Race::Possible => UNKNOWN,
    };
    address & !(ID | SELECTS) | own | others
}
