//! The typed tree, in flat arenas. Every implicit conversion is a node.

use crate::base::constant::Constant;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::text::symbol::Symbol;
use crate::base::text::token::TokenId;
use crate::base::types::{RecordId, Type, Types};
use crate::front::builtins::{Behaviour, Builtin};
use std::collections::BTreeMap;

pub type ExprId = u32;
pub type StmtId = u32;
pub type VarId = u32;
pub type FunctionId = u32;

/// A run of ids in `Tree::lists`.
#[derive(Clone, Copy, Default)]
pub struct List {
    pub start: u32,
    pub len: u32,
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    Error,
    /// A number, a character, an enum constant or a `sizeof`: its value is its constant.
    Literal,
    /// A constant of the implementation, such as `FLT_MAX`; its token has the name.
    Named,
    /// Adjacent string literals, from the expression's first token to its last.
    String,
    Variable(VarId),
    Unary(UnaryOp, ExprId),
    /// `++` or `--`.
    Step {
        target: ExprId,
        op: BinaryOp,
        postfix: bool,
    },
    AddressOf(ExprId),
    /// An array used as a pointer to its first element.
    Decay(ExprId),
    Deref(ExprId),
    /// A pointer and an index, in that order.
    Index(ExprId, ExprId),
    /// A vector and an index.
    Lane(ExprId, ExprId),
    /// A struct or union, and the index of a field.
    Member(ExprId, u32),
    /// Its token has the components.
    Swizzle(ExprId),
    /// In pointer arithmetic, the pointer is on the left.
    Binary(BinaryOp, ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// `+=` and its kind. The operation has the type of the converted right side, except in shifts.
    Update(BinaryOp, ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    Comma(ExprId, ExprId),
    /// An implicit conversion.
    Convert(ExprId),
    Cast(ExprId),
    /// A vector literal with several parts.
    Vector(List),
    Call(FunctionId, List),
    /// An index into `Tree::builtins`.
    Builtin(u32, List),
    /// A braced initialiser: a run of `Tree::initializers`.
    Aggregate(List),
    /// A compound literal, as an unnamed variable with an initialiser.
    Temporary(VarId),
    /// A statement expression.
    Block(StmtId),
}

#[derive(Clone, Copy)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub constant: Constant,
    /// The token that messages point at: an operator, a name or a literal.
    pub token: TokenId,
    pub first: TokenId,
    pub last: TokenId,
    pub height: u16,
    pub is_lvalue: bool,
    pub parenthesized: bool,
    /// It or an operand may change a variable or memory.
    pub has_effects: bool,
    /// A driver may fold it to another value than `constant`: it holds float arithmetic, or a
    /// constant that the implementation chooses.
    pub is_driver_dependent: bool,
}

/// One value in a braced initialiser.
#[derive(Clone, Copy)]
pub struct Initializer {
    /// The field and element indices that lead to its place.
    pub path: List,
    pub value: ExprId,
}

#[derive(Clone, Copy)]
pub struct Loop {
    pub init: Option<StmtId>,
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: StmtId,
    /// False for `do`.
    pub tests_first: bool,
    /// The count that `opencl_unroll_hint` gives, 0 for none.
    pub unroll_hint: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum StmtKind {
    Empty,
    Expr(ExprId),
    Declare(List),
    Block(List),
    If(ExprId, StmtId, Option<StmtId>),
    Loop(Loop),
    Switch(ExprId, StmtId),
    /// The least and greatest value of a `case`, or none for `default`.
    Case(Option<(ExprId, ExprId)>, StmtId),
    Label(Symbol, StmtId),
    Goto(Symbol),
    Break,
    Continue,
    Return(Option<ExprId>),
    /// Inline assembly, with its operands.
    Asm(List),
}

#[derive(Clone, Copy)]
pub struct Stmt {
    pub kind: StmtKind,
    /// Its first token.
    pub token: TokenId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    /// At program scope, or `static`.
    Static,
    Parameter,
    Automatic,
}

pub struct Variable {
    pub name: Symbol,
    /// Always has an address space.
    pub ty: Type,
    pub token: TokenId,
    pub storage: Storage,
    /// The blocks around its declaration.
    pub nesting: u32,
    pub init: Option<ExprId>,
    /// The alignment that its attributes ask for, or 0.
    pub aligned: u64,
    /// How often its address is taken, or an array in it is used as a pointer and not just indexed.
    pub addresses_taken: u32,
    /// Assigned to somewhere, other than by its initialiser.
    pub reassigned: bool,
    /// It is read-only, and its initialiser is known before the program runs.
    pub has_constant_init: bool,
    /// Declared `extern`, and not defined so far.
    pub undefined: bool,
}

#[derive(Default)]
pub struct Function {
    pub name: Symbol,
    /// Its name in the definition, or else in the first declaration.
    pub token: TokenId,
    /// An index into the signatures.
    pub signature: u32,
    pub parameters: Vec<VarId>,
    pub body: Option<StmtId>,
    /// The tokens of each declaration, the definition included.
    pub declarations: Vec<std::ops::Range<TokenId>>,
    /// Its name in each declaration.
    pub names: Vec<TokenId>,
    /// The tokens of the definition.
    pub tokens: std::ops::Range<TokenId>,
    /// The `(` and `)` around the definition's parameters.
    pub parameter_parens: (TokenId, TokenId),
    /// The expressions, statements and variables that were made for the definition.
    pub exprs: std::ops::Range<ExprId>,
    pub stmts: std::ops::Range<StmtId>,
    pub variables: std::ops::Range<VarId>,
    /// The functions that it calls, each with the token of a call.
    pub calls: Vec<(FunctionId, TokenId)>,
    /// The next function of the same name.
    pub next_overload: Option<FunctionId>,
    pub required_group_size: Option<[u64; 3]>,
    /// The attributes that matter only to the driver, as token ranges.
    pub driver_attributes: Vec<String>,
    pub is_kernel: bool,
    pub is_static: bool,
    pub is_overloadable: bool,
    /// Every declaration says `inline`, and none `static` or `extern`.
    pub is_only_inline: bool,
    /// Some call of it is in no function's `calls`, as under `sizeof`.
    pub has_unevaluated_call: bool,
    pub has_goto: bool,
    pub is_recursive: bool,
}

#[derive(Clone, Copy)]
pub struct Enumerator {
    pub name: Symbol,
    pub value: i64,
    pub ty: Type,
}

/// The text that a driver gets in place of a pragma.
pub struct Rewording {
    /// The pragma's position among all of them.
    pub pragma: usize,
    pub text: String,
}

/// The text that a driver gets in place of some tokens, or before one if the range is empty.
pub struct Respelling {
    pub tokens: std::ops::Range<TokenId>,
    pub text: String,
}

/// The pragmas on float arithmetic that are in force from one token on.
pub struct FloatMode {
    pub from: TokenId,
    pub pragmas: Vec<String>,
}

pub struct Tree {
    pub types: Types,
    pub exprs: Vec<Expr>,
    pub stmts: Vec<Stmt>,
    pub lists: Vec<u32>,
    pub initializers: Vec<Initializer>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// Every function, each after those that it calls.
    pub callees_first: Vec<FunctionId>,
    pub builtins: Vec<Builtin>,
    /// Records in the order in which they were completed, so that each follows those that it holds.
    pub record_order: Vec<RecordId>,
    pub enumerators: Vec<Enumerator>,
    /// Each token that names an enum constant, or an enum type, with the constant that it brings in.
    pub enumerator_uses: Vec<(TokenId, u32)>,
    /// The second `long` of each `long long`, and each literal with the suffix `ll`.
    pub long_longs: Vec<TokenId>,
    /// The tokens of each `_Generic` that are not its chosen branch.
    pub unselected: Vec<std::ops::Range<TokenId>>,
    /// Tokens that a driver gets another text for.
    pub respelled: Vec<Respelling>,
    /// In the order of the pragmas.
    pub reworded_pragmas: Vec<Rewording>,
    /// In the order of the source.
    pub float_modes: Vec<FloatMode>,
    /// The pragmas before each loop, by its first token.
    pub loop_hints: BTreeMap<TokenId, Vec<String>>,
    /// The first thing that a driver may act on in ways that the checker does not model.
    pub unmodelled: Option<TokenId>,
}

impl Tree {
    pub fn new() -> Self {
        Self {
            types: Types::new(),
            exprs: Vec::new(),
            stmts: Vec::new(),
            lists: Vec::new(),
            initializers: Vec::new(),
            variables: Vec::new(),
            functions: Vec::new(),
            callees_first: Vec::new(),
            builtins: Vec::new(),
            record_order: Vec::new(),
            enumerators: Vec::new(),
            enumerator_uses: Vec::new(),
            long_longs: Vec::new(),
            unselected: Vec::new(),
            respelled: Vec::new(),
            reworded_pragmas: Vec::new(),
            float_modes: Vec::new(),
            loop_hints: BTreeMap::new(),
            unmodelled: None,
        }
    }

    #[inline(always)]
    pub fn expr(&self, id: ExprId) -> &Expr {
        &self.exprs.as_slice()[id as usize]
    }

    #[inline(always)]
    pub fn ty(&self, id: ExprId) -> Type {
        self.expr(id).ty
    }

    #[inline(always)]
    pub fn stmt(&self, id: StmtId) -> &Stmt {
        &self.stmts.as_slice()[id as usize]
    }

    #[inline(always)]
    pub fn variable(&self, id: VarId) -> &Variable {
        &self.variables.as_slice()[id as usize]
    }

    #[inline(always)]
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions.as_slice()[id as usize]
    }

    pub fn list(&self, list: List) -> &[u32] {
        &self.lists[list.start as usize..(list.start + list.len) as usize]
    }

    pub fn initializers(&self, list: List) -> &[Initializer] {
        &self.initializers[list.start as usize..(list.start + list.len) as usize]
    }

    pub fn add_list(&mut self, ids: &[u32]) -> List {
        let start = self.lists.len() as u32;
        self.lists.extend_from_slice(ids);
        List {
            start,
            len: ids.len() as u32,
        }
    }

    pub fn result_type(&self, function: FunctionId) -> Type {
        self.types.signatures[self.function(function).signature as usize].result
    }

    #[inline(always)]
    pub fn integer(&self, id: ExprId) -> Option<i64> {
        if let Constant::Integer(value) = self.expr(id).constant {
            Some(value)
        } else {
            None
        }
    }

    /// The behaviour of the builtin that the expression calls, and its arguments.
    #[inline(always)]
    pub fn builtin_call(&self, id: ExprId) -> Option<(Behaviour, &[ExprId])> {
        match self.expr(id).kind {
            ExprKind::Builtin(builtin, arguments) => Some((
                self.builtins[builtin as usize].behaviour,
                self.list(arguments),
            )),
            _ => None,
        }
    }

    /// The object that an lvalue is a field or a component of.
    pub fn whole_object(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Member(whole, _) | ExprKind::Swizzle(whole) | ExprKind::Lane(whole, _) =
            self.expr(id).kind
        {
            id = whole;
        }
        id
    }

    /// The expression under any implicit conversions.
    pub fn unconverted(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Convert(inner) = self.expr(id).kind {
            id = inner;
        }
        id
    }

    /// The variable that an lvalue is, or is a field, lane or element of.
    pub fn root_variable(&self, mut id: ExprId) -> Option<VarId> {
        loop {
            id = match self.expr(id).kind {
                ExprKind::Variable(variable) | ExprKind::Temporary(variable) => {
                    return Some(variable);
                }
                ExprKind::Member(whole, _)
                | ExprKind::Swizzle(whole)
                | ExprKind::Lane(whole, _) => whole,
                ExprKind::Index(pointer, _) | ExprKind::Deref(pointer) => {
                    match self.expr(pointer).kind {
                        ExprKind::Decay(array) => array,
                        _ => return None,
                    }
                }
                _ => return None,
            }
        }
    }

    /// Calls `visit` with each operand, in the order of the source. A statement expression has none.
    pub fn for_each_operand(&self, id: ExprId, visit: &mut dyn FnMut(ExprId)) {
        use ExprKind::*;
        match self.expr(id).kind {
            Error | Literal | Named | String | Variable(_) | Block(_) => {}
            Unary(_, a)
            | Step { target: a, .. }
            | AddressOf(a)
            | Decay(a)
            | Deref(a)
            | Member(a, _)
            | Swizzle(a)
            | Convert(a)
            | Cast(a) => visit(a),
            Index(a, b)
            | Lane(a, b)
            | Binary(_, a, b)
            | Assign(a, b)
            | Update(_, a, b)
            | Comma(a, b) => {
                visit(a);
                visit(b);
            }
            Conditional(a, b, c) => [a, b, c].into_iter().for_each(visit),
            Vector(list) | Call(_, list) | Builtin(_, list) => {
                self.list(list).iter().for_each(|&operand| visit(operand))
            }
            Aggregate(list) => self
                .initializers(list)
                .iter()
                .for_each(|entry| visit(entry.value)),
            Temporary(variable) => self.variable(variable).init.into_iter().for_each(visit),
        }
    }

    /// `function` and every function that it calls, directly or not.
    pub fn reachable(&self, function: FunctionId) -> Vec<FunctionId> {
        let (mut found, mut next) = (vec![function], 0);
        let mut seen = std::collections::BTreeSet::new();
        while next < found.len() {
            for &(callee, _) in &self.function(found[next]).calls {
                if callee != function && seen.insert(callee) {
                    found.push(callee);
                }
            }
            next += 1;
        }
        found
    }
}
