//! Barriers and async copies.
//!
//! Oclgrind tells barriers apart only by their place in the text. So the conditions around them are
//! the same in every iteration, and a helper with a barrier is called from one place.

use super::Generator;
use super::stores::Writer;

pub const TILE: usize = 8;
const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);\n";

const UNIFORM: &[&str] = &[
    "n > 2",
    "m != 3",
    "n < m",
    "get_group_id(0) == 0",
    "x[0] > 1",
];
/// Each of these is the same throughout a group in some launches.
const VARYING: &[&str] = &[
    "l < n",
    "i < n",
    "l >= m",
    "i > 40",
    "l > n + 3L",
    "x[l] < 0",
    "y[i] < 6",
];

impl Generator {
    pub(super) fn declare_tile(&mut self) {
        let tile = self.pick(&["local int tile[8];", "local int* tile = scratch;"]);
        self.declare_variable(tile);
        self.declare_variable("for (int k = l; k < 8; k += get_local_size(0)) tile[k] = k;");
        self.declare_variable(BARRIER);
    }

    fn steady_condition(&mut self) -> &'static str {
        let choices = self.random.pick(&[UNIFORM, VARYING]);
        self.pick(choices)
    }

    /// Each work-item writes an element of its own, and later reads any.
    fn exchange(&mut self) -> String {
        let at = self.pick(&["l", "l", "7 - l", "2 * l + 1", "l + (n & 7)"]);
        let value = self.pick(&["v", "i", "sum & 7", "x[i]"]);
        let read = self.index_below(TILE);
        let target = self.pick(&["sum +=", "sum +=", "v ="]);
        format!("{BARRIER}tile[{at}] = {value};\n{BARRIER}{target} tile[{read}];\n")
    }

    /// Statements with a barrier among them.
    fn synchronised(&mut self) -> String {
        self.nested(|this| match this.random.below(4) {
            0 => this.statement() + BARRIER,
            1 => this.exchange() + &this.statement(),
            _ => this.exchange(),
        })
    }

    pub(super) fn barrier_statement(&mut self) -> String {
        let condition = self.steady_condition();
        match self.random.below(12) {
            0 => self.synchronised(),
            1 | 2 => format!("if ({condition}) {{\n{}}}\n", self.synchronised()),
            3 => {
                let then = self.synchronised();
                format!("if ({condition}) {{\n{then}}} else {{\n{BARRIER}}}\n")
            }
            4 => {
                let rest = self.synchronised();
                let access = self.access("i");
                format!("if (!({condition})) return;\n{rest}if ({condition}) {access}")
            }
            5 => {
                let label = self.name("label");
                format!(
                    "if ({condition}) goto {label};\n{}{label}:;\n",
                    self.synchronised()
                )
            }
            6 => self.helper_with_barriers(condition),
            7 => format!(
                "for (int half_size = get_local_size(0) / 2; half_size > 0; half_size >>= 1) {{\n\
                 {BARRIER}if (l < half_size) tile[l] ^= tile[l + half_size];\n\
                 }}\n{BARRIER}sum += tile[0];\n"
            ),
            _ => self.loop_with_barriers(condition),
        }
    }

    fn loop_with_barriers(&mut self, condition: &str) -> String {
        let k = self.name("k");
        let bound = self.pick(&[
            "2",
            "(n & 3)",
            "min(m, 3)",
            "min(n, 3)",
            "(x[0] & 3)",
            "min(l + (n & 7), 3)",
        ]);
        let body = self.nested(|this| {
            this.scope.variables.push(k.clone());
            this.scope.in_loop = true;
            let synchronised = this.synchronised();
            let access = this.access(&k);
            match this.random.below(5) {
                0 | 1 => format!(
                    "{synchronised}if ({}) continue;\n{access}",
                    this.condition()
                ),
                2 => format!("{synchronised}if ({condition}) break;\n"),
                3 => format!("if ({condition}) continue;\n{synchronised}"),
                _ => access + &synchronised,
            }
        });
        format!("for (int {k} = 0; {k} < {bound}; {k}++) {{\n{body}}}\n")
    }

    fn helper_with_barriers(&mut self, condition: &str) -> String {
        let name = self.name("share");
        self.declare(&format!(
            "int {name}(local int* tile, int a, int at, bool leaves) {{\nif (leaves) return 0;\n\
             {BARRIER}tile[get_local_id(0)] = a;\n{BARRIER}return tile[at];\n}}"
        ));
        let at = self.index_below(TILE);
        let leaves = self.random.pick(&[condition, "false"]);
        format!("v = {name}(tile, i, {at}, {leaves});\n{}", self.access("v"))
    }

    pub(super) fn copy_statement(&mut self) -> String {
        let input = self.input();
        // The last of these differs between work-items, which is a fault.
        let from = self.pick(&[
            "0",
            "1",
            "n",
            "m",
            "get_group_id(0) * 4",
            "get_group_id(0)",
            "l * (n & 1)",
        ]);
        let to = self.pick(&["0", "0", "2", "(m & 7)"]);
        let count = self.pick(&["4", "6", "get_local_size(0)", "clamp(n, 1, 9)"]);
        let copy = match (self.random.below(4), &self.writer) {
            (0, Writer::Group) => format!(
                "async_work_group_copy(rows + get_group_id(0) * 4, tile + {to}, clamp(n, 1, 4), 0)"
            ),
            (1, _) => format!(
                "async_work_group_strided_copy(tile + {to}, \
                 {input} + {from}, {count}, clamp(m, 1, 3), 0)"
            ),
            _ => format!("async_work_group_copy(tile + {to}, {input} + {from}, {count}, 0)"),
        };
        let read = self.index_below(TILE);
        let text = format!(
            "{{\nbarrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\nevent_t copied = {copy};\n\
             wait_group_events(1, &copied);\n{BARRIER}sum += tile[{read}];\n}}\n"
        );
        if self.random.one_in(4) {
            format!("if ({}) {text}", self.steady_condition())
        } else {
            text
        }
    }
}
