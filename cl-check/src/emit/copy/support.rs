//! The small functions behind the IR's `Support` operations.

use crate::base::types::Scalar;
use crate::ir::Support;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Functions {
    defined: BTreeSet<String>,
    pub text: String,
}

impl Functions {
    /// The function to call for an operation whose result has the type `ty`, of `scalar`s.
    pub fn name(&mut self, support: Support, ty: &str, scalar: Scalar) -> String {
        let (name, parameters, body) = match support {
            Support::Reinterpret => return format!("as_{ty}"),
            Support::BothFences => unreachable!("it is no call"),
            Support::Divide => (
                format!("__clk_divide_{ty}"),
                "T a, T b",
                division('/', scalar),
            ),
            Support::Remainder => (
                format!("__clk_remainder_{ty}"),
                "T a, T b",
                division('%', scalar),
            ),
            Support::Fit(target) => (
                format!("__clk_fit_{ty}_in_{}", target.name()),
                "T a",
                fit(scalar, target),
            ),
            Support::Freeze => (
                format!("__clk_freeze_{ty}"),
                "T a",
                "volatile T kept = a; return kept;".to_owned(),
            ),
        };
        if self.defined.insert(name.clone()) {
            self.text += &format!(
                "static inline {ty} {name}{}\n",
                format!("({parameters}) {{ {body} }}").replace('T', ty)
            );
        }
        name
    }
}

fn division(op: char, scalar: Scalar) -> String {
    let overflows = match scalar.range() {
        (0, _) => String::new(),
        (_, greatest) => format!(" | ((b == (T)(-1)) & (a == (T)(-{greatest}L - 1)))"),
    };
    format!("return a {op} (((b == (T)(0)){overflows}) ? (T)(1) : b);")
}

fn fit(float: Scalar, target: Scalar) -> String {
    let (digits, largest) = match float {
        Scalar::Half => (11, 65504),
        Scalar::Float => (24, i128::MAX),
        _ => (53, i128::MAX),
    };
    let (least, greatest) = target.range();
    // The greatest integer of the target that the float holds exactly.
    let dropped = (greatest.ilog2() + 1).saturating_sub(digits);
    let high = float_literal((greatest >> dropped << dropped).min(largest) as f64, float);
    let low = float_literal(least.max(-largest) as f64, float);
    format!(
        "return a > (T)({low}) ? (a < (T)({high}) ? a : (T)({high})) : (a <= (T)({low}) ? (T)({low}) : (T)(0));"
    )
}

/// A literal that reads back as exactly this value.
pub fn float_literal(value: f64, scalar: Scalar) -> String {
    let is_finite = if scalar == Scalar::Float {
        (value as f32).is_finite()
    } else {
        value.is_finite()
    };
    match scalar {
        _ if !is_finite => format!("(({})INFINITY)", scalar.name()),
        Scalar::Float => format!("{:e}f", value as f32),
        Scalar::Half => format!("{value:e}h"),
        _ => format!("{value:e}"),
    }
}
