//! What a function asks of the device and of the launch.

use crate::Program;
use crate::base::feature::Feature;
use crate::base::text::token::TokenId;
use crate::base::types::{Access, ImageKind, Kind, Scalar, Space, Type};
use crate::front::builtins::Role;
use crate::front::tree::{ExprKind, FunctionId, Storage};

#[derive(Clone, Default)]
pub struct Needs {
    /// Each with the first token that uses it.
    pub features: Vec<(Feature, TokenId)>,
    pub local_bytes: u64,
    pub private_bytes: u64,
    /// It can tell how the grid is divided into groups or launches.
    pub sees_groups: bool,
    has_barrier: bool,
    /// A use of a variable that keeps its value between launches.
    pub program_state: Option<TokenId>,
}

impl Needs {
    fn feature(&mut self, feature: Feature, token: TokenId) {
        if self.features.iter().all(|known| known.0 != feature) {
            self.features.push((feature, token));
        }
    }
}

impl Program<'_> {
    /// The needs of every function, with those of its callees.
    pub(crate) fn needs(&self) -> &[Needs] {
        self.needs.get_or_init(|| {
            let mut all = vec![Needs::default(); self.tree.functions.len()];
            for &id in &self.tree.callees_first {
                let mut needs = self.own_needs(id);
                let (mut local, mut private) = (0, 0);
                for callee in self
                    .tree
                    .function(id)
                    .calls
                    .iter()
                    .map(|call| &all[call.0 as usize])
                {
                    callee
                        .features
                        .iter()
                        .for_each(|&(feature, token)| needs.feature(feature, token));
                    local = callee.local_bytes.max(local);
                    // Each inlined copy of a function with barriers keeps its variables apart.
                    private = if callee.has_barrier {
                        callee.private_bytes.saturating_add(private)
                    } else {
                        callee.private_bytes.max(private)
                    };
                    needs.has_barrier |= callee.has_barrier;
                    needs.sees_groups |= callee.sees_groups;
                    needs.program_state = needs.program_state.or(callee.program_state);
                }
                needs.local_bytes = needs.local_bytes.saturating_add(local);
                needs.private_bytes = needs.private_bytes.saturating_add(private);
                all[id as usize] = needs;
            }
            all
        })
    }

    fn own_needs(&self, id: FunctionId) -> Needs {
        let (tree, function, mut needs) = (&self.tree, self.tree.function(id), Needs::default());
        // A function that the driver provides may do anything.
        needs.sees_groups = function.body.is_none()
            || function
                .stmts
                .clone()
                .any(|id| matches!(tree.stmt(id).kind, crate::front::tree::StmtKind::Asm(_)));
        self.type_needs(tree.result_type(id), function.token, &mut needs);
        for variable in function.variables.clone().map(|id| tree.variable(id)) {
            self.type_needs(variable.ty, variable.token, &mut needs);
            let size = tree.types.stride(variable.ty);
            match variable.ty.space {
                Space::Local => {
                    needs.local_bytes = needs
                        .local_bytes
                        .checked_next_multiple_of(tree.types.align(variable.ty))
                        .unwrap_or(u64::MAX)
                        .saturating_add(size)
                }
                Space::Private => needs.private_bytes = needs.private_bytes.saturating_add(size),
                _ => {}
            }
            needs.sees_groups |=
                tree.types.pointee(variable.ty).unwrap_or(variable.ty).space == Space::Local;
        }
        for id in function.exprs.clone() {
            let expr = tree.expr(id);
            match expr.kind {
                // A literal such as `0.5` needs no fp64: without it, drivers take it as a float.
                ExprKind::Cast(_) | ExprKind::Vector(_) | ExprKind::Member(..) => {
                    self.type_needs(expr.ty, expr.token, &mut needs)
                }
                ExprKind::Variable(variable)
                    if tree.variable(variable).storage == Storage::Static =>
                {
                    self.type_needs(expr.ty, expr.token, &mut needs);
                    if expr.ty.space == Space::Global && !expr.ty.is_const() {
                        needs.program_state.get_or_insert(expr.token);
                    }
                }
                ExprKind::Index(..) | ExprKind::Deref(_)
                    if expr.ty.as_scalar() == Some(Scalar::Half) && self.enables_half() =>
                {
                    needs.feature(Feature::Fp16, expr.token)
                }
                ExprKind::Builtin(builtin, arguments) => self.builtin_needs(
                    tree.builtins[builtin as usize].role,
                    id,
                    tree.list(arguments),
                    &mut needs,
                ),
                _ => {}
            }
        }
        needs
    }

    fn enables_half(&self) -> bool {
        self.preprocessed
            .pragmas
            .iter()
            .any(|pragma| pragma.extension() == Some(("cl_khr_fp16", true)))
    }

    fn type_needs(&self, ty: Type, token: TokenId, needs: &mut Needs) {
        let types = &self.tree.types;
        let target = types.innermost(types.pointee(ty).unwrap_or(ty));
        match types.kind(target) {
            Kind::Number(Scalar::Double, _) => needs.feature(Feature::Fp64, token),
            Kind::Number(Scalar::Half, lanes) if lanes > 1 || !types.is_pointer(ty) => {
                needs.feature(Feature::Fp16, token)
            }
            Kind::Image(..) => needs.feature(Feature::Images, token),
            _ => {}
        }
    }

    fn builtin_needs(&self, role: Role, call: u32, arguments: &[u32], needs: &mut Needs) {
        let (tree, token) = (&self.tree, self.tree.expr(call).token);
        let first = arguments
            .first()
            .map_or(Type::VOID, |&argument| tree.ty(argument));
        match role {
            Role::Atomic | Role::AtomicLoad
                if tree
                    .types
                    .pointee(first)
                    .and_then(|target| tree.types.size(target))
                    == Some(8) =>
            {
                needs.feature(Feature::Atomics64, token)
            }
            Role::WriteImage
                if matches!(
                    tree.types.kind(first),
                    Kind::Image(ImageKind::Image3d, Access::Write | Access::ReadWrite)
                ) =>
            {
                needs.feature(Feature::Image3dWrites, token)
            }
            Role::SubGroup | Role::SubGroupQuery => needs.feature(Feature::SubGroups, token),
            Role::Convert | Role::Reinterpret => self.type_needs(tree.ty(call), token, needs),
            _ => {}
        }
        use Role::*;
        needs.has_barrier |= role.is_collective();
        needs.sees_groups |= role.is_collective()
            || matches!(
                role,
                LocalId
                    | GroupId
                    | GlobalSize
                    | LocalSize
                    | GroupCount
                    | GlobalOffset
                    | LinearId
                    | SubGroup
                    | SubGroupQuery
            );
    }
}
