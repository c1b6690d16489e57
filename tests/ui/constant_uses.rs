use cl_kernel::*;

const CELLS: u32 = 4;

cl_kernel! {
    #![cl(consts(CELLS: u32 = CELLS))]
    kernel void branch(global int* x) {
        #if CELLS > 2
        x[0] = 1;
        #endif
    }
}

cl_kernel! {
    #![cl(consts(CELLS: u32 = CELLS, DT: f32 = 0.5))]
    typedef struct { float cells[2 * CELLS]; } Row;
    typedef struct { int tag; Row rows[2]; } Grid;
    typedef struct { int x __attribute__((aligned(CELLS))); } Aligned;
    kernel void by_value(Row row) {}
    kernel void by_pointer(global Grid* grids, global float (*rows)[CELLS]) {}
    kernel void misuse(global int* x) {
        int steps[(int)(1 / DT)];
        const sampler_t sampler = CELLS | CLK_FILTER_NEAREST;
        CELLS = 1;
    }
}

cl_kernel! {
    #![cl(consts(LANES: u32 = 4), source = "
        #define PASTE(a, b) a##b
        #define JOIN(a, b) PASTE(a, b)
        kernel void pasted(global int* x) { x[0] = JOIN(x, LANES); }
    ")]
}

fn call(device: &Device, x: &mut Buffer<i32>) -> Result<()> {
    device.launch(1, by_value(0))?;
    device.launch(1, misuse(x))
}

fn main() {}
