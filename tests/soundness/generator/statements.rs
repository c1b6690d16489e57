//! Blocks, branches and assignments.

use super::{Feature, Generator, Shape};

impl Generator {
    fn is_deep(&self) -> bool {
        self.scope.depth >= if self.shape == Shape::Split { 1 } else { 2 }
    }

    pub(super) fn statement(&mut self) -> String {
        let feature = self.random.pick(&self.scope.features);
        let is_allowed = self.scope.can_synchronise || !feature.is_collective();
        if is_allowed && !self.is_deep() && self.random.one_in(3) {
            self.statement_with(feature)
        } else {
            self.plain_statement()
        }
    }

    pub(super) fn statements(&mut self) -> String {
        let mut text = self.statement();
        if self.random.one_in(3) {
            text += &self.statement();
        }
        text
    }

    /// Statements that only some work-items may reach.
    pub(super) fn block(&mut self) -> String {
        self.nested(|this| {
            this.scope.can_synchronise = false;
            this.statements()
        })
    }

    pub(super) fn sometimes_conditional(&mut self, feature: Feature) -> String {
        if feature.is_collective() || !self.random.one_in(5) {
            return self.statement_with(feature);
        }
        let condition = self.condition();
        let body = self.nested(|this| {
            this.scope.can_synchronise = false;
            this.statement_with(feature)
        });
        format!("if ({condition}) {{\n{body}}}\n")
    }

    pub(super) fn plain_statement(&mut self) -> String {
        match self.random.below(if self.is_deep() { 12 } else { 14 }) {
            0..5 => {
                let at = self.index();
                self.access(&at)
            }
            5 | 6 => self.array_access(Self::index_below),
            7 | 8 => format!("v = {};\n", self.index()),
            9 => {
                let step = self.pick(&["1", "2", "m", "-1"]);
                format!("`exact((long)v + {step});`v += {step};\n")
            }
            10 => self.tested_access(),
            11 => {
                let jump = if self.scope.can_break {
                    self.pick(&["break", "continue"])
                } else {
                    "return"
                };
                format!("if ({}) {jump};\n", self.condition())
            }
            12 => format!("if ({}) {{\n{}}}\n", self.condition(), self.block()),
            _ => {
                let condition = self.condition();
                let then = self.block();
                let otherwise = self.block();
                format!("if ({condition}) {{\n{then}}} else {{\n{otherwise}}}\n")
            }
        }
    }

    /// An access under the kernel's own test, which may be a little wrong.
    fn tested_access(&mut self) -> String {
        let value = self.value_up_to(2);
        let test = self.pick(&[
            "at >= 0 && at < n",
            "(uint)at < (uint)n",
            "at < n",
            "at > 0 && at <= m",
            "!(at < 0 || at >= m)",
            "at >= 0 || at < n",
        ]);
        let access = self.access("at");
        format!("{{\nint at = {value};\nif ({test}) {access}}}\n")
    }

    /// An index that changes `v`. Nothing else in the statement reads `v`, so the order is fixed.
    pub(super) fn side_effect(&mut self) -> String {
        let (step, at) = self.random.pick(&[
            ("1", "(v++)"),
            ("1", "(++v)"),
            ("-1", "(v--)"),
            ("-1", "(--v)"),
            ("2", "(v += 2)"),
            ("m", "(v += m)"),
            ("0", "(v ^= i)"),
            ("0", "(v <<= 1)"),
            ("0", "(v = n)"),
            ("1", "(v++, v)"),
            ("1", "(n > 2 ? v++ : i)"),
            ("1", "(i < m && ++v)"),
        ]);
        let access = if self.random.one_in(3) {
            self.array_access(|_, _| at.to_owned())
        } else {
            self.access(at)
        };
        let later = self.access("v");
        format!("`exact((long)v + {step});`{access}{later}")
    }

    pub(super) fn statement_expression(&mut self) -> String {
        let body = self.block();
        let value = self.braced_value(1);
        let access = self.access("v");
        format!("v = ({{\n{body}{value};\n}});\n{access}")
    }

    pub(super) fn braced_value(&mut self, depth: usize) -> String {
        let a = self.value_up_to(depth);
        let b = self.leaf();
        let t = self.name("t");
        let operator = self.pick(&["<", ">"]);
        format!("({{ int {t} = {a}; {t} {operator} {b} ? {t} : {b}; }})")
    }
}
