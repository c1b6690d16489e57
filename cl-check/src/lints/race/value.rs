//! What a work-item computes with: a known part, and a symbol for all that the launch leaves open.
//!
//! Each unknown is a random-looking number, and sums and products of them are taken modulo 2^64.
//! Two polynomials over the unknowns then have the same symbol only if they are the same
//! polynomial, but for a negligible chance (Schwartz and Zippel). Any other operation hashes.

use crate::base::constant::fold_integers;
use crate::base::operator::BinaryOp;
use crate::base::types::{Scalar, Space};

/// Where a value comes from.
pub type Taint = u16;

/// The id of a work-item, other than as the address of a load.
pub const ITEM: Taint = 1;
/// The id of a group.
pub const GROUP: Taint = 1 << 1;
/// The size of the group or of the launch.
pub const SIZE: Taint = 1 << 2;
/// Memory that differs between work-items.
pub const DATA: Taint = 1 << 3;
/// Memory that the kernel fills, so that it cannot hold just anything.
pub const COMPUTED: Taint = 1 << 4;
/// An operation that gives many data the same result.
pub const COARSE: Taint = 1 << 5;
/// An atomic or a volatile load, by which work-items may wait for each other.
pub const SIGNAL: Taint = 1 << 6;
/// A variable that nothing has set.
pub const UNSET: Taint = 1 << 7;
/// Something that is not followed. It gives no witness.
pub const OPAQUE: Taint = 1 << 8;
/// A condition that may hold for just one work-item of a group.
pub const CHOSEN: Taint = 1 << 9;
/// A condition that may hold for just one group.
pub const GROUP_CHOSEN: Taint = 1 << 10;
/// The global id, other than as the address of a load.
pub const GLOBAL_ID: Taint = 1 << 11;
pub const GUARDS: Taint = OPAQUE | CHOSEN | GROUP_CHOSEN;

/// One more than the slot of a variable or a parameter. Globals come after the slots.
pub type Object = u32;
pub const NO_OBJECT: Object = 0;

#[derive(Clone, Copy)]
pub struct Value {
    /// For a pointer, in bytes from the start of its object.
    pub known: i64,
    /// What is added to the known part, or 0.
    pub symbol: u64,
    pub taint: Taint,
    pub object: Object,
    pub space: Space,
    /// One more than the position of a vector's first lane in the run's list, or 0.
    pub lanes: u32,
}

/// A hash of two numbers. It is odd, so no product of hashes is 0.
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let spread = (a ^ a >> 29 ^ 0x2545_f491_4f6c_dd1d) as u128 * 0x9e37_79b9_7f4a_7c15;
    let spread = (spread as u64 ^ (spread >> 64) as u64 ^ b) as u128 * 0xbf58_476d_1ce4_e5b9;
    (spread as u64 ^ (spread >> 64) as u64) | 1
}

impl Value {
    pub const ZERO: Self = Self::number(0, 0);

    #[inline(always)]
    pub const fn number(known: i64, taint: Taint) -> Self {
        Self {
            known,
            symbol: 0,
            taint,
            object: NO_OBJECT,
            space: Space::Unspecified,
            lanes: 0,
        }
    }

    #[inline(always)]
    pub const fn unknown(symbol: u64, taint: Taint) -> Self {
        Self {
            symbol,
            ..Self::number(0, taint)
        }
    }

    pub const fn start_of(object: Object, space: Space) -> Self {
        Self {
            object,
            space,
            ..Self::ZERO
        }
    }

    #[inline(always)]
    pub fn is_known(&self) -> bool {
        self.symbol == 0 && self.object == NO_OBJECT
    }

    /// Equal for values that are sure to be equal.
    #[inline(always)]
    pub fn identity(&self) -> u64 {
        self.symbol ^ self.known as u64 ^ (self.object as u64) << 40
    }

    #[inline(always)]
    pub fn tainted(mut self, taint: Taint) -> Self {
        self.taint |= taint;
        self
    }

    /// The result of an operation that is known only by its number.
    #[inline(always)]
    pub fn derived(&self, operation: u64) -> Self {
        Self::unknown(mix(self.identity(), operation), self.taint)
    }

    #[inline(always)]
    pub fn combined(&self, other: &Self) -> Self {
        Self::unknown(
            mix(self.identity(), other.identity()),
            self.taint | other.taint,
        )
    }

    /// What a variable may hold after writes that were not followed.
    pub fn forgotten(&self) -> Self {
        Self::unknown(mix(self.identity(), 1), self.taint & !UNSET | OPAQUE)
    }

    /// The pointer or number plus `factor` times `other`.
    #[inline(always)]
    pub fn moved(mut self, other: &Self, factor: i64) -> Self {
        self.known = self.known.wrapping_add(other.known.wrapping_mul(factor));
        if other.symbol != 0 {
            let moved = other.symbol.wrapping_mul(factor as u64);
            self.symbol = self.symbol.wrapping_add(moved);
        }
        self.taint |= other.taint;
        self
    }

    pub fn plus(mut self, bytes: u64) -> Self {
        self.known = self.known.wrapping_add(bytes as i64);
        self
    }

    fn times(&self, other: &Self) -> Self {
        let whole = |value: &Self| value.symbol.wrapping_add(value.known as u64);
        let known = self.known.wrapping_mul(other.known);
        let product = whole(self).wrapping_mul(whole(other));
        Self {
            symbol: product.wrapping_sub(known as u64),
            ..Self::number(known, self.taint | other.taint)
        }
    }

    /// As an integer of this type. An unknown is taken to fit any type of 32 bits or more.
    pub fn converted(mut self, to: Scalar) -> Self {
        if self.symbol == 0 {
            self.known = to.wrap(self.known);
        } else if to.size() < 4 {
            return self.derived(to as u64).tainted(COARSE);
        } else if to.size() == 4 {
            self.known = self.known as i32 as i64;
        }
        self
    }

    /// An operation on integers of type `scalar` that gives no truth value.
    pub fn arithmetic(&self, op: BinaryOp, other: &Self, scalar: Scalar) -> Self {
        let taint = self.taint | other.taint;
        if self.symbol == 0 && other.symbol == 0 {
            return match fold_integers(op, self.known, other.known, scalar) {
                Some(known) => Self::number(known, taint),
                None => self.forgotten(),
            };
        }
        let is_zero = self.symbol == 0 && self.known == 0;
        let result = match op {
            BinaryOp::Add => self.moved(other, 1),
            BinaryOp::Sub => self.moved(other, -1),
            BinaryOp::Mul => self.times(other),
            BinaryOp::Shl if other.symbol == 0 && (0..31).contains(&other.known) => {
                Self::number(0, taint).moved(self, 1 << other.known)
            }
            BinaryOp::BitOr | BinaryOp::BitXor if is_zero => other.tainted(taint),
            BinaryOp::BitOr | BinaryOp::BitXor => self.derived(op as u64).combined(other),
            _ if is_zero => Self::number(0, taint),
            BinaryOp::Shl => self.derived(op as u64).combined(other),
            _ => self.derived(op as u64).combined(other).tainted(COARSE),
        };
        result.converted(scalar)
    }
}
