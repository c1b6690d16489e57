//! Integer values, conditions and indices.

use super::Generator;

/// Signed arithmetic, of which the reference reports an overflow.
pub fn checked(a: &str, operator: &str, b: &str) -> String {
    format!("`exact`(`(long)`{a} {operator} {b})")
}

impl Generator {
    pub(super) fn variable(&mut self) -> String {
        // The innermost counter is the likeliest.
        match self.scope.variables.last() {
            Some(last) if self.scope.in_loop && self.random.one_in(2) => last.clone(),
            _ => self.random.pick(&self.scope.variables),
        }
    }

    pub(super) fn leaf(&mut self) -> String {
        match self.random.below(24) {
            0..10 => self.variable(),
            10..13 => "v".to_owned(),
            13..19 => self.pick(&["n", "m"]).to_owned(),
            19 => {
                let query = self.pick(&["size", "size", "offset"]);
                format!("(int)get_global_{query}(0)")
            }
            _ => self.random.below(5).to_string(),
        }
    }

    pub(super) fn value(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.leaf();
        }
        if self.random.one_in(5) {
            let feature = self.random.pick(&self.scope.features);
            return self.value_with(feature, depth - 1);
        }

        let a = self.value_up_to(depth - 1);
        let b = self.value_up_to(depth - 1);
        match self.random.below(if self.is_simple { 12 } else { 17 }) {
            0..4 => checked(&a, "+", &b),
            4 => checked(&a, "-", &b),
            5 => checked(&a, "*", &b),
            6 => {
                let step = self.pick(&["/ 2", "% 5", ">> 1", "& 7", "| 1", "^ 1", "<< 1"]);
                format!("({a} {step})")
            }
            7 => {
                let narrow = self.pick(&["uchar", "char", "uint", "short", "ushort"]);
                format!("(int)({narrow}){a}")
            }
            8 => format!("{}({a}, {b})", self.pick(&["min", "max"])),
            9 => format!("({} ? {a} : {b})", self.comparison(0)),
            10 => format!("(int)((uint){a} + (size_t){b})"),
            11 => a,
            _ => format!("{}[{a}]", self.input()),
        }
    }

    pub(super) fn value_up_to(&mut self, depth: usize) -> String {
        let depth = self.random.below(depth + 1);
        self.value(depth)
    }

    /// One of the two input buffers.
    pub(super) fn input(&mut self) -> &'static str {
        self.pick(&["x", "x", "y"])
    }

    fn comparison(&mut self, depth: usize) -> String {
        let a = self.value_up_to(depth);
        let b = self.leaf();
        let operator = self.pick(&["<", "<", "<", "<=", ">", ">=", "==", "!="]);
        if self.random.one_in(8) {
            format!("(uint){a} {operator} (uint){b}")
        } else {
            format!("{a} {operator} {b}")
        }
    }

    pub(super) fn condition(&mut self) -> String {
        let first = self.comparison(1);
        match self.random.below(8) {
            0 => format!("{first} && {}", self.comparison(1)),
            1 => format!("{first} || {}", self.comparison(1)),
            2 => format!("!({first} || {})", self.comparison(0)),
            _ => first,
        }
    }

    /// An index for a buffer.
    pub(super) fn index(&mut self) -> String {
        let value = self.value_up_to(2);
        if self.random.one_in(4) {
            let length = self.random.pick(&[4, 7, 8]);
            self.limited(&value, length)
        } else {
            value
        }
    }

    /// An index for an array of this length, which is mostly right.
    pub(super) fn index_below(&mut self, length: usize) -> String {
        if self.random.one_in(5) {
            return self.leaf();
        }
        let value = self.value_up_to(1);
        self.limited(&value, length)
    }

    /// The same, for an array that Oclgrind cannot tell from its surroundings.
    pub(super) fn inner_index(&mut self, length: usize) -> String {
        let at = self.index_below(length);
        format!("`inside(`{at}`, {length})`")
    }

    /// Brings a value below `length`, or now and then just fails to.
    pub(super) fn limited(&mut self, value: &str, length: usize) -> String {
        let length = length + usize::from(self.random.one_in(12));
        let last = length - 1;
        let mask = (1 << length.ilog2()) - 1;
        match self.random.below(20) {
            0..5 => format!("clamp({value}, 0, {last})"),
            5..9 => format!("({value} & {mask})"),
            9..12 => format!("(int)((uint){value} % {length})"),
            12..14 => format!("min(max({value}, 0), {last})"),
            14 => format!("(int)min((uint){value}, {last}u)"),
            15 => format!("(int)(abs({value}) % {length})"),
            16 | 17 => format!("({value} < 0 || {value} > {last} ? 0 : {value})"),
            18 => format!("({value} % {length})"),
            _ => format!("min({value}, {last})"),
        }
    }
}
