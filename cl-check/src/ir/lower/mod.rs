//! The typed tree to the IR. Where C leaves an order open, this takes clang's, and notes a doubt.

mod expression;
mod goto;
mod idle;
mod initializer;
mod order;
mod place;
mod statement;

use super::{
    Builder, Builtin, Content, Doubt, Expr, ExprKind, Function, Global, Module, Span, Variable,
    VariableKind,
};
use crate::base::handle::{Arena, Handle};
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, Space, VOLATILE};
use crate::front::syntax::Syntax;
use crate::front::tree::{self, FunctionId, Storage, Tree, VarId};
use std::collections::BTreeMap;

/// The module, and the handle of each of the tree's functions in it. The tree has no errors.
pub fn lower(syntax: &Syntax) -> (Module, Vec<Handle<Function>>) {
    let tree = &syntax.tree;
    let mut handles = vec![Handle::at(0); tree.functions.len()];
    for (position, &id) in tree.callees_first.iter().enumerate() {
        handles[id as usize] = Handle::at(position);
    }
    let mut module = Module {
        functions: Arena::with_capacity(handles.len()),
        ..Module::default()
    };
    for builtin in &tree.builtins {
        module.builtins.add(Builtin {
            name: builtin.name.clone(),
            behaviour: builtin.behaviour,
        });
    }

    let mut globals = Globals::default();
    for &id in &tree.callees_first {
        let mut function =
            Lowerer::new(syntax, &handles, &mut globals, Some(id), false).function(id);
        // An expression reads its registers late, which is right unless its operands interfere.
        if function
            .doubt
            .is_some_and(|doubt| doubt.reason == order::DOUBT)
        {
            let doubt = function.doubt;
            function = Lowerer::new(syntax, &handles, &mut globals, Some(id), true).function(id);
            function.doubt = doubt;
        }
        module.functions.add(function);
    }
    module.constants =
        Lowerer::new(syntax, &handles, &mut globals, None, false).global_initializers();
    module.globals = globals.all;
    (module, handles)
}

/// The globals that the functions name.
#[derive(Default)]
struct Globals {
    all: Arena<Global>,
    by_variable: BTreeMap<VarId, Handle<Global>>,
    /// Those whose initialisers are still to be lowered.
    unfilled: Vec<VarId>,
}

/// What a variable of the tree became.
#[derive(Clone, Copy)]
enum Binding {
    Unseen,
    Variable(Handle<Variable>),
    /// Its initialiser is being lowered, and can see it.
    Initializing(Handle<Variable>),
    /// A sampler cannot be assigned, so its value stands in for it.
    Sampler(Handle<Expr>),
}

struct Lowerer<'a> {
    syntax: &'a Syntax,
    tree: &'a Tree,
    functions: &'a [Handle<Function>],
    globals: &'a mut Globals,
    builder: Builder,
    /// `None` in the initialisers of globals, where there can be no statements.
    source: Option<&'a tree::Function>,
    first_variable: VarId,
    bindings: Vec<Binding>,
    order: order::Order,
    /// Each read of a register is kept at once, so that a later operand cannot change it.
    keeps_reads: bool,
    /// The tokens that have stood in for the outermost name of a constant, while it is being lowered.
    substituted: Option<u32>,
    targets: Vec<statement::Target>,
    gotos: goto::Gotos,
}

impl<'a> Lowerer<'a> {
    fn new(
        syntax: &'a Syntax,
        functions: &'a [Handle<Function>],
        globals: &'a mut Globals,
        id: Option<FunctionId>,
        keeps_reads: bool,
    ) -> Self {
        let tree = &syntax.tree;
        let source = id.map(|id| tree.function(id));
        let variables = source.map_or(0..0, |source| source.variables.clone());
        let size = source.map_or(0, |source| source.exprs.len());
        let function = Function {
            exprs: Arena::with_capacity(size),
            statements: Arena::with_capacity(size / 3),
            variables: Arena::with_capacity(size / 6 + variables.len()),
            ..Function::default()
        };
        Self {
            syntax,
            tree,
            functions,
            globals,
            builder: Builder::new(function),
            source,
            first_variable: variables.start,
            bindings: vec![Binding::Unseen; variables.len()],
            order: order::Order::default(),
            keeps_reads,
            substituted: None,
            targets: Vec::new(),
            gotos: goto::Gotos::default(),
        }
    }

    fn function(mut self, id: FunctionId) -> Function {
        let source = self.tree.function(id);
        let function = &mut self.builder.function;
        function.name = source.name;
        function.token = source.token;
        function.end = source.tokens.end.saturating_sub(1);
        function.result = self.tree.result_type(id).value();
        function.required_group_size = source.required_group_size;
        function.attributes.clone_from(&source.driver_attributes);
        function.is_kernel = source.is_kernel;
        function.is_defined = source.body.is_some();
        function.is_recursive = source.is_recursive;
        let Some(body) = source.body else {
            return self.builder.function;
        };

        self.builder.span = Span::at(source.token);
        let mark = self.builder.open();
        for &parameter in &source.parameters {
            self.parameter(parameter);
        }
        let prologue = self.builder.close(mark);
        self.count_gotos(source);
        let body = self.block(body);
        self.builder.span = Span::at(self.builder.function.end);
        self.finish(prologue, body);

        let mut function = self.builder.function;
        function.callees.sort_unstable();
        function.callees.dedup();
        function
    }

    /// A number or a pointer arrives in a register, and is stored if it needs an address.
    fn parameter(&mut self, id: VarId) {
        let declared = self.variable(id);
        let mut passed = self.builder.function.variables[declared];
        let is_record = self.tree.types.record(passed.ty).is_some();
        if passed.is_register || is_record {
            self.builder.function.parameters.push(declared);
            return;
        }
        self.builder.function.variables[declared].kind = VariableKind::Declared;
        passed.is_register = true;
        passed.ty.flags &= !VOLATILE;
        let passed = self.builder.function.variables.add(passed);
        self.builder.function.parameters.push(passed);
        let place = self.builder.variable_place(declared);
        let value = self.builder.read(passed);
        self.builder.store(place, value);
    }

    #[inline(always)]
    fn binding(&mut self, id: VarId) -> &mut Binding {
        &mut self.bindings.as_mut_slice()[(id - self.first_variable) as usize]
    }

    #[inline(always)]
    fn is_global(&self, id: VarId) -> bool {
        let variable = self.tree.variable(id);
        matches!(variable.storage, Storage::Static)
            || matches!(variable.ty.space, Space::Constant)
            || self.source.is_none()
    }

    /// The function's variable for one of the tree's that is not global.
    fn variable(&mut self, id: VarId) -> Handle<Variable> {
        match *self.binding(id) {
            Binding::Variable(variable) => return variable,
            Binding::Initializing(variable) => {
                self.builder.declare(variable);
                *self.binding(id) = Binding::Variable(variable);
                return variable;
            }
            Binding::Unseen | Binding::Sampler(_) => {}
        }
        let source = self.tree.variable(id);
        let is_register = match self.tree.types.kind(source.ty) {
            Kind::Image(..) | Kind::Sampler => true,
            Kind::Number(..) | Kind::Pointer(_) | Kind::Event => {
                source.addresses_taken == 0
                    && source.ty.flags & VOLATILE == 0
                    && matches!(source.ty.space, Space::Private)
            }
            _ => false,
        };
        let is_parameter = matches!(source.storage, Storage::Parameter);
        let kind = if is_parameter {
            VariableKind::Parameter
        } else {
            VariableKind::Declared
        };
        let variable = self.builder.function.variables.add(Variable {
            name: source.name,
            ty: source.ty,
            is_register,
            aligned: source.aligned,
            nesting: source.nesting,
            ..Variable::new(kind, source.ty, source.token)
        });
        *self.binding(id) = Binding::Variable(variable);
        variable
    }

    fn global(&mut self, id: VarId) -> Handle<Global> {
        if let Some(&global) = self.globals.by_variable.get(&id) {
            return global;
        }
        let source = self.tree.variable(id);
        let space = if source.ty.space == Space::Global {
            Space::Global
        } else {
            Space::Constant
        };
        let global = self.globals.all.add(Global {
            name: source.name,
            ty: source.ty.in_space(space),
            aligned: source.aligned,
            content: Content::Elsewhere,
        });
        self.globals.by_variable.insert(id, global);
        self.globals.unfilled.push(id);
        global
    }

    fn global_initializers(mut self) -> Function {
        while let Some(id) = self.globals.unfilled.pop() {
            let source = self.tree.variable(id);
            let value = match source.init {
                Some(init) => self.initial_value(init, source.ty),
                None if source.undefined => continue,
                None => self.builder.expr(ExprKind::Zero, source.ty.value()),
            };
            let global = self.globals.by_variable[&id];
            self.globals.all[global].content = Content::Value(value);
        }
        self.builder.function
    }

    fn doubt(&mut self, token: TokenId, reason: &'static str) {
        let doubt = &mut self.builder.function.doubt;
        if doubt.is_none()
            || reason == order::DOUBT && doubt.is_some_and(|known| known.reason != reason)
        {
            *doubt = Some(Doubt { token, reason });
        }
    }
}
