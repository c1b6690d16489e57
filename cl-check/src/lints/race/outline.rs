//! What functions and blocks may do, found without running them.

use crate::base::handle::{Handle, Table};
use crate::base::operator::BinaryOp;
use crate::base::text::token::TokenId;
use crate::base::types::{Space, Types};
use crate::front::builtins::{Behaviour, Group, Memory, Role, Varies};
use crate::ir::{
    Block, Builtin, Expr, ExprKind, Function, Label, Module, Operands, StatementKind, Variable,
    VariableKind,
};
use std::collections::BTreeMap;

pub type Effects = u8;

/// Of global or local memory.
pub const READS: Effects = 1;
pub const WRITES: Effects = 1 << 1;
/// A barrier, or code that may hide one.
pub const WAITS: Effects = 1 << 2;
/// An asynchronous copy, or a wait for one.
pub const COPIES: Effects = 1 << 3;
/// A write of private memory through a pointer.
pub const WRITES_PRIVATE: Effects = 1 << 4;
pub const USES_LOCAL: Effects = 1 << 5;

/// A function with all that it calls. The ids are sets of dimensions, as bits.
#[derive(Clone, Copy, Default)]
pub struct Survey {
    pub effects: Effects,
    pub global_ids: u8,
    pub local_ids: u8,
    pub group_ids: u8,
}

pub struct Surveys<'a> {
    module: &'a Module,
    types: &'a Types,
    shipped_tokens: TokenId,
    pub of: Table<Function, Survey>,
}

#[derive(Default)]
pub struct Outline {
    pub effects: Effects,
    pub assigned: Vec<Handle<Variable>>,
    /// The statements outside the block that it can jump out of; `None` is the function.
    pub exits: Vec<Option<Handle<Label>>>,
    /// It doubles or halves a variable, so a loop around it has few rounds and each is different.
    pub is_geometric: bool,
    pub statements: usize,
}

impl<'a> Surveys<'a> {
    pub fn new(module: &'a Module, types: &'a Types, shipped_tokens: TokenId) -> Self {
        let mut surveys = Self {
            module,
            types,
            shipped_tokens,
            of: Table::new(module.functions.len(), Survey::default()),
        };
        let mut is_reached = Table::new(module.functions.len(), false);
        for (position, function) in module.functions.items().iter().enumerate().rev() {
            let handle = Handle::<Function>::at(position);
            is_reached[handle] |= function.is_kernel;
            for &callee in &function.callees {
                is_reached[callee] |= is_reached[handle];
            }
        }
        for function in module.functions.handles() {
            if is_reached[function] {
                surveys.of[function] = surveys.survey(&module.functions[function]);
            }
        }
        surveys
    }

    fn survey(&self, function: &Function) -> Survey {
        let mut survey = Survey::default();
        if !function.is_defined || function.is_recursive {
            survey.effects = WAITS | WRITES_PRIVATE;
        }
        for statement in function.statements.items() {
            survey.effects |= self.effects(function, &statement.kind);
        }
        // The shipped headers serve groups of any shape, so their ids say nothing of the launch.
        if function.token < self.shipped_tokens {
            return survey;
        }
        for (builtin, arguments) in self.used_ids(function) {
            let ids = match builtin.behaviour.role {
                Role::LinearId if builtin.name.contains("local") => &mut survey.local_ids,
                Role::LocalId => &mut survey.local_ids,
                Role::GroupId => &mut survey.group_ids,
                _ => &mut survey.global_ids,
            };
            let dimension = function.operands[arguments].first();
            match dimension.and_then(|&dimension| function.integer(dimension)) {
                Some(dimension @ 0..3) => *ids |= 1 << dimension,
                Some(_) => {}
                None => *ids |= 1,
            }
        }
        // A helper may be written for groups of any shape. Its caller knows which they have.
        let knows_shape = survey.local_ids != 0;
        for &callee in &function.callees {
            survey.global_ids |= self.of[callee].global_ids;
            if !knows_shape {
                survey.local_ids |= self.of[callee].local_ids;
            }
            survey.group_ids |= self.of[callee].group_ids;
        }
        survey
    }

    /// The calls that give an id, but for those that only set a variable which nothing reads.
    fn used_ids(&self, function: &Function) -> Vec<(&Builtin, Operands)> {
        let mut calls = BTreeMap::new();
        let mut is_read = vec![false; function.variables.len()];
        let is_read = is_read.as_mut_slice();
        let exprs = function.exprs.items();
        let mut position = 0;
        while position < exprs.len() {
            match exprs[position].kind {
                ExprKind::Read(variable) => is_read[variable.index()] = true,
                ExprKind::Builtin(builtin, arguments) => {
                    let builtin = &self.module.builtins[builtin];
                    let Behaviour { role, varies, .. } = builtin.behaviour;
                    if matches!(varies, Varies::WithId) || matches!(role, Role::GroupId) {
                        calls.insert(position, (builtin, arguments));
                    }
                }
                _ => {}
            }
            position += 1;
        }
        if calls.is_empty() {
            return Vec::new();
        }
        for (variable, is_read) in function.variables.items().iter().zip(is_read) {
            if !*is_read && let Some(mut value) = variable.first_value {
                if let ExprKind::Convert { operand, .. } = function.exprs[value].kind {
                    value = operand;
                }
                calls.remove(&value.index());
            }
        }
        calls.into_values().collect()
    }

    #[inline(always)]
    fn effects(&self, function: &Function, kind: &StatementKind) -> Effects {
        match *kind {
            StatementKind::Load { place, .. } => touching(function.places[place].ty.space, false),
            StatementKind::Store { place, .. } => match function.places[place].ty.space {
                Space::Private if function.root_variable(place).is_some() => 0,
                space => touching(space, true),
            },
            StatementKind::Call { callee, .. } => self.of[callee].effects,
            StatementKind::Builtin {
                builtin, arguments, ..
            } => self.of_builtin(function, self.module.builtins[builtin].behaviour, arguments),
            StatementKind::Assembly(_) => WAITS | WRITES_PRIVATE,
            _ => 0,
        }
    }

    fn of_builtin(
        &self,
        function: &Function,
        behaviour: Behaviour,
        arguments: Operands,
    ) -> Effects {
        let mut effects = match (behaviour.memory, behaviour.group) {
            (Memory::Copy | Memory::Events, _) => COPIES,
            (Memory::Unstated, _) => WAITS | WRITES_PRIVATE,
            (Memory::ReadImage | Memory::WriteImage, _) | (_, Group::Ordered) => return 0,
            (_, Group::Alone) => 0,
            _ => WAITS,
        };
        for (position, &argument) in function.operands[arguments].iter().enumerate() {
            if let Some(target) = self.types.pointee(function.ty(argument)) {
                effects |= touching(target.space, behaviour.writes_through(position));
            }
        }
        effects
    }

    pub fn outline(&self, function: &Function, block: Block) -> Outline {
        let mut outline = Outline::default();
        let mut labels = Vec::new();
        function.walk(block, &mut |statement| {
            outline.statements += 1;
            outline.effects |= self.effects(function, &statement.kind);
            if let Some(variable) = function.written_variable(statement.kind)
                && !matches!(function.variables[variable].kind, VariableKind::Temporary)
                && !matches!(function.variables[variable].ty.space, Space::Local)
            {
                outline.assigned.push(variable);
            }
            match statement.kind {
                StatementKind::Loop { label, .. }
                | StatementKind::Switch { label, .. }
                | StatementKind::Labelled { label, .. } => labels.push(label),
                StatementKind::Break(label) | StatementKind::Continue(label) => {
                    outline.exits.push(Some(label));
                }
                StatementKind::Return(_) => outline.exits.push(None),
                StatementKind::Assign { target, value } => {
                    outline.is_geometric |= scaling(function, target, value).is_some();
                }
                _ => {}
            }
        });
        if !outline.exits.is_empty() {
            labels.sort_unstable();
            let is_inside = |label| labels.binary_search(&label).is_ok();
            outline.exits.retain(|exit| !exit.is_some_and(is_inside));
            outline.exits.dedup();
        }
        outline
    }
}

#[inline(always)]
fn touching(space: Space, writes: bool) -> Effects {
    match (space, writes) {
        (Space::Global | Space::Generic, false) => READS,
        (Space::Local, false) => READS | USES_LOCAL,
        (Space::Global, true) => WRITES,
        (Space::Local, true) => WRITES | USES_LOCAL,
        (Space::Generic, true) => WRITES | WRITES_PRIVATE,
        (Space::Private, true) => WRITES_PRIVATE,
        _ => 0,
    }
}

/// The operator, if the assignment doubles or halves an integer variable.
pub fn scaling(
    function: &Function,
    target: Handle<Variable>,
    value: Handle<Expr>,
) -> Option<BinaryOp> {
    let ExprKind::Binary(op, left, right) = function.exprs[value].kind else {
        return None;
    };
    let factor = match op {
        BinaryOp::Shl | BinaryOp::Shr => 1,
        BinaryOp::Mul | BinaryOp::Div => 2,
        _ => return None,
    };
    let is_own = matches!(function.exprs[left].kind, ExprKind::Read(read) if read == target);
    (is_own && function.integer(right) == Some(factor)).then_some(op)
}
