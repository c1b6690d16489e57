//! Truth in vectors: a true lane is -1, and only a lane's top bit is tested.

use super::Scan;
use crate::base::constant::Constant;
use crate::base::lint::Lint;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::types::Type;
use crate::front::builtins::Role;
use crate::front::tree::{ExprId, ExprKind, VarId};

/// The conversions and variables that a value is followed through.
const STEPS: usize = 4;
/// The expressions that are searched for the vectors that a value comes from.
const NODES: usize = 32;

impl Scan<'_, '_> {
    /// A vector comparison that is added, multiplied or compared as if true were 1.
    pub(super) fn mask_as_number(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) {
        for (mask, other) in [(right, left), (left, right)] {
            if !self.is_mask(mask) {
                continue;
            }
            let is_mistaken = match op {
                BinaryOp::Add => {
                    !self.is_constant(other) && !self.corrects(mask, other) && !self.is_negated(id)
                }
                BinaryOp::Mul => {
                    !self.is_negative(other) && !self.is_mask(other) && !self.is_negated(id)
                }
                BinaryOp::Eq | BinaryOp::Ne => self.number(other) == Some(1),
                BinaryOp::Gt => mask == left && self.number(other) == Some(0),
                _ => false,
            };
            if is_mistaken {
                let message = format!(
                    "`{}` is -1 in each lane where it holds, not 1: it is a vector comparison",
                    self.quote(mask)
                );
                let place = if matches!(self.tree.expr(id).kind, ExprKind::Update(..)) {
                    mask
                } else {
                    id
                };
                self.warn(Lint::VectorTruth, place, message)
                    .help("negate it, or choose between two values with `select`");
                return;
            }
        }
    }

    fn is_negated(&mut self, id: ExprId) -> bool {
        let negated = self.negated.take().unwrap_or_else(|| self.find_negated());
        self.negated.insert(negated)[id as usize]
    }

    /// Whether the test is about the value that it is added to, as in rounding down with
    /// `i += v < convert_float4(i)`.
    fn corrects(&self, mask: ExprId, value: ExprId) -> bool {
        let tested = self.vectors_behind(mask);
        let is_tested = |vector| tested.contains(vector);
        !self.has_mask_as_term(value) && self.vectors_behind(value).iter().any(is_tested)
    }

    fn has_mask_as_term(&self, sum: ExprId) -> bool {
        match self.tree.expr(sum).kind {
            ExprKind::Binary(BinaryOp::Add, _, last) => self.is_mask(last),
            _ => self.is_mask(sum),
        }
    }

    fn vectors_behind(&self, id: ExprId) -> Vec<VarId> {
        let tree = self.tree;
        let mut vectors = Vec::new();
        let mut exprs = vec![id];
        for next in 0..NODES {
            let Some(&id) = exprs.get(next) else { break };
            match tree.expr(id).kind {
                ExprKind::Variable(variable) if tree.ty(id).is_vector() => {
                    vectors.push(variable);
                    exprs.extend(tree.variable(variable).init);
                }
                _ => tree.for_each_operand(id, &mut |operand| exprs.push(operand)),
            }
        }
        vectors
    }

    pub(super) fn mask_argument(&mut self, id: ExprId) {
        let Some((behaviour, &[.., mask])) = self.tree.builtin_call(id) else {
            return;
        };
        if matches!(behaviour.role, Role::TopBits)
            || matches!(behaviour.role, Role::Select) && self.tree.ty(mask).is_vector()
        {
            let name = self.syntax.spelling(self.tree.expr(id).token);
            self.top_bit_never_set(mask, &format!("`{name}`"));
        }
    }

    /// `any(a < b)` on scalars, or `select(a, b, v & 1)`.
    pub(super) fn top_bit_never_set(&mut self, mask: ExprId, user: &str) {
        let Some((scalar, lanes)) = self.tree.ty(mask).as_number() else {
            return;
        };
        let is_small = |id| {
            self.number(id)
                .is_some_and(|bits| bits >= 0 && scalar.signed().holds(bits))
        };
        let value = self.tree.expr(self.tree.unconverted(mask));
        let help = match value.kind {
            ExprKind::Binary(BinaryOp::BitAnd, a, b) if is_small(a) || is_small(b) => {
                "compare it with 0"
            }
            _ if lanes == 1 && self.is_truth(mask) => {
                "a scalar comparison gives 1: test it directly"
            }
            ExprKind::Cast(lane) if self.is_scalar_truth(lane) => {
                "a scalar comparison gives 1: negate it"
            }
            _ if self.is_scalar_truth(self.tree.unconverted(mask)) => {
                "a scalar comparison gives 1: negate it"
            }
            _ => return,
        };
        let message = format!(
            "{user} tests only the top bit, which is never set in `{}`",
            self.quote(mask)
        );
        self.warn(Lint::VectorTruth, mask, message).help(help);
    }

    /// Whether it is the outcome of a test on vectors, or some lanes of one.
    fn is_mask(&self, id: ExprId) -> bool {
        match self.tree.expr(id).kind {
            ExprKind::Swizzle(vector) => self.is_truth(vector),
            _ => self.tree.ty(id).is_vector() && self.is_truth(id),
        }
    }

    fn is_scalar_truth(&self, id: ExprId) -> bool {
        self.tree.ty(id).id == Type::INT.id && self.is_truth(id)
    }

    /// Whether it is the outcome of a test, perhaps converted or kept in a variable.
    fn is_truth(&self, mut id: ExprId) -> bool {
        let tree = self.tree;
        for _ in 0..STEPS {
            id = match (tree.expr(id).kind, tree.builtin_call(id)) {
                (ExprKind::Binary(op, ..), _) => return op.gives_truth(),
                (ExprKind::Unary(UnaryOp::Not, _), _) => return true,
                (_, Some((behaviour, &[operand, ..]))) => match behaviour.role {
                    Role::Convert { saturates: false } => operand,
                    role => return matches!(role, Role::Test),
                },
                (ExprKind::Variable(variable), _) => {
                    let variable = tree.variable(variable);
                    match variable.init {
                        Some(init) if !variable.reassigned && variable.addresses_taken == 0 => init,
                        _ => return false,
                    }
                }
                _ => return false,
            };
        }
        false
    }

    /// The constant that fills every lane.
    fn lane(&self, id: ExprId) -> Constant {
        match self.tree.expr(id).kind {
            ExprKind::Convert(lane) | ExprKind::Cast(lane) => self.tree.expr(lane).constant,
            _ => self.tree.expr(id).constant,
        }
    }

    fn is_constant(&self, id: ExprId) -> bool {
        self.lane(id).is_known()
    }

    pub(super) fn is_negative(&self, id: ExprId) -> bool {
        match self.lane(id) {
            Constant::Integer(value) => value < 0,
            Constant::Float(value) => value < 0.0,
            Constant::None => {
                matches!(self.tree.expr(id).kind, ExprKind::Unary(UnaryOp::Negate, _))
            }
        }
    }
}
