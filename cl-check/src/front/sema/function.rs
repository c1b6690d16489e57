//! Declarations of functions and their parameters, and checks on the whole call graph.

use super::primary::ENABLE_HALF;
use super::scope::Meaning;
use super::{Attributes, Sema, Subject};
use crate::base::lint::Lint;
use crate::base::text::symbol::{Symbol, sym};
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, Scalar, Space, Type};
use crate::front::builtins;
use crate::front::tree::{ExprKind, Function, FunctionId, StmtKind, Storage, VarId};

/// One declarator, with what its specifiers say.
pub struct Declared {
    /// None in an abstract declarator.
    pub name: Symbol,
    pub token: TokenId,
    pub ty: Type,
    /// `typedef`, `static`, `extern` or none.
    pub storage: Symbol,
    pub is_kernel: bool,
    pub is_inline: bool,
    pub attributes: Attributes,
    /// A function's parameters, and the parentheses around them.
    pub parameters: Vec<VarId>,
    pub parens: (TokenId, TokenId),
}

impl Sema<'_> {
    pub fn parameter(&mut self, declared: &Declared) -> VarId {
        let Declared {
            name,
            token,
            mut ty,
            ..
        } = *declared;
        self.check_attributes(&declared.attributes, Subject::Other);
        if let Some(element) = self.tree.types.element(ty) {
            // In clang an array parameter without an address space is private, even where pointers are generic.
            ty = self
                .tree
                .types
                .pointer_to(if element.space == Space::Unspecified {
                    element.in_space(Space::Private)
                } else {
                    element
                });
        }
        let fault = match self.tree.types.kind(ty) {
            Kind::Void => Some(("a parameter cannot be `void`".to_owned(), None)),
            Kind::Function(_) => Some((
                "a parameter cannot be a function: OpenCL C has no function pointers".to_owned(),
                None,
            )),
            Kind::Number(Scalar::Half, 1) if !self.half_enabled => Some((
                "a `half` parameter needs the extension cl_khr_fp16".to_owned(),
                Some(ENABLE_HALF.to_owned()),
            )),
            Kind::Error => None,
            _ if !matches!(ty.space, Space::Unspecified | Space::Private) => {
                let space = ty.space.name();
                let help = format!(
                    "drop `{space}` to pass it by value, or add `*` to pass a pointer into {space} memory"
                );
                Some((
                    format!(
                        "parameter `{}` is passed by value, so it cannot have an address space",
                        self.name(name)
                    ),
                    Some(help),
                ))
            }
            _ => None,
        };
        if let Some((message, help)) = fault {
            let diagnostic = self.error(token, message);
            if let Some(help) = help {
                diagnostic.help(help);
            }
            ty = Type::ERROR;
        }
        let id = self.add_variable(name, ty.in_space(Space::Private), token, Storage::Parameter);
        if name != sym::NONE {
            self.declare(name, self.scopes.binding(Meaning::Variable(id), token));
        }
        id
    }

    pub fn declare_function(
        &mut self,
        declared: &Declared,
        signature: u32,
        defines: bool,
    ) -> FunctionId {
        self.check_function(declared, signature, defines);
        let Declared { name, token, .. } = *declared;
        let first = match self
            .scopes
            .ordinary
            .get(name)
            .map(|binding| binding.meaning)
        {
            Some(Meaning::Function(first)) => Some(first),
            _ => None,
        };
        let overloads: Vec<FunctionId> =
            std::iter::successors(first, |&id| self.tree.function(id).next_overload).collect();
        let overloadable = declared.attributes.overloadable
            || first.is_some_and(|first| self.tree.function(first).is_overloadable);
        let types = &self.tree.types;
        let signature_of =
            |id: FunctionId| &types.signatures[self.tree.function(id).signature as usize];
        let new = &types.signatures[signature as usize];
        let same = overloads
            .iter()
            .copied()
            .find(|&id| types.same_parameters(signature_of(id), new));
        let id = match same.or(first.filter(|_| !overloadable)) {
            Some(old)
                if same.is_none() || !types.compatible(signature_of(old).result, new.result) =>
            {
                let earlier = self.locate(self.tree.function(old).token);
                self.error(
                    token,
                    format!(
                        "`{}` is declared again with a different type",
                        self.name(name)
                    ),
                )
                .note("first declared here", earlier);
                self.new_function(declared, signature)
            }
            Some(old) if defines && self.tree.function(old).body.is_some() => {
                self.redefinition(token, self.tree.function(old).token);
                self.new_function(declared, signature)
            }
            Some(old) => old,
            None => {
                let id = self.new_function(declared, signature);
                match overloads.last() {
                    Some(&last) => self.tree.functions[last as usize].next_overload = Some(id),
                    None => self.declare(name, self.scopes.binding(Meaning::Function(id), token)),
                }
                id
            }
        };
        if let Some(first) = first {
            self.tree.functions[first as usize].is_overloadable |= overloadable;
        }
        self.check_linkage(declared, id);
        let function = &mut self.tree.functions[id as usize];
        function.is_static |= declared.storage == sym::STATIC;
        function.names.push(token);
        function.is_kernel |= declared.is_kernel;
        function.is_overloadable |= overloadable;
        function.is_only_inline &= declared.is_inline && declared.storage == sym::NONE;
        function.required_group_size = declared
            .attributes
            .required_group_size
            .or(function.required_group_size);
        function
            .driver_attributes
            .extend(declared.attributes.for_driver.iter().cloned());
        if defines {
            (
                function.token,
                function.signature,
                function.parameter_parens,
            ) = (token, signature, declared.parens);
            function.parameters.clone_from(&declared.parameters);
        }
        id
    }

    fn check_linkage(&mut self, declared: &Declared, id: FunctionId) {
        let function = self.tree.function(id);
        if declared.storage == sym::STATIC && !function.is_static && !function.names.is_empty() {
            let earlier = self.locate(function.token);
            let name = self.name(declared.name);
            self.error(
                declared.token,
                format!("`{name}` is `static` here, but not where it was first declared"),
            )
            .note("first declared here", earlier);
        }
    }

    fn new_function(&mut self, declared: &Declared, signature: u32) -> FunctionId {
        let Declared { name, token, .. } = *declared;
        self.tree.functions.push(Function {
            name,
            token,
            signature,
            parameters: declared.parameters.clone(),
            is_only_inline: true,
            ..Function::default()
        });
        self.tree.functions.len() as FunctionId - 1
    }

    fn check_function(&mut self, declared: &Declared, signature: u32, defines: bool) {
        let (name, token) = (self.name(declared.name), declared.token);
        let (result, variadic) = (
            self.tree.types.signatures[signature as usize].result,
            self.tree.types.signatures[signature as usize].variadic,
        );
        if name == "main" {
            self.error(token, "a function cannot be called `main` in OpenCL C");
        } else if variadic && name != "printf" {
            self.error(
                token,
                "OpenCL C has no functions with a variable number of arguments",
            );
        } else if self.function.is_some() && !defines && declared.storage == sym::STATIC {
            self.error(
                token,
                format!("`{name}` cannot be `static` inside another function"),
            );
        } else if result.space != Space::Unspecified {
            self.error(
                token,
                format!("the return type of `{name}` cannot have an address space"),
            );
        } else if result.id == Type::scalar(Scalar::Half).id && !self.half_enabled {
            self.error(token, "returning a `half` needs the extension cl_khr_fp16")
                .help(ENABLE_HALF);
        } else if matches!(
            self.tree.types.kind(result),
            Kind::Image(..) | Kind::Sampler
        ) || defines && !result.is_void() && self.tree.types.size(result).is_none()
        {
            self.error(
                token,
                format!("`{name}` cannot return `{}`", self.spell(result)),
            );
        }
        for &parameter in declared.parameters.iter().filter(|_| defines) {
            let parameter = self.tree.variable(parameter);
            if self.tree.types.size(parameter.ty).is_none() {
                self.error(
                    parameter.token,
                    format!(
                        "this parameter has the incomplete type `{}`",
                        self.spell(parameter.ty.value())
                    ),
                );
            }
        }
        let subject = if declared.is_kernel {
            Subject::Kernel
        } else {
            Subject::Helper
        };
        self.check_attributes(&declared.attributes, subject);
        if declared.is_kernel {
            self.check_kernel(declared, result);
        }
        if defines
            && !declared.attributes.overloadable
            && builtins::exists(name, self.options.standard)
            // Programs define these for the devices that lack them.
            && !builtins::vendors::has_prefix(name)
        {
            self.warn(
                Lint::ShadowedBuiltin,
                token,
                format!("`{name}` is the name of a builtin function, and some drivers refuse or rename it"),
            )
            .help("choose another name");
        }
    }

    /// Whether the call at `token` is `return f(...)` inside `f`, which optimisers turn into a loop.
    fn is_tail_call_of_itself(&self, function: usize, token: TokenId) -> bool {
        self.tree.functions[function]
            .stmts
            .clone()
            .any(|id| match self.tree.stmt(id).kind {
                StmtKind::Return(Some(value)) => {
                    self.tree.expr(value).token == token
                        && matches!(self.tree.expr(value).kind, ExprKind::Call(..))
                }
                _ => false,
            })
    }

    /// Reports recursion, and calls of functions that no driver will find.
    pub fn check_calls(&mut self) {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            New,
            Open,
            Done,
        }
        let mut visits = vec![Visit::New; self.tree.functions.len()];
        // Kernels first: recursion that none of them reaches does no harm.
        let (kernels, helpers): (Vec<usize>, Vec<usize>) =
            (0..visits.len()).partition(|&id| self.tree.functions[id].is_kernel);
        for root in kernels.into_iter().chain(helpers) {
            let mut path = if visits[root] == Visit::New {
                vec![(root, 0)]
            } else {
                continue;
            };
            visits[root] = Visit::Open;
            while let Some((caller, next)) = path.last_mut() {
                let Some(&(callee, token)) = self.tree.functions[*caller].calls.get(*next) else {
                    visits[*caller] = Visit::Done;
                    self.tree.callees_first.push(*caller as FunctionId);
                    path.pop();
                    continue;
                };
                *next += 1;
                let callee = callee as usize;
                if visits[callee] == Visit::Open {
                    let cycle = path
                        .iter()
                        .map(|step| step.0)
                        .skip_while(|&id| id != callee)
                        .take(20)
                        .chain([callee]);
                    let cycle: Vec<&str> = cycle
                        .map(|id| self.name(self.tree.functions[id].name))
                        .collect();
                    let message = format!(
                        "recursion is not allowed in OpenCL C: `{}`",
                        cycle.join("` calls `")
                    );
                    let works_in_practice = !self.tree.functions[root].is_kernel
                        || self.is_tail_call_of_itself(callee, token);
                    self.tree.functions[callee].is_recursive = true;
                    if works_in_practice {
                        self.warn(Lint::Recursion, token, message)
                    } else {
                        self.error(token, message)
                    }
                    .help("rewrite it as a loop");
                } else if visits[callee] == Visit::New {
                    visits[callee] = Visit::Open;
                    path.push((callee, 0));
                }
            }
        }
        let mut called = vec![None; self.tree.functions.len()];
        self.tree
            .functions
            .iter()
            .flat_map(|function| &function.calls)
            .for_each(|&(callee, token)| _ = called[callee as usize].get_or_insert(token));
        for (id, call) in called.into_iter().enumerate() {
            let (function, Some(call)) = (&self.tree.functions[id], call) else {
                continue;
            };
            let name = self.name(function.name);
            if function.body.is_none()
                && !builtins::exists(name, self.options.standard)
                && self.report.errors == 0
            {
                self.warn(
                    Lint::UndefinedFunction,
                    call,
                    format!("`{name}` is declared but never defined, so the build fails unless the driver provides it"),
                );
            } else if function.is_only_inline && !function.is_kernel {
                self.warn(
                    Lint::InlineWithoutStatic,
                    function.token,
                    format!(
                        "`{name}` is `inline` without `static`, so some drivers cannot link it"
                    ),
                )
                .help("write `static inline`");
            }
        }
    }
}
