//! The operations that a driver's compiler may give an undefined result.
//!
//! These are LLVM's sources of `poison` and `undef` that OpenCL C can reach, and where each is met:
//!
//! | source | met |
//! | --- | --- |
//! | `nsw` arithmetic, shifts, division, `fptosi` and `fptoui`, `abs` | here |
//! | the `exact` division in a difference of pointers | here |
//! | `nnan` and `ninf`, under `-cl-finite-math-only` | here, where a float decides an integer |
//! | builtins that are undefined for some arguments | here, by their rows |
//! | `extractelement` and `insertelement` out of range, `inbounds` | the guards on accesses |
//! | uninitialised variables, a missing `return` | [`unset`](super::unset), and the lowering |
//! | the fourth lane of a 3-vector | the lowering |
//! | a `bool` with other bits, padding, a racy load | [`load`] |
//! | a `local` variable that nothing writes | the walk of the [`ranges`](super::ranges) |
//! | a written `const`, a dead variable, attributes that promise something | doubts, in [`coverage`](super::coverage) |

use super::origins::{Object, Origins, Race, Targets};
use super::reach::{Member, Reach};
use super::steering::{ADDRESS, DECISION, Uses};
use crate::base::handle::Handle;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::options::Options;
use crate::base::types::{Scalar, Space, Type, Types};
use crate::front::builtins::Role;
use crate::ir::{Expr, ExprKind, Function, Module, Place, PlaceKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Undefined {
    /// Signed `+`, `-` or `*`.
    Overflow,
    Shift,
    /// It is undefined whatever becomes of its result.
    Division,
    FloatToInteger,
    /// Of the least signed value.
    Abs,
    /// With its ends the wrong way round.
    Clamp,
    /// Beyond 24 bits.
    Mul24,
    /// Between pointers that are no whole number of elements apart. The copy divides their addresses.
    Distance,
    /// In ways that no condition on integers rules out.
    Opaque,
}

/// Whether the options let a compiler take a NaN or an infinity as undefined.
pub fn assumes_finite_math(options: &Options) -> bool {
    options.has_driver_option("-cl-finite-math-only")
        || options.has_driver_option("-cl-fast-relaxed-math")
}

/// How an expression with an integer result may be undefined.
pub fn operation(
    module: &Module,
    function: &Function,
    expr: &Expr,
    finite_math: bool,
) -> Option<Undefined> {
    let (scalar, _) = expr.ty.as_number()?;
    if scalar.is_float() {
        return None;
    }
    let takes_float = || {
        let mut found = false;
        function.for_each_operand(expr.kind, &mut |operand| {
            found |= function.ty(operand).is_float()
        });
        found
    };
    match expr.kind {
        _ if finite_math && takes_float() => Some(Undefined::Opaque),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..)
        | ExprKind::Unary(UnaryOp::Negate, _)
            if scalar.is_signed() =>
        {
            Some(Undefined::Overflow)
        }
        ExprKind::Distance(..) => Some(Undefined::Distance),
        ExprKind::Binary(BinaryOp::Shl | BinaryOp::Shr, ..) => Some(Undefined::Shift),
        ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => Some(Undefined::Division),
        ExprKind::Convert { operand, .. }
            if function.ty(operand).is_float() && !matches!(scalar, Scalar::Bool) =>
        {
            Some(Undefined::FloatToInteger)
        }
        ExprKind::Builtin(builtin, arguments) => {
            let behaviour = module.builtins[builtin].behaviour;
            let is_signed = || {
                function
                    .ty(function.operand(arguments, 0))
                    .as_number()
                    .is_some_and(|(from, _)| from.is_signed())
            };
            match behaviour.role {
                _ if behaviour.is_partial => Some(Undefined::Opaque),
                Role::Convert { saturates: false } if takes_float() => {
                    Some(Undefined::FloatToInteger)
                }
                Role::Abs if is_signed() => Some(Undefined::Abs),
                Role::Clamp => Some(Undefined::Clamp),
                Role::Mul24 => Some(Undefined::Mul24),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether two pointers to this type are certainly a whole number of elements apart.
pub fn are_in_step(types: &Types, element: Type, left: &Targets, right: &Targets) -> bool {
    let stride = types.stride(element);
    let are_aligned = !left.may_be_misaligned && !right.may_be_misaligned;
    if stride == 1 || stride == types.align(element) && are_aligned {
        return true;
    }
    let is_on_element = |targets: &Targets| !targets.is_recast && !targets.is_in_field;
    let share_object = left.objects.len() == 1 && left.objects == right.objects;
    stride != 0 && share_object && is_on_element(left) && is_on_element(right)
}

/// When a load whose value has these uses may give an undefined one, or two different ones.
pub fn load(
    reach: &Reach,
    origins: &Origins,
    member: Handle<Member>,
    place: Handle<Place>,
    uses: Uses,
) -> Race {
    let function = reach.function(member);
    if matches!(function.places[place].ty.as_scalar(), Some(Scalar::Bool)) {
        return Race::Possible;
    }
    if uses & (ADDRESS | DECISION) != 0 && may_be_hole(reach, origins, member, place) {
        return Race::Possible;
    }
    if uses & ADDRESS != 0 {
        origins.race(reach, member, place)
    } else {
        Race::None
    }
}

/// The same for `vload` and its kind, which read on past the element that they are pointed at.
pub fn vector_load(reach: &Reach, origins: &Origins, targets: &Targets, uses: Uses) -> Race {
    let may_stray = targets.is_recast || targets.is_in_field;
    if uses & (ADDRESS | DECISION) != 0 && may_reach_hole(reach, origins, targets, may_stray) {
        return Race::Possible;
    }
    if uses & ADDRESS != 0 {
        targets.race
    } else {
        Race::None
    }
}

/// Whether the place may be bytes that no store defines: padding, or the fourth lane of a 3-vector.
pub fn may_be_hole(
    reach: &Reach,
    origins: &Origins,
    member: Handle<Member>,
    place: Handle<Place>,
) -> bool {
    let function = reach.function(member);
    let part = &function.places[place];
    match part.kind {
        PlaceKind::Global(_) => false,
        PlaceKind::Variable(variable) => {
            let object = Object::Variable(reach.slot(member, variable));
            origins.written_with_holes.contains(&object)
        }
        PlaceKind::Deref(pointer) => {
            let targets = origins.of(member, pointer);
            may_reach_hole(reach, origins, targets, targets.is_recast)
        }
        PlaceKind::Field(whole, _) | PlaceKind::Element(whole, _) | PlaceKind::Lanes(whole, _) => {
            let record = reach.types.record(function.places[whole].ty);
            let is_overlay = record.is_some_and(|record| record.is_union && record.has_holes);
            // What only the host writes, a compiler knows nothing about.
            let is_set_here = matches!(part.ty.space, Space::Private | Space::Generic)
                || origins.race(reach, member, place) == Race::Possible;
            is_overlay && is_set_here || may_be_hole(reach, origins, member, whole)
        }
    }
}

/// `may_stray` says whether the load can touch more than a value of the pointer's own type.
fn may_reach_hole(reach: &Reach, origins: &Origins, targets: &Targets, may_stray: bool) -> bool {
    if !may_stray && origins.written_with_holes.is_empty() {
        return false;
    }
    for object in &targets.objects {
        let is_set_here = matches!(object, Object::Variable(_)) || origins.written.contains(object);
        let has_own_holes = is_set_here && reach.types.has_holes(origins.type_of(reach, *object));
        if may_stray && has_own_holes || origins.written_with_holes.contains(object) {
            return true;
        }
    }
    false
}
