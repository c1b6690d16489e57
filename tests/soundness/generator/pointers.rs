//! Pointers that move, and pointers that are kept in memory.

use super::Generator;
use super::accesses::OWN;

const VIEW: &str = "typedef struct { global const int* data; int start; } View;";

impl Generator {
    /// A pointer into one of the inputs.
    pub(super) fn pointer(&mut self) -> String {
        let input = self.input();
        match self.random.below(6) {
            0 | 1 => format!("({input} + {})", self.leaf()),
            2 => format!("({} ? x : y)", self.condition()),
            _ => input.to_owned(),
        }
    }

    pub(super) fn cursor_statement(&mut self) -> String {
        self.declare_variable("global const int* p = x;");
        let at = self.index();
        let bound = self.small_bound();
        let pointer = self.pointer();
        match self.random.below(10) {
            0 => "sum += *p++;\nsum += *p++;\n".to_owned(),
            1 => format!("p += {at};\nsum += p[{}];\n", self.pick(&["0", "-1", "i"])),
            2 => format!("p = {pointer};\nsum += p[{at}];\n"),
            3 => format!(
                "if ({}) p = {pointer};\nsum += p[{at}];\n",
                self.condition()
            ),
            4 => format!("for (int c = 0; c < {bound}; c++, p += 2) sum += *p;\n"),
            5 => format!(
                "for (global const int* end = p + max({bound}, 0); p != end; p++) sum += *p;\n"
            ),
            6 => format!("p = x + {at};\nsum += y[p - x];\n"),
            7 => format!("p = {pointer};\nfor (int c = 0; c < (y[i] & 7); c++) sum += p[c];\n"),
            8 => {
                let condition = self.condition();
                let test = self.pick(&["if (maybe) ", "if (maybe) ", ""]);
                format!(
                    "{{\nglobal const int* maybe = {condition} ? x : 0;\n\
                     {test}sum += maybe[{at}];\n}}\n"
                )
            }
            _ => {
                self.declare_own();
                let start = self.random.below(3);
                let at = self.index_below(OWN - start);
                format!("{{\nint* mine = own + {start};\nmine[`nearby(`{at}`)`] ^= 5;\n}}\n")
            }
        }
    }

    pub(super) fn stored_pointer(&mut self) -> String {
        let text = match self.random.below(5) {
            0 | 1 => self.pointer_in_a_struct(),
            2 => self.pointer_in_an_array(),
            3 => self.pointer_behind_a_pointer(),
            _ => self.stored_private_pointer(),
        };
        format!("{{\n{text}}}\n")
    }

    fn pointer_in_a_struct(&mut self) -> String {
        self.declare(VIEW);
        let first = self.pointer();
        let second = self.pointer();
        let at = self.index();
        let condition = self.condition();
        let rest = match self.random.below(6) {
            0 => format!("if ({condition}) view.data = {second};\nsum += view.data[{at}];\n"),
            1 => {
                self.declare(
                    "int peek(View view, int at) { return (view.data + view.start)[at]; }",
                );
                format!("sum += peek(view, {at});\n")
            }
            2 => {
                self.declare("int take(View* view) { return *view->data++; }");
                "sum += take(&view);\nsum += take(&view);\n".to_owned()
            }
            3 => {
                self.declare(
                    "View view_of(global const int* data) { View view = {data, 0}; return view; }",
                );
                format!("if ({condition}) view = view_of({second});\nsum += view.data[{at}];\n")
            }
            4 => {
                let which = self.inner_index(2);
                format!(
                    "View views[2] = {{view, {{{second}, 0}}}};\n\
                     sum += views[{which}].data[{at}];\n"
                )
            }
            _ => {
                self.declare("typedef struct { View view; global int* target; } Scene;");
                self.declare(
                    "void tally(const Scene* scene, int at) { \
                     atomic_inc(scene->target + scene->view.data[at]); }",
                );
                format!("Scene scene = {{view, out}};\ntally(&scene, {at});\n")
            }
        };
        format!("View view = {{{first}, 1}};\n{rest}")
    }

    fn pointer_in_an_array(&mut self) -> String {
        let first = self.pointer();
        let change = match self.random.below(3) {
            0 => format!("sources[{}] = {};\n", self.inner_index(3), self.pointer()),
            1 => format!("sources[{}]++;\n", self.inner_index(3)),
            _ => String::new(),
        };
        let which = self.inner_index(3);
        let at = self.index();
        format!(
            "global const int* sources[3] = {{{first}, y, x + 2}};\n\
             {change}sum += sources[{which}][{at}];\n"
        )
    }

    fn pointer_behind_a_pointer(&mut self) -> String {
        let first = self.pointer();
        let condition = self.condition();
        let at = self.index();
        let change = match self.random.below(4) {
            0 => format!("*chosen = {};\n", self.pointer()),
            1 => format!("*chosen += {};\n", self.leaf()),
            2 => {
                self.declare("int next(global const int** cursor) { return *(*cursor)++; }");
                "sum += next(chosen);\n".to_owned()
            }
            _ => {
                self.declare(
                    "void swap(global const int** a, global const int** b) { \
                     global const int* t = *a; *a = *b; *b = t; }",
                );
                "swap(chosen, &b);\n".to_owned()
            }
        };
        let read = self.pick(&["a", "b", "(*chosen)"]);
        format!(
            "global const int* a = {first};\nglobal const int* b = y;\n\
             global const int** chosen = {condition} ? &a : &b;\n{change}sum += {read}[{at}];\n"
        )
    }

    /// The targets differ in length, and one of them is `v`, which other indices use.
    fn stored_private_pointer(&mut self) -> String {
        self.declare_own();
        let which = self.inner_index(3);
        let at = if self.random.one_in(2) {
            "0".to_owned()
        } else {
            self.index_below(3)
        };
        let value = self.leaf();
        let access = self.access("v");
        format!(
            "int few[3] = {{0, 1, 2}};\nint* targets[3] = {{own, few, &v}};\n\
             targets[{which}][`nearby(`{at}`)`] = {value};\nsum += few[1];\n{access}"
        )
    }
}
