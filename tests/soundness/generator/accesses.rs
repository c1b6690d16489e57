//! Statements that use an index.

use super::Generator;
use super::barriers::TILE;

pub const OWN: usize = 8;
const TABLE: usize = 9;

impl Generator {
    /// An access to a buffer.
    pub(super) fn access(&mut self, at: &str) -> String {
        let input = self.input();
        match self.random.below(12) {
            0..3 => format!("atomic_add(&out[{at}], 1);\n"),
            3 => format!("sum += *({input} + {at});\n"),
            4 => format!("sum += vload2(0, {input} + {at}).y;\n"),
            // Not bytes: an empty buffer has one, so Oclgrind would let its first be read.
            5 => format!("sum += ((global const ushort*){input})[{at}];\n"),
            _ => format!("sum += {input}[{at}];\n"),
        }
    }

    /// An access to an array of the kernel's own. `index` is given the array's length.
    pub(super) fn array_access(
        &mut self,
        index: impl FnOnce(&mut Self, usize) -> String,
    ) -> String {
        if self.scope.has_tile && self.random.one_in(2) {
            return format!("sum += tile[{}];\n", index(self, TILE));
        }
        match self.random.below(4) {
            0 => {
                self.declare("constant int table[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};");
                format!("sum += table[{}];\n", index(self, TABLE))
            }
            1 => {
                self.declare_own();
                format!("sum += own[`inside(`{}`, {OWN})`];\n", index(self, OWN))
            }
            _ => {
                self.declare_own();
                format!("own[`inside(`{}`, {OWN})`] ^= 3;\n", index(self, OWN))
            }
        }
    }

    /// An access whose index is a wild value, mostly brought into range.
    pub(super) fn access_near(&mut self, value: &str) -> String {
        match self.random.below(8) {
            0 => self.access(value),
            1 => {
                let access = self.access("at");
                let limit = self.pick(&["n", "8"]);
                format!("{{\nint at = {value};\nif (at >= 0 && at < {limit}) {access}}}\n")
            }
            2..5 => {
                let at = self.limited(value, 8);
                self.access(&at)
            }
            _ => self.array_access(|this, length| this.limited(value, length)),
        }
    }

    pub(super) fn declare_own(&mut self) {
        self.declare_variable("int own[8] = {3, 1, 4, 1, 5, 0, 2, 6};");
        self.conclude_with("for (int k = 0; k < 8; k++) sum = sum * 3 + own[k];");
    }
}
