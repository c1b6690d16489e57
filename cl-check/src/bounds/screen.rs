//! Finds what no guard can make safe.

use crate::Program;
use crate::base::types::{Kind, Space, Type};
use crate::front::builtins::Role;
use crate::front::literal;
use crate::front::sema::printf;
use crate::front::tree::{ExprId, ExprKind, FunctionId, StmtKind, Storage};
use crate::program::Hazard;

/// The largest object that can be read or written through a pointer as a whole.
pub const LARGEST_ACCESS: u64 = 4096;

impl Program<'_> {
    /// What keeps `kernel` from a safe launch, if anything does.
    pub(super) fn hazard(&self, kernel: FunctionId, functions: &[FunctionId]) -> Option<Hazard> {
        let pointers = &self.analysis().pointers;
        for &parameter in &self.tree.function(kernel).parameters {
            let variable = self.tree.variable(parameter);
            let is_const = self.tree.types.pointee(variable.ty).is_some_and(|target| {
                target.space == Space::Constant
                    || target.is_const() && target.space == Space::Global
            });
            if let Some(token) = pointers.written_at(parameter).filter(|_| is_const) {
                return Some((
                    token,
                    format!(
                        "it writes to `{}`, which is read-only, by casting `const` away",
                        self.name(variable.name)
                    ),
                ));
            }
        }
        let has_group_memory = |id: &&FunctionId| {
            self.tree.function(**id).variables.clone().any(|id| {
                matches!(
                    self.tree.variable(id).ty.space,
                    Space::Local | Space::Constant
                ) && self.tree.variable(id).storage == Storage::Automatic
            })
        };
        if let Some(&callee) = functions[1..]
            .iter()
            .find(|id| self.tree.function(**id).is_kernel && has_group_memory(id))
        {
            let callee = self.tree.function(callee);
            return Some((
                callee.token,
                format!(
                    "it calls the kernel `{}`, whose `local` or `constant` variables each driver treats its own way",
                    self.name(callee.name)
                ),
            ));
        }
        if let Some(token) = self.needs()[kernel as usize].program_state {
            return Some((
                token,
                "it uses a program-scope `global` variable, which its guarded copy would not share"
                    .to_owned(),
            ));
        }
        functions.iter().find_map(|&id| {
            self.hazards
                .get_or_init(|| vec![Default::default(); self.tree.functions.len()])[id as usize]
                .get_or_init(|| self.function_hazard(id))
                .clone()
        })
    }

    fn function_hazard(&self, id: FunctionId) -> Option<Hazard> {
        let (tree, function) = (&self.tree, self.tree.function(id));
        let hazard = |token, what: &str| Some((token, what.to_owned()));
        if function.body.is_none() {
            return hazard(
                function.token,
                &format!(
                    "it calls `{}`, which is not defined here",
                    self.name(function.name)
                ),
            );
        } else if function.is_recursive {
            return hazard(
                function.token,
                &format!("`{}` is recursive", self.name(function.name)),
            );
        } else if let Some(token) = self.analysis().pointers.dangling[id as usize] {
            return hazard(
                token,
                &format!("a pointer to `{}` can outlive it", self.spelling(token)),
            );
        }
        let has_collective = self.analysis().uniformity.functions[id as usize].has_collective;
        for statement in function.stmts.clone().map(|id| tree.stmt(id)) {
            match statement.kind {
                StmtKind::Asm(_) => return hazard(statement.token, "it has inline assembly"),
                StmtKind::Goto(_) if has_collective => {
                    return hazard(statement.token, "it mixes `goto` and barriers");
                }
                StmtKind::Switch(_, body) if self.has_buried_case(body) => {
                    return hazard(
                        statement.token,
                        "a `case` of this `switch` lies inside another statement",
                    );
                }
                _ => {}
            }
        }
        let mut variables = function.variables.clone().map(|id| tree.variable(id));
        if let Some(variable) = variables.find(|variable| {
            self.keeps_pointer_in_memory(variable.ty)
                || tree.types.is_pointer(variable.ty)
                    && !matches!(variable.ty.space, Space::Private)
        }) {
            return hazard(
                variable.token,
                &format!(
                    "`{}` keeps a pointer in memory, where its bounds are lost",
                    self.name(variable.name)
                ),
            );
        }
        let (mut next, end) = (function.exprs.start, function.exprs.end);
        while next < end {
            if let Some(what) = self.expr_hazard(next, has_collective) {
                return hazard(tree.expr(next).token, what);
            }
            next += 1;
        }
        None
    }

    fn has_buried_case(&self, body: u32) -> bool {
        let mut found = !matches!(self.tree.stmt(body).kind, StmtKind::Block(_))
            && self.tree.has_case(body, false);
        self.tree.for_each_child(body, &mut |mut item| {
            while let StmtKind::Case(_, inner) = self.tree.stmt(item).kind {
                item = inner;
            }
            found |= self.tree.has_case(item, false);
        });
        found
    }

    fn keeps_pointer_in_memory(&self, ty: Type) -> bool {
        ty.as_number().is_none()
            && self
                .tree
                .types
                .holds_pointer(self.tree.types.pointee(ty).unwrap_or(ty))
    }

    fn expr_hazard(&self, id: ExprId, has_collective: bool) -> Option<&'static str> {
        let (tree, types, expr) = (&self.tree, &self.tree.types, self.tree.expr(id));
        match expr.kind {
            ExprKind::Literal | ExprKind::Error | ExprKind::Binary(..) => None,
            _ if self.keeps_pointer_in_memory(expr.ty) => {
                Some("it keeps a pointer in memory, where its bounds are lost")
            }
            ExprKind::Variable(variable) if tree.variable(variable).undefined => {
                Some("it uses a variable that is not defined here")
            }
            ExprKind::Variable(variable)
                if tree.variable(variable).storage == Storage::Static
                    && types.is_pointer(expr.ty) =>
            {
                Some("it reads a pointer from memory, where its bounds are lost")
            }
            ExprKind::Cast(operand) | ExprKind::Convert(operand) => {
                match (types.pointee(tree.ty(operand)), types.pointee(expr.ty)) {
                    (None, Some(_)) if !tree.is_null_pointer(operand) => {
                        Some("it makes a pointer from an integer")
                    }
                    (Some(from), Some(to))
                        if !to.space.includes(from.space) && !tree.is_null_pointer(operand) =>
                    {
                        Some("it casts a generic pointer to a named address space")
                    }
                    (Some(from), Some(to))
                        if matches!(types.kind(from), Kind::Event)
                            != matches!(types.kind(to), Kind::Event) =>
                    {
                        Some("it reinterprets an event")
                    }
                    (None, None)
                        if matches!(types.kind(expr.ty), Kind::Sampler)
                            && tree.sampler_bits(id).is_none() =>
                    {
                        Some("it makes a sampler at run time")
                    }
                    _ => None,
                }
            }
            ExprKind::Index(pointer, _) | ExprKind::Deref(pointer)
                if types.stride(expr.ty) > LARGEST_ACCESS
                    && tree.indexed_array(pointer).is_none() =>
            {
                Some("it reaches an object of more than 4096 bytes through a pointer")
            }
            ExprKind::Decay(place) if !tree.expr(place).is_lvalue => {
                Some("it points into a temporary value")
            }
            ExprKind::Block(_) if has_collective => {
                Some("it mixes statement expressions and barriers")
            }
            ExprKind::Block(_) if types.is_pointer(expr.ty) => {
                Some("a statement expression yields a pointer")
            }
            ExprKind::Builtin(builtin, arguments) => match tree.builtins[builtin as usize].role {
                Role::SpaceQuery => Some("it asks for the address space of a generic pointer"),
                Role::Reinterpret if types.is_pointer(tree.ty(tree.list(arguments)[0])) => {
                    Some("it reinterprets a pointer")
                }
                Role::Printf if !self.is_harmless_printf(tree.list(arguments)) => {
                    Some("this `printf` may read a string or an argument that is not there")
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn string_literal(&self, id: ExprId) -> Option<String> {
        let ExprKind::Decay(array) = self.tree.expr(self.tree.unconverted(id)).kind else {
            return None;
        };
        let expr =
            Some(self.tree.expr(array)).filter(|expr| matches!(expr.kind, ExprKind::String))?;
        let parts = (expr.first..=expr.last)
            .map(|token| self.spelling(token))
            .filter(|text| text.starts_with('"'));
        Some(
            parts
                .map(|text| {
                    String::from_utf8_lossy(&literal::unescape(text).unwrap_or_default())
                        .into_owned()
                })
                .collect(),
        )
    }

    fn is_harmless_printf(&self, arguments: &[ExprId]) -> bool {
        let Some(Ok(wanted)) = self
            .string_literal(arguments[0])
            .map(|format| printf::conversions(&format))
        else {
            return false;
        };
        let fits = |(conversion, &value): (&printf::Conversion, &ExprId)| match conversion.letter {
            's' => self.string_literal(value).is_some(),
            _ => self.tree.ty(value).as_number().map_or(1, |number| number.1) == conversion.lanes,
        };
        wanted.len() < arguments.len() && wanted.iter().zip(&arguments[1..]).all(fits)
    }
}

impl crate::front::tree::Tree {
    /// Whether the expression is the constant 0 under any number of casts.
    pub fn is_null_pointer(&self, id: ExprId) -> bool {
        match self.expr(id).kind {
            ExprKind::Cast(inner) | ExprKind::Convert(inner)
                if self.types.is_pointer(self.ty(id)) =>
            {
                self.is_null_pointer(inner)
            }
            _ => self.integer(id) == Some(0),
        }
    }
}
