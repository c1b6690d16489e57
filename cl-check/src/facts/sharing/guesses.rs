//! The loads that only guess what a compare-and-exchange will find. OpenCL 1.2 has no atomic load,
//! so every loop around `atomic_cmpxchg` has one, and a stale guess only costs it a round.

use crate::base::handle::Handle;
use crate::facts::origins::{Object, Origins};
use crate::facts::reach::{Member, Reach};
use crate::facts::touch::objects_of_place;
use crate::front::builtins::Role;
use crate::ir::{Expr, ExprKind, Function, Place, StatementKind, Variable};
use std::collections::{BTreeMap, BTreeSet};

/// The places that such loads in one function read.
pub fn guesses(
    reach: &Reach,
    origins: &Origins,
    member: Handle<Member>,
) -> BTreeSet<Handle<Place>> {
    let function = reach.function(member);
    let mut exchanged: BTreeSet<Object> = BTreeSet::new();
    let mut pending = Vec::new();
    let mut writers: BTreeMap<Handle<Variable>, Vec<StatementKind>> = BTreeMap::new();
    function.walk(function.body, &mut |statement| {
        if let StatementKind::Builtin {
            builtin, arguments, ..
        } = statement.kind
            && reach.module.builtins[builtin].behaviour.role == Role::CompareExchange
        {
            exchanged.extend(&origins.of(member, function.operand(arguments, 0)).objects);
            add_variables(function, function.operand(arguments, 1), &mut pending);
        }
        if let Some(variable) = function.written_variable(statement.kind) {
            writers.entry(variable).or_default().push(statement.kind);
        }
    });

    let mut found = BTreeSet::new();
    while let Some(variable) = pending.pop() {
        for writer in writers.remove(&variable).unwrap_or_default() {
            match writer {
                StatementKind::Assign { value, .. } | StatementKind::Store { value, .. } => {
                    add_variables(function, value, &mut pending)
                }
                StatementKind::Load { place, .. } => {
                    let objects = objects_of_place(reach, origins, member, place);
                    if objects.iter().any(|object| exchanged.contains(object)) {
                        found.insert(place);
                    }
                    pending.extend(function.root_variable(place));
                }
                _ => {}
            }
        }
    }
    found
}

fn add_variables(function: &Function, expr: Handle<Expr>, variables: &mut Vec<Handle<Variable>>) {
    match function.exprs[expr].kind {
        ExprKind::Read(variable) => variables.push(variable),
        ExprKind::Address(place) => variables.extend(function.root_variable(place)),
        kind => function.for_each_operand(kind, &mut |operand| {
            add_variables(function, operand, variables)
        }),
    }
}
