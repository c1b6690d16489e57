//! Statements, expressions and places.

use super::{Builtin, Function, Global, Label, Variable};
use crate::base::handle::{Handle, List};
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::text::symbol::Symbol;
use crate::base::text::token::TokenId;
use crate::base::types::{Scalar, Type};

/// The source that a node stands for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    /// The token that messages point at.
    pub token: TokenId,
    pub first: TokenId,
    pub last: TokenId,
}

impl Span {
    pub fn at(token: TokenId) -> Self {
        Self {
            token,
            first: token,
            last: token,
        }
    }
}

pub type Block = List<Statement>;
pub type Operands = List<Handle<Expr>>;

#[derive(Clone, Copy)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum StatementKind {
    /// The variable has no value from here on.
    Declare(Handle<Variable>),
    /// Sets a register or a temporary.
    Assign {
        target: Handle<Variable>,
        value: Handle<Expr>,
    },
    /// Each load has a temporary of its own as its target.
    Load {
        target: Handle<Variable>,
        place: Handle<Place>,
        is_volatile: bool,
    },
    Store {
        place: Handle<Place>,
        value: Handle<Expr>,
    },
    Call {
        target: Option<Handle<Variable>>,
        callee: Handle<Function>,
        arguments: Operands,
    },
    /// A builtin that touches memory or involves other work-items, such as a barrier.
    Builtin {
        target: Option<Handle<Variable>>,
        builtin: Handle<Builtin>,
        arguments: Operands,
    },
    /// Inline assembly, which may change any of the registers among its operands.
    Assembly(Operands),
    If {
        condition: Handle<Expr>,
        then: Block,
        otherwise: Block,
    },
    /// Repeats `body` and `step` until something leaves it. `Continue` goes to `step`.
    Loop {
        label: Handle<Label>,
        body: Block,
        step: Block,
    },
    /// Each case falls through to the next.
    Switch {
        label: Handle<Label>,
        subject: Handle<Expr>,
        cases: List<Case>,
    },
    /// A block that `Break` can leave.
    Labelled {
        label: Handle<Label>,
        body: Block,
    },
    /// Goes to the end of the enclosing statement with this label.
    Break(Handle<Label>),
    Continue(Handle<Label>),
    Return(Option<Handle<Expr>>),
    /// A numbered place to jump to. It lasts only until [`make_resumable`](super::make_resumable).
    Entry(u32),
}

#[derive(Clone, Copy)]
pub struct Case {
    pub selector: Selector,
    pub body: Block,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Selector {
    /// As bits of the subject's type.
    Values {
        least: i64,
        greatest: i64,
    },
    Default,
    /// The code before the first `case`.
    Never,
}

#[derive(Clone, Copy)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    /// The nodes on its longest path. Lowering keeps it small, for the drivers' parsers.
    pub height: u16,
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    /// Sign- or zero-extended, as its type says.
    Integer(i64),
    Float(f64),
    /// A constant whose value the driver chooses, such as `CLK_LOCAL_MEM_FENCE`.
    Named(Symbol),
    /// Of any type: a null pointer, no event, an aggregate of zeros.
    Zero,
    Sampler(Sampler),
    /// The value of a register or a temporary.
    Read(Handle<Variable>),
    /// The address of a place, or of the first element of an array.
    Address(Handle<Place>),
    /// The value of a global without a load: a constant one in an initialiser, or a private one.
    Fixed(Handle<Place>),
    Unary(UnaryOp, Handle<Expr>),
    /// On scalars, `&&` and `||` do not evaluate a right side that they do not need.
    Binary(BinaryOp, Handle<Expr>, Handle<Expr>),
    /// A pointer, moved by a number of elements.
    Offset {
        pointer: Handle<Expr>,
        index: Handle<Expr>,
        is_backward: bool,
    },
    /// The elements from the second pointer to the first.
    Distance(Handle<Expr>, Handle<Expr>),
    /// C's conversion to the expression's type.
    Convert {
        operand: Handle<Expr>,
        is_cast: bool,
    },
    /// With a vector condition it chooses each lane.
    Select {
        condition: Handle<Expr>,
        yes: Handle<Expr>,
        no: Handle<Expr>,
    },
    /// Scalars and vectors, end to end.
    Vector(Operands),
    Swizzle(Handle<Expr>, Lanes),
    /// An array, a struct or a union. The parts that are not listed are zero.
    Compose(List<Part>),
    /// A builtin whose result depends on its arguments only.
    Builtin(Handle<Builtin>, Operands),
    /// Only rewrites make these two.
    Support(Support, Operands),
    Bound(Bound, Handle<Expr>),
}

/// One field or element of a composed value.
#[derive(Clone, Copy)]
pub struct Part {
    pub index: u32,
    pub value: Handle<Expr>,
}

/// The lanes that a swizzle picks.
#[derive(Clone, Copy, PartialEq)]
pub struct Lanes {
    /// Four bits for each, from the lowest up.
    packed: u64,
    len: u8,
}

impl Lanes {
    pub const NONE: Self = Self { packed: 0, len: 0 };

    pub fn new(lanes: &[u8]) -> Self {
        let mut all = Self::NONE;
        for &lane in lanes {
            all.push(lane);
        }
        all
    }

    pub fn push(&mut self, lane: u8) {
        self.packed |= u64::from(lane) << (4 * self.len);
        self.len += 1;
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub fn at(self, position: usize) -> u8 {
        (self.packed >> (4 * position) & 15) as u8
    }

    /// The lanes that `outer` picks from these.
    pub fn then(self, outer: Self) -> Self {
        let mut picked = Self::NONE;
        for position in 0..outer.len() {
            picked.push(self.at(outer.at(position).into()));
        }
        picked
    }
}

/// A sampler's settings, in the bits that clang gives them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sampler(pub u8);

impl Sampler {
    /// The traits that decide which reads a sampler suits.
    pub const NORMALIZED: u8 = 1;
    pub const LINEAR: u8 = 2;
    /// It repeats without normalised coordinates, or has no valid addressing mode.
    pub const MALFORMED: u8 = 4;
    pub const UNCLAMPED: u8 = 8;

    /// From 0 to 4: none, clamp to edge, clamp, repeat, mirrored repeat.
    pub fn addressing(self) -> u8 {
        self.0 >> 1 & 7
    }

    pub fn traits(self) -> u8 {
        let normalized = self.0 & 1;
        let linear = if self.0 & 0x20 != 0 { Self::LINEAR } else { 0 };
        let addressing = match self.addressing() {
            0 => Self::UNCLAMPED,
            1 | 2 => 0,
            3 | 4 if normalized != 0 => 0,
            _ => Self::MALFORMED,
        };
        normalized | linear | addressing
    }
}

/// An operation that OpenCL C lacks. The emitter writes a small function for each that is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// The bits of the operand, as the expression's type.
    Reinterpret,
    /// `/` and `%`, with 1 in place of a divisor for which they are undefined.
    Divide,
    Remainder,
    /// The nearest float that this integer type can hold; 0 for a NaN.
    Fit(Scalar),
    /// The operand, or some fixed value if the compiler takes it as undefined.
    Freeze,
    /// The flags of a barrier that orders local and global memory.
    BothFences,
}

/// What travels with a pointer or a sampler in a guarded copy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// The pointer's distance in bytes from the start of its object, as a `ulong` that wraps.
    Offset,
    /// The bytes of its object, as a `ulong`.
    Size,
    /// The number of its object, as a `uint`; 0 for none.
    Object,
    /// The traits of a sampler, as a `uint`.
    Traits,
}

/// Something that can be loaded, stored to or pointed at.
#[derive(Clone, Copy)]
pub struct Place {
    pub kind: PlaceKind,
    /// It has an address space.
    pub ty: Type,
    pub span: Span,
    pub height: u16,
}

#[derive(Clone, Copy)]
pub enum PlaceKind {
    Variable(Handle<Variable>),
    Global(Handle<Global>),
    Deref(Handle<Expr>),
    Field(Handle<Place>, u32),
    /// Of an array or a vector. An access must keep the index below the length.
    Element(Handle<Place>, Handle<Expr>),
    Lanes(Handle<Place>, Lanes),
}

impl PlaceKind {
    /// The place that this one is a part of.
    #[inline(always)]
    pub fn whole(self) -> Option<Handle<Place>> {
        match self {
            Self::Field(whole, _) | Self::Element(whole, _) | Self::Lanes(whole, _) => Some(whole),
            Self::Variable(_) | Self::Global(_) | Self::Deref(_) => None,
        }
    }
}
