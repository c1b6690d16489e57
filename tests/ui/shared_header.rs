use cl_kernel::*;

cl_kernel! {
    #![cl(source = include_str!("../kernels/include/shapes.h"))]
    kernel void grow(global Circle* circles) { circles->radius += 1; }
}

cl_kernel! {
    #![cl(source = include_str!("../kernels/include/shapes.h"))]
    kernel void shift(global Circle* circles, Point by) { circles->centre.y += by.y; }
}

fn call(device: &Device, circles: &mut Buffer<Circle>) -> Result<()> {
    device.launch(1, grow(circles))?;
    device.launch(1, shift(circles, Point { x: 0.0, y: 1.0 }))
}

fn main() {
    cl_kernel! {
        #![cl(generic(T: Real = [float, double]))]
        kernel void clear(global T* x) { *x = 0; }
    }
    cl_kernel! {
        #![cl(generic(T: Real = [float, double]))]
        kernel void negate(global T* x) { *x = -*x; }
    }
}

mod generic {
    cl_kernel::cl_kernel! {
        #![cl(generic(T: Real = [float, double]))]
        typedef struct { T re, im; } Complex;
        kernel void conjugate(global Complex* x) { x->im = -x->im; }
    }
    cl_kernel::cl_kernel! {
        #![cl(generic(T: Other = [float, double]))]
        typedef struct { T re, im; } Complex;
        kernel void flatten(global Complex* x) { x->im = 0; }
    }
}
