//! The objects that each pointer of a kernel may point into, without regard to order.
//!
//! Pointers flow along the edges of a graph. Those in memory share a node for each field of a
//! struct, and one for each type elsewhere. If the kernel reinterprets memory that holds
//! pointers, all of those nodes are joined.

use super::access::pointer_uses;
use super::reach::{Member, Reach, Slot};
use crate::base::handle::{Arena, Handle, Table};
use crate::base::types::{Kind, Space, Type};
use crate::ir::{
    Content, Expr, ExprKind, Function, Global, Operands, Place, PlaceKind, StatementKind,
};
use std::collections::{BTreeMap, BTreeSet};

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

/// Where a pointer lies in memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    /// By the record's type and the field's index.
    Field(u32, u32),
    /// By the pointer's type.
    Elsewhere(u32),
}

/// A write through a pointer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Write {
    pointer: Handle<Targets>,
    has_holes: bool,
}

struct Graph<'a> {
    reach: &'a Reach<'a>,
    origins: Origins,
    seeds: Vec<(Object, Handle<Targets>)>,
    holders: BTreeMap<Holder, Handle<Targets>>,
    /// What has been turned into an integer, by address space.
    exposed: [Handle<Targets>; 6],
    writes: BTreeSet<Write>,
    escaped: Handle<Targets>,
    member: Handle<Member>,
    function: &'a Function,
    /// The node of each expression of the current function.
    exprs: Table<Expr, Handle<Targets>>,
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

impl Graph<'_> {
    fn new_node(&mut self) -> Handle<Targets> {
        self.origins.nodes.add(Targets::default())
    }

    fn flow(&mut self, from: Handle<Targets>, to: Handle<Targets>) {
        if from != NOWHERE && from != to {
            self.origins.nodes[from].flows_to.push(to);
        }
    }

    fn join(&mut self, a: Handle<Targets>, b: Handle<Targets>) {
        self.flow(a, b);
        self.flow(b, a);
    }

    fn copy_of(&mut self, from: Handle<Targets>) -> Handle<Targets> {
        let node = self.new_node();
        self.flow(from, node);
        node
    }

    fn slot(&mut self, slot: Handle<Slot>) -> Handle<Targets> {
        if self.origins.slots[slot] == NOWHERE {
            self.origins.slots[slot] = self.new_node();
        }
        self.origins.slots[slot]
    }

    fn holder(&mut self, holder: Holder) -> Handle<Targets> {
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

    fn exposed(&mut self, space: Space) -> Handle<Targets> {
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

    fn expressions(&mut self) {
        let function = self.function;
        self.exprs = Table::new(function.exprs.len(), NOWHERE);
        for handle in function.exprs.handles() {
            let expr = &function.exprs[handle];
            if !expr.ty.is_number() {
                self.exprs[handle] = self.targets(expr);
            } else if let ExprKind::Convert { operand, .. } = expr.kind
                && let Some(target) = self.reach.types.pointee(function.ty(operand))
                && expr.ty.as_scalar() != Some(crate::base::types::Scalar::Bool)
            {
                let exposed = self.exposed(target.space);
                self.flow(self.exprs[operand], exposed);
            } else if let ExprKind::Builtin(_, arguments) = expr.kind {
                self.escape(arguments);
            }
        }
    }

    fn targets(&mut self, expr: &Expr) -> Handle<Targets> {
        let types = self.reach.types;
        let Some(target) = types.pointee(expr.ty) else {
            return NOWHERE;
        };
        match expr.kind {
            ExprKind::Read(variable) => self.slot(self.reach.slot(self.member, variable)),
            ExprKind::Address(place) => self.address(place),
            ExprKind::Fixed(place) => self.holder(self.holder_of(place)),
            ExprKind::Offset { pointer, .. } => {
                let node = self.exprs[pointer];
                self.origins.nodes[node].is_moved = true;
                if types.stride(target).is_multiple_of(types.align(target)) {
                    node
                } else {
                    self.misaligned(node)
                }
            }
            ExprKind::Convert { operand, .. } => self.converted(operand, target),
            ExprKind::Select { yes, no, .. } => {
                let node = self.copy_of(self.exprs[yes]);
                self.flow(self.exprs[no], node);
                node
            }
            _ => NOWHERE,
        }
    }

    fn misaligned(&mut self, from: Handle<Targets>) -> Handle<Targets> {
        let node = self.copy_of(from);
        self.origins.nodes[node].may_be_misaligned = true;
        node
    }

    fn converted(&mut self, operand: Handle<Expr>, to: Type) -> Handle<Targets> {
        let types = self.reach.types;
        let Some(from) = types.pointee(self.function.ty(operand)) else {
            self.origins.is_punned |= types.holds_pointer(to);
            return self.exposed(to.space);
        };
        let is_stricter = types.align(to) > types.align(from);
        if from.id == to.id && !is_stricter {
            return self.exprs[operand];
        }
        self.origins.is_punned |= types.holds_pointer(from) || types.holds_pointer(to);
        let node = self.copy_of(self.exprs[operand]);
        self.origins.nodes[node].may_be_misaligned = is_stricter;
        self.origins.nodes[node].is_recast = true;
        node
    }

    fn address(&mut self, place: Handle<Place>) -> Handle<Targets> {
        self.note_unions(place);
        let types = self.reach.types;
        let pointee = types.innermost(self.function.places[place].ty);
        if types.is_pointer(pointee) {
            let own = self.holder(self.holder_of(place));
            let any = self.holder(Holder::Elsewhere(pointee.id));
            self.join(own, any);
        }
        let node = self.part(place);
        let root = self.function.places[self.function.root(place)].ty;
        if self.lies_in_packed_field(place) || types.align(root) < types.align(pointee) {
            return self.misaligned(node);
        }
        node
    }

    fn lies_in_packed_field(&self, place: Handle<Place>) -> bool {
        let types = self.reach.types;
        let part = &self.function.places[place];
        let Some(whole) = part.kind.whole() else {
            return false;
        };
        if let (PlaceKind::Field(_, index), Some(record)) =
            (part.kind, types.record(self.function.places[whole].ty))
            && record.fields[index as usize].align
                < types
                    .align(part.ty)
                    .max(types.align(types.innermost(part.ty)))
        {
            return true;
        }
        self.lies_in_packed_field(whole)
    }

    /// The node for the address of a place. Nothing tests the indices on the way there.
    fn part(&mut self, place: Handle<Place>) -> Handle<Targets> {
        let object = match self.function.places[place].kind {
            PlaceKind::Deref(pointer) => return self.exprs[pointer],
            PlaceKind::Field(whole, _) => {
                let whole = self.part(whole);
                let node = self.copy_of(whole);
                self.origins.nodes[node].is_in_field = true;
                return node;
            }
            PlaceKind::Element(whole, _) | PlaceKind::Lanes(whole, _) => {
                let node = self.part(whole);
                self.origins.nodes[node].is_moved = true;
                return node;
            }
            PlaceKind::Variable(variable) => {
                Object::Variable(self.reach.slot(self.member, variable))
            }
            PlaceKind::Global(global) => Object::Global(global),
        };
        let node = self.new_node();
        self.seeds.push((object, node));
        node
    }

    fn holder_of(&self, place: Handle<Place>) -> Holder {
        match self.function.places[place].kind {
            PlaceKind::Element(whole, _) => self.holder_of(whole),
            PlaceKind::Field(whole, index) => {
                Holder::Field(self.function.places[whole].ty.id, index)
            }
            _ => Holder::Elsewhere(
                self.reach
                    .types
                    .innermost(self.function.places[place].ty)
                    .id,
            ),
        }
    }

    /// Notes a union with a pointer in it on the way to a place.
    fn note_unions(&mut self, mut place: Handle<Place>) {
        while let Some(whole) = self.function.places[place].kind.whole() {
            let record = self.reach.types.record(self.function.places[whole].ty);
            self.origins.is_punned |=
                record.is_some_and(|record| record.is_union && record.holds_pointer);
            place = whole;
        }
    }

    /// Notes that a value goes to memory, where a pointer or an array of them lies in `holder`.
    fn keep(&mut self, value: Handle<Expr>, holder: Holder) {
        let Expr { kind, ty, .. } = self.function.exprs[value];
        match (kind, self.reach.types.kind(ty)) {
            (_, Kind::Pointer(_)) => {
                let holder = self.holder(holder);
                self.flow(self.exprs[value], holder);
            }
            (ExprKind::Compose(parts), _) if self.reach.types.holds_pointer(ty) => {
                let is_record = self.reach.types.record(ty).is_some();
                for part in &self.function.parts[parts] {
                    self.keep(
                        part.value,
                        if is_record {
                            Holder::Field(ty.id, part.index)
                        } else {
                            holder
                        },
                    );
                }
            }
            (ExprKind::Select { yes, no, .. }, _) => {
                self.keep(yes, holder);
                self.keep(no, holder);
            }
            _ => {}
        }
    }

    fn write(&mut self, pointer: Handle<Expr>, ty: Type) {
        self.writes.insert(Write {
            pointer: self.exprs[pointer],
            has_holes: self.reach.types.has_holes(ty),
        });
    }

    fn escape(&mut self, arguments: Operands) {
        for argument in arguments {
            self.flow(self.exprs[self.function.operands[argument]], self.escaped);
        }
    }

    #[inline(always)]
    fn pass(&mut self, value: Handle<Expr>, slot: Handle<Slot>) {
        if self.exprs[value] != NOWHERE {
            let slot = self.slot(slot);
            self.flow(self.exprs[value], slot);
        }
    }

    fn statement(&mut self, kind: StatementKind) {
        let (reach, function) = (self.reach, self.function);
        match kind {
            StatementKind::Assign { target, value } => {
                self.pass(value, reach.slot(self.member, target))
            }
            StatementKind::Return(Some(value)) => self.pass(value, reach.result_slot(self.member)),
            StatementKind::Load { target, place, .. } => {
                self.note_unions(place);
                if reach.types.is_pointer(function.places[place].ty) {
                    let holder = self.holder(self.holder_of(place));
                    let target = self.slot(reach.slot(self.member, target));
                    self.flow(holder, target);
                }
            }
            StatementKind::Store { place, value } => {
                self.note_unions(place);
                if !function.ty(value).is_number() {
                    self.keep(value, self.holder_of(place));
                }
                if let PlaceKind::Deref(pointer) = function.places[function.root(place)].kind {
                    self.write(pointer, function.places[function.touched(place)].ty);
                }
            }
            StatementKind::Call {
                callee, arguments, ..
            } if !reach.module.functions[callee].is_defined => self.escape(arguments),
            StatementKind::Call {
                target,
                callee,
                arguments,
            } => {
                let callee = reach.member(callee);
                for (&parameter, &argument) in reach
                    .function(callee)
                    .parameters
                    .iter()
                    .zip(&function.operands[arguments])
                {
                    self.pass(argument, reach.slot(callee, parameter));
                }
                if let Some(target) =
                    target.filter(|_| reach.types.is_pointer(reach.function(callee).result))
                {
                    let result = self.slot(reach.result_slot(callee));
                    let target = self.slot(reach.slot(self.member, target));
                    self.flow(result, target);
                }
            }
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            } => {
                for used in pointer_uses(
                    function,
                    reach.types,
                    reach.module.builtins[builtin].behaviour,
                    arguments,
                ) {
                    if used.writes
                        && let Some(ty) = reach.types.pointee(function.ty(used.pointer))
                    {
                        self.write(used.pointer, ty);
                    }
                }
                // `to_global` and its kind give back their argument.
                if let Some(target) =
                    target.filter(|&target| reach.types.is_pointer(function.variables[target].ty))
                {
                    self.pass(
                        function.operand(arguments, 0),
                        reach.slot(self.member, target),
                    );
                }
            }
            StatementKind::Assembly(operands) => self.escape(operands),
            _ => {}
        }
    }

    fn solve(mut self) -> Origins {
        let holders: Vec<Handle<Targets>> = self.holders.values().copied().collect();
        if self.origins.is_punned {
            for pair in holders.windows(2) {
                self.join(pair[0], pair[1]);
            }
        }
        let generic = self.exposed[Space::Generic as usize];
        for space in [Space::Private, Space::Global, Space::Local] {
            if generic != NOWHERE && self.exposed[space as usize] != NOWHERE {
                self.join(generic, self.exposed[space as usize]);
            }
        }

        self.seeds.sort_unstable();
        let nodes = &mut self.origins.nodes;
        let mut pending = Vec::new();
        for &(object, seed) in &self.seeds {
            spread(nodes, seed, &mut pending, &|node| {
                let is_new = node.objects.last() != Some(&object);
                if is_new {
                    node.objects.push(object);
                }
                is_new
            });
        }
        spread_flag(nodes, |node| &mut node.may_be_misaligned);
        spread_flag(nodes, |node| &mut node.is_in_field);
        for node in nodes.handles() {
            // Guards keep a pointer in its object, but not in its field.
            let node = &mut nodes[node];
            node.is_recast |= node.is_in_field && node.is_moved;
        }
        spread_flag(nodes, |node| &mut node.is_recast);

        let mut origins = self.origins;
        origins
            .objects
            .extend(self.seeds.iter().map(|&(object, _)| object));
        origins.objects.dedup();
        for write in self.writes {
            let targets = &origins.nodes[write.pointer];
            origins.written.extend(&targets.objects);
            if targets.is_recast {
                origins.written_recast.extend(&targets.objects);
            }
            if targets.is_recast && write.has_holes {
                origins.written_with_holes.extend(&targets.objects);
            }
        }
        origins.escaped.extend(&origins.nodes[self.escaped].objects);
        for node in holders.into_iter().chain(self.exposed) {
            origins.anchored.extend(&origins.nodes[node].objects);
        }
        origins.find_races(self.reach);
        origins
    }
}

impl Origins {
    fn find_races(&mut self, reach: &Reach) {
        let kernel = reach.function(self.kernel);
        let mut races = Vec::new();
        let mut writes_buffer = false;
        for position in 0..kernel.parameters.len() {
            let object = Object::Argument(position);
            let is_local = self.type_of(reach, object).space == Space::Local;
            let is_written = self.written.contains(&object) && !self.is_read_only(reach, object);
            writes_buffer |= is_written && !is_local;
            races.push(if is_written || is_local {
                Race::Possible
            } else {
                Race::None
            });
        }
        let least = if writes_buffer {
            Race::IfAliased
        } else {
            Race::None
        };
        for node in self.nodes.handles() {
            let mut race = Race::None;
            for &object in &self.nodes[node].objects {
                race = race.max(match object {
                    Object::Argument(position) => races[position].max(least),
                    Object::Variable(slot) if reach.variable(slot).ty.space == Space::Local => {
                        Race::Possible
                    }
                    _ => Race::None,
                });
            }
            self.nodes[node].race = race;
        }
    }
}

/// Sets the flag in all that the nodes which have it flow to.
fn spread_flag(nodes: &mut Arena<Targets>, flag: fn(&mut Targets) -> &mut bool) {
    let mut pending = Vec::new();
    for node in nodes.handles() {
        if std::mem::take(flag(&mut nodes[node])) {
            spread(nodes, node, &mut pending, &|node| {
                !std::mem::replace(flag(node), true)
            });
        }
    }
}

/// Applies `mark` to the node and to all that it flows to, for as long as that changes something.
fn spread(
    nodes: &mut Arena<Targets>,
    start: Handle<Targets>,
    pending: &mut Vec<Handle<Targets>>,
    mark: &dyn Fn(&mut Targets) -> bool,
) {
    pending.push(start);
    while let Some(node) = pending.pop() {
        if mark(&mut nodes[node]) {
            pending.extend_from_slice(&nodes[node].flows_to);
        }
    }
}
