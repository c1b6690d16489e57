#![deny(deprecated)]

use cl_kernel::*;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Swapped {
    mass: f32,
    pos_x: f32,
    unused: f32,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Renamed {
    x: f32,
    mass: f32,
    unused: f32,
}

macro_rules! call {
    ($name:ident, $($options:tt)*) => {
        cl_kernel! {
            #![cl($($options)*)]
            typedef struct { float posX, mass, padding; } Body;
            kernel void $name(Body body) {}
        }
    };
}

call!(warned, types(Body = Swapped));
call!(denied, types(Body = Swapped), deny(field_order));
call!(allowed, types(Body = Swapped), allow(field_order));
call!(all_allowed, types(Body = Swapped), allow(warnings));
call!(in_order, types(Body = Renamed));

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Scene(i32, [Swapped; 2]);

cl_kernel! {
    #![cl(types(scene_t = Scene))]
    typedef struct { float posX, mass, padding; } Body;
    typedef struct { int count; Body bodies[2]; } scene_t;
    kernel void nested(scene_t scene) {}
}

fn main() {}
