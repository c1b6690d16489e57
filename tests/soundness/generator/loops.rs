//! Counted loops, and loops whose exit depends on data.

use super::values::checked;
use super::{Generator, LONGEST, Shape};

/// Ends a runaway loop in the reference. By then it has left every buffer.
const FUEL: &str = "`fuel-- > 0 && `";

fn fuelled(statement: &str) -> String {
    format!("`{{ int fuel = {LONGEST} + 2;`\n{statement}`}}`\n")
}

impl Generator {
    /// At most 9, and far from overflow.
    pub(super) fn small_bound(&mut self) -> &'static str {
        self.pick(&[
            "clamp(n, -2, 9)",
            "clamp(m, 0, 9)",
            "4",
            "3",
            "min(i, 9)",
            "(n & 7)",
        ])
    }

    /// A loop's body, which mostly starts with an access at the counter.
    pub(super) fn body(&mut self, counter: &str) -> String {
        self.nested(|this| {
            this.scope.variables.push(counter.to_owned());
            this.scope.in_loop = true;
            this.scope.can_break = true;
            this.scope.can_synchronise = false;
            match this.random.below(4) {
                0 => this.statements(),
                1 => this.access(counter) + &this.statement(),
                2 => this.statement() + &this.access(counter),
                _ => this.access(counter),
            }
        })
    }

    pub(super) fn counted_loop(&mut self) -> String {
        // Oclgrind would report too much of loops that run through a buffer many times.
        let can_run_far = !self.scope.in_loop && self.shape != Shape::Split;
        match self.random.below(8) {
            0 | 1 if can_run_far => self.loop_to_an_argument(),
            2 | 3 => self.loop_with_a_second_counter(),
            _ => self.short_loop(),
        }
    }

    fn short_loop(&mut self) -> String {
        let k = self.name("k");
        let bound = self.small_bound();
        let body = self.body(&k);
        let start = self.pick(&["0", "0", "0", "1", "(i & 3)", "-1"]);
        let below = self.pick(&["<", "<", "<="]);
        let header = match self.random.below(11) {
            0 | 1 => format!("int {k} = {start}; {k} {below} {bound}; {k}++"),
            2 => format!("int {k} = {start}; {k} {below} {bound}; {k} += 3"),
            3 => format!("int {k} = {bound} - 1; {k} >= 0; {k}--"),
            4 => format!(
                "int {k} = {bound}; {k} > 0; {k} {}",
                self.pick(&[">>= 1", "-= 2", "/= 2"])
            ),
            5 => format!("int {k} = {bound}; {k}-- > 0;"),
            6 => format!(
                "int {k} = 1; {k} {below} {bound}; {k} {}",
                self.pick(&["*= 2", "<<= 1"])
            ),
            7 => format!("int {k} = 0; {k} != max({bound}, 0); ++{k}"),
            8 => format!("int {k} = 0; {k} < 6 && {k} {below} v; {k}++"),
            9 => {
                return format!(
                    "{{\nint {k} = {start};\ndo {{\n{body}}} while (++{k} {below} {bound});\n}}\n"
                );
            }
            _ => {
                return format!(
                    "{{\nint {k} = -1;\nwhile (++{k} {below} {bound}) {{\n{body}}}\nv = {k};\n}}\n"
                );
            }
        };
        format!("for ({header}) {{\n{body}}}\n")
    }

    fn loop_with_a_second_counter(&mut self) -> String {
        let k = self.name("k");
        let at = self.name("at");
        let start = self.pick(&["0", "0", "i", "(m & 3)"]);
        let bound = self.small_bound();
        let access = self.access(&format!("({at}++)"));
        let plain = self.access(&at);
        let header = format!("for (int {k} = 0; {k} < {bound}; {k}++");
        let text = match self.random.below(6) {
            0 => format!("{header}) {access}"),
            1 => format!("{header})\nfor (int c = 0; c < 3; c++) {access}"),
            2 => format!(
                "{header}, {at} += {}) {plain}",
                self.pick(&["2", "(m & 3)", "-1"])
            ),
            3 => format!("{header}) if ({}) {access}", self.condition()),
            4 => format!("{header}) {{\n{}{access}}}\n", self.body(&k)),
            _ => format!("{header}) {{\n{access}if ({k} == m) {at} += 2;\n}}\n"),
        };
        let after = if self.random.one_in(3) { &plain } else { "" };
        format!("{{\nint {at} = {start};\n{text}{after}}}\n")
    }

    /// The bound may be huge. Each iteration first reads a new element, so a fault ends the loop.
    fn loop_to_an_argument(&mut self) -> String {
        let k = self.name("k");
        let input = self.input();
        let kind = self.pick(&["int", "int", "uint", "long"]);
        let header = match self.random.below(7) {
            0 | 1 => format!("{kind} {k} = 0; {FUEL}{k} < n; {k}++"),
            2 => format!("{kind} {k} = i; {FUEL}{k} < n; {k} += get_global_size(0)"),
            3 => format!("{kind} {k} = m; {FUEL}{k} <= n; {k}++"),
            4 => format!(
                "{kind} {k} = 0; {FUEL}{k} != n; {k} += {}",
                self.pick(&["1", "2"])
            ),
            5 => format!(
                "{kind} {k} = n; {FUEL}{k} >= {}; {k}--",
                self.pick(&["0", "1"])
            ),
            _ => format!("{kind} {k} = y[i]; {FUEL}{k} < y[i + 1]; {k}++"),
        };
        let counter = format!("(int){k}");
        let at = if self.random.one_in(3) {
            checked(&counter, "+", self.pick(&["i", "m", "1"]))
        } else {
            k
        };
        let rest = if self.random.one_in(3) {
            self.body(&counter)
        } else {
            String::new()
        };
        fuelled(&format!(
            "for ({header}) {{\nsum += {input}[{at}];\n{rest}}}\n"
        ))
    }

    pub(super) fn search(&mut self) -> String {
        let k = self.name("k");
        let input = self.input();
        let start = self.pick(&["0", "i", "(n & 7)"]);
        let wanted = self.pick(&["n", "m", "0", "3"]);
        let text = match self.random.below(8) {
            0 | 1 => format!("while ({FUEL}{input}[{k}] != {wanted}) {k}++;\n"),
            2 => format!("while ({FUEL}{input}[{k}] > {wanted}) {k}--;\n"),
            3 => format!("while ({FUEL}{k} < n && {input}[{k}] != {wanted}) {k}++;\n"),
            4 => format!("for (; {FUEL}1; {k}++) if ({input}[{k}] == {wanted}) break;\n"),
            5 => format!("do {k} += 2; while ({FUEL}{input}[{k}] < {wanted});\n"),
            6 => format!(
                "for (int hops = 0; hops < 5 && {k} != {wanted}; hops++) {k} = {input}[{k}];\n"
            ),
            _ => format!(
                "for (int end = n & 15; {k} < end;) {{\nint middle = ({k} + end) / 2;\n\
                 if ({input}[middle] < {wanted}) {k} = middle + 1;\nelse end = middle;\n}}\n"
            ),
        };
        let text = fuelled(&text);
        let access = self.access(&k);
        format!("{{\nint {k} = {start};\n{text}{access}}}\n")
    }
}
