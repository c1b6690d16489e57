//! Launches a generated kernel, with each buffer between fences.

use crate::case::Inputs;
use cl_kernel::__private::{Argument, Bytes, Embedded, Generated as Kernel, KernelSignature};
use cl_kernel::{
    Addressing, Buffer, Device, DeviceType, Filter, Grid, Image2d, Launch, Local, Program, Result,
    SafeKernel, Sampler,
};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

pub use basic::Cell;

/// The macro works out the signatures from these prototypes.
mod basic {
    cl_kernel::cl_kernel! {
        #![cl(allow(warnings))]
        typedef struct { int key; int slots[3]; bool alive; uchar kind; short step; } Cell;
        kernel void generated(global const int* x, global const int* y, global const float* f,
            global const Cell* cells, global int* out, global int* rows, int n, int m,
            long big, float s) {
            out[0] = 0;
            rows[0] = 0;
        }
    }
}

mod extended {
    cl_kernel::cl_kernel! {
        #![cl(allow(warnings))]
        typedef struct { int key; int slots[3]; bool alive; uchar kind; short step; } Cell;
        kernel void generated(global const int* x, global const int* y, global const float* f,
            global const Cell* cells, global int* out, global int* rows, int n, int m,
            long big, float s, local int* scratch, read_only image2d_t picture,
            write_only image2d_t canvas, sampler_t how) {
            out[0] = 0;
            rows[0] = 0;
        }
    }
}

thread_local! {
    static CURRENT: std::cell::Cell<Option<&'static Program>> =
        const { std::cell::Cell::new(None) };
}

/// What the macro would generate, for whichever program is current.
enum Generated<const HAS_EXTRAS: bool> {}

type Values = Bytes<20>;

impl<const HAS_EXTRAS: bool> Kernel for Generated<HAS_EXTRAS> {
    type Arguments<'a> = Vec<Argument<'a>>;
    type Values = Values;
    const SIGNATURE: &'static KernelSignature<'static> = if HAS_EXTRAS {
        <extended::generated::Kernel as Kernel>::SIGNATURE
    } else {
        <basic::generated::Kernel as Kernel>::SIGNATURE
    };

    fn program() -> &'static Program {
        CURRENT.get().expect("a launch sets the program")
    }
}

impl<const HAS_EXTRAS: bool> SafeKernel for Generated<HAS_EXTRAS> {}

/// The program is never freed, so a process should make only so many.
pub fn program(source: &str) -> &'static Program {
    let source: &str = source.to_owned().leak();
    Box::leak(Box::new(Program::__new(Embedded {
        sources: vec![("generated.cl", source, &[][..])].leak(),
        included: &[],
        standard: "CL1.2",
        defines: &[],
        include_dirs: &[],
        driver_options: &[],
        lint_levels: &[],
        files: &[],
        directory: "",
    })))
}

/// The elements around each slice.
#[derive(Clone, Copy, Default)]
pub struct Fences {
    pub before: usize,
    pub after: usize,
    pub poison: i32,
}

struct Fenced<T: DeviceType> {
    buffer: Buffer<T>,
    inside: Range<usize>,
}

impl Fences {
    fn around<T: DeviceType + Copy>(
        self,
        device: &Device,
        elements: &[T],
        poison: T,
    ) -> Result<Fenced<T>> {
        let mut all = vec![poison; self.before];
        all.extend_from_slice(elements);
        let inside = self.before..all.len();
        all.resize(all.len() + self.after, poison);
        Ok(Fenced {
            buffer: device.upload(&all)?,
            inside,
        })
    }

    fn are_intact(self, fenced: &Fenced<i32>) -> Result<bool> {
        let mut fences = fenced.buffer.slice(..fenced.inside.start).to_vec()?;
        fences.extend(fenced.buffer.slice(fenced.inside.end..).to_vec()?);
        Ok(fences.iter().all(|&element| element == self.poison))
    }

    fn cell(self) -> Cell {
        Cell {
            key: self.poison,
            slots: [self.poison; 3],
            alive: 1,
            kind: self.poison as u8,
            step: self.poison as i16,
        }
    }
}

struct Extras {
    picture: Image2d<[i32; 4]>,
    canvas: Image2d<[i32; 4]>,
    how: Sampler,
}

impl Extras {
    fn new(device: &Device, size: [usize; 2]) -> Result<Self> {
        let count = (size[0] * size[1]) as i32;
        let pixels: Vec<_> = (0..count).map(|at| [at % 7, at + 1, 0, 0]).collect();
        Ok(Self {
            picture: Image2d::upload(device, size, &pixels)?,
            canvas: Image2d::zeros(device, size)?,
            how: Sampler::new(device, Addressing::ClampToEdge, Filter::Nearest)?,
        })
    }
}

pub struct Finished {
    /// `out`, `rows` and `canvas`, end to end.
    pub result: Result<Vec<i32>>,
    pub was_guarded: bool,
    pub broke_a_fence: bool,
}

pub struct Launcher<'a> {
    pub device: &'a Device,
    pub program: &'static Program,
    pub has_extras: bool,
    pub is_safe: bool,
}

impl Launcher<'_> {
    pub fn run(&self, inputs: &Inputs, fences: Fences) -> Result<Finished> {
        let device = self.device;
        let poison = fences.poison;
        let x = fences.around(device, &inputs.x, poison)?;
        let y = fences.around(device, &inputs.y, poison)?;
        let f = fences.around(device, &inputs.f, poison as f32)?;
        let cells = fences.around(device, &inputs.cells, fences.cell())?;
        let mut out = fences.around(device, &vec![0; inputs.out_len], poison)?;
        let mut rows = fences.around(device, &vec![0; inputs.rows_len], poison)?;
        let mut extras = None;
        if self.has_extras {
            extras = Some(Extras::new(device, inputs.image_size)?);
        }

        let guarded_before = self.guarded_launches();
        let launched = {
            let x = x.buffer.slice(x.inside.clone());
            let y = y.buffer.slice(y.inside.clone());
            let f = f.buffer.slice(f.inside.clone());
            let cells = cells.buffer.slice(cells.inside.clone());
            let mut out = out.buffer.slice_mut(out.inside.clone());
            let mut rows = rows.buffer.slice_mut(rows.inside.clone());
            let mut values = Values::new();
            let mut arguments = vec![
                Argument::buffer(&x),
                Argument::buffer(&y),
                Argument::buffer(&f),
                Argument::buffer(&cells),
                Argument::buffer_mut(&mut out),
                Argument::buffer_mut(&mut rows),
                values.push(inputs.n),
                values.push(inputs.m),
                values.push(inputs.big),
                values.push(inputs.s),
            ];
            if let Some(extras) = &mut extras {
                arguments.push(Argument::local(Local::<i32>::new(inputs.scratch_len)));
                arguments.push(Argument::image(&extras.picture));
                arguments.push(Argument::image_mut(&mut extras.canvas));
                arguments.push(Argument::sampler(&extras.how));
                self.launch::<true>(inputs.grid, arguments, values)
            } else {
                self.launch::<false>(inputs.grid, arguments, values)
            }
        };

        let result = launched.and_then(|()| {
            device.finish()?;
            let mut written = out.buffer.slice(out.inside.clone()).to_vec()?;
            written.extend(rows.buffer.slice(rows.inside.clone()).to_vec()?);
            if let Some(extras) = &extras {
                written.extend(extras.canvas.to_vec()?.as_flattened());
            }
            Ok(written)
        });
        Ok(Finished {
            result,
            was_guarded: self.guarded_launches() != guarded_before,
            broke_a_fence: !fences.are_intact(&out)? || !fences.are_intact(&rows)?,
        })
    }

    fn launch<const HAS_EXTRAS: bool>(
        &self,
        grid: Grid,
        arguments: Vec<Argument>,
        values: Values,
    ) -> Result<()> {
        CURRENT.set(Some(self.program));
        let launch = Launch::<Generated<HAS_EXTRAS>>::__new(arguments, values);
        if self.is_safe {
            return self.device.launch(grid, launch);
        }
        assert!(
            self.device.name().contains("Oclgrind"),
            "an unchecked launch needs Oclgrind"
        );
        // SAFETY: Oclgrind is a simulator, which reports an invalid access instead of making it.
        unsafe { self.device.launch_unchecked(grid, launch) }
    }

    fn guarded_launches(&self) -> usize {
        self.device.__statistics().guarded_launches.load(Relaxed)
    }
}
