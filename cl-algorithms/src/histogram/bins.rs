//! Turns a range and a number of bins into what the kernels compute with.
//!
//! An element `offset` units above the low end is in bin `offset * count / span`, rounded down. The
//! kernels multiply by `count / span`, rounded up to twice as many binary places as `span` has. The
//! error is then below `1 / span`, which is too little to reach the next bin.
//!
//! Floats become whole numbers first, in units of 2^-61 of the larger bound. That needs no fp64,
//! cannot overflow, and does not depend on how a device rounds or treats subnormals.

use super::Bins;
use crate::element::{Format, Kind};
use std::ops::Bound::{self, Excluded, Included, Unbounded};

/// Where the leading bit of the larger bound is, once floats are whole numbers.
pub const LEADING_BIT: u32 = 61;

/// The bounds are elements' bits. An error says what is wrong with them.
pub fn divide(
    format: Format,
    start: Bound<u64>,
    end: Bound<u64>,
    count: u32,
) -> Result<Bins, &'static str> {
    if format.kind != Kind::Float {
        return of_integers(format, start, end, count);
    }
    match (start, end) {
        (Included(low), Included(high)) => Floats(format).bins(low, high, true, count),
        (Included(low), Excluded(high)) => Floats(format).bins(low, high, false, count),
        _ => Err("a range of floats must be `low..high` or `low..=high`"),
    }
}

fn of_integers(
    format: Format,
    start: Bound<u64>,
    end: Bound<u64>,
    count: u32,
) -> Result<Bins, &'static str> {
    let least = match format.kind {
        Kind::Signed => format.sign_bit(),
        _ => 0,
    };
    let rank = |bits: u64| u128::from(bits ^ least);
    let start = match start {
        Included(low) => rank(low),
        Excluded(below) => rank(below) + 1,
        Unbounded => 0,
    };
    let end = match end {
        Included(high) => rank(high) + 1,
        Excluded(above) => rank(above),
        Unbounded => u128::from(format.mask()) + 1,
    };
    if start >= end {
        return Err("the range is empty");
    }
    Ok(Bins {
        first_key: start as u64 ^ least,
        last_offset: (end - start - 1) as u64,
        ..scaled(count, end - start)
    })
}

/// `span` is from 1 to 2^64.
fn scaled(count: u32, span: u128) -> Bins {
    let rest = (u128::from(count) % span) << 64;
    Bins {
        count,
        whole: (u128::from(count) / span) as u32,
        fraction_high: (rest / span) as u64,
        fraction_low: ((rest % span) << 64).div_ceil(span) as u64,
        ..Bins::default()
    }
}

/// The bits of one type of float.
#[derive(Clone, Copy)]
struct Floats(Format);

impl Floats {
    fn bins(self, low: u64, high: u64, has_high: bool, count: u32) -> Result<Bins, &'static str> {
        let top_exponent = self.exponent(low).max(self.exponent(high));
        if top_exponent > 2 * self.bias() {
            return Err("the range is not finite");
        }
        let origin = self.as_whole_number(low, top_exponent);
        let span = self.as_whole_number(high, top_exponent) - origin;
        if span < 0 || span == 0 && !has_high {
            return Err("the range is empty");
        }

        let first_key = *self.keys_equal_to(low).start();
        let last_key = if has_high {
            *self.keys_equal_to(high).end()
        } else {
            self.keys_equal_to(high).start() - 1
        };

        let mut bins = Bins {
            first_key,
            last_offset: last_key - first_key,
            top_exponent,
            // A range of one number starts a unit below it, which puts that in the last bin.
            origin: origin - i64::from(span == 0),
            ..scaled(count, span.max(1) as u128)
        };

        // An estimate in `float` rounds three times, by 2^-24 each. Where it could overflow or
        // become subnormal, the trust stays zero.
        let unit = 2f64.powi(top_exponent as i32 - (self.bias() + LEADING_BIT) as i32);
        let width = span as f64 * unit;
        if (1e-18..1e18).contains(&width) {
            bins.trust = 0.5 - count as f32 * 2f32.powi(-21);
            bins.low = (origin as f64 * unit) as f32;
            bins.scale = (f64::from(count) / width) as f32;
        }
        Ok(bins)
    }

    fn mantissa_bits(self) -> u32 {
        match self.0.bytes {
            2 => 10,
            4 => f32::MANTISSA_DIGITS - 1,
            _ => f64::MANTISSA_DIGITS - 1,
        }
    }

    fn bias(self) -> u32 {
        self.exponent(self.0.mask()) / 2
    }

    fn magnitude(self, bits: u64) -> u64 {
        bits & !self.0.sign_bit()
    }

    /// The field, which counts as 1 for subnormals.
    fn exponent(self, bits: u64) -> u32 {
        (self.magnitude(bits) >> self.mantissa_bits()).max(1) as u32
    }

    /// As the kernels' function of this name.
    fn as_whole_number(self, bits: u64, top_exponent: u32) -> i64 {
        let exponent = self.exponent(bits);
        let mantissa = self.magnitude(bits) - (u64::from(exponent - 1) << self.mantissa_bits());
        let aligned = (mantissa as i64) << (LEADING_BIT - self.mantissa_bits());
        let is_negative = bits != self.magnitude(bits);
        let signed = if is_negative { -aligned } else { aligned };
        signed >> (top_exponent - exponent).min(63)
    }

    /// Keys are in the order of their floats. Only zero has two.
    fn keys_equal_to(self, bits: u64) -> std::ops::RangeInclusive<u64> {
        let sign = self.0.sign_bit();
        let key = match self.magnitude(bits) {
            0 => return sign - 1..=sign,
            magnitude if magnitude == bits => bits | sign,
            _ => bits ^ self.0.mask(),
        };
        key..=key
    }
}
