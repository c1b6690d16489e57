//! The functions that an analysis covers, numbered densely so that its tables stay small.

use crate::base::handle::{Arena, Handle, List};
use crate::base::types::{Type, Types};
use crate::ir::{Expr, Function, Module, Variable};
use std::collections::BTreeSet;

/// One of the functions.
#[derive(Clone, Copy)]
pub struct Member {
    pub function: Handle<Function>,
    first_slot: usize,
}

/// A variable or the result of any of the functions. Without recursion, each has one value at a time.
pub enum Slot {}

pub struct Reach<'a> {
    pub module: &'a Module,
    pub types: &'a Types,
    /// Callees come first.
    pub members: Arena<Member>,
    pub slots: usize,
}

impl<'a> Reach<'a> {
    /// A kernel, and all that it calls.
    pub fn of_kernel(module: &'a Module, types: &'a Types, kernel: Handle<Function>) -> Self {
        if module.functions[kernel].callees.is_empty() {
            return Self::new(module, types, [kernel]);
        }
        let mut found = BTreeSet::from([kernel]);
        let mut pending = vec![kernel];
        while let Some(caller) = pending.pop() {
            for &callee in &module.functions[caller].callees {
                if found.insert(callee) {
                    pending.push(callee);
                }
            }
        }
        Self::new(module, types, found)
    }

    pub fn of_module(module: &'a Module, types: &'a Types) -> Self {
        Self::new(module, types, module.functions.handles())
    }

    fn new(
        module: &'a Module,
        types: &'a Types,
        functions: impl IntoIterator<Item = Handle<Function>>,
    ) -> Self {
        let mut members = Arena::default();
        let mut slots = 0;
        for function in functions {
            members.add(Member {
                function,
                first_slot: slots,
            });
            slots += module.functions[function].variables.len() + 1;
        }
        Self {
            module,
            types,
            members,
            slots,
        }
    }

    #[inline(always)]
    pub fn all(&self) -> List<Member> {
        self.members.handles()
    }

    #[inline(always)]
    pub fn function(&self, member: Handle<Member>) -> &'a Function {
        &self.module.functions[self.members[member].function]
    }

    pub fn member(&self, function: Handle<Function>) -> Handle<Member> {
        if self.members.len() == self.module.functions.len() {
            return Handle::at(function.index());
        }
        Handle::at(
            self.members
                .items()
                .partition_point(|member| member.function < function),
        )
    }

    #[inline(always)]
    pub fn slot(&self, member: Handle<Member>, variable: Handle<Variable>) -> Handle<Slot> {
        Handle::at(self.members[member].first_slot + variable.index())
    }

    /// Each argument of a call, with the slot of the parameter that it goes to.
    pub fn passed(
        &self,
        callee: Handle<Member>,
        arguments: &[Handle<Expr>],
    ) -> impl Iterator<Item = (Handle<Expr>, Handle<Slot>)> {
        let parameters = self.function(callee).parameters.iter();
        let slots = parameters.map(move |&parameter| self.slot(callee, parameter));
        arguments.iter().copied().zip(slots)
    }

    /// It comes after the function's variables, and before those of its callers.
    #[inline(always)]
    pub fn result_slot(&self, member: Handle<Member>) -> Handle<Slot> {
        self.slot(member, self.function(member).variables.next_handle())
    }

    /// The function and the variable of a slot that is not a result.
    pub fn owner(&self, slot: Handle<Slot>) -> (Handle<Member>, Handle<Variable>) {
        let after = self
            .members
            .items()
            .partition_point(|member| member.first_slot <= slot.index());
        let member = Handle::at(after - 1);
        (
            member,
            Handle::at(slot.index() - self.members[member].first_slot),
        )
    }

    pub fn is_result(&self, slot: Handle<Slot>) -> bool {
        slot == self.result_slot(self.owner(slot).0)
    }

    /// The type of a variable or a result.
    pub fn type_of(&self, slot: Handle<Slot>) -> Type {
        if self.is_result(slot) {
            self.function(self.owner(slot).0).result
        } else {
            self.variable(slot).ty
        }
    }

    pub fn variable(&self, slot: Handle<Slot>) -> &'a Variable {
        let (member, variable) = self.owner(slot);
        &self.function(member).variables[variable]
    }
}
