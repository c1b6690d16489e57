//! Calls.

use super::scope::Meaning;
use super::{Purpose, Sema, Use};
use crate::base::constant::Constant;
use crate::base::text::token::TokenId;
use crate::base::types::{Space, Type};
use crate::base::words::count;
use crate::front::builtins::{self, Memory, Overload, Role, portable};
use crate::front::tree::{ExprId, ExprKind, FunctionId};

impl Sema<'_> {
    /// A call of the name at `token`, whose `)` is at `close`.
    pub fn call(&mut self, token: TokenId, arguments: &mut [ExprId], close: TokenId) -> ExprId {
        let mut any_error = false;
        for argument in arguments.iter_mut() {
            *argument = self.value(*argument);
            any_error |= self.tree.ty(*argument).is_error();
        }
        let symbol = self.tokens[token as usize].symbol;
        let call = match self.lookup(symbol) {
            Meaning::Function(function) if !self.tree.function(function).is_overloadable => {
                self.call_function(function, token, arguments, close)
            }
            Meaning::Function(_) | Meaning::Builtin(_) if any_error => None,
            Meaning::Function(first) => self.call_overloaded(first, token, arguments, close),
            Meaning::Builtin(builtin) => self.call_builtin(builtin, token, arguments, close),
            Meaning::Variable(variable) if self.tree.variable(variable).ty.is_error() => None,
            Meaning::Unknown | Meaning::Reported => None,
            _ => {
                let hides = builtins::exists(self.name(symbol), self.options.standard);
                let declared = self
                    .scopes
                    .ordinary
                    .get(symbol)
                    .and_then(|binding| self.locate(binding.token));
                let diagnostic =
                    self.error(token, format!("`{}` is not a function", self.name(symbol)));
                if hides {
                    diagnostic.note("this declaration hides the builtin of that name", declared);
                }
                None
            }
        };
        let id = call.unwrap_or_else(|| self.invalid(token));
        self.expr_mut(id).last = close;
        id
    }

    /// Reports a callee that is unknown, before its arguments are read.
    pub fn check_callee(&mut self, token: TokenId) {
        if let Meaning::Unknown = self.lookup(self.tokens[token as usize].symbol) {
            self.unknown_name(token, Use::Function);
        }
    }

    pub(super) fn has_arity(
        &mut self,
        wanted: usize,
        token: TokenId,
        arguments: &[ExprId],
        close: TokenId,
        declared: Option<TokenId>,
    ) -> bool {
        if arguments.len() == wanted {
            return true;
        }
        let message = format!(
            "`{}` takes {}, but is given {}",
            self.spelling(token),
            count(wanted, "argument"),
            arguments.len()
        );
        let declared = declared.and_then(|token| self.locate(token));
        let diagnostic = self.error(
            arguments
                .get(wanted)
                .map_or(close, |&extra| self.tree.expr(extra).first),
            message,
        );
        if declared.is_some() {
            diagnostic.note("the function is declared here", declared);
        }
        false
    }

    fn call_function(
        &mut self,
        function: FunctionId,
        token: TokenId,
        arguments: &mut [ExprId],
        close: TokenId,
    ) -> Option<ExprId> {
        let signature =
            self.tree.types.signatures[self.tree.function(function).signature as usize].clone();
        let fixed = if signature.variadic {
            arguments.len().min(signature.parameters.len())
        } else {
            arguments.len()
        };
        if signature.result.is_error()
            || !self.has_arity(
                signature.parameters.len(),
                token,
                &arguments[..fixed],
                close,
                Some(self.tree.function(function).token),
            )
        {
            return None;
        }
        for (index, &parameter) in signature.parameters.iter().enumerate() {
            arguments[index] = self.convert(
                arguments[index],
                parameter,
                Purpose::Argument(index, Some(function)),
            );
        }
        if let (Some(caller), 0) = (self.function, self.unevaluated) {
            self.tree.functions[caller as usize]
                .calls
                .push((function, token));
        } else {
            self.tree.functions[function as usize].has_unevaluated_call = true;
        }
        let list = self.tree.add_list(arguments);
        Some(self.node(
            ExprKind::Call(function, list),
            signature.result.value(),
            Constant::None,
            token,
            arguments,
        ))
    }

    /// The user's overloads compete with those of a builtin of the same name.
    fn call_overloaded(
        &mut self,
        first: FunctionId,
        token: TokenId,
        arguments: &mut [ExprId],
        close: TokenId,
    ) -> Option<ExprId> {
        let functions: Vec<FunctionId> =
            std::iter::successors(Some(first), |&id| self.tree.function(id).next_overload)
                .collect();
        let mut owned: Vec<Vec<Type>> = functions
            .iter()
            .map(|&id| {
                self.tree.types.signatures[self.tree.function(id).signature as usize]
                    .parameters
                    .clone()
            })
            .collect();
        let mut builtin = None;
        if let Meaning::Builtin(index) = self.predefined(self.tokens[token as usize].symbol)
            && self.competes(index)
        {
            let is_replaced = |parameters: &[Type]| {
                owned.iter().any(|own| {
                    own.iter()
                        .map(|ty| ty.id)
                        .eq(parameters.iter().map(|ty| ty.id))
                })
            };
            let kept: Vec<_> = self.tree.builtins[index as usize]
                .overloads
                .iter()
                .map(Overload::parameters)
                .filter(|parameters| !is_replaced(parameters))
                .map(<[Type]>::to_vec)
                .collect();
            owned.extend(kept);
            builtin = Some(index);
        }
        let candidates: Vec<&[Type]> = owned.iter().map(Vec::as_slice).collect();
        match self.resolve(&candidates, arguments) {
            Ok(index) if index < functions.len() => {
                self.call_function(functions[index], token, arguments, close)
            }
            Ok(_) => self.call_builtin(builtin?, token, arguments, close),
            Err(tied) => {
                self.report_unresolved(token, &candidates, &tied, arguments);
                None
            }
        }
    }

    /// The program's own functions stand in for a vendor's, unless the device is known to have
    /// those.
    fn competes(&self, builtin: u32) -> bool {
        let needs = self.tree.builtins[builtin as usize].behaviour.needs;
        needs.is_none_or(|feature| self.options.device.is_some() && self.options.offers(feature))
    }

    fn call_builtin(
        &mut self,
        builtin: u32,
        token: TokenId,
        arguments: &mut [ExprId],
        close: TokenId,
    ) -> Option<ExprId> {
        let entry = &self.tree.builtins[builtin as usize];
        let result = match (entry.behaviour.role, &*entry.overloads) {
            _ if matches!(entry.behaviour.memory, Memory::Print) => {
                self.printf(token, arguments)?
            }
            (Role::Reinterpret, _) => self.reinterpret(token, arguments, close)?,
            (_, []) if entry.name.starts_with(portable::PREFIX) => {
                return self.call_by_rule(builtin, token, arguments, close);
            }
            (_, []) => self.narrow_space(token, arguments, close)?,
            _ => {
                let overload = self.builtin_overload(builtin, token, arguments, close)?;
                for (index, argument) in arguments.iter_mut().enumerate() {
                    *argument = self.convert(
                        *argument,
                        overload.types[index + 1],
                        Purpose::Argument(index, None),
                    );
                    if overload.constants & 2 << index != 0 {
                        self.integer_or_unknown(*argument, "this argument");
                    }
                }
                if let Some(call) =
                    self.spelled_out(builtin, token..close + 1, arguments, overload.result())
                {
                    return Some(call);
                }
                overload.result()
            }
        };
        Some(self.builtin_node(builtin, result, token, arguments))
    }

    pub(super) fn builtin_node(
        &mut self,
        builtin: u32,
        result: Type,
        token: TokenId,
        arguments: &[ExprId],
    ) -> ExprId {
        let list = self.tree.add_list(arguments);
        let call = self.node(
            ExprKind::Builtin(builtin, list),
            result,
            Constant::None,
            token,
            arguments,
        );
        self.expr_mut(call).has_effects |=
            !self.tree.builtins[builtin as usize].behaviour.is_pure();
        call
    }

    fn builtin_overload(
        &mut self,
        builtin: u32,
        token: TokenId,
        arguments: &[ExprId],
        close: TokenId,
    ) -> Option<Overload> {
        let mut key = [0; 7];
        key[0] = builtin;
        for (slot, &argument) in key[1..].iter_mut().zip(arguments) {
            // Constants also fit samplers, and zero fits pointers and events.
            *slot = self.tree.ty(argument).id << 2
                | u32::from(self.tree.integer(argument).is_some()) << 1
                | u32::from(self.is_null(argument));
        }
        let overloads = &self.tree.builtins[builtin as usize].overloads;
        if let [only] = **overloads {
            return self
                .has_arity(only.parameters().len(), token, arguments, close, None)
                .then_some(only);
        }
        if let Some(&index) = self
            .resolved_calls
            .get(&key)
            .filter(|_| arguments.len() < key.len())
        {
            return Some(overloads[index]);
        }
        let candidates: Vec<&[Type]> = overloads.iter().map(Overload::parameters).collect();
        match self.resolve(&candidates, arguments) {
            Ok(index) => {
                self.resolved_calls.insert(key, index);
                Some(overloads[index])
            }
            Err(tied) => {
                let overloads = overloads.clone();
                self.report_unresolved(
                    token,
                    &overloads
                        .iter()
                        .map(Overload::parameters)
                        .collect::<Vec<_>>(),
                    &tied,
                    arguments,
                );
                None
            }
        }
    }

    /// `as_type`
    fn reinterpret(
        &mut self,
        token: TokenId,
        arguments: &[ExprId],
        close: TokenId,
    ) -> Option<Type> {
        let name = self.spelling(token);
        let to = builtins::reinterpretation(name, &mut self.tree.types)
            .filter(|_| self.has_arity(1, token, arguments, close, None))?;
        let from = self.tree.ty(arguments[0]);
        if self.tree.types.size(from) != self.tree.types.size(to) {
            self.error(
                token,
                format!(
                    "`{name}` keeps the bits, so it needs a value of {} bytes, not `{}`",
                    self.tree.types.stride(to),
                    self.spell(from.value())
                ),
            )
            .help(format!(
                "to convert the value, write `convert_{}`",
                &name[3..]
            ));
        }
        Some(to)
    }

    /// `to_global`, `to_local` and `to_private`
    fn narrow_space(
        &mut self,
        token: TokenId,
        arguments: &[ExprId],
        close: TokenId,
    ) -> Option<Type> {
        let name = self.spelling(token);
        let space = [Space::Global, Space::Local, Space::Private]
            .into_iter()
            .find(|space| name.ends_with(space.name()))
            .filter(|_| self.has_arity(1, token, arguments, close, None))?;
        let target = self
            .tree
            .types
            .pointee(self.tree.ty(arguments[0]))
            .filter(|target| target.space != Space::Constant);
        if target.is_none() {
            self.error_in(
                arguments[0],
                format!(
                    "`{name}` needs a generic pointer, not `{}`",
                    self.spell_type_of(arguments[0])
                ),
            );
        }
        Some(self.tree.types.pointer_to(target?.in_space(space)))
    }
}
