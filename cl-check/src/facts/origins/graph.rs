//! The nodes and the edges, while they are gathered.

use super::{NOWHERE, Object, Origins, Targets};
use crate::base::handle::{Arena, Handle, Table};
use crate::base::types::Space;
use crate::facts::reach::{Member, Reach, Slot};
use crate::ir::{Content, Expr, Function, Global};
use std::collections::{BTreeMap, BTreeSet};

/// Where a pointer lies in memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// By the record's type and the field's index.
    Field(u32, u32),
    /// By the pointer's type.
    Elsewhere(u32),
}

/// A write through a pointer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Write {
    pub pointer: Handle<Targets>,
    pub has_holes: bool,
}

pub struct Graph<'a> {
    pub reach: &'a Reach<'a>,
    pub origins: Origins,
    pub seeds: Vec<(Object, Handle<Targets>)>,
    pub holders: BTreeMap<Holder, Handle<Targets>>,
    /// What has been turned into an integer, by address space.
    pub exposed: [Handle<Targets>; 6],
    pub writes: BTreeSet<Write>,
    pub escaped: Handle<Targets>,
    pub member: Handle<Member>,
    pub function: &'a Function,
    /// The node of each expression of the current function.
    pub exprs: Table<Expr, Handle<Targets>>,
}

impl Origins {
    pub fn new(reach: &Reach, kernel: Handle<Member>) -> Self {
        let mut nodes = Arena::default();
        nodes.add(Targets::default());
        let mut graph = Graph {
            reach,
            seeds: Vec::new(),
            holders: BTreeMap::new(),
            exposed: [NOWHERE; 6],
            writes: BTreeSet::new(),
            escaped: nodes.add(Targets::default()),
            member: kernel,
            function: reach.function(kernel),
            exprs: Table::new(0, NOWHERE),
            origins: Self {
                kernel,
                nodes,
                exprs: Vec::with_capacity(reach.members.len()),
                slots: Table::new(reach.slots, NOWHERE),
                objects: Vec::new(),
                written: BTreeSet::new(),
                written_recast: BTreeSet::new(),
                written_with_holes: BTreeSet::new(),
                anchored: BTreeSet::new(),
                escaped: BTreeSet::new(),
                is_punned: false,
            },
        };
        graph.arguments();
        graph.global_initializers();
        for member in reach.all() {
            graph.member(member);
        }
        graph.solve()
    }
}

impl Graph<'_> {
    pub(super) fn new_node(&mut self) -> Handle<Targets> {
        self.origins.nodes.add(Targets::default())
    }

    pub(super) fn flow(&mut self, from: Handle<Targets>, to: Handle<Targets>) {
        if from != NOWHERE && from != to {
            self.origins.nodes[from].flows_to.push(to);
        }
    }

    pub(super) fn join(&mut self, a: Handle<Targets>, b: Handle<Targets>) {
        self.flow(a, b);
        self.flow(b, a);
    }

    pub(super) fn copy_of(&mut self, from: Handle<Targets>) -> Handle<Targets> {
        let node = self.new_node();
        self.flow(from, node);
        node
    }

    pub(super) fn slot(&mut self, slot: Handle<Slot>) -> Handle<Targets> {
        if self.origins.slots[slot] == NOWHERE {
            self.origins.slots[slot] = self.new_node();
        }
        self.origins.slots[slot]
    }

    pub(super) fn holder(&mut self, holder: Holder) -> Handle<Targets> {
        let nodes = &mut self.origins.nodes;
        // An overrun inside a struct can leave any bits in a pointer's field.
        let new = || {
            nodes.add(Targets {
                may_be_misaligned: true,
                ..Targets::default()
            })
        };
        *self.holders.entry(holder).or_insert_with(new)
    }

    pub(super) fn exposed(&mut self, space: Space) -> Handle<Targets> {
        if self.exposed[space as usize] == NOWHERE {
            let targets = Targets {
                may_be_misaligned: true,
                is_recast: true,
                ..Targets::default()
            };
            self.exposed[space as usize] = self.origins.nodes.add(targets);
        }
        self.exposed[space as usize]
    }

    fn arguments(&mut self) {
        for (position, &parameter) in self.function.parameters.iter().enumerate() {
            if self
                .reach
                .types
                .is_pointer(self.function.variables[parameter].ty)
            {
                let node = self.slot(self.reach.slot(self.member, parameter));
                self.seeds.push((Object::Argument(position), node));
            }
        }
    }

    fn global_initializers(&mut self) {
        let module = self.reach.module;
        let holds_pointer = |global: &Global| self.reach.types.holds_pointer(global.ty);
        if !module.globals.items().iter().any(holds_pointer) {
            return;
        }
        self.function = &module.constants;
        self.expressions();
        for global in module.globals.items() {
            if let Content::Value(value) = global.content {
                self.keep(
                    value,
                    Holder::Elsewhere(self.reach.types.innermost(global.ty).id),
                );
            }
        }
    }

    fn member(&mut self, member: Handle<Member>) {
        self.member = member;
        self.function = self.reach.function(member);
        self.expressions();
        for statement in self.function.statements.items() {
            self.statement(statement.kind);
        }
        let exprs = std::mem::replace(&mut self.exprs, Table::new(0, NOWHERE));
        self.origins.exprs.push(exprs);
    }
}
