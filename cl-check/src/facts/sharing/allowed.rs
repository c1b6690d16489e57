//! `#pragma cl_kernel allow_races`, with or without a list of names.

use crate::facts::origins::{Object, Origins};
use crate::facts::reach::Reach;
use crate::front::syntax::Syntax;
use crate::ir::Function;

/// The objects of one kernel on which races are intended.
#[derive(Default)]
pub struct Allowed<'a> {
    includes_all: bool,
    names: Vec<&'a str>,
    /// What the named pointers of the function around a pragma may point to.
    pointed_to: Vec<Object>,
}

impl<'a> Allowed<'a> {
    /// A pragma in a function counts for the kernels that reach that function; any other, for all.
    pub fn new(syntax: &'a Syntax, reach: &Reach, origins: &Origins) -> Self {
        let mut allowed = Self::default();
        for pragma in &syntax.preprocessed.pragmas {
            let Some(names) = pragma.allowed_races() else {
                continue;
            };
            let holds_it = |function: &Function| function.holds(pragma.before);
            let holder = reach
                .all()
                .into_iter()
                .find(|&member| holds_it(reach.function(member)));
            if holder.is_none() && reach.module.functions.items().iter().any(holds_it) {
                continue;
            }
            allowed.includes_all |= names.is_empty();
            allowed.names.extend(&names);
            let Some(member) = holder else { continue };
            let variables = &reach.function(member).variables;
            for variable in variables.handles() {
                if names.contains(&syntax.name(variables[variable].name)) {
                    let targets = origins.of_slot(reach.slot(member, variable));
                    allowed.pointed_to.extend(&targets.objects);
                }
            }
        }
        allowed
    }

    pub fn includes(&self, object: Object, name: &str) -> bool {
        self.includes_all || self.names.contains(&name) || self.pointed_to.contains(&object)
    }
}
