//! Runs a kernel on terms instead of numbers, with its helpers inlined, and collects for each
//! access the conditions under which it stays in bounds.

mod access;
mod builtin;
mod expression;
mod loops;
mod statement;

use super::barriers::Forks;
use super::host::Condition;
use super::range::{Input, Ranges};
use super::site::SiteKey;
use super::term::{Facts, Term, TermId, Terms};
use crate::base::types::{Kind, Space, Type};
use crate::front::tree::{FunctionId, Tree, VarId};
use std::collections::BTreeMap;

/// Memory that a pointer can point into.
#[derive(Clone, Copy, PartialEq)]
enum Object {
    /// The kernel's argument with this index.
    Argument(u16),
    Variable(VarId),
}

#[derive(Clone, Copy, PartialEq)]
enum Value {
    /// A float, a struct, or something else that is not followed.
    Other,
    /// Possibly uninitialised, or changed in ways that were not followed.
    Poison,
    Integer(TermId),
    /// The first lanes of an integer vector.
    Lanes([TermId; 4]),
    /// An offset in bytes.
    Pointer(Object, TermId),
    /// A struct, vector or image that is still the kernel's argument with this index, or the part of it at a byte offset.
    Argument(u16, u16),
}

/// What one access needs, over all the calls that reach it.
#[derive(Default)]
pub struct Demand {
    pub conditions: Vec<Condition>,
    /// Some call reaches it with a pointer or an image that was not followed.
    pub is_lost: bool,
    /// It is in bounds whatever path led to it.
    pub is_constant: bool,
    pub writes: bool,
}

pub struct Findings {
    pub ranges: Ranges,
    pub demands: BTreeMap<SiteKey, Demand>,
    /// What keeps the group together at its barriers; `None` if the host cannot tell.
    pub together: Option<Vec<Condition>>,
    /// False if the kernel was too large to follow, so that nothing here can be relied on.
    pub is_complete: bool,
}

/// What is known on the path to the current statement.
#[derive(Clone, Copy)]
struct Path {
    facts: Facts,
    /// A truth value that is 1 at least for the work-items that get here.
    taken: TermId,
    is_live: bool,
}

struct Interpreter<'a> {
    tree: &'a Tree,
    text: &'a crate::base::diagnostic::report::Text,
    tokens: &'a [crate::base::text::token::Token],
    forks: &'a Forks,
    kernel: FunctionId,
    unclamped_samplers: bool,
    terms: Terms,
    /// The values of the current function's variables, from its first.
    values: Vec<Value>,
    first_variable: VarId,
    /// Each assignment with the value before it, so that a branch can be undone.
    trail: Vec<(VarId, Value)>,
    path: Path,
    /// The values that the current function has returned, each with its path's truth value.
    returned: Vec<(TermId, Value)>,
    has_goto: bool,
    /// The terms for the global, local and group ids.
    ids: [[Option<TermId>; 3]; 3],
    depth: u32,
    demands: BTreeMap<SiteKey, Demand>,
    together: Option<Vec<Condition>>,
    is_complete: bool,
}

/// Steps allowed for each expression in the kernel and its helpers, and beyond those.
const FUEL_PER_EXPRESSION: i64 = 60;
const BASE_FUEL: i64 = 20_000;

pub fn interpret(
    program: &crate::Program,
    kernel: FunctionId,
    functions: &[FunctionId],
    forks: &Forks,
    unclamped_samplers: bool,
) -> Findings {
    let tree = &program.tree;
    let size: usize = functions
        .iter()
        .map(|&id| tree.function(id).exprs.len())
        .sum();
    let mut interpreter = Interpreter {
        tree,
        text: &program.text,
        tokens: &program.preprocessed.tokens,
        forks,
        kernel,
        unclamped_samplers,
        terms: Terms::new(BASE_FUEL + FUEL_PER_EXPRESSION * size.min(50_000) as i64),
        values: Vec::new(),
        first_variable: 0,
        trail: Vec::new(),
        path: Path {
            facts: 0,
            taken: Terms::ONE,
            is_live: true,
        },
        returned: Vec::new(),
        has_goto: false,
        ids: [[None; 3]; 3],
        depth: 0,
        demands: BTreeMap::new(),
        together: Some(Vec::new()),
        is_complete: tree.function(kernel).parameters.len() <= usize::from(u16::MAX),
    };
    let parameters = tree.function(kernel).parameters.iter().enumerate();
    let arguments: Vec<Value> = parameters
        .map(|(index, &id)| interpreter.argument(index as u16, 0, tree.variable(id).ty))
        .collect();
    interpreter.call(kernel, &arguments);
    let Interpreter {
        terms,
        demands,
        together,
        is_complete,
        ..
    } = interpreter;
    Findings {
        ranges: terms.ranges,
        demands,
        together,
        is_complete,
    }
}

impl Interpreter<'_> {
    /// The part of a kernel argument that has this offset and type.
    fn argument(&mut self, index: u16, offset: u64, ty: Type) -> Value {
        match (self.tree.types.kind(ty), u16::try_from(offset)) {
            (Kind::Pointer(_), _) => Value::Pointer(Object::Argument(index), Terms::ZERO),
            (Kind::Number(scalar, _), _) if scalar.is_float() => Value::Other,
            (Kind::Number(scalar, 1), Ok(offset)) => Value::Integer(
                self.terms
                    .add(Term::Input(Input::Argument(index, offset, scalar))),
            ),
            (_, Ok(offset)) => Value::Argument(index, offset),
            _ => Value::Other,
        }
    }

    fn call(&mut self, id: FunctionId, arguments: &[Value]) -> Value {
        let function = self.tree.function(id);
        self.terms.fuel -= (function.exprs.len() + function.variables.len()) as i64;
        if self.terms.fuel < -BASE_FUEL * 100 || self.depth > crate::base::limits::NESTING / 8 {
            self.is_complete = false;
            return Value::Poison;
        }
        let outer_values = std::mem::replace(
            &mut self.values,
            vec![Value::Poison; function.variables.len()],
        );
        let outer_first = std::mem::replace(&mut self.first_variable, function.variables.start);
        let (outer_trail, outer_returned) = (
            std::mem::take(&mut self.trail),
            std::mem::take(&mut self.returned),
        );
        let (outer_path, outer_has_goto) = (
            self.path,
            std::mem::replace(&mut self.has_goto, function.has_goto),
        );
        function
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|(&parameter, &value)| self.set(parameter, value));
        self.depth += 1;
        function
            .body
            .into_iter()
            .for_each(|body| self.statement(body));
        self.depth -= 1;
        let mut returned = std::mem::replace(&mut self.returned, outer_returned).into_iter();
        let first = returned.next().map_or(Value::Poison, |first| first.1);
        // A later `return` was taken only if its path was, but its path may also cover an earlier one.
        let result = returned.fold(first, |earlier, (taken, value)| {
            self.maybe(taken, value, earlier)
        });
        let falls_off_the_end = self.path.is_live && self.tree.may_miss_return(id);
        (
            self.values,
            self.first_variable,
            self.trail,
            self.path,
            self.has_goto,
        ) = (
            outer_values,
            outer_first,
            outer_trail,
            outer_path,
            outer_has_goto,
        );
        if falls_off_the_end || function.has_goto {
            Value::Poison
        } else {
            result
        }
    }

    /// Whether the variable's value is followed: nothing but an assignment that names it can change it.
    #[inline(always)]
    fn is_followed(&self, id: VarId) -> bool {
        let variable = self.tree.variable(id);
        // A `goto` may skip an initialiser too, so only parameters are left.
        let is_safe_from_goto = !self.has_goto
            || !variable.reassigned
                && matches!(variable.storage, crate::front::tree::Storage::Parameter);
        matches!(variable.ty.space, Space::Private)
            && variable.addresses_taken == 0
            && is_safe_from_goto
            && id >= self.first_variable
    }

    fn get(&self, id: VarId) -> Value {
        if self.is_followed(id) {
            self.values.as_slice()[(id - self.first_variable) as usize]
        } else {
            Value::Poison
        }
    }

    fn set(&mut self, id: VarId, value: Value) {
        if self.is_followed(id) {
            let slot = &mut self.values.as_mut_slice()[(id - self.first_variable) as usize];
            self.trail.push((id, std::mem::replace(slot, value)));
        }
    }

    /// The term of an integer value.
    fn term(&mut self, value: Value, ty: Type) -> TermId {
        match (value, ty.as_integer()) {
            (Value::Integer(term), _) => term,
            (Value::Other, Some(scalar)) => self.terms.add(Term::Any(scalar)),
            _ => Terms::POISON,
        }
    }

    /// Some defined value of the type.
    fn any(&mut self, ty: Type) -> Value {
        ty.as_integer().map_or(Value::Other, |scalar| {
            Value::Integer(self.terms.add(Term::Any(scalar)))
        })
    }

    /// Combines two values part by part.
    fn merge(
        &mut self,
        a: Value,
        b: Value,
        combine: &dyn Fn(&mut Terms, TermId, TermId) -> TermId,
    ) -> Value {
        match (a, b) {
            _ if a == b => a,
            (Value::Integer(a), Value::Integer(b)) => {
                Value::Integer(combine(&mut self.terms, a, b))
            }
            (Value::Pointer(object, a), Value::Pointer(same, b)) if object == same => {
                Value::Pointer(object, combine(&mut self.terms, a, b))
            }
            (Value::Lanes(a), Value::Lanes(b)) => Value::Lanes(std::array::from_fn(|lane| {
                combine(&mut self.terms, a[lane], b[lane])
            })),
            _ => Value::Poison,
        }
    }

    fn select(&mut self, condition: TermId, yes: Value, no: Value) -> Value {
        self.merge(yes, no, &|terms, yes, no| terms.select(condition, yes, no))
    }

    /// `value`, which is chosen only where `condition` holds, or else `other`.
    fn maybe(&mut self, condition: TermId, value: Value, other: Value) -> Value {
        self.merge(value, other, &|terms, value, other| {
            let chosen = terms.select(condition, value, other);
            terms.add(Term::Either(chosen, other))
        })
    }
}
