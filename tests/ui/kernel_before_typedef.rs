use cl_kernel::*;

cl_kernel! {
    __kernel
    typedef struct { float x, y; } Body;

    void nbody(__global Body* bodies) {
        bodies[get_global_id(0)].x = sqrtf(bodies[get_global_id(0)].y);
    }
}

fn call(device: &Device) -> Result<()> {
    let mut bodies = device.upload(&[Body { x: 1.0, y: 2.0 }])?;
    device.launch(1, nbody(&mut bodies))
}

fn main() {}
