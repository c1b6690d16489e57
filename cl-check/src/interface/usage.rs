//! How a kernel uses its buffers and images, where the runtime can gain from knowing.

use super::Kernel;
use crate::base::operator::BinaryOp;
use crate::base::types::{Kind, Scalar};
use crate::bounds::Input;
use crate::front::builtins::Role;
use crate::front::tree::{ExprId, ExprKind, FunctionId, StmtId, StmtKind, VarId};

/// A buffer that the kernel never reads, and whose element `get_global_id(0)` each work-item writes
/// as long as its id is below every limit.
#[derive(Clone, Debug)]
pub struct Overwrite {
    /// Integer arguments.
    pub limits: Vec<Input>,
    /// The size of an element.
    pub element_bytes: u64,
}

impl Kernel<'_> {
    /// Says when a launch overwrites all of a buffer, which then needs no zeroing, and sheds an old fault.
    pub fn overwrite(self, parameter: usize) -> Option<Overwrite> {
        let (tree, function) = (&self.program.tree, self.program.tree.function(self.id));
        let buffer = function.parameters[parameter];
        let element = tree
            .types
            .pointee(tree.variable(buffer).ty)
            .filter(|_| !function.has_goto && !tree.has_statement_expressions)?;
        let mentions = function.exprs.clone().filter(
            |&id| matches!(tree.expr(id).kind, ExprKind::Variable(variable) if variable == buffer),
        );
        // A store of a struct or a 3-vector may leave its padding as it was.
        let is_dense = element.as_number().is_some_and(|number| number.1 != 3);
        let mut limits = Vec::new();
        (is_dense && mentions.count() == 1 && self.stores(function.body?, buffer, &mut limits))
            .then(|| Overwrite {
                limits,
                element_bytes: tree.types.stride(element),
            })
    }

    fn stores(self, id: StmtId, buffer: VarId, limits: &mut Vec<Input>) -> bool {
        let tree = &self.program.tree;
        match tree.stmt(id).kind {
            StmtKind::Expr(value) => match tree.expr(value).kind {
                ExprKind::Assign(place, _) => {
                    matches!(tree.expr(place).kind, ExprKind::Index(pointer, index) if self.is_id(index) && matches!(tree.expr(pointer).kind, ExprKind::Variable(variable) if variable == buffer))
                }
                _ => false,
            },
            StmtKind::If(condition, then, None) => {
                self.limit(condition, BinaryOp::Lt).is_some_and(|limit| {
                    limits.push(limit);
                    self.stores(then, buffer, limits)
                })
            }
            StmtKind::Block(items) => {
                for &item in tree.list(items) {
                    match tree.stmt(item).kind {
                        _ if self.stores(item, buffer, limits) => return true,
                        _ if !self.returns(item) => {}
                        StmtKind::If(condition, _, None)
                            if self
                                .limit(condition, BinaryOp::Ge)
                                .map(|limit| limits.push(limit))
                                .is_some() => {}
                        _ => break,
                    }
                }
                false
            }
            _ => false,
        }
    }

    fn returns(self, id: StmtId) -> bool {
        let mut found = matches!(self.program.tree.stmt(id).kind, StmtKind::Return(_));
        self.program
            .tree
            .for_each_child(id, &mut |child| found = found || self.returns(child));
        found
    }

    /// The expression under conversions that keep every value from 0 to `INT_MAX`.
    fn unwidened(self, id: ExprId) -> ExprId {
        let tree = &self.program.tree;
        match tree.expr(id).kind {
            ExprKind::Convert(inner) | ExprKind::Cast(inner)
                if tree
                    .ty(id)
                    .as_integer()
                    .is_some_and(|scalar| scalar >= Scalar::Int) =>
            {
                self.unwidened(inner)
            }
            _ => id,
        }
    }

    fn unchanged_variable(self, id: ExprId) -> Option<VarId> {
        let ExprKind::Variable(variable) = self.program.tree.expr(id).kind else {
            return None;
        };
        Some(variable).filter(|&id| {
            !self.program.tree.variable(id).reassigned
                && self.program.tree.variable(id).addresses_taken == 0
        })
    }

    fn is_id(self, id: ExprId) -> bool {
        let (tree, id) = (&self.program.tree, self.unwidened(id));
        let id = self
            .unchanged_variable(id)
            .and_then(|variable| tree.variable(variable).init)
            .map_or(id, |init| self.unwidened(init));
        matches!(tree.builtin_call(id), Some((Role::GlobalId, &[axis])) if tree.integer(axis) == Some(0))
    }

    /// The argument `n` in the condition `id op n`.
    fn limit(self, condition: ExprId, op: BinaryOp) -> Option<Input> {
        let tree = &self.program.tree;
        let ExprKind::Binary(found, left, right) = tree.expr(condition).kind else {
            return None;
        };
        let variable = self
            .unchanged_variable(tree.unconverted(right))
            .filter(|_| found == op && self.is_id(left))?;
        let index = tree
            .function(self.id)
            .parameters
            .iter()
            .position(|&parameter| parameter == variable)?;
        Some(Input::Argument(
            index.try_into().ok()?,
            0,
            tree.variable(variable).ty.as_integer()?,
        ))
    }

    /// The types as which it reads or writes the pixels of an image parameter: `float`, `int` or `uint`.
    pub fn pixel_types(self, parameter: usize) -> Vec<Scalar> {
        let tree = &self.program.tree;
        let mut pending: Vec<(FunctionId, VarId)> =
            vec![(self.id, tree.function(self.id).parameters[parameter])];
        pending
            .retain(|entry| matches!(tree.types.kind(tree.variable(entry.1).ty), Kind::Image(..)));
        let (mut found, mut next) = (Vec::new(), 0);
        while let Some(&(function, image)) = pending.get(next) {
            let is_image = |&id: &ExprId| matches!(tree.expr(id).kind, ExprKind::Variable(variable) if variable == image);
            for id in tree.function(function).exprs.clone() {
                let pixel = match (tree.builtin_call(id), tree.expr(id).kind) {
                    (Some((Role::ReadImage, [first, ..])), _) if is_image(first) => id,
                    (Some((Role::WriteImage, [first, .., pixel])), _) if is_image(first) => *pixel,
                    (_, ExprKind::Call(callee, arguments)) => {
                        let passed = tree
                            .list(arguments)
                            .iter()
                            .zip(&tree.function(callee).parameters)
                            .filter(|pair| is_image(pair.0))
                            .map(|pair| (callee, *pair.1));
                        pending.extend(
                            passed
                                .filter(|entry| !pending.contains(entry))
                                .collect::<Vec<_>>(),
                        );
                        continue;
                    }
                    _ => continue,
                };
                found.extend(tree.ty(pixel).as_number().map(|(scalar, _)| {
                    if scalar.is_float() {
                        Scalar::Float
                    } else {
                        scalar
                    }
                }));
            }
            next += 1;
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
