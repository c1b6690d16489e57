//! The values that steer a kernel: those that can reach an address, a branch or a call.
//!
//! An undefined value does harm only there. Elsewhere it is data, and is left as the driver has it.

use super::access::{Items, agreed_arguments, image_use, pointer_uses};
use super::origins::{Object, Origins, Targets};
use super::reach::{Member, Reach, Slot};
use crate::base::handle::{Arena, Handle, Table};
use crate::base::operator::BinaryOp;
use crate::front::builtins::{Behaviour, Role};
use crate::ir::{Expr, ExprKind, Function, Operands, Place, PlaceKind, StatementKind};

/// The uses that a value can reach, as bits.
pub type Uses = u8;

/// An argument of a call. Compilers take passing an undefined one as code that never runs.
pub const ARGUMENT: Uses = 1;
/// A condition or a divisor.
pub const DECISION: Uses = 2;
pub const ADDRESS: Uses = 4;
/// A decision that chooses among statements.
pub const BRANCH: Uses = 8;

/// A slot, an argument's memory, or all that a pointer's node reads or writes.
enum Vertex {}

#[derive(Clone, Copy)]
enum Source {
    Expr(Handle<Member>, Handle<Expr>),
    Vertex(Handle<Vertex>),
}

/// Something that a vertex gets its value from.
struct Inflow {
    source: Source,
    next: Option<Handle<Inflow>>,
}

pub struct Steering {
    vertices: Table<Vertex, Uses>,
    exprs: Vec<Table<Expr, Uses>>,
}

struct Graph<'a> {
    reach: &'a Reach<'a>,
    origins: &'a Origins,
    steering: Steering,
    inflows: Arena<Inflow>,
    first_inflows: Table<Vertex, Option<Handle<Inflow>>>,
    is_linked: Table<Vertex, bool>,
    first_node_vertex: usize,
    /// The vertices whose uses have grown.
    pending: Vec<Handle<Vertex>>,
}

impl Steering {
    pub fn new(reach: &Reach, origins: &Origins) -> Self {
        let first_node_vertex = reach.slots + reach.function(origins.kernel).parameters.len();
        let vertices = first_node_vertex + 2 * origins.nodes.len();
        let mut exprs = Vec::with_capacity(reach.members.len());
        for member in reach.all() {
            exprs.push(Table::new(reach.function(member).exprs.len(), 0));
        }
        let mut graph = Graph {
            reach,
            origins,
            steering: Self {
                vertices: Table::new(vertices, 0),
                exprs,
            },
            inflows: Arena::with_capacity(reach.slots),
            first_inflows: Table::new(vertices, None),
            is_linked: Table::new(vertices, false),
            first_node_vertex,
            pending: Vec::new(),
        };
        for member in reach.all() {
            let function = reach.function(member);
            for statement in function.statements.items() {
                graph.statement(member, function, statement.kind);
            }
            for expr in function.exprs.items() {
                graph.operator(member, function, expr);
            }
        }
        graph.solve();
        graph.steering
    }

    #[inline(always)]
    pub fn of(&self, member: Handle<Member>, expr: Handle<Expr>) -> Uses {
        self.exprs.as_slice()[member.index()][expr]
    }

    #[inline(always)]
    pub fn of_slot(&self, slot: Handle<Slot>) -> Uses {
        self.vertices[vertex(slot)]
    }
}

#[inline(always)]
fn vertex(slot: Handle<Slot>) -> Handle<Vertex> {
    Handle::at(slot.index())
}

impl Graph<'_> {
    #[inline(always)]
    fn add_inflow(&mut self, to: Handle<Vertex>, source: Source) {
        let next = self.first_inflows[to];
        self.first_inflows[to] = Some(self.inflows.add(Inflow { source, next }));
    }

    /// The vertex for what is read, or written, through a node's pointers.
    fn through(&mut self, node: Handle<Targets>, writes: bool) -> Handle<Vertex> {
        let own = Handle::at(self.first_node_vertex + 2 * node.index() + usize::from(writes));
        if self.is_linked[own] {
            return own;
        }
        self.is_linked[own] = true;
        for &object in &self.origins.nodes[node].objects {
            let memory = match object {
                Object::Variable(slot) => vertex(slot),
                Object::Argument(position) => Handle::at(self.reach.slots + position),
                Object::Global(_) => continue,
            };
            if writes {
                self.add_inflow(memory, Source::Vertex(own));
            } else {
                self.add_inflow(own, Source::Vertex(memory));
            }
        }
        own
    }

    /// Marks the way to a place, and returns the vertex of what it holds.
    fn access(
        &mut self,
        member: Handle<Member>,
        function: &Function,
        mut place: Handle<Place>,
        writes: bool,
    ) -> Option<Handle<Vertex>> {
        loop {
            place = match function.places[place].kind {
                PlaceKind::Variable(variable) => {
                    return Some(vertex(self.reach.slot(member, variable)));
                }
                PlaceKind::Global(_) => return None,
                PlaceKind::Deref(pointer) => {
                    self.mark(member, function, pointer, ADDRESS);
                    return Some(self.through(self.origins.node(member, pointer), writes));
                }
                PlaceKind::Element(whole, index) => {
                    self.mark(member, function, index, ADDRESS);
                    whole
                }
                PlaceKind::Field(whole, _) | PlaceKind::Lanes(whole, _) => whole,
            }
        }
    }

    fn statement(&mut self, member: Handle<Member>, function: &Function, kind: StatementKind) {
        let reach = self.reach;
        match kind {
            StatementKind::Assign { target, value } => self.add_inflow(
                vertex(reach.slot(member, target)),
                Source::Expr(member, value),
            ),
            StatementKind::Load { target, place, .. } => {
                if let Some(memory) = self.access(member, function, place, false) {
                    self.add_inflow(vertex(reach.slot(member, target)), Source::Vertex(memory));
                }
            }
            StatementKind::Store { place, value } => {
                if let Some(memory) = self.access(member, function, place, true) {
                    self.add_inflow(memory, Source::Expr(member, value));
                }
            }
            StatementKind::Call {
                target,
                callee,
                arguments,
            } => {
                let callee = reach.member(callee);
                for (argument, parameter) in reach.passed(callee, &function.operands[arguments]) {
                    // A struct is passed as memory, which may be undefined in part.
                    if reach.types.record(function.ty(argument)).is_none() {
                        self.mark(member, function, argument, ARGUMENT);
                    }
                    self.add_inflow(vertex(parameter), Source::Expr(member, argument));
                }
                if let Some(target) = target {
                    self.add_inflow(
                        vertex(reach.slot(member, target)),
                        Source::Vertex(vertex(reach.result_slot(callee))),
                    );
                }
            }
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            } => {
                let result = target.map(|target| vertex(reach.slot(member, target)));
                self.builtin(
                    member,
                    function,
                    reach.module.builtins[builtin].behaviour,
                    arguments,
                    result,
                );
            }
            StatementKind::If {
                condition: value, ..
            }
            | StatementKind::Switch { subject: value, .. } => {
                self.mark(member, function, value, DECISION | BRANCH)
            }
            StatementKind::Return(Some(value)) => self.add_inflow(
                vertex(reach.result_slot(member)),
                Source::Expr(member, value),
            ),
            _ => {}
        }
    }

    fn builtin(
        &mut self,
        member: Handle<Member>,
        function: &Function,
        behaviour: Behaviour,
        arguments: Operands,
        result: Option<Handle<Vertex>>,
    ) {
        let types = self.reach.types;
        let mut addresses = agreed_arguments(function, types, behaviour, arguments);
        for &argument in &function.operands[arguments] {
            self.mark(member, function, argument, ARGUMENT);
            if types.is_pointer(function.ty(argument)) {
                addresses.push(argument);
            }
        }
        if let Some(used) = image_use(function, types, behaviour, arguments, true) {
            addresses.extend(
                [used.image, used.coordinate]
                    .into_iter()
                    .chain(used.sampler),
            );
        }

        // What is read may go to the result, or to what is written.
        let mut receivers = Vec::from_iter(result);
        for used in pointer_uses(function, types, behaviour, arguments) {
            let positions = match used.items {
                Items::One => [None, None],
                Items::At { offset, .. } => [Some(offset), None],
                Items::Run { count, stride } => [Some(count), stride],
            };
            addresses.extend(
                positions
                    .into_iter()
                    .flatten()
                    .map(|position| function.operand(arguments, position)),
            );
            let node = self.origins.node(member, used.pointer);
            let read = self.through(node, false);
            for &receiver in &receivers {
                self.add_inflow(receiver, Source::Vertex(read));
            }
            if used.writes {
                receivers.push(self.through(node, true));
            }
        }
        for address in addresses {
            self.mark(member, function, address, ADDRESS);
        }
    }

    /// The uses that an expression makes of its operands, whether or not its own value steers.
    #[inline(always)]
    fn operator(&mut self, member: Handle<Member>, function: &Function, expr: &Expr) {
        match expr.kind {
            ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, left, right) if !expr.ty.is_float() => {
                self.mark(member, function, left, DECISION);
                self.mark(member, function, right, DECISION);
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, condition, _)
            | ExprKind::Select { condition, .. } => {
                self.mark(member, function, condition, DECISION)
            }
            ExprKind::Builtin(builtin, arguments)
                if !matches!(
                    self.reach.module.builtins[builtin].behaviour.role,
                    Role::Reinterpret
                ) =>
            {
                for argument in arguments {
                    self.mark(member, function, function.operands[argument], ARGUMENT);
                }
            }
            _ => {}
        }
    }

    fn mark(
        &mut self,
        member: Handle<Member>,
        function: &Function,
        expr: Handle<Expr>,
        uses: Uses,
    ) {
        let known = &mut self.steering.exprs.as_mut_slice()[member.index()][expr];
        if *known & uses == uses {
            return;
        }
        *known |= uses;
        match function.exprs[expr].kind {
            ExprKind::Integer(_) | ExprKind::Float(_) => {}
            ExprKind::Read(variable) => {
                self.mark_vertex(vertex(self.reach.slot(member, variable)), uses)
            }
            kind => function.for_each_operand(kind, &mut |operand| {
                self.mark(member, function, operand, uses)
            }),
        }
    }

    #[inline(always)]
    fn mark_vertex(&mut self, vertex: Handle<Vertex>, uses: Uses) {
        if self.steering.vertices[vertex] & uses != uses {
            self.steering.vertices[vertex] |= uses;
            self.pending.push(vertex);
        }
    }

    fn solve(&mut self) {
        while let Some(vertex) = self.pending.pop() {
            let uses = self.steering.vertices[vertex];
            let mut next = self.first_inflows[vertex];
            while let Some(inflow) = next {
                next = self.inflows[inflow].next;
                match self.inflows[inflow].source {
                    Source::Expr(member, expr) => {
                        self.mark(member, self.reach.function(member), expr, uses)
                    }
                    Source::Vertex(source) => self.mark_vertex(source, uses),
                }
            }
        }
    }
}
