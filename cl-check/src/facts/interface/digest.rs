//! A number for all that a kernel computes, to tell whether two sets of macros give the same
//! kernel.
//!
//! It covers the tokens of the kernel and its helpers. What those name elsewhere shows in the types
//! and the values of their expressions.

use super::layout::mix;
use crate::base::constant::Constant;
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, Type};
use crate::front::syntax::Syntax;
use crate::front::tree::{ExprId, ExprKind, FunctionId, Storage, VarId};
use std::collections::BTreeMap;
use std::ops::Range;

/// Remembers the parts that several kernels share.
pub struct Digests<'a> {
    syntax: &'a Syntax,
    functions: BTreeMap<FunctionId, u64>,
    variables: BTreeMap<VarId, u64>,
    /// By the type's id; 0 where it is not known yet.
    types: Vec<u64>,
}

fn with_text(mut hash: u64, text: &str) -> u64 {
    let mut rest = text.as_bytes();
    while let [byte, after @ ..] = rest {
        hash = (hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
        rest = after;
    }
    mix(hash, 0)
}

impl<'a> Digests<'a> {
    pub fn new(syntax: &'a Syntax) -> Self {
        Self {
            syntax,
            functions: BTreeMap::new(),
            variables: BTreeMap::new(),
            types: Vec::new(),
        }
    }

    pub fn kernel(&mut self, kernel: FunctionId) -> u64 {
        let mut hash = 0;
        for id in self.syntax.tree.reachable(kernel) {
            hash = mix(hash, self.function(id));
        }
        hash
    }

    fn function(&mut self, id: FunctionId) -> u64 {
        if let Some(&known) = self.functions.get(&id) {
            return known;
        }
        let tree = &self.syntax.tree;
        let function = tree.function(id);
        let mut hash = self.tokens(function.tokens.clone());
        hash = mix(hash, self.ty(tree.result_type(id)));
        for size in function.required_group_size.unwrap_or_default() {
            hash = mix(hash, size);
        }
        let parameters = function.parameters.iter().copied();
        for variable in parameters.chain(function.variables.clone()) {
            hash = mix(hash, self.ty(tree.variable(variable).ty));
        }
        for expr in function.exprs.clone() {
            hash = mix(hash, self.node(expr));
        }
        self.functions.insert(id, hash);
        hash
    }

    fn tokens(&self, tokens: Range<TokenId>) -> u64 {
        let mut hash = 0;
        for token in tokens {
            hash = with_text(hash, self.syntax.spelling(token));
        }
        hash
    }

    /// Without its operands.
    fn node(&mut self, id: ExprId) -> u64 {
        let tree = &self.syntax.tree;
        let expr = tree.expr(id);
        let value = match (expr.constant, expr.kind) {
            (Constant::Integer(bits), _) => bits as u64,
            (Constant::Float(value), _) => value.to_bits(),
            (_, ExprKind::Variable(id)) if tree.variable(id).storage == Storage::Static => {
                self.initial_value(id)
            }
            _ => 0,
        };
        mix(self.ty(expr.ty), value)
    }

    fn initial_value(&mut self, variable: VarId) -> u64 {
        let tree = &self.syntax.tree;
        let Some(init) = tree.variable(variable).init else {
            return 0;
        };
        if let Some(&known) = self.variables.get(&variable) {
            return known;
        }
        // It may hold its own address.
        self.variables.insert(variable, 0);
        let mut hash = self.tokens(tree.expr(init).first..tree.expr(init).last + 1);
        let mut pending = vec![init];
        while let Some(id) = pending.pop() {
            hash = mix(hash, self.node(id));
            tree.for_each_operand(id, &mut |operand| pending.push(operand));
        }
        self.variables.insert(variable, hash);
        hash
    }

    fn ty(&mut self, ty: Type) -> u64 {
        let index = ty.id as usize;
        if ty.is_number() {
            return index as u64;
        } else if self.types.len() <= index {
            self.types.resize(index + 1, 0);
        }
        if self.types[index] == 0 {
            // A struct may point to itself.
            self.types[index] = 1;
            self.types[index] = self.derived_type(ty);
        }
        self.types[index]
    }

    fn derived_type(&mut self, ty: Type) -> u64 {
        let types = &self.syntax.tree.types;
        let mut hash = with_text(0, &types.spell(ty.value(), &self.syntax.text.names));
        match types.kind(ty) {
            Kind::Pointer(inner) | Kind::Array(inner, _) => hash = mix(hash, self.ty(inner)),
            Kind::Record(id) => {
                let record = &types.records[id as usize];
                hash = mix(hash, record.size);
                for field in &record.fields {
                    hash = with_text(hash, self.syntax.name(field.name));
                    hash = mix(mix(hash, field.offset), self.ty(field.ty));
                }
            }
            _ => {}
        }
        hash
    }
}
