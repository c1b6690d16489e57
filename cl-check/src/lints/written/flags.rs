//! The flags of barriers and samplers.

use super::Scan;
use crate::base::lint::Lint;
use crate::base::operator::BinaryOp;
use crate::front::builtins::Group;
use crate::front::tree::{ExprId, ExprKind};

/// The starts of the names of which a sampler takes one each.
const SETTINGS: [&str; 3] = ["CLK_NORMALIZED_COORDS_", "CLK_ADDRESS_", "CLK_FILTER_"];

impl<'a> Scan<'_, 'a> {
    pub(super) fn barrier_without_fence(&mut self, id: ExprId) {
        if let Some((behaviour, &[flags, ..])) = self.tree.builtin_call(id)
            && matches!(behaviour.group, Group::Barrier)
            && self.tree.integer(flags) == Some(0)
        {
            self.warn(
                Lint::BarrierWithoutFence,
                id,
                "this barrier has no fence flag, so it does not order memory",
            )
            .help("pass `CLK_LOCAL_MEM_FENCE` or `CLK_GLOBAL_MEM_FENCE`");
        }
    }

    pub(super) fn sampler_flags(&mut self, id: ExprId) {
        let mut names = Vec::new();
        self.combined_names(id, &mut names);
        for setting in SETTINGS {
            let mut values = names.iter().filter(|name| name.starts_with(setting));
            if let Some(first) = values.next()
                && let Some(second) = values.find(|&name| name != first)
            {
                let message = format!("a sampler cannot be both `{first}` and `{second}`");
                self.warn(Lint::UnsuitableSampler, id, message)
                    .help("keep one of the two");
            }
        }
    }

    fn combined_names(&self, id: ExprId, names: &mut Vec<&'a str>) {
        let expr = self.tree.expr(self.tree.unconverted(id));
        match expr.kind {
            ExprKind::Named => names.push(self.syntax.spelling(expr.token)),
            ExprKind::Binary(BinaryOp::BitOr | BinaryOp::Add, left, right) => {
                self.combined_names(left, names);
                self.combined_names(right, names);
            }
            _ => {}
        }
    }
}
