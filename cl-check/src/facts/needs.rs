//! What a function asks of the device and of the launch.

use crate::base::feature::Feature;
use crate::base::handle::Table;
use crate::base::text::token::TokenId;
use crate::base::types::{ImageKind, Kind, Scalar, Space, Type, Types};
use crate::front::builtins::{Behaviour, Group, Memory, Role, vendors};
use crate::front::syntax::Syntax;
use crate::ir::{
    Expr, ExprKind, Function, Module, Operands, PlaceKind, StatementKind, VariableKind,
};

#[derive(Clone, Default)]
pub struct Needs {
    /// Each with the first token that uses it.
    pub features: Vec<(Feature, TokenId)>,
    pub local_bytes: u64,
    pub private_bytes: u64,
    /// It can tell how the grid is divided into groups or launches.
    pub sees_groups: bool,
    /// It uses a variable that keeps its value between launches.
    pub has_program_state: bool,
    has_barrier: bool,
}

impl Needs {
    fn feature(&mut self, feature: Feature, token: TokenId) {
        match self
            .features
            .iter_mut()
            .find(|(known, _)| *known == feature)
        {
            Some((_, first)) => *first = token.min(*first),
            None => self.features.push((feature, token)),
        }
    }
}

/// The needs of every function, with those of its callees.
pub fn analyze(syntax: &Syntax, module: &Module) -> Table<Function, Needs> {
    let mut pragmas = syntax.preprocessed.pragmas.iter();
    let enables_half = pragmas.any(|pragma| pragma.extension() == Some(("cl_khr_fp16", true)));
    let mut all = Table::new(module.functions.len(), Needs::default());
    for handle in module.functions.handles() {
        let function = &module.functions[handle];
        let mut scan = Scan {
            module,
            types: &syntax.tree.types,
            function,
            enables_half,
            needs: Needs::default(),
        };
        scan.function();
        all[handle] = with_callees(scan.needs, function, &all);
    }
    all
}

fn with_callees(mut needs: Needs, function: &Function, all: &Table<Function, Needs>) -> Needs {
    let mut local = 0;
    let mut private = 0u64;
    for statement in function.statements.items() {
        let StatementKind::Call { callee, .. } = statement.kind else {
            continue;
        };
        let callee = &all[callee];
        for &(feature, token) in &callee.features {
            if needs.features.iter().all(|(known, _)| *known != feature) {
                needs.features.push((feature, token));
            }
        }
        local = callee.local_bytes.max(local);
        // Each inlined copy of a function with barriers keeps its variables apart.
        private = if callee.has_barrier {
            private.saturating_add(callee.private_bytes)
        } else {
            private.max(callee.private_bytes)
        };
        needs.has_barrier |= callee.has_barrier;
        needs.sees_groups |= callee.sees_groups;
        needs.has_program_state |= callee.has_program_state;
    }
    needs.local_bytes = needs.local_bytes.saturating_add(local);
    needs.private_bytes = needs.private_bytes.saturating_add(private);
    needs
}

struct Scan<'a> {
    module: &'a Module,
    types: &'a Types,
    function: &'a Function,
    enables_half: bool,
    needs: Needs,
}

impl Scan<'_> {
    fn function(&mut self) {
        let function = self.function;
        // A function that the driver provides may do anything.
        self.needs.sees_groups = !function.is_defined;
        self.ty(function.result, function.token);
        self.variables();
        for expr in function.exprs.items() {
            self.expr(expr);
        }
        for place in function.places.items() {
            match place.kind {
                PlaceKind::Field(..) => self.ty(place.ty, place.span.token),
                PlaceKind::Global(_) => {
                    self.ty(place.ty, place.span.token);
                    self.needs.has_program_state |=
                        place.ty.space == Space::Global && !place.ty.is_const();
                }
                PlaceKind::Deref(_) | PlaceKind::Element(..)
                    if self.enables_half && place.ty.as_scalar() == Some(Scalar::Half) =>
                {
                    self.needs.feature(Feature::Fp16, place.span.token)
                }
                _ => {}
            }
        }
        for statement in function.statements.items() {
            match statement.kind {
                StatementKind::Assembly(_) => self.needs.sees_groups = true,
                StatementKind::Builtin {
                    builtin, arguments, ..
                } => self.builtin(
                    self.module.builtins[builtin].behaviour,
                    arguments,
                    statement.span.token,
                ),
                _ => {}
            }
        }
    }

    fn variables(&mut self) {
        let types = self.types;
        for variable in self.function.variables.items() {
            if !matches!(
                variable.kind,
                VariableKind::Parameter | VariableKind::Declared
            ) {
                continue;
            }
            self.ty(variable.ty, variable.token);
            let needs = &mut self.needs;
            let size = types.stride(variable.ty);
            if variable.ty.space == Space::Local {
                let start = needs
                    .local_bytes
                    .checked_next_multiple_of(types.align(variable.ty));
                needs.local_bytes = start.unwrap_or(u64::MAX).saturating_add(size);
            } else {
                needs.private_bytes = needs.private_bytes.saturating_add(size);
            }
            needs.sees_groups |=
                types.pointee(variable.ty).unwrap_or(variable.ty).space == Space::Local;
        }
    }

    /// A literal such as `0.5` needs no fp64: without it, drivers take it as a float.
    fn expr(&mut self, expr: &Expr) {
        match expr.kind {
            ExprKind::Convert { is_cast: true, .. } | ExprKind::Vector(_) => {
                self.ty(expr.ty, expr.span.token)
            }
            ExprKind::Builtin(builtin, arguments) => {
                let behaviour = self.module.builtins[builtin].behaviour;
                if matches!(behaviour.role, Role::Convert { .. } | Role::Reinterpret) {
                    self.ty(expr.ty, expr.span.token);
                }
                self.builtin(behaviour, arguments, expr.span.token);
            }
            _ => {}
        }
    }

    fn ty(&mut self, ty: Type, token: TokenId) {
        let types = self.types;
        match types.kind(types.innermost(types.pointee(ty).unwrap_or(ty))) {
            Kind::Number(Scalar::Double, _) => self.needs.feature(Feature::Fp64, token),
            Kind::Number(Scalar::Half, lanes) if lanes > 1 || !types.is_pointer(ty) => {
                self.needs.feature(Feature::Fp16, token)
            }
            Kind::Image(..) => self.needs.feature(Feature::Images, token),
            _ => {}
        }
    }

    fn builtin(&mut self, behaviour: Behaviour, arguments: Operands, token: TokenId) {
        let types = self.types;
        let first = self.function.operands[arguments]
            .first()
            .map_or(Type::VOID, |&argument| self.function.ty(argument));
        let needs = &mut self.needs;
        match behaviour.memory {
            Memory::Element {
                is_atomic: true, ..
            } if types.pointee(first).and_then(|target| types.size(target)) == Some(8) => {
                needs.feature(Feature::Atomics64, token)
            }
            Memory::WriteImage
                if matches!(types.kind(first), Kind::Image(ImageKind::Image3d, _)) =>
            {
                needs.feature(Feature::Image3dWrites, token)
            }
            _ => {}
        }
        let is_of_sub_group = matches!(behaviour.group, Group::Sub);
        if let Some(feature) = behaviour.needs {
            let is_short = matches!(first.as_number(), Some((Scalar::Short | Scalar::Ushort, _)));
            needs.feature(
                if is_short {
                    vendors::for_shorts(feature)
                } else {
                    feature
                },
                token,
            );
        } else if is_of_sub_group {
            needs.feature(Feature::SubGroups, token);
        }
        use Role::*;
        needs.has_barrier |= behaviour.is_collective();
        needs.sees_groups |= behaviour.is_collective()
            || is_of_sub_group
            || matches!(
                behaviour.role,
                LocalId | GroupId | GlobalSize | LocalSize | GroupCount | GlobalOffset | LinearId
            );
    }
}
