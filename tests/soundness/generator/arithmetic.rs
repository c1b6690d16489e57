//! Division, shifts, overflow and 64-bit indices.

use super::Generator;
use super::values::checked;

impl Generator {
    pub(super) fn division(&mut self, depth: usize) -> String {
        let a = self.value_up_to(depth);
        let b = match self.random.below(4) {
            0 => format!("{}[{}]", self.input(), self.variable()),
            1 => format!("({} | 1)", self.leaf()),
            _ => self.value_up_to(depth),
        };
        let operator = self.pick(&["/", "%"]);
        if self.random.one_in(3) {
            format!("(int)((uint){a} {operator} (uint)`divisor(`{b}`)`)")
        } else {
            format!("(`dividend(`{a}`)` {operator} `divisor(`{b}`)`)")
        }
    }

    /// OpenCL C reduces the count modulo the width, so every shift has a value.
    pub(super) fn shift(&mut self, depth: usize) -> String {
        let a = self.value_up_to(depth);
        let count = if self.random.one_in(3) {
            self.pick(&["2", "29", "31", "32", "33", "65"]).to_owned()
        } else {
            self.value_up_to(depth)
        };
        let operator = self.pick(&["<<", ">>"]);
        let operand = self.pick(&["int", "int", "uint", "uchar", "long", "ulong"]);
        format!("(int)(({operand}){a} {operator} {count})")
    }

    pub(super) fn overflow(&mut self, depth: usize) -> String {
        let a = self.value_up_to(depth);
        let b = self.leaf();
        let large = self.pick(&["INT_MAX", "(INT_MAX - 4)", "0x40000000", "0x20000000"]);
        match self.random.below(7) {
            0 => checked(&checked(&a, "+", large), "-", large),
            1 => format!("({} / {large})", checked(&a, "*", large)),
            2 => format!("({} > {a} ? {b} : 1000)", checked(&a, "+", large)),
            3 => format!("`exact`(-`(long)`{a})"),
            4 => format!("(int)((uint){a} * {large} + {b})"),
            5 => format!("(int)((uint){a} - {b})"),
            _ => checked(&checked(&a, "*", &a), "*", &b),
        }
    }

    pub(super) fn wide_statement(&mut self) -> String {
        let a = self.leaf();
        let b = self.leaf();
        let wide = match self.random.below(9) {
            0 => "big".to_owned(),
            1 => format!("(ulong)big + {a}"),
            2 => format!("(ulong)big * {a}"),
            3 => format!("(long){a} * {b}"),
            4 => format!("((ulong){a} << {}) + {b}", self.pick(&["32", "62", "63"])),
            5 => format!("get_global_id(0) - {a}"),
            6 => format!("get_global_id(0) * {a} + {b}"),
            7 => format!("(uint){a} + (ulong)(uint){b}"),
            _ => format!("big >> {a}"),
        };
        let kind = self.pick(&["long", "ulong", "size_t"]);
        let test = match self.random.below(6) {
            0 => "if (at < n) ",
            1 => "if ((int)at >= 0 && (int)at < 8) ",
            2 => "if ((ulong)at * 4 < 32) ",
            _ => "",
        };
        let access = match self.random.below(3) {
            0 => "atomic_inc(out + `nearby(`at`)`);".to_owned(),
            _ => format!("sum += {}[`nearby(`at`)`];", self.input()),
        };
        format!("{{\n{kind} at = {wide};\n{test}{access}\n}}\n")
    }
}
