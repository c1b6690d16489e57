//! Structs, unions and arrays of arrays.

use super::Generator;

pub const BAG: &str = "typedef struct { int first; int items[4]; int last; } Bag;";

impl Generator {
    pub(super) fn struct_statement(&mut self) -> String {
        match self.random.below(5) {
            0 | 1 => self.global_struct(),
            2 | 3 => self.private_struct(),
            _ => {
                self.declare_variable("int board[2][3] = {{1, 2, 3}, {4, 5, 6}};");
                let row = self.inner_index(2);
                let column = self.inner_index(3);
                format!("sum += board[{row}][{column}]++;\n")
            }
        }
    }

    fn global_struct(&mut self) -> String {
        let at = self.index();
        let slot = self.inner_index(3);
        match self.random.below(6) {
            0 => format!("sum += cells[{at}].slots[{slot}];\n"),
            1 => {
                let field = self.pick(&["key", "kind", "step"]);
                self.access(&format!("(int)cells[{at}].{field}"))
            }
            2 => format!("{{\nCell copy = cells[{at}];\nsum += copy.slots[{slot}];\n}}\n"),
            3 => format!(
                "{{\nglobal const Cell* cell = cells + {at};\nsum += cell->slots[{slot}];\n}}\n"
            ),
            // The buffer may end within the struct.
            _ => {
                self.declare(BAG);
                let item = format!("items[{}]", self.inner_index(4));
                let field = self.random.pick(&["first", "last", &item]);
                format!("sum += ((global const Bag*)x)[{at}].{field};\n")
            }
        }
    }

    fn private_struct(&mut self) -> String {
        self.declare(BAG);
        self.declare_variable("Bag bag = {1, {2, 3, 0, 5}, 6};");
        self.conclude_with("sum = sum * 3 + bag.first + bag.items[3] + bag.last;");
        let value = self.index();
        let item = self.inner_index(4);
        let change = match self.random.below(7) {
            0 => format!("bag.items[{item}] = {value};\n"),
            1 => format!("bag.first = {value};\n"),
            2 => format!("bag = (Bag){{.last = 2, .first = {value}}};\n"),
            3 => {
                self.declare(
                    "int item(Bag bag, int at) { \
                     bag.first = 99; return bag.items[`inside(`at`, 4)`]; }",
                );
                format!("sum += item(bag, {});\n", self.index_below(4))
            }
            4 => {
                self.declare("void refill(Bag* bag, int a) { bag->first = a; bag->items[1] = a; }");
                format!("refill(&bag, {value});\n")
            }
            form => {
                self.declare("Bag packed(int a) { Bag bag = {a, {0, a, 2, 1}, 3}; return bag; }");
                if form == 5 {
                    format!("bag = packed({value});\n")
                } else {
                    format!("sum += packed({value}).items[{item}];\n")
                }
            }
        };
        let at = self.pick(&["bag.first", "bag.first", "bag.items[1]", "bag.last"]);
        change + &self.access(at)
    }

    pub(super) fn union_statement(&mut self) -> String {
        self.declare("typedef union { int whole; short halves[2]; uchar bytes[4]; } Word;");

        let value = self.index();
        let half = self.inner_index(2);
        let byte = self.inner_index(4);
        let leaf = self.leaf();
        let (change, at) = match self.random.below(4) {
            0 => (String::new(), format!("(int)word.bytes[{byte}]")),
            1 => (
                format!("word.halves[{half}] = {leaf};\n"),
                "word.whole".to_owned(),
            ),
            2 => (
                format!("word.bytes[0] = {leaf};\n"),
                "word.whole".to_owned(),
            ),
            _ => (
                format!("word.halves[0] = 1;\nword.whole = {leaf};\n"),
                "(int)word.halves[0]".to_owned(),
            ),
        };
        let access = self.access(&at);
        format!("{{\nWord word;\nword.whole = {value};\n{change}{access}}}\n")
    }
}
