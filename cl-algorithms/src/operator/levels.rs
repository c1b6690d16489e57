//! The launches of a reduction or a scan: each level has the totals of the stretches of the one below.

use crate::scan::tiling::Tiling;
use crate::shape::{Shape, Spread, groups};
use crate::shares::Runs;
use cl_runtime::{
    AnyKernel, Buffer, Device, DeviceType, Launch, Program, ProgramBuilder, Result, Slice,
};
use std::collections::BTreeSet;

const TILES: &str = include_str!("../scan/tiles.h");
const RUNS: &str = include_str!("runs.h");

/// The square of `BLOCK` in `runs.h`, so that no chain of operations is longer than a block.
const RUN: usize = 1 << 16;

#[derive(Clone)]
pub struct Kernels {
    combine_tiles: AnyKernel,
    scan_tiles: AnyKernel,
    combine_runs: AnyKernel,
    scan_runs: AnyKernel,
}

/// How one level is divided.
struct Level {
    stretches: Runs,
    /// Without one, a single work-item takes each stretch.
    tiling: Option<Tiling>,
}

impl Level {
    fn of<T>(x: &Slice<T>, spread: Spread) -> Self {
        let tiling = match spread.shape {
            Shape::Cores => None,
            Shape::Groups | Shape::Warps => Tiling::new(x.device(), spread.group, size_of::<T>()),
        };
        let stretches = match tiling {
            Some(tiling) => Runs::new(x.len(), usize::MAX, tiling.tile()),
            None => Runs::new(x.len(), usize::MAX, RUN),
        };
        Self { stretches, tiling }
    }

    fn pick<'a>(&self, for_tiles: &'a AnyKernel, for_runs: &'a AnyKernel) -> &'a AnyKernel {
        if self.tiling.is_some() {
            for_tiles
        } else {
            for_runs
        }
    }

    /// Launches on the first `count` stretches.
    fn launch(&self, device: &Device, count: usize, launch: Launch<'_>) -> Result<()> {
        let Some(tiling) = self.tiling else {
            return device.launch(groups(count, 1), launch.arg(self.stretches.len as u64));
        };
        let launch = launch
            .define("CL_OPERATOR_GROUP", tiling.group)
            .define("CL_OPERATOR_ITEMS", tiling.items);
        device.launch(groups(count, tiling.group), launch)
    }
}

/// Directives that keep the user's macros out of the scans' code.
fn undefine_our_names() -> String {
    let mut words = BTreeSet::new();
    for line in TILES.lines().chain(RUNS.lines()) {
        let code = line.split_once("//").map_or(line, |(code, _)| code);
        words.extend(code.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    }

    let mut directives = String::new();
    for word in words {
        let is_the_languages = word.starts_with("CLK_");
        if word.starts_with(char::is_alphabetic) && !is_the_languages {
            directives += &format!("#undef {word}\n");
        }
    }
    directives
}

impl Kernels {
    /// What comes before the user's source, which may have a `min` of its own.
    pub fn builder() -> ProgramBuilder {
        let min = "ulong cl_min(ulong a, ulong b) { return min(a, b); }";
        Program::builder().named_source("<start of the scans>", min)
    }

    /// The code that was added to the [`builder`](Self::builder) defines `cl_operand` and `cl_combine`.
    pub fn new(builder: ProgramBuilder) -> Result<Self> {
        let program = builder
            .named_source("<end of the operator>", undefine_our_names())
            .named_source("<names of the scans>", include_str!("names.h"))
            .named_source("<scan by tiles>", TILES)
            .named_source("<scan by runs>", RUNS)
            .build()?;
        let kernels = Self {
            combine_tiles: program.kernel("cl_combine_tiles")?,
            scan_tiles: program.kernel("cl_scan_tiles")?,
            combine_runs: program.kernel("cl_combine_runs")?,
            scan_runs: program.kernel("cl_scan_runs")?,
        };
        kernels.combine_runs.check_safe_launch()?;
        Ok(kernels)
    }

    /// A buffer with the one result, or an empty one.
    pub fn reduce<T: DeviceType>(&self, x: &Slice<T>) -> Result<Buffer<T>> {
        if x.is_empty() {
            // Even an empty input can have a fault.
            let mut none = x.device().zeros(0)?;
            return none.copy_from(x).map(|()| none);
        }
        let totals = Spread::fit(x.device(), |spread| {
            let level = Level::of(x, spread);
            match level.stretches.count {
                1 => self.combine(x, &level, x.device().readback(1)?),
                count => self.combine(x, &level, x.device().zeros(count)?),
            }
        })?;
        match totals.len() {
            1 => Ok(totals),
            _ => self.reduce(&totals),
        }
    }

    /// With an initial value it is exclusive. `x` is not empty.
    pub fn scan<T: DeviceType>(
        &self,
        x: &Slice<T>,
        out: &mut Slice<T>,
        initial: Option<T>,
    ) -> Result<()> {
        Spread::fit(x.device(), |spread| self.scan_in(spread, x, out, initial))
    }

    fn scan_in<T: DeviceType>(
        &self,
        spread: Spread,
        x: &Slice<T>,
        out: &mut Slice<T>,
        initial: Option<T>,
    ) -> Result<()> {
        let level = Level::of(x, spread);
        let carries = x.device().zeros(level.stretches.count - 1)?;
        let mut carries = self.combine(x, &level, carries)?;
        if carries.len() > 1 {
            let (totals, mut running) = carries.in_place();
            self.scan_in(spread, &totals, &mut running, None)?;
        }

        let is_exclusive = u32::from(initial.is_some());
        // SAFETY: every pattern of bytes is a valid `DeviceType`.
        let initial = initial.unwrap_or_else(|| unsafe { std::mem::zeroed() });
        let kernel = level.pick(&self.scan_tiles, &self.scan_runs);
        let launch = kernel.call((x, x.len() as u64, &carries, is_exclusive, initial, out));
        level.launch(x.device(), level.stretches.count, launch)
    }

    /// Fills `totals` with those of the first stretches.
    fn combine<T: DeviceType>(
        &self,
        x: &Slice<T>,
        level: &Level,
        mut totals: Buffer<T>,
    ) -> Result<Buffer<T>> {
        let count = totals.len();
        if count > 0 {
            let kernel = level.pick(&self.combine_tiles, &self.combine_runs);
            let launch = kernel.call((x, x.len() as u64, &mut totals));
            level.launch(x.device(), count, launch)?;
        }
        Ok(totals)
    }
}
