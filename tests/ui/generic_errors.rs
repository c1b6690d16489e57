use cl_kernel::*;

cl_kernel! {
    #![cl(generic(T: Number = [int, float, double]))]
    kernel void halve(global T* x) { x[get_global_id(0)] >>= 1; }
    kernel void misspelt(global T* x) { x[get_globl_id(0)] = 0; }
}

cl_kernel! {
    #![cl(generic(In: Narrow = [uchar, short], Out: Wide = [int, float]))]
    kernel void count(global const In* x, global Out* n) { *n %= *x; }
}

cl_kernel! {
    #![cl(generic(T: Some = [uint, float]))]
    #if T_IS_FLOAT
    kernel void root(global T* x) { *x = sqrt(*x); }
    #endif
    kernel void uneven(global T* x
    #if T_IS_FLOAT
        , T tolerance
    #endif
    ) {}
}

fn call<T: Number>(device: &Device, x: &mut Buffer<T>) -> Result<()> {
    device.launch(1, halve(x))?;
    device.launch(1, misspelt(x))?;
    device.launch(1, root(&mut device.zeros::<f32>(1)?))
}

fn main() {}
