//! Integer vectors: their lanes as indices, and their loads.

use super::Generator;

impl Generator {
    pub(super) fn vector_statement(&mut self) -> String {
        let first = self.vector();
        let leaf = self.leaf();
        let change = match self.random.below(9) {
            0 => "lanes = lanes.wzyx;\n".to_owned(),
            1 => format!("lanes.xz = (int2)({leaf}, 1);\n"),
            2 => "lanes.lo = lanes.odd;\n".to_owned(),
            // With scalar limits, Oclgrind's `clamp` gives garbage in the later lanes.
            3 => "lanes = clamp(lanes, (int4)(0), (int4)(7));\n".to_owned(),
            4 => format!("lanes = (lanes & 7) + ({leaf} & 3);\n"),
            // A comparison of vectors gives -1 for true.
            5 => format!(
                "lanes = (lanes < {leaf}) + {};\n",
                self.pick(&["0", "1", "1"])
            ),
            6 => format!("lanes = select(lanes, (int4)(2), lanes > {leaf});\n"),
            7 => format!("lanes[{}] = {leaf};\n", self.inner_index(4)),
            _ => String::new(),
        };

        let at = match self.random.below(6) {
            0 => format!("lanes[{}]", self.inner_index(4)),
            _ => format!(
                "lanes.{}",
                self.pick(&["x", "y", "s2", "w", "hi.x", "zyx.z"])
            ),
        };
        let access = self.access(&at);
        format!("{{\nint4 lanes = {first};\n{change}{access}}}\n")
    }

    fn vector(&mut self) -> String {
        let a = self.value_up_to(1);
        let b = self.leaf();
        let input = self.input();
        match self.random.below(8) {
            0 => format!("vload4({a}, {input})"),
            1 => format!("(int4)(vload3({a}, {input}), {b})"),
            2 => {
                self.minds_alignment = true;
                format!("((global const int4*){input})[{a}]")
            }
            3 => {
                self.minds_alignment = true;
                format!("(int4)(*(global const int2*)({input} + {a}), 0, {b})")
            }
            4 => format!("(int4)({a})"),
            _ => format!("(int4)({a}, {b}, i, 2)"),
        }
    }
}
