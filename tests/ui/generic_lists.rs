use cl_kernel::*;

macro_rules! call {
    ($name:ident, $($parameters:tt)*) => {
        mod $name {
            cl_kernel::cl_kernel! {
                #![cl(generic($($parameters)*))]
                typedef union { int i; float f; } Either;
                kernel void clear(global T* x) {}
            }
        }
    };
}

call!(no_trait, T = [float, double]);
call!(empty, T: Real = []);
call!(rust_names, T: Real = [f32, double]);
call!(twice, T: Real = [uint, unsigned int]);
call!(no_comma, T: Real = [float double]);
call!(unknown, T: Real = [float, dubble, Float4, Body]);
call!(pointer, T: Real = [float*]);
call!(union, T: Real = [float, Either]);
call!(same_parameter, T: Real = [float], T: Whole = [int]);
call!(same_trait, T: Real = [float], U: Real = [double]);
call!(
    too_many,
    T: A = [char, uchar, short, ushort, int, uint, long, ulong, float, double],
    U: B = [char, uchar, short, ushort, int, uint, long, ulong, float, double],
    V: C = [float, double, int]
);

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Pair<T>(T, f32);

cl_kernel! {
    #![cl(generic(T: Real = [float, double]), types(Fixed = Float2, Uneven = Pair<T>))]
    typedef struct { T x, y; } Fixed;
    typedef struct { T x, y; } Uneven;
    kernel void take(Fixed fixed, Uneven uneven) {}
}

fn main() {}
