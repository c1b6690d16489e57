//! How a kernel uses its buffers and images, where the runtime can gain from knowing.

use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{Kind, Scalar, Types};
use crate::facts::ranges::Input;
use crate::front::builtins::{Memory, Role};
use crate::front::syntax::Syntax;
use crate::ir::{Block, Expr, ExprKind, Function, Module, PlaceKind, StatementKind, Variable};

/// When a launch overwrites all of a buffer, which then needs no zeroing, and sheds an old fault.
#[derive(Clone, Debug)]
pub enum Overwrite {
    /// Always, by the word of a `#pragma cl_kernel overwrites`.
    Promised,
    /// The kernel never reads it, and each work-item writes the element `get_global_id(0)` as long
    /// as its id is below every limit.
    ById {
        /// Integer arguments.
        limits: Vec<Input>,
        /// The size of an element.
        element_bytes: u64,
    },
}

/// A pragma in a function counts for that function; any other, for all.
fn is_promised(syntax: &Syntax, module: &Module, kernel: &Function, name: &str) -> bool {
    syntax.preprocessed.pragmas.iter().any(|pragma| {
        let holds_it = |function: &Function| function.holds(pragma.before);
        pragma
            .overwritten()
            .is_some_and(|names| names.contains(&name))
            && (holds_it(kernel) || !module.functions.items().iter().any(holds_it))
    })
}

pub fn overwrite(
    syntax: &Syntax,
    module: &Module,
    kernel: &Function,
    position: usize,
) -> Option<Overwrite> {
    let buffer = kernel.parameters[position];
    let name = syntax.name(kernel.variables[buffer].name);
    if is_promised(syntax, module, kernel, name) {
        return Some(Overwrite::Promised);
    }

    let types = &syntax.tree.types;
    let element = types.pointee(kernel.variables[buffer].ty)?;
    // A store of a struct or a 3-vector may leave its padding as it was.
    let is_dense = element.as_number().is_some_and(|(_, lanes)| lanes != 3);
    if !is_dense || kernel.has_goto || !kernel.variables[buffer].is_unchanged() {
        return None;
    }
    let is_mention =
        |expr: &&Expr| matches!(expr.kind, ExprKind::Read(variable) if variable == buffer);
    let is_loaded = |kind| matches!(kind, StatementKind::Load { place, .. } if matches!(kernel.places[kernel.root(place)].kind, PlaceKind::Deref(pointer) if kernel.reads(pointer, buffer)));
    if kernel.exprs.items().iter().filter(is_mention).count() != 1
        || kernel
            .statements
            .items()
            .iter()
            .any(|statement| is_loaded(statement.kind))
    {
        return None;
    }
    let mut search = Search {
        module,
        kernel,
        buffer,
        limits: Vec::new(),
    };
    search.stores(kernel.body).then(|| Overwrite::ById {
        limits: search.limits,
        element_bytes: types.stride(element),
    })
}

struct Search<'a> {
    module: &'a Module,
    kernel: &'a Function,
    buffer: Handle<Variable>,
    limits: Vec<Input>,
}

impl Search<'_> {
    /// Whether each work-item that starts the block, and is below the limits, stores its element.
    fn stores(&mut self, block: Block) -> bool {
        let kernel = self.kernel;
        for statement in &kernel.statements[block] {
            match statement.kind {
                StatementKind::Store { place, .. }
                    if self.is_own_element(kernel.places[place].kind) =>
                {
                    return true;
                }
                StatementKind::If {
                    condition,
                    then,
                    otherwise,
                } if otherwise.is_empty() => {
                    if let Some(limit) = self.limit(condition, BinaryOp::Lt)
                        && self.stores(then)
                    {
                        self.limits.push(limit);
                        return true;
                    }
                    if self.returns(statement.kind) {
                        let Some(limit) = self.limit(condition, BinaryOp::Ge) else {
                            return false;
                        };
                        self.limits.push(limit);
                    }
                }
                kind if self.returns(kind) => return false,
                _ => {}
            }
        }
        false
    }

    fn returns(&self, kind: StatementKind) -> bool {
        let mut found = matches!(kind, StatementKind::Return(_));
        self.kernel.for_each_block(kind, &mut |block| {
            self.kernel.walk(block, &mut |inner| {
                found |= matches!(inner.kind, StatementKind::Return(_))
            })
        });
        found
    }

    fn is_own_element(&self, place: PlaceKind) -> bool {
        let PlaceKind::Deref(element) = place else {
            return false;
        };
        let ExprKind::Offset {
            pointer,
            index,
            is_backward: false,
        } = self.kernel.exprs[element].kind
        else {
            return false;
        };
        matches!(self.kernel.exprs[pointer].kind, ExprKind::Read(variable) if variable == self.buffer)
            && self.is_id(index)
    }

    /// The expression under conversions that keep every value from 0 to `INT_MAX`.
    fn unwidened(&self, expr: Handle<Expr>) -> ExprKind {
        let Expr { kind, ty, .. } = self.kernel.exprs[expr];
        match kind {
            ExprKind::Convert { operand, .. }
                if ty.as_integer().is_some_and(|scalar| scalar >= Scalar::Int) =>
            {
                self.unwidened(operand)
            }
            _ => kind,
        }
    }

    fn is_id(&self, expr: Handle<Expr>) -> bool {
        let mut kind = self.unwidened(expr);
        if let ExprKind::Read(variable) = kind
            && let variable = &self.kernel.variables[variable]
            && let Some(value) = variable.first_value.filter(|_| variable.is_unchanged())
        {
            kind = self.unwidened(value);
        }
        let ExprKind::Builtin(builtin, arguments) = kind else {
            return false;
        };
        self.module.builtins[builtin].behaviour.role == Role::GlobalId
            && self.kernel.integer(self.kernel.operand(arguments, 0)) == Some(0)
    }

    /// The argument `n` in the condition `id op n`.
    fn limit(&self, condition: Handle<Expr>, wanted: BinaryOp) -> Option<Input> {
        let kernel = self.kernel;
        let ExprKind::Binary(op, left, mut right) = kernel.exprs[condition].kind else {
            return None;
        };
        if let ExprKind::Convert {
            operand,
            is_cast: false,
        } = kernel.exprs[right].kind
        {
            right = operand;
        }
        let ExprKind::Read(variable) = kernel.exprs[right].kind else {
            return None;
        };
        if op != wanted || !self.is_id(left) || !kernel.variables[variable].is_unchanged() {
            return None;
        }
        let position = kernel
            .parameters
            .iter()
            .position(|&parameter| parameter == variable)?;
        Some(Input::Argument {
            position: position.try_into().ok()?,
            offset: 0,
            scalar: kernel.variables[variable].ty.as_integer()?,
        })
    }
}

/// The types as which a kernel reads or writes the pixels of an image parameter: `float`, `int` or `uint`.
pub fn pixel_types(
    module: &Module,
    types: &Types,
    kernel: Handle<Function>,
    position: usize,
) -> Vec<Scalar> {
    let parameter = module.functions[kernel].parameters[position];
    if !matches!(
        types.kind(module.functions[kernel].variables[parameter].ty),
        Kind::Image(..)
    ) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut holders = vec![(kernel, parameter)];
    let mut next = 0;
    while let Some(&(function, image)) = holders.get(next) {
        let function = &module.functions[function];
        let is_image = |argument: Handle<Expr>| matches!(function.exprs[argument].kind, ExprKind::Read(variable) if variable == image);
        for statement in function.statements.items() {
            match statement.kind {
                StatementKind::Builtin {
                    target,
                    builtin,
                    arguments,
                } => {
                    let pixel = match (
                        module.builtins[builtin].behaviour.memory,
                        &function.operands[arguments],
                        target,
                    ) {
                        (Memory::ReadImage, &[first, ..], Some(target)) if is_image(first) => {
                            function.variables[target].ty
                        }
                        (Memory::WriteImage, &[first, .., pixel], _) if is_image(first) => {
                            function.ty(pixel)
                        }
                        _ => continue,
                    };
                    found.extend(pixel.as_number().map(|(scalar, _)| {
                        if scalar.is_float() {
                            Scalar::Float
                        } else {
                            scalar
                        }
                    }));
                }
                StatementKind::Call {
                    callee, arguments, ..
                } => {
                    for (&argument, &parameter) in function.operands[arguments]
                        .iter()
                        .zip(&module.functions[callee].parameters)
                    {
                        if is_image(argument) && !holders.contains(&(callee, parameter)) {
                            holders.push((callee, parameter));
                        }
                    }
                }
                _ => {}
            }
        }
        next += 1;
    }
    found.sort_unstable();
    found.dedup();
    found
}
