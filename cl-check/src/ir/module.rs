//! Functions, their variables, and the module that holds them.

use super::{
    Block, Case, Expr, ExprKind, Operands, Part, Place, PlaceKind, Statement, StatementKind,
};
use crate::base::handle::{Arena, Handle};
use crate::base::text::symbol::{Symbol, sym};
use crate::base::text::token::TokenId;
use crate::base::types::{Space, Type, Types};
use crate::front::builtins::Behaviour;

#[derive(Clone, Default)]
pub struct Module {
    /// Each comes after those that it calls, unless it is recursive.
    pub functions: Arena<Function>,
    pub globals: Arena<Global>,
    /// Holds the expressions of the globals' initialisers.
    pub constants: Function,
    pub builtins: Arena<Builtin>,
}

#[derive(Clone)]
pub struct Builtin {
    pub name: String,
    pub behaviour: Behaviour,
}

/// A variable at program scope or in constant memory, or a string literal. A rewrite may also make
/// private ones: each work-item has its own, which starts as zero and which all its functions share.
#[derive(Clone)]
pub struct Global {
    pub name: Symbol,
    pub ty: Type,
    /// The alignment that it needs beyond its type's, or 0.
    pub aligned: u64,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    /// It is declared `extern`.
    Elsewhere,
    Value(Handle<Expr>),
    /// Without the final NUL.
    Text(Vec<u8>),
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub name: Symbol,
    /// It has an address space: private or local.
    pub ty: Type,
    pub token: TokenId,
    pub kind: VariableKind,
    /// A private number, pointer or handle that has no address. Expressions read it directly.
    pub is_register: bool,
    pub is_addressed: bool,
    /// A `Store` names it.
    pub is_stored: bool,
    /// The `Declare` and `Assign` statements that name it.
    pub writes: u32,
    /// What the first `Assign` gives it.
    pub first_value: Option<Handle<Expr>>,
    /// The alignment that it needs beyond its type's, or 0.
    pub aligned: u64,
    /// The blocks around its declaration.
    pub nesting: u32,
    /// A rewrite wants it to start as zeros. In a rewritten copy, every register does.
    pub starts_zeroed: bool,
}

impl Variable {
    /// An unnamed private register.
    pub fn new(kind: VariableKind, ty: Type, token: TokenId) -> Self {
        Self {
            name: sym::NONE,
            ty: ty.value().in_space(Space::Private),
            token,
            kind,
            is_register: true,
            is_addressed: false,
            is_stored: false,
            writes: 0,
            first_value: None,
            aligned: 0,
            nesting: u32::MAX,
            starts_zeroed: false,
        }
    }

    /// Whether it keeps the value that it is passed or initialised with.
    #[inline(always)]
    pub fn is_unchanged(&self) -> bool {
        let initial_writes = if matches!(self.kind, VariableKind::Parameter) {
            0
        } else {
            1
        };
        self.is_register && !self.is_stored && self.writes == initial_writes
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VariableKind {
    Parameter,
    /// By the source.
    Declared,
    /// One statement sets it, before every use.
    Temporary,
    /// Made by a pass, and set in several places.
    Scratch,
}

#[derive(Clone, Copy)]
pub struct Label {
    /// The first token of its statement, by which a loop's pragmas are found.
    pub token: TokenId,
    /// The count that `opencl_unroll_hint` gives a loop, 0 for none.
    pub unroll_hint: Option<u32>,
    /// It is of a loop that never ends if it repeats at all.
    pub is_idle: bool,
}

/// A place where a driver's compiler may read the source otherwise than the lowering did.
#[derive(Clone, Copy)]
pub struct Doubt {
    pub token: TokenId,
    pub reason: &'static str,
}

#[derive(Clone)]
pub struct Function {
    pub name: Symbol,
    pub token: TokenId,
    /// Its closing brace.
    pub end: TokenId,
    pub result: Type,
    pub parameters: Vec<Handle<Variable>>,
    pub body: Block,
    /// Sorted, and each only once.
    pub callees: Vec<Handle<Function>>,
    pub required_group_size: Option<[u64; 3]>,
    /// The attributes that matter only to the driver.
    pub attributes: Vec<String>,
    pub doubt: Option<Doubt>,
    pub is_kernel: bool,
    pub is_defined: bool,
    pub is_recursive: bool,
    /// It can reach its end without a value. The body then returns zero.
    pub may_miss_return: bool,
    pub has_goto: bool,
    /// It is a kernel with `constant` variables of its own.
    pub has_own_constants: bool,

    pub variables: Arena<Variable>,
    pub labels: Arena<Label>,
    /// It may also hold statements that the body no longer reaches.
    pub statements: Arena<Statement>,
    pub cases: Arena<Case>,
    pub exprs: Arena<Expr>,
    pub operands: Arena<Handle<Expr>>,
    pub parts: Arena<Part>,
    pub places: Arena<Place>,
}

impl Default for Function {
    fn default() -> Self {
        Self {
            name: 0,
            token: 0,
            end: 0,
            result: Type::VOID,
            parameters: Vec::new(),
            body: Block::EMPTY,
            callees: Vec::new(),
            required_group_size: None,
            attributes: Vec::new(),
            doubt: None,
            is_kernel: false,
            is_defined: false,
            is_recursive: false,
            may_miss_return: false,
            has_goto: false,
            has_own_constants: false,
            variables: Arena::default(),
            labels: Arena::default(),
            statements: Arena::default(),
            cases: Arena::default(),
            exprs: Arena::default(),
            operands: Arena::default(),
            parts: Arena::default(),
            places: Arena::default(),
        }
    }
}

impl Function {
    /// Whether the token is a part of its definition, after its name.
    pub fn holds(&self, token: TokenId) -> bool {
        self.is_defined && (self.token + 1..=self.end).contains(&token)
    }

    #[inline(always)]
    pub fn ty(&self, expr: Handle<Expr>) -> Type {
        self.exprs[expr].ty
    }

    #[inline(always)]
    pub fn operand(&self, operands: Operands, position: usize) -> Handle<Expr> {
        self.operands[operands.at(position)]
    }

    #[inline(always)]
    pub fn integer(&self, expr: Handle<Expr>) -> Option<i64> {
        match self.exprs[expr].kind {
            ExprKind::Integer(value) => Some(value),
            _ => None,
        }
    }

    /// The variable, global or dereference that a place lies in.
    #[inline(always)]
    pub fn root(&self, mut place: Handle<Place>) -> Handle<Place> {
        while let Some(whole) = self.places[place].kind.whole() {
            place = whole;
        }
        place
    }

    /// What an access of the place touches. Compilers load and store a whole vector for one lane.
    #[inline(always)]
    pub fn touched(&self, mut place: Handle<Place>) -> Handle<Place> {
        while let Some(whole) = self.places[place].kind.whole()
            && self.places[whole].ty.is_vector()
        {
            place = whole;
        }
        place
    }

    #[inline(always)]
    pub fn root_variable(&self, place: Handle<Place>) -> Option<Handle<Variable>> {
        match self.places[self.root(place)].kind {
            PlaceKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// Calls `visit` with each expression directly inside this one, those of a place included.
    pub fn for_each_operand(&self, kind: ExprKind, visit: &mut dyn FnMut(Handle<Expr>)) {
        match kind {
            ExprKind::Integer(_)
            | ExprKind::Float(_)
            | ExprKind::Named(_)
            | ExprKind::Zero
            | ExprKind::Sampler(_)
            | ExprKind::Read(_) => {}
            ExprKind::Address(place) | ExprKind::Fixed(place) => self.for_each_index(place, visit),
            ExprKind::Unary(_, operand)
            | ExprKind::Convert { operand, .. }
            | ExprKind::Swizzle(operand, _)
            | ExprKind::Bound(_, operand) => visit(operand),
            ExprKind::Binary(_, left, right)
            | ExprKind::Distance(left, right)
            | ExprKind::Offset {
                pointer: left,
                index: right,
                ..
            } => {
                visit(left);
                visit(right);
            }
            ExprKind::Select { condition, yes, no } => {
                visit(condition);
                visit(yes);
                visit(no);
            }
            ExprKind::Vector(operands)
            | ExprKind::Builtin(_, operands)
            | ExprKind::Support(_, operands) => {
                for operand in operands {
                    visit(self.operands[operand]);
                }
            }
            ExprKind::Compose(parts) => {
                for part in parts {
                    visit(self.parts[part].value);
                }
            }
        }
    }

    /// Calls `visit` with the pointer and the indices that lead to a place.
    pub fn for_each_index(&self, place: Handle<Place>, visit: &mut dyn FnMut(Handle<Expr>)) {
        match self.places[place].kind {
            PlaceKind::Variable(_) | PlaceKind::Global(_) => {}
            PlaceKind::Deref(pointer) => visit(pointer),
            PlaceKind::Field(whole, _) | PlaceKind::Lanes(whole, _) => {
                self.for_each_index(whole, visit)
            }
            PlaceKind::Element(whole, index) => {
                self.for_each_index(whole, visit);
                visit(index);
            }
        }
    }

    /// Calls `visit` with each expression that the statement itself evaluates.
    pub fn for_each_expr(&self, kind: StatementKind, visit: &mut dyn FnMut(Handle<Expr>)) {
        match kind {
            StatementKind::Assign { value, .. }
            | StatementKind::If {
                condition: value, ..
            }
            | StatementKind::Switch { subject: value, .. }
            | StatementKind::Return(Some(value)) => visit(value),
            StatementKind::Load { place, .. } => self.for_each_index(place, visit),
            StatementKind::Store { place, value } => {
                visit(value);
                self.for_each_index(place, visit);
            }
            StatementKind::Call { arguments, .. }
            | StatementKind::Builtin { arguments, .. }
            | StatementKind::Assembly(arguments) => {
                for argument in arguments {
                    visit(self.operands[argument]);
                }
            }
            _ => {}
        }
    }

    /// Calls `visit` with each block directly inside the statement.
    pub fn for_each_block(&self, kind: StatementKind, visit: &mut dyn FnMut(Block)) {
        match kind {
            StatementKind::If {
                then: first,
                otherwise: second,
                ..
            }
            | StatementKind::Loop {
                body: first,
                step: second,
                ..
            } => {
                visit(first);
                visit(second);
            }
            StatementKind::Switch { cases, .. } => {
                for case in cases {
                    visit(self.cases[case].body);
                }
            }
            StatementKind::Labelled { body, .. } => visit(body),
            _ => {}
        }
    }

    /// Calls `visit` with each statement of the block at any depth, outer ones first.
    pub fn walk(&self, block: Block, visit: &mut dyn FnMut(&Statement)) {
        for statement in block {
            let statement = &self.statements[statement];
            visit(statement);
            self.for_each_block(statement.kind, &mut |inner| self.walk(inner, visit));
        }
    }

    /// The expression under a few conversions, and variables that never change.
    pub fn underlying(&self, mut expr: Handle<Expr>) -> Handle<Expr> {
        for _ in 0..16 {
            expr = match self.exprs[expr].kind {
                ExprKind::Convert { operand, .. } => operand,
                ExprKind::Read(variable) => match self.variables[variable].first_value {
                    Some(value) if self.variables[variable].is_unchanged() => value,
                    _ => break,
                },
                _ => break,
            };
        }
        expr
    }

    /// Whether the expression reads the variable.
    pub fn reads(&self, expr: Handle<Expr>, variable: Handle<Variable>) -> bool {
        let kind = self.exprs[expr].kind;
        let mut found = matches!(kind, ExprKind::Read(read) if read == variable);
        self.for_each_operand(kind, &mut |operand| {
            found = found || self.reads(operand, variable)
        });
        found
    }

    pub fn takes_local_pointer(&self, types: &Types) -> bool {
        self.parameters.iter().any(|&parameter| {
            let target = types.pointee(self.variables[parameter].ty);
            target.is_some_and(|target| target.space.includes(Space::Local))
        })
    }

    /// Whether any statement reads the variable.
    pub fn uses(&self, variable: Handle<Variable>) -> bool {
        let mut found = false;
        self.walk(self.body, &mut |statement| {
            self.for_each_expr(statement.kind, &mut |expr| {
                found |= self.reads(expr, variable)
            })
        });
        found
    }

    /// The variable that the statement sets, wholly or in part, by naming it.
    #[inline(always)]
    pub fn written_variable(&self, kind: StatementKind) -> Option<Handle<Variable>> {
        match kind {
            StatementKind::Declare(target)
            | StatementKind::Assign { target, .. }
            | StatementKind::Load { target, .. } => Some(target),
            StatementKind::Call { target, .. } | StatementKind::Builtin { target, .. } => target,
            StatementKind::Store { place, .. } => self.root_variable(place),
            _ => None,
        }
    }
}
