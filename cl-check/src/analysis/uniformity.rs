//! Which values can differ between the work-items of a group, and what decides whether code runs.
//!
//! Each function is walked once, callees first, with a bit standing for each parameter. A second
//! pass, callers first, gathers what the parameters are in fact given.

use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::types::Space;
use crate::front::builtins::Role;
use crate::front::tree::{ExprId, ExprKind, FunctionId, Loop, StmtId, StmtKind, Tree, VarId};
use std::collections::BTreeMap;

/// What a value, or the choice of a path, depends on.
pub type Mask = u32;

/// A work-item's id.
pub const ID: Mask = 1;
/// Memory at an address that depends on an id, or an atomic's result.
pub const DATA: Mask = 2;
/// Something that the analysis does not follow.
pub const UNKNOWN: Mask = 4;
/// A test such as `id == 0`, which may single out one work-item.
pub const SELECTS: Mask = 8;
pub const MAY_VARY: Mask = ID | DATA | UNKNOWN;
const FIRST_PARAMETER: u32 = 4;
const OWN: Mask = (1 << FIRST_PARAMETER) - 1;
/// Loops deeper than this no longer forget a variable's past, and those inside them share their passes.
const PRECISE_LOOP_DEPTH: u32 = 4;
/// After this many passes over a loop, each variable that it assigns depends on what any of them does.
const PRECISE_PASSES: u32 = 8;

/// Parameters beyond the last bit share it.
fn parameter_bit(index: usize) -> Mask {
    1 << (FIRST_PARAMETER + index as u32).min(Mask::BITS - 1)
}

#[derive(Clone, Copy, PartialEq)]
pub enum EventKind {
    /// Of global or local memory, at an lvalue.
    Read,
    /// With what the stored value depends on, and whether it is computed from the old one.
    Write {
        value: Mask,
        updates: bool,
    },
    /// A builtin that the whole group must reach.
    Collective,
    Call(FunctionId),
}

#[derive(Clone, Copy)]
pub struct Event {
    pub kind: EventKind,
    pub expr: ExprId,
    /// What decides whether it happens, and the innermost condition that may vary.
    pub control: Mask,
    pub cause: Option<ExprId>,
}

#[derive(Clone, Default)]
pub struct Summary {
    /// In the order in which they happen; an innermost loop's appear twice.
    pub events: Vec<Event>,
    pub has_collective: bool,
    pub uses_id: bool,
    result: Mask,
    /// What each parameter is given, and what decides whether the function is called.
    arguments: Vec<Mask>,
    pub called_under: Mask,
}

pub struct Uniformity {
    /// What each expression's value depends on, and for an lvalue its address too.
    masks: Box<[Mask]>,
    pub functions: Vec<Summary>,
}

impl Uniformity {
    /// `mask`, from inside `function`, with its parameters replaced by what any caller passes.
    pub fn resolve(&self, function: FunctionId, mask: Mask) -> Mask {
        substitute(mask, &self.functions[function as usize].arguments)
    }

    pub fn of(&self, function: FunctionId, expr: ExprId) -> Mask {
        self.resolve(function, self.masks[expr as usize])
    }
}

fn substitute(mask: Mask, arguments: &[Mask]) -> Mask {
    if mask & !OWN == 0 {
        return mask;
    }
    arguments
        .iter()
        .enumerate()
        .filter(|(index, _)| mask & parameter_bit(*index) != 0)
        .fold(mask & OWN, |all, (_, argument)| all | argument)
}

pub fn analyze(tree: &Tree) -> Uniformity {
    let result = Uniformity {
        masks: vec![0; tree.exprs.len()].into(),
        functions: vec![Summary::default(); tree.functions.len()],
    };
    let mut walk = Walk {
        tree,
        result,
        variables: vec![0; tree.variables.len()].into(),
        trail: Vec::new(),
        group_dimensions: 0,
        exits: BTreeMap::new(),
        shared_pass: 0,
        unsettled: false,
        summary: Summary::default(),
        state: State::default(),
    };
    let mut is_called = vec![false; tree.functions.len()];
    tree.functions
        .iter()
        .flat_map(|function| &function.calls)
        .for_each(|call| is_called[call.0 as usize] = true);
    for &id in &tree.callees_first {
        walk.function(id, is_called[id as usize]);
    }
    let mut result = walk.result;
    for &caller in tree.callees_first.iter().rev() {
        for index in 0..result.functions[caller as usize].events.len() {
            let event = result.functions[caller as usize].events[index];
            if let (EventKind::Call(callee), ExprKind::Call(_, arguments)) =
                (event.kind, tree.expr(event.expr).kind)
            {
                let control = result.resolve(caller, event.control)
                    | result.functions[caller as usize].called_under;
                result.functions[callee as usize].called_under |= control;
                for (index, &argument) in tree
                    .list(arguments)
                    .iter()
                    .enumerate()
                    .take(result.functions[callee as usize].arguments.len())
                {
                    result.functions[callee as usize].arguments[index] |=
                        result.of(caller, argument);
                }
            }
        }
    }
    result
}

/// Conditions that some work-items may have failed on the way here.
#[derive(Clone, Copy, Default)]
struct Control {
    mask: Mask,
    cause: Option<ExprId>,
}

impl Control {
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

#[derive(Clone, Copy, Default)]
struct State {
    enclosing: Control,
    returned: Control,
    broke: Control,
    continued: Control,
    /// The conditions inside the innermost loop or `switch`, and inside the innermost loop.
    inside_breakable: Control,
    inside_loop: Control,
    /// Where the innermost `switch`'s current case starts in the trail.
    case_start: usize,
    loop_depth: u32,
    saw_loop: bool,
    /// An assignment adds to what the variable depends on, and never replaces it.
    accumulates: bool,
}

struct Walk<'a> {
    tree: &'a Tree,
    result: Uniformity,
    variables: Box<[Mask]>,
    /// Each assignment in the open regions, with the variable's mask before it.
    trail: Vec<(VarId, Mask)>,
    /// The dimensions in which the function asks for a local id.
    group_dimensions: u8,
    /// What made work-items leave each deep loop in earlier passes, by its body.
    exits: BTreeMap<StmtId, Control>,
    /// The number of the pass that deep loops share, and whether one of them needs another.
    shared_pass: u32,
    unsettled: bool,
    summary: Summary,
    state: State,
}

impl Walk<'_> {
    fn function(&mut self, id: FunctionId, is_called: bool) {
        let function = self.tree.function(id);
        self.summary = Summary {
            arguments: vec![0; function.parameters.len()],
            ..Summary::default()
        };
        self.state = State {
            accumulates: function.has_goto,
            ..State::default()
        };
        for (index, &parameter) in function.parameters.iter().enumerate() {
            self.variables[parameter as usize] = if is_called { parameter_bit(index) } else { 0 };
        }
        self.group_dimensions = 0;
        for call in function.exprs.clone() {
            if let Some((Role::LocalId, &[dimension])) = self.tree.builtin_call(call) {
                self.group_dimensions |= self.dimension_bit(dimension);
            }
        }
        // With `goto`, any assignment may be one that only some work-items make.
        if function.has_goto {
            function
                .variables
                .clone()
                .filter(|&id| self.tree.variable(id).reassigned)
                .for_each(|id| self.variables[id as usize] |= UNKNOWN);
        }
        match function.body {
            Some(body) => self.statement(body),
            None => self.summary.result = UNKNOWN,
        }
        if function.has_goto || function.is_recursive {
            self.summary.result |= UNKNOWN;
        }
        self.trail.clear();
        self.result.functions[id as usize] = std::mem::take(&mut self.summary);
    }

    fn dimension_bit(&self, dimension: ExprId) -> u8 {
        self.tree
            .integer(dimension)
            .map_or(u8::MAX, |dimension| 1 << dimension.clamp(0, 7))
    }

    fn event(&mut self, kind: EventKind, expr: ExprId) {
        let Control { mask, cause } = self
            .state
            .returned
            .and(self.state.broke)
            .and(self.state.continued)
            .and(self.state.enclosing);
        self.summary.events.push(Event {
            kind,
            expr,
            control: mask,
            cause,
        });
    }

    fn set(&mut self, variable: VarId, mask: Mask) {
        let old = self.variables[variable as usize];
        self.trail.push((variable, old));
        self.variables[variable as usize] = if self.state.accumulates {
            old | mask
        } else {
            mask
        };
    }

    /// Ends a region that `control` chose to run: a variable assigned in it may hold any value that
    /// it had there. The trail keeps one entry for each, from before the region.
    fn join(&mut self, start: usize, control: Mask) {
        for index in start..self.trail.len() {
            let (variable, old) = self.trail[index];
            self.variables[variable as usize] |= old | control;
        }
        let mut changed = self.trail.split_off(start);
        changed.sort_by_key(|entry| entry.0);
        changed.dedup_by_key(|entry| entry.0);
        self.trail.extend(changed);
        self.state.case_start = self.state.case_start.min(start);
    }

    fn test(&mut self, condition: ExprId) -> Control {
        let mut mask = self.expr(condition);
        if mask & ID != 0
            && !matches!(self.tree.expr(condition).kind, ExprKind::Binary(op, ..) if op.gives_truth())
        {
            mask |= SELECTS;
        }
        Control {
            mask,
            cause: Some(condition),
        }
    }

    /// Whether it is `get_local_size(..) == 1`, under which a work-item may have no other to differ from.
    fn tests_for_group_of_one(&self, condition: ExprId) -> bool {
        let tree = self.tree;
        matches!(tree.expr(condition).kind, ExprKind::Binary(BinaryOp::Eq, size, one)
        if tree.integer(one) == Some(1) && matches!(tree.builtin_call(tree.underlying(size)), Some((Role::LocalSize, _))))
    }

    /// Walks a region that runs only where `control` lets it.
    fn under<T>(&mut self, control: Control, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, start) = (self.state, self.trail.len());
        self.state.enclosing = outer.enclosing.and(control);
        self.state.inside_breakable = outer.inside_breakable.and(control);
        self.state.inside_loop = outer.inside_loop.and(control);
        let result = walk(self);
        (
            self.state.enclosing,
            self.state.inside_breakable,
            self.state.inside_loop,
        ) = (outer.enclosing, outer.inside_breakable, outer.inside_loop);
        if self.trail.len() > start {
            self.join(start, control.mask);
        }
        result
    }

    fn statement(&mut self, id: StmtId) {
        let tree = self.tree;
        match tree.stmt(id).kind {
            StmtKind::Empty => {}
            StmtKind::Expr(value) => _ = self.expr(value),
            StmtKind::Declare(list) => tree
                .list(list)
                .iter()
                .for_each(|&variable| _ = self.declare(variable)),
            StmtKind::Block(list) => tree
                .list(list)
                .iter()
                .for_each(|&item| self.statement(item)),
            StmtKind::If(condition, then, otherwise) => {
                let control = self.test(condition);
                self.under(control, |this| this.statement(then));
                otherwise
                    .into_iter()
                    .for_each(|otherwise| self.under(control, |this| this.statement(otherwise)));
            }
            StmtKind::Loop(parts) => self.repeat(parts),
            StmtKind::Switch(subject, body) => {
                let (control, outer) = (self.test(subject), self.state);
                self.under(control, |this| {
                    let start = this.trail.len();
                    (this.state.case_start, this.state.inside_breakable) =
                        (start, Control::default());
                    this.statement(body);
                    this.join(start, this.state.broke.mask);
                });
                (self.state.case_start, self.state.broke) = (outer.case_start, outer.broke);
            }
            StmtKind::Case(_, inner) => {
                // The trail is left in order: a case may stand inside a region that is still open.
                for &(variable, old) in self.trail.get(self.state.case_start..).unwrap_or_default()
                {
                    self.variables[variable as usize] |= old;
                }
                self.state.case_start = self.trail.len();
                self.statement(inner);
            }
            StmtKind::Label(_, inner) => self.statement(inner),
            StmtKind::Goto(_) => {}
            StmtKind::Break => {
                self.state.broke = self
                    .state
                    .broke
                    .and(self.state.inside_breakable)
                    .and(self.state.continued)
            }
            StmtKind::Continue => {
                self.state.continued = self
                    .state
                    .continued
                    .and(self.state.inside_loop)
                    .and(self.state.broke)
            }
            StmtKind::Return(value) => {
                let value = value.map_or(0, |value| self.expr(value));
                self.state.returned = self
                    .state
                    .returned
                    .and(self.state.broke)
                    .and(self.state.continued)
                    .and(self.state.enclosing);
                self.summary.result |= value | self.state.returned.mask;
            }
            StmtKind::Asm(operands) => tree
                .list(operands)
                .iter()
                .for_each(|&operand| self.store(operand, UNKNOWN, false)),
        }
    }

    fn declare(&mut self, variable: VarId) -> Mask {
        let mask = self
            .tree
            .variable(variable)
            .init
            .map_or(0, |init| self.expr(init));
        let slot = &mut self.variables[variable as usize];
        *slot = if self.state.accumulates {
            *slot | mask
        } else {
            mask
        };
        mask
    }

    fn repeat(&mut self, parts: Loop) {
        parts.init.into_iter().for_each(|init| self.statement(init));
        let (outer, first_event, start) = (self.state, self.summary.events.len(), self.trail.len());
        self.state.enclosing = outer.enclosing.and(outer.broke).and(outer.continued);
        self.state.loop_depth += 1;
        self.state.accumulates |= self.state.loop_depth > PRECISE_LOOP_DEPTH;
        self.state.saw_loop = false;
        (
            self.state.inside_breakable,
            self.state.inside_loop,
            self.state.broke,
        ) = Default::default();
        if self.state.accumulates {
            self.state.broke = self.exits.get(&parts.body).copied().unwrap_or_default();
        }
        let shares_passes = self.state.loop_depth > PRECISE_LOOP_DEPTH + 1;
        for own_pass in 1.. {
            if !shares_passes {
                (self.shared_pass, self.unsettled) = (own_pass, false);
            }
            let pass = self.shared_pass;
            self.summary.events.truncate(first_event);
            let (left_before, pass_start) = (
                self.state.broke.mask | self.state.returned.mask,
                self.trail.len(),
            );
            self.state.continued = Control::default();
            if let (Some(condition), true) = (parts.condition, parts.tests_first) {
                self.state.broke = self.state.broke.and(self.test(condition));
            }
            let body_start = self.trail.len();
            self.statement(parts.body);
            self.join(body_start, self.state.continued.mask);
            self.state.continued = Control::default();
            parts.step.into_iter().for_each(|step| _ = self.expr(step));
            if let (Some(condition), false) = (parts.condition, parts.tests_first) {
                self.state.broke = self.state.broke.and(self.test(condition));
            }
            let left_late = left_before != self.state.broke.mask | self.state.returned.mask
                && self.summary.events[first_event..]
                    .iter()
                    .any(|event| !matches!(event.kind, EventKind::Read | EventKind::Write { .. }));
            self.unsettled |= self.join_pass(pass_start, parts) || left_late;
            if self.unsettled && pass >= PRECISE_PASSES {
                let all = self.trail[start..]
                    .iter()
                    .fold(0, |all, entry| all | self.variables[entry.0 as usize]);
                self.join(start, all);
            }
            if shares_passes || !self.unsettled {
                break;
            }
        }
        if self.state.accumulates {
            self.exits.insert(parts.body, self.state.broke);
        }
        if !self.state.saw_loop {
            self.summary.events.extend_from_within(first_event..);
        }
        self.join(start, self.state.broke.mask);
        self.state = State {
            returned: self.state.returned,
            saw_loop: true,
            ..outer
        };
    }

    /// Ends one pass over a loop, and says whether another is needed.
    fn join_pass(&mut self, start: usize, parts: Loop) -> bool {
        self.join(start, 0);
        let body = self.tree.stmt(parts.body).token;
        self.trail[start..].iter().any(|&(variable, old)| {
            self.variables[variable as usize] != old && self.tree.variable(variable).token < body
        })
    }

    /// What the address of an lvalue depends on.
    fn place(&mut self, id: ExprId) -> Mask {
        let mask = match self.tree.expr(id).kind {
            ExprKind::Variable(_) | ExprKind::String => 0,
            ExprKind::Member(whole, _) | ExprKind::Swizzle(whole) => self.place(whole),
            ExprKind::Lane(vector, index) => self.place(vector) | self.expr(index),
            ExprKind::Index(pointer, index) => self.expr(pointer) | self.expr(index),
            ExprKind::Deref(pointer) => self.expr(pointer),
            ExprKind::Temporary(variable) => self.declare(variable),
            _ => return self.expr(id),
        };
        self.result.masks[id as usize] |= mask;
        mask
    }

    fn load(&mut self, id: ExprId) -> Mask {
        let address = self.place(id);
        match (self.tree.ty(id).space, self.tree.root_variable(id)) {
            (Space::Private, Some(variable)) => address | self.content(variable),
            (Space::Private | Space::Generic, None) => address | UNKNOWN,
            (Space::Unspecified, _) => address,
            (space, _) => {
                if matches!(space, Space::Local) {
                    self.event(EventKind::Read, id);
                }
                Self::loaded(address)
            }
        }
    }

    /// What memory shared by the group holds at an address.
    fn loaded(address: Mask) -> Mask {
        address & !(ID | SELECTS) | if address & ID != 0 { DATA } else { 0 }
    }

    #[inline(always)]
    fn content(&self, variable: VarId) -> Mask {
        self.variables[variable as usize]
            | if self.tree.variable(variable).addresses_taken > 0 {
                UNKNOWN
            } else {
                0
            }
    }

    fn store(&mut self, place: ExprId, value: Mask, updates: bool) {
        let address = self.place(place);
        match (self.tree.ty(place).space, self.tree.root_variable(place)) {
            (Space::Private, Some(variable)) => {
                let replaces =
                    !updates && matches!(self.tree.expr(place).kind, ExprKind::Variable(_));
                self.set(
                    variable,
                    value
                        | address
                        | if replaces {
                            0
                        } else {
                            self.variables[variable as usize]
                        },
                );
            }
            (Space::Global | Space::Local, _) => {
                self.event(EventKind::Write { value, updates }, place)
            }
            _ => {}
        }
    }

    /// `place op= value`, `place++` or `place--`.
    fn update(&mut self, place: ExprId, value: Mask) -> Mask {
        self.store(place, value, true);
        let address = self.result.masks[place as usize];
        match (self.tree.ty(place).space, self.tree.root_variable(place)) {
            (Space::Private, Some(variable)) => self.content(variable),
            _ => value | address | UNKNOWN,
        }
    }

    fn expr(&mut self, id: ExprId) -> Mask {
        let (tree, expr) = (self.tree, self.tree.expr(id));
        let mask = match expr.kind {
            ExprKind::Literal | ExprKind::Named | ExprKind::String | ExprKind::Error => return 0,
            ExprKind::Variable(variable) if matches!(expr.ty.space, Space::Private) => {
                self.content(variable)
            }
            ExprKind::Convert(operand) | ExprKind::Cast(operand) => self.expr(operand),
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                let control = self.test(left);
                control.mask | self.under(control, |this| this.test(right).mask)
            }
            ExprKind::Binary(op, left, right) => {
                let mask = self.expr(left) | self.expr(right);
                let near_zero = |side| {
                    tree.integer(side)
                        .is_some_and(|bound| bound == 0 || bound == 1)
                };
                let singles_out = matches!(op, BinaryOp::Eq | BinaryOp::Ne)
                    || op.is_comparison() && (near_zero(left) || near_zero(right));
                if singles_out && mask & !DATA != 0 {
                    mask | SELECTS
                } else {
                    mask
                }
            }
            ExprKind::Unary(op, operand) => {
                if op == UnaryOp::Not {
                    self.test(operand).mask
                } else {
                    self.expr(operand)
                }
            }
            ExprKind::Variable(_)
            | ExprKind::Index(..)
            | ExprKind::Deref(_)
            | ExprKind::Member(..)
            | ExprKind::Swizzle(_)
            | ExprKind::Lane(..)
            | ExprKind::Temporary(_) => self.load(id),
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => self.place(place),
            ExprKind::Assign(place, value) => {
                let mask = self.expr(value);
                self.store(place, mask, false);
                mask
            }
            ExprKind::Update(_, place, value) => {
                let mask = self.expr(value);
                self.update(place, mask)
            }
            ExprKind::Step { target, .. } => self.update(target, 0),
            ExprKind::Conditional(condition, yes, no) => {
                let control = self.test(condition);
                let mut first = self.under(control, |this| this.expr(yes));
                if first & MAY_VARY != 0 && self.tests_for_group_of_one(condition) {
                    first = first & !MAY_VARY | UNKNOWN;
                }
                control.mask | first | self.under(control, |this| this.expr(no))
            }
            ExprKind::Call(callee, arguments) => {
                let arguments: Vec<Mask> = tree
                    .list(arguments)
                    .iter()
                    .map(|&argument| self.expr(argument))
                    .collect();
                self.event(EventKind::Call(callee), id);
                let summary = &self.result.functions[callee as usize];
                self.summary.has_collective |= summary.has_collective;
                self.summary.uses_id |= summary.uses_id;
                let mask = substitute(summary.result, &arguments);
                // A function with barriers often hands the whole group one result, in ways that are not followed here.
                if summary.has_collective && mask & MAY_VARY != 0 {
                    mask & !MAY_VARY | UNKNOWN
                } else {
                    mask
                }
            }
            ExprKind::Builtin(builtin, arguments) => self.builtin(
                id,
                tree.builtins[builtin as usize].role,
                tree.list(arguments),
            ),
            ExprKind::Block(block) => {
                self.statement(block);
                UNKNOWN
            }
            ExprKind::Comma(..) | ExprKind::Vector(_) | ExprKind::Aggregate(_) => {
                let mut mask = 0;
                tree.for_each_operand(id, &mut |operand| mask |= self.expr(operand));
                mask
            }
        };
        self.result.masks[id as usize] |= mask;
        mask
    }

    fn builtin(&mut self, id: ExprId, role: Role, arguments: &[ExprId]) -> Mask {
        let mask = arguments
            .iter()
            .fold(0, |mask, &argument| mask | self.expr(argument));
        if role.is_collective() {
            self.summary.has_collective = true;
            self.event(EventKind::Collective, id);
        }
        match role {
            Role::GlobalId | Role::LocalId | Role::LinearId => {
                self.summary.uses_id = true;
                // Code that uses local ids in some dimensions only tends to run groups one wide in the others.
                let is_outside_group = role == Role::GlobalId
                    && self.group_dimensions != 0
                    && self.group_dimensions & self.dimension_bit(arguments[0]) == 0;
                mask | if is_outside_group { UNKNOWN } else { ID }
            }
            Role::Atomic | Role::GroupScan => mask | DATA | SELECTS,
            Role::AtomicLoad | Role::SubGroup | Role::SubGroupQuery | Role::Printf => {
                mask | UNKNOWN
            }
            Role::GroupUniform => 0,
            Role::Transfer { .. }
                if arguments
                    .last()
                    .and_then(|&pointer| self.tree.types.pointee(self.tree.ty(pointer)))
                    .is_some_and(|target| {
                        matches!(target.space, Space::Private | Space::Generic)
                    }) =>
            {
                mask | UNKNOWN
            }
            Role::Transfer { .. } | Role::ReadImage => Self::loaded(mask),
            _ => mask,
        }
    }
}
