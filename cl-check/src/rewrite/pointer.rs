//! A pointer with its bounds: four values in registers, or 64 bits in memory.
//!
//! In memory it is an object's number above an offset. That keeps every layout as it is, and
//! whatever bits an overrun or a cast leaves there, they name one of the objects that the pointer
//! could have named anyway, or none.

use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{Scalar, Type};
use crate::facts::ranges::STORED_OFFSET_BITS;
use crate::facts::refusals::MOST_OBJECTS;
use crate::ir::{Builder, Expr, ExprKind};

pub const ULONG: Type = Type::scalar(Scalar::Ulong);
const LONG: Type = Type::scalar(Scalar::Long);

/// The bit of a stored pointer that says that no access through it can pass a guard.
const LOST_BIT: i64 = 63;
/// A move by more bytes than this could wrap round into the object again.
const FURTHEST_MOVE: u64 = 1 << 62;

#[derive(Clone, Copy)]
pub struct Wide<T> {
    /// A `char` pointer to the start of the object.
    pub base: T,
    /// In bytes, as a `ulong` that wraps.
    pub offset: T,
    /// The bytes of the object; 0 once the offset can no longer be trusted.
    pub size: T,
    /// A `uint`; 0 for none.
    pub object: T,
}

impl<T> Wide<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Wide<U> {
        Wide {
            base: change(self.base),
            offset: change(self.offset),
            size: change(self.size),
            object: change(self.object),
        }
    }

    pub fn parts(self) -> [T; 4] {
        [self.base, self.offset, self.size, self.object]
    }
}

pub type Pointer = Wide<Handle<Expr>>;

impl Pointer {
    pub fn null(builder: &mut Builder, base_type: Type) -> Self {
        Self {
            base: builder.expr(ExprKind::Zero, base_type),
            offset: builder.ulong(0),
            size: builder.ulong(0),
            object: builder.integer(0, Scalar::Uint),
        }
    }

    pub fn select(builder: &mut Builder, condition: Handle<Expr>, yes: Self, no: Self) -> Self {
        Self {
            base: builder.select(condition, yes.base, no.base),
            offset: builder.select(condition, yes.offset, no.offset),
            size: builder.select(condition, yes.size, no.size),
            object: builder.select(condition, yes.object, no.object),
        }
    }

    pub fn is_at_start(self, builder: &Builder) -> bool {
        builder.function.integer(self.offset) == Some(0)
    }

    /// Moved by `index` items of `stride` bytes, with `op` as `+` or `-`.
    pub fn moved(
        mut self,
        builder: &mut Builder,
        op: BinaryOp,
        index: Handle<Expr>,
        stride: u64,
    ) -> Self {
        let furthest = FURTHEST_MOVE / stride.max(1);
        let may_wrap = match (
            builder.function.integer(index),
            builder.function.ty(index).as_integer(),
        ) {
            (Some(index), _) => index.unsigned_abs() >= furthest,
            (_, scalar) => {
                stride > 1 && scalar.is_none_or(|scalar| scalar.range().1 >= furthest.into())
            }
        };
        let index = builder.convert(index, ULONG);
        if may_wrap && super::mutation::keeps("far") {
            let shifted = builder.with_constant(BinaryOp::Add, index, furthest as i64);
            let is_near = builder.with_constant(BinaryOp::Lt, shifted, (2 * furthest) as i64);
            let none = builder.ulong(0);
            self.size = builder.select(is_near, self.size, none);
        }
        let bytes = if stride == 1 {
            index
        } else {
            builder.with_constant(BinaryOp::Mul, index, stride as i64)
        };
        let is_first_move = self.is_at_start(builder) && op == BinaryOp::Add;
        self.offset = if is_first_move {
            bytes
        } else {
            builder.binary(op, self.offset, bytes)
        };
        self
    }

    /// The pointer that the device knows.
    pub fn plain(self, builder: &mut Builder, ty: Type) -> Handle<Expr> {
        let bytes = if self.is_at_start(builder) {
            self.base
        } else {
            builder.offset(self.base, self.offset)
        };
        builder.convert(bytes, ty)
    }

    /// Its address as a `ulong`, which is defined even outside the object.
    pub fn address(self, builder: &mut Builder) -> Handle<Expr> {
        let start = builder.convert(self.base, ULONG);
        builder.binary(BinaryOp::Add, start, self.offset)
    }

    /// Its 64 bits in memory.
    pub fn stored(self, builder: &mut Builder) -> Handle<Expr> {
        let offset =
            builder.with_constant(BinaryOp::BitAnd, self.offset, (1 << STORED_OFFSET_BITS) - 1);
        let object = builder.convert(self.object, ULONG);
        let object = builder.with_constant(BinaryOp::Shl, object, STORED_OFFSET_BITS.into());
        let restored = stored_offset(builder, self.offset);
        let is_cut = builder.binary(BinaryOp::Ne, restored, self.offset);
        let has_no_size = builder.not(self.size);
        let is_lost = builder.binary(BinaryOp::BitOr, is_cut, has_no_size);
        let is_lost = builder.convert(is_lost, ULONG);
        let lost = builder.with_constant(BinaryOp::Shl, is_lost, LOST_BIT);
        let tag = builder.binary(BinaryOp::BitOr, lost, object);
        let bits = builder.binary(BinaryOp::BitOr, tag, offset);
        // A null pointer stays all zeros.
        let none = builder.ulong(0);
        builder.select(self.object, bits, none)
    }

    /// The pointer that 64 bits stand for, given the starts of the objects that they may name.
    pub fn loaded(
        builder: &mut Builder,
        bits: Handle<Expr>,
        starts: &[Self],
        base_type: Type,
    ) -> Self {
        let tag = builder.with_constant(BinaryOp::Shr, bits, STORED_OFFSET_BITS.into());
        let tag = builder.convert(tag, Type::UINT);
        let object = builder.with_constant(BinaryOp::BitAnd, tag, MOST_OBJECTS as i64);
        let object = builder.keep(object);
        let mut found = Self::null(builder, base_type);
        for &start in starts {
            let is_named = builder.binary(BinaryOp::Eq, object, start.object);
            found = Self::select(builder, is_named, start, found).map(|part| builder.keep(part));
        }
        let is_lost = builder.with_constant(BinaryOp::Shr, bits, LOST_BIT);
        let none = builder.ulong(0);
        Self {
            offset: stored_offset(builder, bits),
            size: builder.select(is_lost, none, found.size),
            ..found
        }
    }

    /// The pointer that an address stands for: into the object that holds it, or else the one that it ends, or else the first.
    pub fn at_address(
        builder: &mut Builder,
        address: Handle<Expr>,
        starts: &[Self],
        base_type: Type,
    ) -> Self {
        let address = builder.keep(address);
        let mut found = starts
            .first()
            .copied()
            .unwrap_or_else(|| Self::null(builder, base_type));
        for op in [BinaryOp::Eq, BinaryOp::Lt]
            .into_iter()
            .filter(|_| starts.len() > 1)
        {
            for &start in starts {
                let first = start.address(builder);
                let offset = builder.binary(BinaryOp::Sub, address, first);
                let is_in_it = builder.binary(op, offset, start.size);
                found =
                    Self::select(builder, is_in_it, start, found).map(|part| builder.keep(part));
            }
        }
        let first = builder.convert(found.base, ULONG);
        Self {
            offset: builder.binary(BinaryOp::Sub, address, first),
            ..found
        }
    }
}

/// The low bits, sign-extended.
fn stored_offset(builder: &mut Builder, bits: Handle<Expr>) -> Handle<Expr> {
    let unused = 64 - i64::from(STORED_OFFSET_BITS);
    let raised = builder.with_constant(BinaryOp::Shl, bits, unused);
    let raised = builder.convert(raised, LONG);
    let offset = builder.with_constant(BinaryOp::Shr, raised, unused);
    builder.convert(offset, ULONG)
}
