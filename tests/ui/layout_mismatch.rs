use cl_kernel::*;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Particle {
    position: [f32; 3],
    mass: f32,
}

cl_kernel! {
    #![cl(types(Body = Particle))]
    typedef struct { float3 position; float mass; } Body;
    kernel void clear(global Body* bodies) { bodies[get_global_id(0)].mass = 0; }
}

cl_kernel! {
    #![cl(types(Spam = Particle))]
    typedef struct { int low, high; } Span;
    kernel void take(Span span) {}
}

fn main() {}
