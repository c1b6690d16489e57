use cl_kernel::*;

cl_kernel! {
    #![cl(generic(T: Real = [float, double]))]
    kernel void add(global const T* x, global T* y) { *y += *x; }
    kernel void flip(global T_VECTOR(2)* x) { *x = (*x).yx; }
    kernel void sneak(global const T* x) {
        #if T_IS(double)
        *(global T*)x = 1;
        #endif
    }
}

fn outside_the_list(device: &Device, x: &Buffer<i32>, y: &mut Buffer<i32>) -> Result<()> {
    device.launch(1, add(x, y))
}

fn vector_outside_the_list(device: &Device, x: &mut Buffer<Int2>) -> Result<()> {
    device.launch(1, flip(x))
}

fn unsafe_instance(device: &Device, floats: &Buffer<f32>, doubles: &Buffer<f64>) -> Result<()> {
    device.launch(1, sneak(floats))?;
    device.launch(1, sneak(doubles))
}

fn main() {}
