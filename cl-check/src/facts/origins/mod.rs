//! The objects that each pointer of a kernel may point into, without regard to order.
//!
//! Pointers flow along the edges of a graph. Those in memory share a node for each field of a
//! struct, and one for each type elsewhere. If the kernel reinterprets memory that holds
//! pointers, all of those nodes are joined.

mod expression;
mod graph;
mod solve;
mod statement;

use super::reach::{Member, Reach, Slot};
use crate::base::handle::{Arena, Handle, Table};
use crate::base::text::symbol::Symbol;
use crate::base::types::{Space, Type};
use crate::ir::{Content, Expr, Global, Place, PlaceKind};
use std::collections::BTreeSet;

/// Memory that a pointer can point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Object {
    /// What the kernel's parameter at this position points to.
    Argument(usize),
    Variable(Handle<Slot>),
    Global(Handle<Global>),
}

/// What one pointer may point to.
#[derive(Default)]
pub struct Targets {
    /// Sorted.
    pub objects: Vec<Object>,
    /// It may not be aligned for its type.
    pub may_be_misaligned: bool,
    /// It may point to something of another type.
    pub is_recast: bool,
    /// It may point to a field of a struct or a union, or into one.
    pub is_in_field: bool,
    /// The kernel adds an index to it.
    is_moved: bool,
    pub race: Race,
    /// The nodes that it is copied to.
    flows_to: Vec<Handle<Targets>>,
}

/// Whether another work-item may write what a load reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Race {
    #[default]
    None,
    /// Only if the launch passes the same memory for an argument that is written.
    IfAliased,
    Possible,
}

const NOWHERE: Handle<Targets> = Handle::at(0);

pub struct Origins {
    pub kernel: Handle<Member>,
    pub nodes: Arena<Targets>,
    exprs: Vec<Table<Expr, Handle<Targets>>>,
    slots: Table<Slot, Handle<Targets>>,
    /// All that any pointer may point to, sorted.
    pub objects: Vec<Object>,
    /// The objects that are written through a pointer.
    pub written: BTreeSet<Object>,
    /// Those of them that may be written as another type. A compiler may reorder such a write and a read.
    pub written_recast: BTreeSet<Object>,
    /// Those into which such a write may put padding, or the fourth lane of a 3-vector.
    pub written_with_holes: BTreeSet<Object>,
    /// The objects whose address is kept in memory or turned into an integer.
    pub anchored: BTreeSet<Object>,
    /// The objects whose address goes where the analysis cannot follow.
    pub escaped: BTreeSet<Object>,
    /// Memory that holds pointers is also used as something else.
    pub is_punned: bool,
}

impl Origins {
    #[inline(always)]
    pub fn node(&self, member: Handle<Member>, pointer: Handle<Expr>) -> Handle<Targets> {
        self.exprs.as_slice()[member.index()][pointer]
    }

    #[inline(always)]
    pub fn of(&self, member: Handle<Member>, pointer: Handle<Expr>) -> &Targets {
        &self.nodes[self.node(member, pointer)]
    }

    /// What a register or a result may point to.
    pub fn of_slot(&self, slot: Handle<Slot>) -> &Targets {
        &self.nodes[self.slots[slot]]
    }

    /// The type of the object; for an argument, that of one element.
    pub fn type_of(&self, reach: &Reach, object: Object) -> Type {
        match object {
            Object::Argument(position) => {
                let kernel = reach.function(self.kernel);
                let pointer = kernel.variables[kernel.parameters[position]].ty;
                reach.types.pointee(pointer).unwrap_or(pointer)
            }
            Object::Variable(slot) => reach.variable(slot).ty,
            Object::Global(global) => reach.module.globals[global].ty,
        }
    }

    pub fn name_of(&self, reach: &Reach, object: Object) -> Symbol {
        let kernel = reach.function(self.kernel);
        match object {
            Object::Argument(position) => kernel.variables[kernel.parameters[position]].name,
            Object::Variable(slot) => reach.variable(slot).name,
            Object::Global(global) => reach.module.globals[global].name,
        }
    }

    /// Whether the host or the driver counts on it not to change.
    pub fn is_read_only(&self, reach: &Reach, object: Object) -> bool {
        if matches!(object, Object::Variable(_)) {
            return false;
        }
        let ty = self.type_of(reach, object);
        ty.space == Space::Constant || ty.space == Space::Global && ty.is_const()
    }

    /// Whether a pointer can only be into string literals.
    pub fn is_string(&self, reach: &Reach, member: Handle<Member>, pointer: Handle<Expr>) -> bool {
        let is_literal = |object: &Object| match *object {
            Object::Global(global) => {
                matches!(reach.module.globals[global].content, Content::Text(_))
            }
            _ => false,
        };
        let objects = &self.of(member, pointer).objects;
        !objects.is_empty() && objects.iter().all(is_literal)
    }

    pub fn race(&self, reach: &Reach, member: Handle<Member>, place: Handle<Place>) -> Race {
        let function = reach.function(member);
        let root = &function.places[function.root(place)];
        match root.kind {
            PlaceKind::Deref(pointer) => self.of(member, pointer).race,
            _ if matches!(root.ty.space, Space::Local) => Race::Possible,
            _ => Race::None,
        }
    }
}
