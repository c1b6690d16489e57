//! Declarations of variables, and the rules of address spaces for them.

use super::primary::ENABLE_HALF;
use super::scope::Meaning;
use super::{Declared, Sema, Subject};
use crate::base::limits;
use crate::base::options::Standard;
use crate::base::text::symbol::{Symbol, sym};
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, Scalar, Space, Type, VOLATILE};
use crate::front::tree::{ExprId, ExprKind, Storage, VarId, Variable};

impl Sema<'_> {
    pub fn add_variable(
        &mut self,
        name: Symbol,
        ty: Type,
        token: TokenId,
        storage: Storage,
    ) -> VarId {
        self.tree.variables.push(Variable {
            name,
            ty,
            token,
            storage,
            nesting: self.scopes.nesting,
            init: None,
            aligned: 0,
            addresses_taken: 0,
            reassigned: false,
            has_constant_init: false,
            undefined: false,
        });
        self.tree.variables.len() as VarId - 1
    }

    pub fn declare_variable(&mut self, declared: &Declared) -> VarId {
        let Declared {
            name,
            token,
            storage,
            ..
        } = *declared;
        let is_static = self.scopes.nesting == 0 || matches!(storage, sym::STATIC | sym::EXTERN);
        let is_sampler = matches!(self.tree.types.kind(declared.ty), Kind::Sampler);
        let space = match declared.ty.space {
            Space::Unspecified if is_static && is_sampler => Space::Constant,
            Space::Unspecified if is_static && self.has_program_scope_globals() => Space::Global,
            Space::Unspecified => Space::Private,
            written => written,
        };
        let mut ty = declared.ty.in_space(space);
        if let Some((message, help)) = self.variable_fault(declared, ty, is_static) {
            self.error(token, message).help(help);
            ty = Type::ERROR;
        }
        self.check_object_attributes(&declared.attributes, ty);
        if let Some(earlier) = self.earlier_declaration(name, ty, storage) {
            return earlier;
        }
        let id = self.add_variable(
            name,
            ty,
            token,
            if is_static {
                Storage::Static
            } else {
                Storage::Automatic
            },
        );
        let variable = &mut self.tree.variables[id as usize];
        (variable.aligned, variable.undefined) =
            (declared.attributes.aligned, storage == sym::EXTERN);
        self.declare(name, self.scopes.binding(Meaning::Variable(id), token));
        id
    }

    fn has_program_scope_globals(&self) -> bool {
        self.options
            .has_feature("__opencl_c_program_scope_global_variables")
    }

    /// The variable that this declaration repeats, where C allows that.
    fn earlier_declaration(&mut self, name: Symbol, ty: Type, storage: Symbol) -> Option<VarId> {
        let Meaning::Variable(id) = self.scopes.ordinary.get(name)?.meaning else {
            return None;
        };
        let old = self.tree.variable(id);
        let may_repeat = old.storage == Storage::Static
            && (storage == sym::EXTERN || self.scopes.nesting == 0 && old.init.is_none());
        let is_alike = ty.is_error()
            || old.ty.is_error()
            || (old.ty.space, old.ty.is_const()) == (ty.space, ty.is_const());
        (may_repeat && is_alike && self.tree.types.compatible(old.ty, ty)).then(|| {
            self.tree.variables[id as usize].undefined &= storage == sym::EXTERN;
            id
        })
    }

    fn variable_fault(
        &self,
        declared: &Declared,
        ty: Type,
        is_static: bool,
    ) -> Option<(String, &'static str)> {
        let (name, nesting, space) = (self.name(declared.name), self.scopes.nesting, ty.space);
        if ty.is_scalar_number()
            && ty.id != Type::scalar(Scalar::Half).id
            && !is_static
            && matches!(space, Space::Private)
        {
            return None;
        }
        let in_kernel = self
            .function
            .is_some_and(|function| self.tree.function(function).is_kernel);
        Some(match self.tree.types.kind(self.tree.types.innermost(ty)) {
            Kind::Error => return None,
            Kind::Void => (
                format!("variable `{name}` cannot be `void`"),
                "give it the type of the values that it holds",
            ),
            Kind::Image(..) => (
                format!("`{name}` cannot be an image"),
                "images can only be function parameters",
            ),
            Kind::Number(Scalar::Half, 1) if !self.half_enabled => (
                format!(
                    "`{name}` is `{}`, which needs the extension cl_khr_fp16",
                    self.spell(ty.value())
                ),
                ENABLE_HALF,
            ),
            Kind::Sampler
                if matches!(space, Space::Global | Space::Local)
                    || is_static
                        && !declared.ty.is_const()
                        && declared.ty.space != Space::Constant =>
            {
                (
                    format!("sampler `{name}` must be `const` or `constant`"),
                    "write `const sampler_t`",
                )
            }
            Kind::Event if space != Space::Private || is_static => (
                format!("event `{name}` must be private"),
                "declare it inside a function, with no address space",
            ),
            _ if declared.storage == sym::STATIC
                && nesting > 0
                && self.options.standard == Standard::Cl12 =>
            {
                (
                    format!("`{name}` cannot be `static` inside a function in OpenCL C 1.2"),
                    "make it a `constant` at program scope, or drop `static`",
                )
            }
            _ if is_static && space != Space::Constant && !self.has_program_scope_globals() => (
                format!("program-scope variable `{name}` must be in the `constant` address space"),
                "write `constant` before its type; `const` alone is not enough",
            ),
            _ if is_static && !matches!(space, Space::Constant | Space::Global) => (
                format!(
                    "program-scope variable `{name}` cannot be `{}`",
                    space.name()
                ),
                "make it `constant` or `global`",
            ),
            _ if is_static => return None,
            _ if matches!(space, Space::Global | Space::Generic) => (
                format!(
                    "variable `{name}` cannot itself be in the {} address space",
                    space.name()
                ),
                "drop the address space, or declare a pointer with `*`",
            ),
            _ if space != Space::Private && !in_kernel => (
                format!(
                    "{} variable `{name}` can only be declared in a kernel",
                    space.name()
                ),
                "declare it in the kernel, and pass a pointer to this function",
            ),
            _ if space != Space::Private && nesting > 1 => (
                format!(
                    "{} variable `{name}` can only be declared in the outermost block of a kernel",
                    space.name()
                ),
                "move the declaration to the top of the kernel",
            ),
            _ => return None,
        })
    }

    /// Completes a declaration with its initialiser, and the type that the initialiser gave it.
    pub fn finish_variable(&mut self, id: VarId, ty: Type, init: Option<ExprId>) {
        let Variable {
            name,
            token,
            storage,
            undefined,
            init: earlier,
            ..
        } = *self.tree.variable(id);
        let (name, ty) = (
            self.name(name),
            if self.tree.variable(id).ty.is_error() {
                Type::ERROR
            } else {
                ty
            },
        );
        let must_be_constant = storage == Storage::Static || matches!(ty.space, Space::Constant);
        let is_fixed =
            ty.is_const() && ty.flags & VOLATILE == 0 || matches!(ty.space, Space::Constant);
        let runtime_part = init
            .filter(|_| must_be_constant || is_fixed)
            .and_then(|init| self.tree.first_runtime_part(init));
        match (init, self.tree.types.size(ty)) {
            _ if ty.is_error() || undefined && init.is_none() => {}
            (_, None) => {
                _ = self.error(
                    token,
                    format!(
                        "variable `{name}` has the incomplete type `{}`",
                        self.spell(ty.value())
                    ),
                )
            }
            (_, Some(size)) if size > limits::OBJECT_BYTES => {
                _ = self.error(token, format!("variable `{name}` is too large"))
            }
            (Some(_), _) if earlier.is_some() => self.redefinition(token, token),
            (Some(_), _) if matches!(ty.space, Space::Local) => {
                self.error(
                    token,
                    format!("local variable `{name}` cannot have an initialiser"),
                )
                .help("have one work-item assign to it, then call `barrier(CLK_LOCAL_MEM_FENCE)`");
            }
            (Some(_), _)
                if matches!(self.tree.types.kind(ty), Kind::Atomic(_))
                    && ty.space != Space::Global =>
            {
                self.error(
                    token,
                    format!("atomic `{name}` can have an initialiser only in global memory"),
                )
                .help("call `atomic_init`");
            }
            (Some(init), _) if must_be_constant && self.names_sampler(init) => {
                self.error_in(
                    init,
                    format!("sampler `{name}` needs a constant, not another sampler"),
                )
                .help("combine the `CLK_` flags with `|` here");
            }
            (None, _) if matches!(ty.space, Space::Constant) && earlier.is_none() => {
                _ = self.error(
                    token,
                    format!("constant variable `{name}` must be initialised"),
                )
            }
            _ => {
                if let Some(part) = runtime_part.filter(|_| must_be_constant) {
                    self.error_in(
                        part,
                        format!("the initialiser of `{name}` must be a compile-time constant"),
                    );
                }
            }
        }
        if init.is_some() {
            let variable = &mut self.tree.variables.as_mut_slice()[id as usize];
            (variable.ty, variable.init, variable.undefined) = (ty, init, false);
            variable.has_constant_init = is_fixed && runtime_part.is_none();
        }
    }

    fn names_sampler(&self, id: ExprId) -> bool {
        let expr = self.tree.expr(id);
        matches!(
            (expr.kind, self.tree.types.kind(expr.ty)),
            (ExprKind::Variable(_), Kind::Sampler)
        )
    }

    pub fn declare_typedef(&mut self, declared: &Declared, enumeration: Option<TokenId>) {
        self.check_attributes(&declared.attributes, Subject::Typedef);
        let mut ty = declared.ty;
        if declared.attributes.aligned != 0 {
            ty.align = declared.attributes.aligned.ilog2() as u8 + 1;
        }
        if let Kind::Record(id) = self.tree.types.kind(ty) {
            let record = &mut self.tree.types.records[id as usize];
            if record.alias == sym::NONE {
                record.alias = declared.name;
            }
        }
        let binding = super::scope::Binding {
            enumeration,
            ..self.scopes.binding(Meaning::Typedef(ty), declared.token)
        };
        self.declare(declared.name, binding);
    }
}
