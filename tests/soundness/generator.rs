//! Random kernels and launches. Work-items combine what they write with `atomic_add`, or keep it
//! private, so that every correct launch has one right result.

pub struct Random(pub u64);

impl Random {
    /// SplitMix64.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 33) as usize % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Mostly small; sometimes negative, or large enough to overflow.
    pub fn number(&mut self) -> i32 {
        if self.below(12) == 0 {
            self.pick(&[-1, -3, i32::MAX, i32::MIN, 1 << 30, 65_537])
        } else {
            self.below(7) as i32
        }
    }

    fn index(&mut self, depth: usize, counters: usize) -> String {
        if depth == 0 {
            return match self.below(8 + 3 * counters.min(1)) {
                0..3 => self.pick(&["i", "i", "l", "v"]).to_owned(),
                3..6 => self.pick(&["n", "m", "(int)get_global_size(0)"]).to_owned(),
                6..8 => self.below(5).to_string(),
                _ => format!("k{}", self.below(counters)),
            };
        }
        let depths = [self.below(depth), self.below(depth)];
        let [a, b] = depths.map(|depth| self.index(depth, counters));
        match self.below(16) {
            0..3 => format!("({a} + {b})"),
            3 => format!("({a} - {b})"),
            4 => format!("({a} * {b})"),
            5 => format!(
                "({a} {})",
                self.pick(&["/ 2", "% 5", ">> 1", "& 7", "| 1", "<< 1"])
            ),
            6 => format!(
                "(int)({}){a}",
                self.pick(&["uchar", "char", "uint", "short"])
            ),
            7 => format!("{}({a}, {b})", self.pick(&["min", "max"])),
            8 => format!("clamp({a}, 0, {})", self.below(9)),
            9 => format!("({} ? {a} : {b})", self.condition(counters)),
            10 => format!("x[{a}]"),
            11 => format!("limit({a}, {b})"),
            12 => format!("(int)((uint){a} + (size_t){b})"),
            _ => a,
        }
    }

    fn condition(&mut self, counters: usize) -> String {
        let depth = self.below(2);
        let (a, b, op) = (
            self.index(depth, counters),
            self.index(0, counters),
            self.pick(&["<", "<", "<=", ">", ">=", "==", "!="]),
        );
        match self.below(8) {
            0 => format!("((uint){a} {op} (uint){b})"),
            1 => format!("({a} {op} {b} && {})", self.condition(counters)),
            2 => format!("!({a} {op} {b} || {})", self.condition(counters)),
            _ => format!("({a} {op} {b})"),
        }
    }

    fn statement(&mut self, depth: usize, counters: usize) -> String {
        let (at, condition) = (self.index(2, counters), self.condition(counters));
        let mut block = |counters| {
            (0..=self.below(2))
                .map(|_| self.statement(depth - 1, counters))
                .collect::<String>()
        };
        let (inner, in_loop) = if depth == 0 {
            Default::default()
        } else {
            (block(counters), block(counters + 1))
        };
        let (k, bound) = (
            format!("k{counters}"),
            self.pick(&["min(n, 9)", "min(m, 9)", "4", "min(i, 9)", "(v & 7)"]),
        );
        match self.below(if depth == 0 { 12 } else { 22 }) {
            0 | 1 => format!("sum += x[{at}];\n"),
            2 => format!("atomic_add(&out[{at}], 1);\n"),
            3 => format!("own[{at}] += 3;\n"),
            4 => format!("sum += read(p, {at});\n"),
            5 => format!("sum += vload2(0, x + {at}).y;\n"),
            6 => format!("v = {at};\n"),
            7 => self
                .pick(&[
                    "v++;\n",
                    "v -= 2;\n",
                    "v += m;\n",
                    "p++;\n",
                    "p += 2;\n",
                    "sum += *p;\n",
                ])
                .to_owned(),
            8 => format!("sum += table[{at}];\n"),
            // Not bytes: an empty buffer has one, so Oclgrind would let its first be read.
            9 => format!("sum += ((global const ushort*)x)[{at}];\n"),
            10 => format!(
                "if ({condition}) {};\n",
                if counters > 0 {
                    self.pick(&["break", "continue"])
                } else {
                    "return"
                }
            ),
            11 => format!("sum += shared[{at}];\n"),
            12..15 => format!("if ({condition}) {{\n{inner}}}\n"),
            15 => format!("if ({condition}) {{\n{inner}}} else v = {at};\n"),
            16 | 17 => format!(
                "for (int {k} = {}; {k} {} {bound}; {k} += {}) {{\n{in_loop}}}\n",
                self.pick(&["0", "1", "l", "-1"]),
                self.pick(&["<", "<="]),
                self.pick(&[1, 1, 2, 3])
            ),
            18 => format!(
                "for (int {k} = {bound}; {k} > 0; {k} {}) {{\n{in_loop}}}\n",
                self.pick(&["--", ">>= 1", "-= 2"])
            ),
            19 => {
                format!("for (int {k} = 0; {k} < 4; {k}++, v += m) if (v < {bound}) sum += x[v];\n")
            }
            20 => format!(
                "for (int {k} = {}; {k} < {bound}; {k}++) {{\nsum += {}[{k}];\n{in_loop}}}\n",
                self.pick(&["0", "l", "-1", "(x[0] & 3)"]),
                self.pick(&["x", "p"])
            ),
            _ => format!(
                "switch ({at}) {{ case 1: v = 2; case 2: sum += x[v]; break; default: v += 1; }}\n"
            ),
        }
    }

    pub fn kernel(&mut self) -> String {
        let first = self.below(2);
        let body: String = (0..=self.below(3)).map(|_| self.statement(2, 0)).collect();
        format!(
            "constant int table[9] = {{1, 2, 3, 4, 5, 6, 7, 8, 9}};
int limit(int a, int b) {{ if (a < 0) return 0; if (a > b) return b; return a; }}
int read(global const int* p, int at) {{ return p[at]; }}
kernel void generated(global const int* x, global int* out, int n, int m) {{
local int shared[12];
int i = get_global_id(0), l = get_local_id(0), v = {first}, sum = 0, own[10];
global const int* p = x;
for (int k = 0; k < 10; k++) own[k] = k;
for (int k = l; k < 12; k += get_local_size(0)) shared[k] = k;
barrier(CLK_LOCAL_MEM_FENCE);
{body}for (int k = 0; k < 10; k++) sum += own[k];
if (m != 5) atomic_add(out, sum);
}}\n"
        )
    }
}
