//! Where pointers flow, without regard to order: which parameters are written through, and
//! which pointers can outlive the variable that they point to.

use crate::base::text::token::TokenId;
use crate::base::types::Space;
use crate::front::builtins::Role;
use crate::front::tree::{ExprId, ExprKind, FunctionId, StmtKind, Storage, Tree, VarId};

/// A variable's value, then a function's result.
type Node = u32;

#[derive(Clone, Copy)]
enum Origin {
    Node(Node),
    AddressOf(VarId),
}

pub struct Pointers {
    /// For each variable, a place that writes through it or through a copy of it.
    written: Vec<Option<TokenId>>,
    /// The same, also counting places that let it out of sight.
    maybe_written: Vec<Option<TokenId>>,
    /// For each function, a place where a pointer leaves the scope of its target.
    pub dangling: Vec<Option<TokenId>>,
}

impl Pointers {
    pub fn written_at(&self, variable: VarId) -> Option<TokenId> {
        self.written[variable as usize]
    }

    pub fn may_be_written(&self, variable: VarId) -> bool {
        self.maybe_written[variable as usize].is_some()
    }
}

struct Graph<'a> {
    tree: &'a Tree,
    /// For each node, what is copied into it.
    inflows: Vec<Vec<Origin>>,
    writes: Vec<(Node, TokenId)>,
    escapes: Vec<(Node, TokenId)>,
}

pub fn analyze(tree: &Tree) -> Pointers {
    let mut graph = Graph {
        tree,
        inflows: vec![Vec::new(); tree.variables.len() + tree.functions.len()],
        writes: Vec::new(),
        escapes: Vec::new(),
    };
    (0..tree.functions.len()).for_each(|function| graph.function(function as FunctionId));
    let dangling = (0..tree.functions.len())
        .map(|function| graph.dangling(function as FunctionId))
        .collect();
    let all = [graph.writes.as_slice(), &graph.escapes].concat();
    Pointers {
        written: graph.spread(graph.writes.clone()),
        maybe_written: graph.spread(all),
        dangling,
    }
}

/// The arguments that a builtin writes through.
pub fn written_arguments(role: Role, arguments: &[ExprId]) -> &[ExprId] {
    match role {
        Role::SecondResult | Role::Transfer { loads: false, .. } => {
            &arguments[arguments.len() - 1..]
        }
        Role::AsyncCopy => &arguments[..1],
        Role::Atomic => arguments,
        _ => &[],
    }
}

impl Graph<'_> {
    fn result(&self, function: FunctionId) -> Node {
        self.tree.variables.len() as Node + function
    }

    fn is_pointer(&self, id: ExprId) -> bool {
        self.tree.types.is_pointer(self.tree.ty(id))
    }

    fn function(&mut self, id: FunctionId) {
        let (tree, function) = (self.tree, self.tree.function(id));
        for variable in function.variables.clone() {
            if let Some(init) = tree
                .variable(variable)
                .init
                .filter(|&init| self.is_pointer(init))
            {
                self.flow(init, variable);
            }
        }
        for statement in function.stmts.clone() {
            match tree.stmt(statement).kind {
                StmtKind::Return(Some(value)) => self.flow(value, self.result(id)),
                StmtKind::Asm(operands) => tree
                    .list(operands)
                    .iter()
                    .for_each(|&operand| self.mark(operand, false)),
                _ => {}
            }
        }
        let mut next = function.exprs.start;
        while next < function.exprs.end {
            self.expr(next);
            next += 1;
        }
    }

    fn expr(&mut self, id: ExprId) {
        let tree = self.tree;
        match tree.expr(id).kind {
            ExprKind::Assign(place, value) => {
                self.write(place);
                match tree.expr(place).kind {
                    ExprKind::Variable(variable)
                        if tree.variable(variable).storage != Storage::Static =>
                    {
                        self.flow(value, variable)
                    }
                    _ => self.mark(value, false),
                }
            }
            ExprKind::Update(_, place, _) | ExprKind::Step { target: place, .. } => {
                self.write(place)
            }
            ExprKind::Call(callee, arguments) => {
                for (index, &argument) in tree.list(arguments).iter().enumerate() {
                    match tree
                        .function(callee)
                        .parameters
                        .get(index)
                        .filter(|_| tree.function(callee).body.is_some())
                    {
                        Some(&parameter) => self.flow(argument, parameter),
                        None => self.mark(argument, false),
                    }
                }
            }
            ExprKind::Builtin(builtin, arguments) => match tree.builtins[builtin as usize].role {
                Role::Reinterpret => self.mark(tree.list(arguments)[0], false),
                role => written_arguments(role, tree.list(arguments))
                    .iter()
                    .for_each(|&argument| self.mark(argument, true)),
            },
            ExprKind::Cast(operand) if tree.ty(id).is_integer() => self.mark(operand, false),
            ExprKind::AddressOf(place) => self.mark(place, false),
            ExprKind::Aggregate(_) => {
                tree.for_each_operand(id, &mut |value| self.mark(value, false))
            }
            _ => {}
        }
    }

    fn write(&mut self, place: ExprId) {
        if let ExprKind::Index(pointer, _) | ExprKind::Deref(pointer) =
            self.tree.expr(self.tree.whole_object(place)).kind
        {
            self.mark(pointer, true);
        }
    }

    /// Notes that a pointer is written through, or else that it goes out of sight.
    fn mark(&mut self, pointer: ExprId, writes: bool) {
        if self.is_pointer(pointer) {
            let (token, mut origins) = (self.tree.expr(pointer).first, Vec::new());
            self.origins(pointer, &mut origins);
            let nodes = origins.into_iter().filter_map(|origin| {
                if let Origin::Node(node) = origin {
                    Some((node, token))
                } else {
                    None
                }
            });
            if writes {
                self.writes.extend(nodes)
            } else {
                self.escapes.extend(nodes)
            }
        }
    }

    fn flow(&mut self, value: ExprId, into: Node) {
        if self.is_pointer(value) {
            let mut origins = std::mem::take(&mut self.inflows[into as usize]);
            self.origins(value, &mut origins);
            self.inflows[into as usize] = origins;
        }
    }

    fn origins(&self, id: ExprId, found: &mut Vec<Origin>) {
        let tree = self.tree;
        match tree.expr(id).kind {
            _ if !self.is_pointer(id) => {}
            ExprKind::Variable(variable) | ExprKind::Temporary(variable) => {
                found.push(Origin::Node(variable))
            }
            ExprKind::Call(callee, _) => found.push(Origin::Node(self.result(callee))),
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => {
                match tree.expr(tree.whole_object(place)).kind {
                    ExprKind::Variable(variable) | ExprKind::Temporary(variable) => {
                        found.push(Origin::AddressOf(variable))
                    }
                    ExprKind::Index(pointer, _) | ExprKind::Deref(pointer) => {
                        self.origins(pointer, found)
                    }
                    _ => {}
                }
            }
            // A pointer read from memory went out of sight when it was stored.
            ExprKind::Index(..) | ExprKind::Deref(_) | ExprKind::Member(..) => {}
            ExprKind::Assign(_, value) | ExprKind::Comma(_, value) => self.origins(value, found),
            ExprKind::Block(block) => {
                let mut last = None;
                tree.for_each_child(block, &mut |child| last = Some(child));
                if let Some(StmtKind::Expr(value)) = last.map(|last| tree.stmt(last).kind) {
                    self.origins(value, found);
                }
            }
            _ => tree.for_each_operand(id, &mut |operand| self.origins(operand, found)),
        }
    }

    /// Carries each mark back to everything that flows into the marked node.
    fn spread(&self, mut pending: Vec<(Node, TokenId)>) -> Vec<Option<TokenId>> {
        let mut marks = vec![None; self.inflows.len()];
        while let Some((node, token)) = pending.pop() {
            if marks[node as usize].is_none() {
                marks[node as usize] = Some(token);
                pending.extend(self.inflows[node as usize].iter().filter_map(|origin| {
                    if let Origin::Node(from) = origin {
                        Some((*from, token))
                    } else {
                        None
                    }
                }));
            }
        }
        marks
    }

    /// A pointer variable, or the result, that can hold the address of a variable with a shorter life.
    fn dangling(&self, id: FunctionId) -> Option<TokenId> {
        let (tree, function) = (self.tree, self.tree.function(id));
        let is_private = |ty| {
            tree.types
                .pointee(ty)
                .is_some_and(|target| matches!(target.space, Space::Private | Space::Generic))
        };
        let holders = function
            .variables
            .clone()
            .filter(|&variable| is_private(tree.variable(variable).ty));
        let mut holders: Vec<_> = holders
            .map(|variable| (variable, tree.variable(variable).nesting))
            .chain(is_private(tree.result_type(id)).then_some((self.result(id), 0)))
            .collect();
        let addressed = function
            .variables
            .clone()
            .map(|id| tree.variable(id))
            .filter(|target| target.addresses_taken > 0);
        let deepest = addressed.map(|target| target.nesting).max()?;
        holders.retain(|holder| holder.1 < deepest);
        // What is safe in a longer-lived holder is safe in a shorter-lived one, so no node needs a second visit.
        holders.sort_by_key(|holder| holder.1);
        let mut seen = std::collections::BTreeSet::new();
        holders.into_iter().find_map(|(holder, nesting)| {
            let mut pending = vec![holder];
            while let Some(node) = pending.pop() {
                for &origin in &self.inflows[node as usize] {
                    match origin {
                        Origin::AddressOf(target)
                            if function.variables.contains(&target)
                                && tree.variable(target).storage != Storage::Static
                                && tree.variable(target).nesting > nesting =>
                        {
                            return Some(tree.variable(target).token);
                        }
                        Origin::Node(from) if seen.insert(from) => pending.push(from),
                        _ => {}
                    }
                }
            }
            None
        })
    }
}
