//! Drops the races that `#pragma cl_kernel allow_races` allows.

use super::collide::Collision;
use super::trace::CopyFault;
use super::value::Object;
use crate::base::handle::Handle;
use crate::facts::origins::{self, Origins};
use crate::facts::reach::Reach;
use crate::facts::sharing::Allowed;
use crate::front::syntax::Syntax;
use crate::ir::Function;

/// `program` numbers the objects of the collisions and the faults.
pub fn drop_intended(
    syntax: &Syntax,
    program: &Reach,
    kernel: Handle<Function>,
    collisions: &mut Vec<Collision>,
    faults: &mut Vec<CopyFault>,
) {
    let mut pragmas = syntax.preprocessed.pragmas.iter();
    if collisions.is_empty() && faults.is_empty()
        || !pragmas.any(|pragma| pragma.allowed_races().is_some())
    {
        return;
    }
    let reach = Reach::of_kernel(program.module, program.types, kernel);
    let origins = Origins::new(&reach, reach.member(kernel));
    let allowed = Allowed::new(syntax, &reach, &origins);
    let is_allowed = |object| {
        let object = renumbered(object, program, &reach, kernel);
        allowed.includes(object, syntax.name(origins.name_of(&reach, object)))
    };
    collisions.retain(|collision| !is_allowed(collision.later.object));
    faults.retain(|fault| match *fault {
        CopyFault::UsedEarly { object, .. } | CopyFault::StartedEarly { object, .. } => {
            !is_allowed(object)
        }
        _ => true,
    });
}

/// The object as the analyses of one kernel know it.
fn renumbered(
    object: Object,
    program: &Reach,
    reach: &Reach,
    kernel: Handle<Function>,
) -> origins::Object {
    let index = object as usize - 1;
    if let Some(global) = index.checked_sub(program.slots) {
        return origins::Object::Global(Handle::at(global));
    }
    let (member, variable) = program.owner(Handle::at(index));
    let owner = program.members[member].function;
    let mut parameters = program.function(member).parameters.iter();
    match parameters.position(|&parameter| parameter == variable) {
        Some(position) if owner == kernel => origins::Object::Argument(position),
        _ => origins::Object::Variable(reach.slot(reach.member(owner), variable)),
    }
}
