//! Which kernels suit a device.

use cl_runtime::{Device, DeviceKind, Error, Grid, Result};
use std::cell::Cell;

const WARP: usize = 32;
const LARGEST_GROUP: usize = 256;

/// A way to spread work over a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// For CPUs: few groups of one work-item, each with a long run of elements.
    Cores,
    /// For any GPU. It assumes no lock-step within a group, and no progress between groups.
    Groups,
    /// For NVIDIA's GPUs: `warp.h`, and a group may wait for one that started before it.
    Warps,
}

thread_local! {
    static FORCED: Cell<Option<Shape>> = const { Cell::new(None) };
}

impl Shape {
    /// The fastest that the device can run.
    pub fn of(device: &Device) -> Self {
        if let Some(forced) = FORCED.get() {
            return forced;
        }
        if device.kind() == DeviceKind::Cpu || !Self::Groups.runs_on(device) {
            Self::Cores
        } else if is_nvidia(device) && Self::Warps.runs_on(device) {
            Self::Warps
        } else {
            Self::Groups
        }
    }

    /// Whether its kernels work there, however slowly.
    pub fn runs_on(self, device: &Device) -> bool {
        // Intel's CPU runtime has sub-groups of 32 and a thread for each running group. That lets a
        // machine without a GPU test these kernels.
        let imitates_warps = || {
            device.kind() == DeviceKind::Cpu && device.supports("cl_intel_required_subgroup_size")
        };
        match self {
            Self::Cores => true,
            Self::Groups => group_size(device) >= WARP,
            Self::Warps => !device.is_sanitized() && (is_nvidia(device) || imitates_warps()),
        }
    }

    /// Runs `body` with this shape for all that the thread calls.
    ///
    /// # Safety
    /// It [runs on](Self::runs_on) each device that `body` uses.
    pub unsafe fn force<R>(self, body: impl FnOnce() -> R) -> R {
        struct Restore(Option<Shape>);
        impl Drop for Restore {
            fn drop(&mut self) {
                FORCED.set(self.0);
            }
        }
        let _restore = Restore(FORCED.replace(Some(self)));
        body()
    }
}

/// A shape, with its size of group.
#[derive(Clone, Copy)]
pub struct Spread {
    pub shape: Shape,
    /// The work-items in a group of the portable kernels for GPUs.
    pub group: usize,
}

impl Spread {
    /// Calls `run` with ever more modest ones, until the device takes its launches. A kernel that
    /// needs many registers may allow a smaller group than its device does.
    ///
    /// `run` must change none of its inputs before it has launched each of its kernels once.
    pub fn fit<R>(device: &Device, mut run: impl FnMut(Self) -> Result<R>) -> Result<R> {
        let mut spread = Self {
            shape: Shape::of(device),
            group: group_size(device),
        };
        loop {
            match (run(spread), spread.more_modest()) {
                (Err(Error::Launch(_)), Some(next)) => spread = next,
                (result, _) => return result,
            }
        }
    }

    fn more_modest(self) -> Option<Self> {
        let (shape, group) = match self.shape {
            // A test of one shape must not pass by another.
            _ if FORCED.get().is_some() => return None,
            Shape::Warps => (Shape::Groups, self.group),
            Shape::Groups if self.group > WARP => (Shape::Groups, self.group / 2),
            Shape::Groups => (Shape::Cores, 1),
            Shape::Cores => return None,
        };
        Some(Self { shape, group })
    }
}

/// NVIDIA's own driver, from a version whose assembler and whose GPUs all know all of `warp.h`.
fn is_nvidia(device: &Device) -> bool {
    /// Earlier drivers also run Kepler GPUs, which lack `lop3`.
    const FIRST_DRIVER: u32 = 495;
    let mut numbers = device.driver_version().split('.').map(str::parse::<u32>);
    let is_too_old = matches!(numbers.next(), Some(Ok(major)) if major < FIRST_DRIVER);
    let version = device.version().strip_prefix("OpenCL 3.");
    let is_cuda = version.is_some_and(|rest| rest.split(' ').nth(1) == Some("CUDA"));
    // The runtime goes by this extension when it allows the groups of over 256 that they need.
    is_cuda && device.supports("cl_nv_compiler_options") && !is_too_old
}

/// The largest for [`Shape::Groups`]: a power of two, up to 256.
fn group_size(device: &Device) -> usize {
    let limits = device.limits();
    let most = limits.max_group_size.min(limits.max_group_sides[0]);
    1 << most.clamp(1, LARGEST_GROUP).ilog2()
}

/// The bytes of local memory that a group may use, with room for what a driver or a guarded copy adds.
pub fn usable_local_bytes(device: &Device) -> usize {
    const RESERVED: usize = 1 << 10;
    device.limits().local_memory.saturating_sub(RESERVED)
}

/// A grid of so many groups, each of so many work-items.
pub fn groups(count: usize, size: usize) -> Grid {
    Grid::new(count * size).local(size)
}
