//! Local memory that is read before anything can have set it.
//!
//! Each kernel is walked in order, through its helpers. Any write of any part of an object, by
//! any work-item, counts as setting it, unless it only changes what was read from there.

use super::linter::Linter;
use crate::base::handle::Handle;
use crate::base::lint::Lint;
use crate::base::types::{Space, Types};
use crate::front::builtins::{Memory, Role};
use crate::ir::{
    Block, Builtin, Expr, ExprKind, Function, Module, Operands, Place, PlaceKind, Span,
    StatementKind, Variable,
};

/// The statements that are walked for one kernel, beyond its own.
const HELPER_STATEMENTS: usize = 4000;
const CALL_DEPTH: usize = 64;
/// A kernel's first local objects are watched.
const OBJECTS: usize = 64;

/// A local variable or parameter of the kernel.
type Object = Handle<Variable>;

/// An object that nothing has set so far.
struct Unset {
    object: Object,
    /// An earlier round of an open loop may still turn out to have set it.
    read: Option<Span>,
}

/// One call of a function.
struct Frame<'a> {
    function: &'a Function,
    depth: usize,
    /// The objects that its parameters and local variables stand for.
    bound: Vec<(Handle<Variable>, Object)>,
    /// The temporaries that hold what was read from an unset object.
    loaded: Vec<(Handle<Variable>, Object)>,
}

struct Walk<'a> {
    module: &'a Module,
    types: &'a Types,
    unset: Vec<Unset>,
    found: Vec<(Object, Span)>,
    loops: usize,
    statements_left: usize,
}

impl Linter<'_> {
    pub(super) fn unset_local(&mut self, kernel: &Function) {
        if !kernel.is_kernel || kernel.has_goto {
            return;
        }
        let types = &self.tree.types;
        let mut objects = Vec::new();
        for variable in kernel.variables.handles() {
            if matches!(kernel.variables[variable].ty.space, Space::Local) {
                objects.push(variable);
            }
        }
        for &parameter in &kernel.parameters {
            let target = types.pointee(kernel.variables[parameter].ty);
            if target.is_some_and(|target| target.space == Space::Local) {
                objects.push(parameter);
            }
        }
        objects.truncate(OBJECTS);

        let mut walk = Walk {
            module: self.module,
            types,
            unset: objects
                .iter()
                .map(|&object| Unset { object, read: None })
                .collect(),
            found: Vec::new(),
            loops: 0,
            statements_left: kernel.statements.len() + HELPER_STATEMENTS,
        };
        let mut frame = Frame {
            function: kernel,
            depth: 0,
            bound: objects.iter().map(|&object| (object, object)).collect(),
            loaded: Vec::new(),
        };
        walk.block(&mut frame, kernel.body);
        for (object, read) in walk.found {
            let variable = &kernel.variables[object];
            let name = self.syntax.name(variable.name);
            let message = format!("`{name}` is read before anything has been written to it");
            let declared = self.syntax.locate(variable.token);
            self.warn(Lint::Uninitialized, read, message)
                .help("local memory does not start as zeros: set it first, then call `barrier`")
                .note("declared here", Some(declared));
        }
    }
}

impl Frame<'_> {
    fn object_of(&self, variable: Handle<Variable>) -> Option<Object> {
        let mut bound = self.bound.iter();
        bound
            .find(|(own, _)| *own == variable)
            .map(|&(_, object)| object)
    }

    fn of_place(&self, place: Handle<Place>) -> Option<Object> {
        let function = self.function;
        match function.places[function.root(place)].kind {
            PlaceKind::Variable(variable) => self.object_of(variable),
            PlaceKind::Deref(pointer) => self.of_pointer(pointer),
            _ => None,
        }
    }

    fn of_pointer(&self, pointer: Handle<Expr>) -> Option<Object> {
        match self.function.exprs[pointer].kind {
            ExprKind::Offset { pointer, .. } => self.of_pointer(pointer),
            ExprKind::Convert { operand, .. } => self.of_pointer(operand),
            ExprKind::Address(place) => self.of_place(place),
            ExprKind::Read(variable) if self.function.variables[variable].is_unchanged() => {
                self.object_of(variable)
            }
            _ => None,
        }
    }

    fn comes_from(&self, expr: Handle<Expr>, object: Object) -> bool {
        match self.function.exprs[expr].kind {
            ExprKind::Read(variable) => self.loaded.contains(&(variable, object)),
            ExprKind::Select { .. } => false,
            kind => {
                let mut found = false;
                self.function.for_each_operand(kind, &mut |operand| {
                    found = found || self.comes_from(operand, object);
                });
                found
            }
        }
    }
}

fn may_be_local(space: Space) -> bool {
    matches!(space, Space::Local | Space::Generic)
}

impl<'a> Walk<'a> {
    fn block(&mut self, frame: &mut Frame<'a>, block: Block) {
        for statement in block {
            if self.statements_left == 0 {
                self.unset.clear();
            }
            if self.unset.is_empty() {
                return;
            }
            self.statements_left -= 1;
            let statement = &frame.function.statements[statement];
            self.statement(frame, statement.kind, statement.span);
        }
    }

    fn statement(&mut self, frame: &mut Frame<'a>, kind: StatementKind, span: Span) {
        let function = frame.function;
        match kind {
            StatementKind::Assign { target, value }
                if self.types.is_pointer(function.ty(value)) && frame.bound.len() < 4 * OBJECTS =>
            {
                let object = frame.of_pointer(value);
                frame.bound.extend(object.map(|object| (target, object)));
            }
            StatementKind::Load { target, place, .. } => {
                if may_be_local(function.places[place].ty.space)
                    && let Some(object) = frame.of_place(place)
                    && self.read(object, function.places[place].span)
                {
                    frame.loaded.push((target, object));
                }
            }
            StatementKind::Store { place, value }
                if may_be_local(function.places[place].ty.space) =>
            {
                let object = frame.of_place(place);
                if !object.is_some_and(|object| frame.comes_from(value, object)) {
                    self.write(object);
                }
                frame.loaded.clear();
            }
            StatementKind::Builtin {
                builtin, arguments, ..
            } => {
                self.builtin(frame, &self.module.builtins[builtin], arguments, span);
            }
            StatementKind::Call {
                callee, arguments, ..
            } => {
                self.call(frame, &self.module.functions[callee], arguments);
            }
            StatementKind::Assembly(_) => self.write(None),
            StatementKind::Loop { body, step, .. } => {
                self.loops += 1;
                self.block(frame, body);
                self.block(frame, step);
                self.loops -= 1;
                self.convict();
            }
            _ => function.for_each_block(kind, &mut |inner| self.block(frame, inner)),
        }
    }

    fn call(&mut self, frame: &Frame, callee: &'a Function, arguments: Operands) {
        if !callee.is_defined || callee.is_recursive || callee.has_goto || frame.depth == CALL_DEPTH
        {
            return self.write(None);
        }
        let mut inner = Frame {
            function: callee,
            depth: frame.depth + 1,
            bound: Vec::new(),
            loaded: Vec::new(),
        };
        for (&parameter, &argument) in callee
            .parameters
            .iter()
            .zip(&frame.function.operands[arguments])
        {
            let object = frame.of_pointer(argument);
            inner.bound.extend(object.map(|object| (parameter, object)));
        }
        self.block(&mut inner, callee.body);
    }

    fn builtin(&mut self, frame: &Frame, builtin: &Builtin, arguments: Operands, span: Span) {
        let behaviour = builtin.behaviour;
        let is_atomic = matches!(
            behaviour.memory,
            Memory::Element {
                is_atomic: true,
                ..
            }
        );
        let updates = is_atomic && behaviour.role != Role::Replace;
        for (position, &pointer) in frame.function.operands[arguments].iter().enumerate() {
            let target = self.types.pointee(frame.function.ty(pointer));
            if !target.is_some_and(|target| may_be_local(target.space)) {
                continue;
            }
            let object = frame.of_pointer(pointer);
            let writes = behaviour.writes_through(position) && !updates;
            match (behaviour.memory, object) {
                (Memory::Unstated, _) => self.write(object),
                _ if writes => self.write(object),
                (Memory::Element { .. } | Memory::Vector { .. } | Memory::Copy, Some(object)) => {
                    self.read(object, span);
                }
                _ => {}
            }
        }
    }

    /// Returns whether the object is unset.
    fn read(&mut self, object: Object, span: Span) -> bool {
        let Some(unset) = self.unset.iter_mut().find(|unset| unset.object == object) else {
            return false;
        };
        unset.read = unset.read.or(Some(span));
        self.convict();
        true
    }

    /// A write of an unknown object may set any.
    fn write(&mut self, object: Option<Object>) {
        self.unset
            .retain(|unset| object.is_some_and(|object| object != unset.object));
    }

    fn convict(&mut self) {
        if self.loops == 0 {
            for unset in self.unset.extract_if(.., |unset| unset.read.is_some()) {
                self.found
                    .extend(unset.read.map(|read| (unset.object, read)));
            }
        }
    }
}
