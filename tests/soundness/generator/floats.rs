//! Floats that feed indices. The operations round alike on every device, fused or not.

use super::Generator;

const CONSTANTS: &[&str] = &[
    "0.5f",
    "2.0f",
    "3.5f",
    "(-1.5f)",
    "FLT_MAX",
    "(-FLT_MAX)",
    "INFINITY",
    "NAN",
    "3e9f",
];

impl Generator {
    pub(super) fn float(&mut self, depth: usize) -> String {
        if depth == 0 {
            return match self.random.below(6) {
                0 | 1 => "s".to_owned(),
                2 | 3 => format!("f[{}]", self.variable()),
                4 => format!("(float){}", self.leaf()),
                _ => self.pick(CONSTANTS).to_owned(),
            };
        }

        let a = self.float(depth - 1);
        let b = self.float(0);
        match self.random.below(9) {
            0 => format!("({a} {} {b})", self.pick(&["+", "-"])),
            1 => format!("({a} * 0.5f)"),
            2 => format!("{}({a}, {b})", self.pick(&["fmin", "fmax"])),
            3 => format!("{}({a})", self.pick(&["fabs", "floor", "ceil"])),
            4 => format!("clamp(`number(`{a}`)`, 0.0f, 7.0f)"),
            // A NaN passes this.
            5 => format!("({a} < 0.0f || {a} > 7.0f ? 0.0f : {a})"),
            // The compiler sees the constant on one path.
            6 => format!("(n > 2 ? {a} : {})", self.pick(CONSTANTS)),
            _ => a,
        }
    }

    pub(super) fn converted_float(&mut self, depth: usize) -> String {
        let a = self.float(depth);
        match self.random.below(8) {
            0 => format!("convert_int_sat(`convertible(`{a}`)`)"),
            1 => format!("convert_int(`convertible(`{a}`)`)"),
            2 => format!("(int)(long)`convertible(`{a}`)`"),
            3 => format!("(int)(uint)fabs(`convertible(`{a}`)`)"),
            4 => format!("({a} < 2.0f)"),
            _ => format!("(int)`convertible(`{a}`)`"),
        }
    }
}
