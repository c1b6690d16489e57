//! Values that a compiler may take to be anything, even after they are masked or clamped.

use super::Generator;

impl Generator {
    pub(super) fn unset_statement(&mut self) -> String {
        let (declaration, place) = self.random.pick(&[
            ("int u", "u"),
            ("int u", "u"),
            ("uchar u", "u"),
            ("bool u", "u"),
            ("int u[2]", "u[1]"),
            ("int2 u", "u.y"),
            ("struct { int a; int b; } u", "u.b"),
        ]);
        let value = self.leaf();
        let assignment = match self.random.below(6) {
            0 => "`undefined();`".to_owned(),
            1 => format!(
                "for (int k = 0; k < min(n, 3); k++) {place} = k;\n`if (n < 1) undefined();`"
            ),
            _ => format!(
                "if ({}) {place} = {value};\n`else undefined();`",
                self.condition()
            ),
        };
        let access = self.access_near(&format!("(int){place}"));
        format!("{{\n{declaration};\n{assignment}\n{access}}}\n")
    }

    /// The host may put any byte in a `bool`.
    pub(super) fn bool_statement(&mut self) -> String {
        let cell = format!("cells[{}]", self.variable());
        let value = match self.random.below(4) {
            0 => format!("({cell}.alive ? 1 : 0)"),
            1 => format!("(int){cell}.alive"),
            2 => format!("({cell}.alive * 3)"),
            _ => {
                let access = self.access("(int)copy.alive");
                return format!("{{\nCell copy = {cell};\n{access}}}\n");
            }
        };
        if self.random.one_in(2) {
            self.access(&value)
        } else {
            self.array_access(|_, _| value)
        }
    }
}
