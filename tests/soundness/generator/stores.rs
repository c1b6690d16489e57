//! Plain stores to `rows`. Each element has one writer, so there is no race.

use super::records::BAG;
use super::values::checked;
use super::{Feature, Generator};
use crate::random::Random;

/// Who writes `rows` in a kernel.
#[derive(Clone)]
pub enum Writer {
    /// Each work-item, at an index that no other has.
    Each { at: String },
    /// One work-item, anywhere.
    One { id: usize },
    /// Each group, by copies to its own part.
    Group,
}

impl Writer {
    pub fn choose(random: &mut Random, features: &[Feature]) -> Self {
        if !features.contains(&Feature::Stores) {
            return Self::Group;
        }
        let at = match random.below(8) {
            0 => "i".to_owned(),
            1 => "get_global_id(0)".to_owned(),
            2 => checked("i", "+", "m"),
            3 => checked("n", "-", "i"),
            4 => "2 * i + 1".to_owned(),
            _ => {
                return Self::One {
                    id: random.below(3),
                };
            }
        };
        Self::Each { at }
    }
}

impl Generator {
    pub(super) fn store(&mut self) -> String {
        let value = self.value_up_to(1);
        let operator = self.pick(&["=", "=", "^=", "|="]);
        match self.writer.clone() {
            Writer::Each { at } => {
                let test = self.pick(&["", "", "if (i < n) ", "if (i <= n) "]);
                format!("{test}rows[{at}] {operator} {value};\n")
            }
            Writer::One { id } => {
                format!("if (i == {id}) {}", self.store_anywhere(operator, &value))
            }
            Writer::Group => unreachable!("a kernel with stores has another writer"),
        }
    }

    fn store_anywhere(&mut self, operator: &str, value: &str) -> String {
        let at = self.index();
        match self.random.below(7) {
            0 => format!("vstore2((int2)({value}, 7), {at}, rows);\n"),
            1 => format!("vstore3((int3)({value}), 0, rows + {at});\n"),
            2 => format!("((global short*)rows)[{at}] {operator} {value};\n"),
            3 => {
                self.declare(BAG);
                let item = self.inner_index(4);
                format!("((global Bag*)rows)[{at}].items[{item}] {operator} {value};\n")
            }
            4 => {
                self.declare(BAG);
                format!("*(global Bag*)(rows + {at}) = (Bag){{{value}, {{1, 2, 3, 4}}, 5}};\n")
            }
            _ => format!("rows[{at}] {operator} {value};\n"),
        }
    }
}
