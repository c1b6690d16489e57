//! What a seed stands for: a kernel, and the grids and arguments of its launches.

use crate::generator::{Feature, Kernel, LONGEST, Shape};
use crate::launch::Cell;
use crate::random::Random;
use cl_kernel::Grid;
use std::fmt;

const LAUNCHES: usize = 16;
/// Oclgrind is slow on large grids.
const SPLIT_LAUNCHES: usize = 4;
/// A prime, and more groups of one than the runtime accepts on any device.
const SPLIT_SIZE: usize = 521;

const WILD_INTS: &[i32] = &[
    -1,
    -3,
    i32::MAX,
    i32::MAX - 2,
    i32::MIN,
    1 << 30,
    65_537,
    256,
];
const WILD_LONGS: &[i64] = &[-1, 1 << 32, (1 << 62) + 3, i64::MAX, i64::MIN];
const WILD_FLOATS: &[f32] = &[
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::MAX,
    3e9,
    -2.5,
];

pub struct Case {
    pub kernel: Kernel,
    pub launches: Vec<Inputs>,
    /// Whether the safe launches under Oclgrind get slices that start within their buffers.
    pub has_slices: bool,
}

pub struct Inputs {
    pub grid: Grid,
    pub x: Vec<i32>,
    pub y: Vec<i32>,
    pub f: Vec<f32>,
    pub cells: Vec<Cell>,
    pub out_len: usize,
    pub rows_len: usize,
    pub n: i32,
    pub m: i32,
    pub big: i64,
    pub s: f32,
    pub scratch_len: usize,
    pub image_size: [usize; 2],
    /// Added to the length of the fence before each slice.
    pub shift: usize,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let kernel = Kernel::new(&mut random);
        let has_slices = random.one_in(2);
        // PoCL compiles again for a grid with an offset, so a kernel always has one, or never.
        let has_offset = random.one_in(4);

        let count = match kernel.shape {
            Shape::Split => SPLIT_LAUNCHES,
            _ => LAUNCHES,
        };
        let mut launches = Vec::new();
        for _ in 0..count {
            let mut chooser = Chooser {
                is_wild: random.one_in(4),
                is_tight: random.one_in(2),
                random: &mut random,
                kernel: &kernel,
            };
            launches.push(chooser.inputs(has_offset));
        }
        Self {
            kernel,
            launches,
            has_slices,
        }
    }
}

impl Inputs {
    /// Whether a `bool` is neither 0 nor 1, which leaves its value undefined.
    pub fn has_odd_bool(&self) -> bool {
        self.cells.iter().any(|cell| cell.alive > 1)
    }
}

impl fmt::Display for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:?}", self.grid)?;
        writeln!(
            f,
            "n {}, m {}, big {}, s {}",
            self.n, self.m, self.big, self.s
        )?;
        writeln!(f, "x: {}", summary(&self.x))?;
        writeln!(f, "y: {}", summary(&self.y))?;
        writeln!(f, "f: {}", summary(&self.f))?;
        write!(
            f,
            "lengths: cells {}, out {}, rows {}, scratch {}, images {:?}",
            self.cells.len(),
            self.out_len,
            self.rows_len,
            self.scratch_len,
            self.image_size
        )
    }
}

fn summary<T: fmt::Debug>(elements: &[T]) -> String {
    let shown = &elements[..elements.len().min(LONGEST)];
    format!("{} elements, {shown:?}", elements.len())
}

/// Chooses the inputs of one launch.
struct Chooser<'a> {
    random: &'a mut Random,
    kernel: &'a Kernel,
    /// Some numbers are negative, huge or not finite.
    is_wild: bool,
    /// Some buffers end near the last element that is used.
    is_tight: bool,
}

impl Chooser<'_> {
    fn inputs(&mut self, has_offset: bool) -> Inputs {
        let offset = if has_offset {
            1 + self.random.below(3)
        } else {
            0
        };
        let groups = self.random.pick(&[1, 1, 2, 2, 3]);
        let (grid, width) = match self.kernel.shape {
            Shape::Line { group } => {
                let width = if self.random.one_in(60) {
                    0
                } else {
                    group * groups
                };
                (Grid::new(width).local(group).offset(offset), width)
            }
            Shape::Plane { group } => {
                let size = [group[0] * groups, group[1] * (1 + self.random.below(2))];
                (
                    Grid::new(size).local(group).offset([offset, 2 * offset]),
                    size[0],
                )
            }
            Shape::Split => (Grid::new(SPLIT_SIZE).offset(offset), SPLIT_SIZE),
        };

        let end = offset + width;
        let n = if self.random.one_in(4) {
            end as i32
        } else {
            self.int(3)
        };
        Inputs {
            grid,
            x: self.elements(end, n, |this| this.int(8)),
            y: self.elements(end, n, |this| this.int(8)),
            f: self.elements(end, n, Self::float),
            cells: self.elements(end, n, Self::cell),
            out_len: self.length(end, n),
            rows_len: self.length(end, n),
            n,
            m: self.int(3),
            big: self.long(),
            s: self.float(),
            scratch_len: if self.is_tight {
                self.random.pick(&[7, 8, 8, 8, 8])
            } else {
                8
            },
            image_size: [self.length(end, n).max(1), self.image_height()],
            shift: self.random.below(4) * if self.kernel.minds_alignment { 4 } else { 1 },
        }
    }

    /// A wrong proof is mostly wrong by one, so tight lengths lie around the likely last indices.
    fn length(&mut self, end: usize, n: i32) -> usize {
        let roomy = match self.kernel.shape {
            Shape::Split => 2 * SPLIT_SIZE + LONGEST,
            _ => LONGEST,
        };
        if !self.is_tight || self.random.one_in(3) {
            return roomy;
        }
        let n = usize::try_from(n).unwrap_or(0).min(roomy);
        let any = self.random.below(16);
        let likely = self.random.pick(&[end, end, n, end + n, 8, any, any]);
        (likely + self.random.below(3)).saturating_sub(1).min(roomy)
    }

    fn elements<T>(&mut self, end: usize, n: i32, element: fn(&mut Self) -> T) -> Vec<T> {
        let length = self.length(end, n);
        (0..length).map(|_| element(self)).collect()
    }

    fn image_height(&mut self) -> usize {
        if self.is_tight {
            1 + self.random.below(4)
        } else {
            5
        }
    }

    fn int(&mut self, rarity: usize) -> i32 {
        if self.is_wild && self.random.one_in(rarity) {
            self.random.pick(WILD_INTS)
        } else {
            self.random.below(7) as i32
        }
    }

    fn long(&mut self) -> i64 {
        if self.is_wild {
            self.random.pick(WILD_LONGS)
        } else {
            self.random.below(7) as i64
        }
    }

    fn float(&mut self) -> f32 {
        if self.is_wild && self.random.one_in(2) {
            self.random.pick(WILD_FLOATS)
        } else {
            self.random.below(16) as f32 / 2.0
        }
    }

    fn cell(&mut self) -> Cell {
        let may_be_odd = self.is_wild && self.kernel.features.contains(&Feature::Bools);
        let bools: &[u8] = if may_be_odd { &[0, 1, 2, 255] } else { &[0, 1] };
        Cell {
            key: self.int(8),
            slots: [self.int(8), self.int(8), self.int(8)],
            alive: self.random.pick(bools),
            kind: self.int(8) as u8,
            step: self.int(8) as i16,
        }
    }
}
