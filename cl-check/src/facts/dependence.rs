//! What a kernel's work depends on, for those who time it or change its data.

use super::origins::{Object, Origins};
use super::reach::Reach;
use super::refusals;
use super::steering::{BRANCH, Steering};
use super::touch::{Action, touches};
use crate::front::syntax::Syntax;
use crate::ir::StatementKind;

/// What a kernel's work depends on, besides its grid. Parameters are named by their positions.
#[derive(Clone, Debug, Default)]
pub struct Dependence {
    /// Whether the contents of memory may decide how long it runs, without a bound.
    pub loops_on_data: bool,
    /// The parameters whose own values may decide a branch.
    pub deciding: Vec<usize>,
    /// The pointer parameters through which it may read.
    pub read: Vec<usize>,
}

impl Dependence {
    pub(crate) fn new(syntax: &Syntax, reach: &Reach, origins: &Origins) -> Self {
        let parameters = &reach.function(origins.kernel).parameters;
        if refusals::screen(syntax, reach, origins).is_err() {
            return Self {
                loops_on_data: true,
                deciding: (0..parameters.len()).collect(),
                read: (0..parameters.len()).collect(),
            };
        }

        let steering = Steering::new(reach, origins);
        let decides =
            |member, variable| steering.of_slot(reach.slot(member, variable)) & BRANCH != 0;
        let mut has_loop = false;
        let mut branches_on_data = false;
        let mut copies = false;
        let mut is_read = vec![false; parameters.len()];
        for member in reach.all() {
            for statement in reach.function(member).statements.items() {
                match statement.kind {
                    StatementKind::Loop { .. } => has_loop = true,
                    StatementKind::Load { target, .. }
                    | StatementKind::Builtin {
                        target: Some(target),
                        ..
                    } => branches_on_data |= decides(member, target),
                    _ => {}
                }
                for touch in touches(reach, origins, member, statement.kind) {
                    copies |= touch.is_async_copy();
                    for &object in &touch.objects {
                        if let Object::Argument(position) = object {
                            is_read[position] |= touch.action != Action::Write;
                        }
                    }
                }
            }
        }

        let positions = 0..parameters.len();
        let is_deciding = |&position: &usize| decides(origins.kernel, parameters[position]);
        Self {
            // Any branch may skip a loop. An asynchronous copy is a loop of unknown length.
            loops_on_data: has_loop && branches_on_data || copies,
            deciding: positions.clone().filter(is_deciding).collect(),
            read: positions.filter(|&position| is_read[position]).collect(),
        }
    }
}
