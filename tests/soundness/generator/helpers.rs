//! Calls of helper functions.

use super::accesses::OWN;
use super::{Feature, Generator};

impl Generator {
    pub(super) fn helper_statement(&mut self) -> String {
        let a = self.index();
        let b = self.leaf();
        match self.random.below(9) {
            0 => {
                self.declare(
                    "int limit(int a, int b) { \
                     if (a < 0) return 0; if (a > b) return b; return a; }",
                );
                self.access(&format!("limit({a}, {b})"))
            }
            1 => {
                self.declare("int load(global const int* p, int at) { return p[at]; }");
                format!(
                    "sum += load({}, {a});\nsum += load(y, {b});\n",
                    self.pointer()
                )
            }
            2 => {
                self.declare(
                    "bool find(int a, int b, int* at) { \
                     if (a >= b) return false; *at = a; return true; }",
                );
                let test = self.pick(&["if (find", "if (find", "if (!find"]);
                format!("{test}({a}, {b}, &v)) {}", self.access("v"))
            }
            3 => {
                self.declare(
                    "global const int* row(global const int* p, int at) { return p + at; }",
                );
                format!("sum += row({}, {a})[{b}];\n", self.pointer())
            }
            4 => {
                self.declare("void put(int* p, int at, int a) { p[`nearby(`at`)`] = a; }");
                self.declare_own();
                let at = self.index_below(OWN);
                format!(
                    "put(own, {at}, {a});\nput(&v, 0, {b});\n{}",
                    self.access("v")
                )
            }
            _ => {
                let helper = self.random_helper();
                let mut text = format!("v = {helper}(x, y, i, n, m, {a});\n");
                if self.random.one_in(2) {
                    text += &format!("sum += {helper}(y, {}, i, m, {b}, 1);\n", self.pointer());
                }
                text + &self.access("v")
            }
        }
    }

    /// Declares a helper whose parameters have the names that values use, and returns its name.
    fn random_helper(&mut self) -> String {
        let name = self.name("helper");
        let body = self.nested(|this| {
            this.scope.variables = vec!["i".to_owned()];
            // The helper has no `f` and no `s`.
            this.scope
                .features
                .retain(|&feature| feature != Feature::Floats);
            let mut body = String::new();
            for _ in 0..=this.random.below(2) {
                body += &this.helper_line();
            }
            body + &format!("return {};\n", this.index())
        });
        self.declare(&format!(
            "int {name}(global const int* x, global const int* y, \
             int i, int n, int m, int v) {{\n{body}}}"
        ));
        name
    }

    fn helper_line(&mut self) -> String {
        let value = self.index();
        match self.random.below(4) {
            0 => format!("v = {value};\n"),
            1 => {
                let bound = self.small_bound();
                format!("for (int k = 0; k < {bound}; k++) if (x[k] == {value}) return k;\n")
            }
            _ => format!("if ({}) return {value};\n", self.condition()),
        }
    }
}
