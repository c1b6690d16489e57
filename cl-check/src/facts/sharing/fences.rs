//! The memory that a barrier orders.

use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::front::syntax::Syntax;
use crate::ir::{Expr, ExprKind, Function, Operands};

/// Flags that are made of more operations than this count as unknown.
const MOST_DEPTH: u32 = 4;

#[derive(Clone, Copy, Default)]
pub struct Fences {
    local: bool,
    global: bool,
    /// There may be others.
    is_open: bool,
}

impl Fences {
    /// Those of a barrier with these arguments.
    pub fn of(syntax: &Syntax, function: &Function, arguments: Operands) -> Self {
        let mut fences = Self::default();
        fences.add(syntax, function, function.operand(arguments, 0), MOST_DEPTH);
        fences
    }

    fn add(&mut self, syntax: &Syntax, function: &Function, flags: Handle<Expr>, depth: u32) {
        match function.exprs[function.underlying(flags)].kind {
            ExprKind::Integer(0) => {}
            ExprKind::Named(name) if syntax.name(name) == "CLK_LOCAL_MEM_FENCE" => {
                self.local = true
            }
            ExprKind::Named(name) if syntax.name(name) == "CLK_GLOBAL_MEM_FENCE" => {
                self.global = true
            }
            ExprKind::Binary(BinaryOp::BitOr, left, right) if depth > 0 => {
                self.add(syntax, function, left, depth - 1);
                self.add(syntax, function, right, depth - 1);
            }
            _ => self.is_open = true,
        }
    }

    pub fn orders_local(self) -> bool {
        self.local
    }

    pub fn may_order_global(self) -> bool {
        self.global || self.is_open
    }
}
