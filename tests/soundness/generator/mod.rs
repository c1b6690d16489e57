//! Random kernels, each with a few features.
//!
//! A launch with no invalid access and no undefined value ends, and has one right result:
//!
//! - `out` is only added to, atomically;
//! - each element of `rows` and each pixel of `canvas` has one writer;
//! - local memory is written only between two barriers, with no read between them;
//! - a loop has a small bound, or moves through a buffer and so must fault in the end.
//!
//! Every statement may use `x`, `y`, `i`, `n`, `m`, the variable `v` and the unsigned `sum`.
//! Every value is an `int` that has no side effects and needs no parentheses. See [`text`] for the
//! backticks.

mod accesses;
mod arithmetic;
mod barriers;
mod feature;
mod floats;
mod helpers;
mod images;
mod jumps;
mod loops;
mod pointers;
mod records;
mod statements;
mod stores;
mod text;
mod undefined;
mod values;
mod vectors;

pub use feature::Feature;

use crate::random::Random;
use stores::Writer;

/// The longest buffer, unless the grid is split.
pub const LONGEST: usize = 48;

/// The parameters, which the prototypes in `launch.rs` repeat.
const PARAMETERS: &str = "global const int* x, global const int* y, global const float* f, \
    global const Cell* cells, global int* out, global int* rows, int n, int m, long big, float s";
const EXTRAS: &str =
    ", local int* scratch, read_only image2d_t picture, write_only image2d_t canvas, sampler_t how";
const CELL: &str =
    "typedef struct { int key; int slots[3]; bool alive; uchar kind; short step; } Cell;";

/// The grids of a kernel. They share a group size, since PoCL compiles again for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Line {
        group: usize,
    },
    Plane {
        group: [usize; 2],
    },
    /// An awkward size and no group size, so that the runtime launches it in pieces.
    Split,
}

pub struct Kernel {
    pub subject: String,
    pub reference: String,
    pub features: Vec<Feature>,
    pub shape: Shape,
    /// Whether it also takes local memory, images and a sampler.
    pub has_extras: bool,
    /// Whether its verdict depends on where its slices start, within 16 bytes.
    pub minds_alignment: bool,
}

impl Kernel {
    pub fn new(random: &mut Random) -> Self {
        Generator::new(Random::new(random.below(1 << 31) as u64)).kernel()
    }
}

/// What the code at the current place may use.
#[derive(Clone)]
struct Scope {
    features: Vec<Feature>,
    /// The `int`s that differ between work-items or iterations.
    variables: Vec<String>,
    /// How many statements enclose this one.
    depth: usize,
    in_loop: bool,
    can_break: bool,
    /// False under a condition that may change between the iterations of a loop.
    can_synchronise: bool,
    has_tile: bool,
}

struct Generator {
    random: Random,
    scope: Scope,
    shape: Shape,
    writer: Writer,
    /// No index depends on memory, so that the kernel may run without a guard.
    is_simple: bool,
    minds_alignment: bool,
    names: usize,
    /// What stands before the kernel, before its statements, and after them.
    declarations: Vec<String>,
    prologue: Vec<String>,
    epilogue: Vec<String>,
}

impl Generator {
    fn new(mut random: Random) -> Self {
        let is_simple = random.one_in(2);
        let mut features = Vec::new();
        for _ in 0..=random.below(if is_simple { 2 } else { 3 }) {
            features.push(Feature::any(&mut random));
        }

        let has_tile = features.iter().any(|feature| feature.is_collective());
        let shape = choose_shape(&mut random, &features);
        let variables: &[&str] = match shape {
            Shape::Line { .. } => &["i", "i", "l"],
            Shape::Plane { .. } => &["i", "j"],
            Shape::Split => &["i"],
        };
        Self {
            writer: Writer::choose(&mut random, &features),
            random,
            scope: Scope {
                features,
                variables: variables.iter().map(|&name| name.to_owned()).collect(),
                depth: 0,
                in_loop: false,
                can_break: false,
                can_synchronise: true,
                has_tile,
            },
            shape,
            is_simple,
            minds_alignment: false,
            names: 0,
            declarations: vec![CELL.to_owned()],
            prologue: Vec::new(),
            epilogue: Vec::new(),
        }
    }

    fn kernel(mut self) -> Kernel {
        let features = self.scope.features.clone();
        let has_extras = self.scope.has_tile || features.contains(&Feature::Images);
        if self.scope.has_tile {
            self.declare_tile();
        }

        let mut body = String::new();
        for &feature in &features {
            if self.random.one_in(3) {
                body += &self.plain_statement();
            }
            body += &self.sometimes_conditional(feature);
        }

        let second_id = match self.shape {
            Shape::Line { .. } => "int l = get_local_id(0);",
            Shape::Plane { .. } => "int j = get_global_id(1);",
            Shape::Split => "",
        };
        let extras = if has_extras { EXTRAS } else { "" };
        let first = self.random.below(2);
        let declarations = self.declarations.join("\n");
        let prologue = self.prologue.join("\n");
        let epilogue = self.epilogue.join("\n");
        let text = format!(
            "{declarations}\nkernel void generated({PARAMETERS}{extras}) {{\n\
             int i = get_global_id(0);\n{second_id}\nint v = {first};\nuint sum = 0;\n\
             {prologue}\n{body}{epilogue}\natomic_add(out, (sum + v) * (2u * i + 1));\n}}\n"
        );
        Kernel {
            subject: text::subject(&text),
            reference: text::reference(&text),
            features,
            shape: self.shape,
            has_extras,
            minds_alignment: self.minds_alignment,
        }
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        self.random.pick(choices)
    }

    /// Puts a type, constant or helper before the kernel, once.
    fn declare(&mut self, declaration: &str) {
        push_once(&mut self.declarations, declaration);
    }

    /// Puts a variable at the start of the kernel, once.
    fn declare_variable(&mut self, declaration: &str) {
        push_once(&mut self.prologue, declaration);
    }

    /// Puts a statement at the end of the kernel, once.
    fn conclude_with(&mut self, statement: &str) {
        push_once(&mut self.epilogue, statement);
    }

    /// Generates something one level deeper, and then forgets its changes to the scope.
    fn nested(&mut self, generate: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.scope.clone();
        self.scope.depth += 1;
        let text = generate(self);
        self.scope = outer;
        text
    }
}

fn choose_shape(random: &mut Random, features: &[Feature]) -> Shape {
    let line = Shape::Line {
        group: random.pick(&[1, 2, 3, 4, 4]),
    };
    if features.iter().any(|feature| feature.is_collective()) {
        return Shape::Line {
            group: random.pick(&[2, 3, 4, 4]),
        };
    }

    // These rely on `i` to tell the work-items apart.
    let has_writers = features.contains(&Feature::Stores) || features.contains(&Feature::Images);
    match random.below(10) {
        0 if !features.contains(&Feature::Searches) => Shape::Split,
        1 if !has_writers => Shape::Plane {
            group: random.pick(&[[1, 2], [2, 1], [2, 2]]),
        },
        _ => line,
    }
}

fn push_once(lines: &mut Vec<String>, line: &str) {
    if !lines.iter().any(|known| known == line) {
        lines.push(line.to_owned());
    }
}
