//! `switch` and `goto`.

use super::Generator;

impl Generator {
    /// PoCL 3.1 crashes on a correct kernel that has barriers and a loop with two entries.
    fn can_enter_a_loop(&self) -> bool {
        !self.scope.has_tile
    }

    pub(super) fn switch_statement(&mut self) -> String {
        let chosen = self.value_up_to(1);
        let first = self.block();
        let second = self.block();
        let value = self.index();
        let access = self.access("v");
        let cases = match self.random.below(5) {
            0 => format!("case 1:\nv = {value};\ncase 2:\n{access}break;\ndefault:\n{first}"),
            1 => format!("default:\n{first}case 0:\n{second}break;\ncase 3:\nv = {value};\n"),
            2 => format!("case 0:\ncase 4:\n{first}break;\ncase 2:\nv = {value};\nbreak;\n"),
            // These two skip a test that the access seems to be under.
            3 if self.can_enter_a_loop() => {
                format!("case 0:\nfor (v = 0; v < 3; v++) {{\ncase 2:\n{access}}}\n")
            }
            _ => format!("case 0:\nif (v >= 0 && v < n) {{\n{first}case 1:\n{access}}}\n"),
        };
        let after = self.access("v");
        format!("switch ({chosen}) {{\n{cases}}}\n{after}")
    }

    pub(super) fn goto_statement(&mut self) -> String {
        let label = self.name("label");
        let k = self.name("k");
        let condition = self.condition();
        let bound = self.small_bound();
        let block = self.block();
        let at_v = self.access("v");
        let at_k = self.access(&k);
        let jump = format!("if ({condition}) goto {label};\n");
        match self.random.below(5) {
            0 => format!("{jump}v = {};\n{block}{label}:\n{at_v}", self.index()),
            1 => format!(
                "{{\nint {k} = 0;\n{label}:\n{at_k}{block}if (++{k} < {bound}) goto {label};\n}}\n"
            ),
            2 => format!(
                "{{\nint {k} = {};\n{jump}if ({k} >= 0 && {k} < n) {{\n\
                 {block}{label}:\n{at_k}}}\n}}\n",
                self.index()
            ),
            3 if self.can_enter_a_loop() => format!(
                "{{\nint {k} = {};\n{jump}for ({k} = 0; {k} < {bound}; {k}++) {{\n\
                 {label}:\n{at_k}}}\n}}\n",
                self.pick(&["-1", "2", "11", "(m & 15)"])
            ),
            _ => format!(
                "for (int {k} = 0; {k} < {bound}; {k}++)\nfor (int c = 0; c < 2; c++) {{\n\
                 v = {k} + c;\n{jump}}}\nv = 0;\n{label}:\n{at_v}"
            ),
        }
    }
}
