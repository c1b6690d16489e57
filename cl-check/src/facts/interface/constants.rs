//! The macros and enum constants that a kernel uses.

use crate::base::constant::Constant;
use crate::base::text::symbol::Symbol;
use crate::base::text::token::TokenId;
use crate::base::types::Scalar;
use crate::front::syntax::Syntax;
use crate::front::tree::FunctionId;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

/// The value of a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstantValue {
    /// Of an integer type.
    Integer(i128),
    /// Of a floating-point type.
    Float(f64),
}

/// A macro or enum constant with a number for its value.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelConstant {
    /// Its name.
    pub name: String,
    /// Its type.
    pub scalar: Scalar,
    /// Its value.
    pub value: ConstantValue,
}

/// The entries whose token lies in `tokens`, of a list that is sorted by token.
fn within<'a, T>(
    sorted: &'a [T],
    tokens: &Range<TokenId>,
    token: impl Fn(&T) -> TokenId,
) -> &'a [T] {
    &sorted[sorted.partition_point(|entry| token(entry) < tokens.start)
        ..sorted.partition_point(|entry| token(entry) < tokens.end)]
}

/// The values of a program's macros, worked out when a kernel first asks.
#[derive(Default)]
pub struct Constants(OnceLock<BTreeMap<(TokenId, TokenId), (Scalar, Constant)>>);

impl Constants {
    /// The constants that a kernel, its helpers and its parameters' types use, by name.
    pub fn of(&self, syntax: &Syntax, kernel: FunctionId) -> Vec<KernelConstant> {
        let tree = &syntax.tree;
        let mut regions: Vec<Range<TokenId>> = tree
            .reachable(kernel)
            .into_iter()
            .flat_map(|id| tree.function(id).declarations.clone())
            .collect();
        let mut records: Vec<_> = tree
            .function(kernel)
            .parameters
            .iter()
            .map(|&id| tree.variable(id).ty)
            .map(|ty| tree.types.pointee(ty).unwrap_or(ty))
            .collect();
        while let Some(ty) = records.pop() {
            if let Some(record) = tree
                .types
                .record(tree.types.innermost(ty))
                .filter(|record| !regions.contains(&record.tokens))
            {
                regions.push(record.tokens.clone());
                records.extend(record.fields.iter().map(|field| field.ty));
            }
        }
        let mut found: BTreeMap<&str, (Scalar, Constant)> = BTreeMap::new();
        let mut add = |name: Symbol, scalar, constant| {
            _ = found.entry(syntax.name(name)).or_insert((scalar, constant))
        };
        for tokens in &regions {
            for &(_, index) in within(&tree.enumerator_uses, tokens, |entry| entry.0) {
                let constant = tree.enumerators[index as usize];
                add(
                    constant.name,
                    constant.ty.as_scalar().unwrap_or(Scalar::Int),
                    Constant::Integer(constant.value),
                );
            }
            for used in within(&syntax.preprocessed.macro_uses, tokens, |used| {
                used.end.saturating_sub(1)
            }) {
                if let Some(&(scalar, constant)) =
                    self.by_tokens(syntax).get(&(used.first, used.end))
                {
                    add(used.name, scalar, constant);
                }
            }
        }
        let value = |scalar: Scalar, constant| match constant {
            Constant::Float(value) => ConstantValue::Float(value),
            Constant::Integer(bits) => ConstantValue::Integer(scalar.value(bits)),
            Constant::None => ConstantValue::Integer(0),
        };
        found
            .into_iter()
            .map(|(name, (scalar, constant))| KernelConstant {
                name: name.to_owned(),
                scalar,
                value: value(scalar, constant),
            })
            .collect()
    }

    /// The constant expressions that are exactly the tokens of some macro's use.
    fn by_tokens(&self, syntax: &Syntax) -> &BTreeMap<(TokenId, TokenId), (Scalar, Constant)> {
        self.0.get_or_init(|| {
            let mut found = BTreeMap::new();
            for expr in
                syntax.tree.exprs.iter().filter(|expr| {
                    expr.constant.is_known() && syntax.token(expr.token).expansion != 0
                })
            {
                let Some(scalar) = expr
                    .ty
                    .as_scalar()
                    .filter(|_| !matches!(expr.kind, crate::front::tree::ExprKind::Convert(_)))
                else {
                    continue;
                };
                // Parentheses around the use are part of the expression, but not of the macro.
                let (mut first, mut last) = (expr.first, expr.last);
                loop {
                    found.insert((first, last + 1), (scalar, expr.constant));
                    let parens = (
                        crate::base::text::symbol::sym::L_PAREN,
                        crate::base::text::symbol::sym::R_PAREN,
                    );
                    if !expr.parenthesized
                        || first + 1 >= last
                        || (syntax.token(first).symbol, syntax.token(last).symbol) != parens
                    {
                        break;
                    }
                    (first, last) = (first + 1, last - 1);
                }
            }
            found
        })
    }
}
