use cl_kernel::*;

cl_kernel! {
    typedef struct { flaot mass; int id; } Body;
    kernel void advance(global Body* bodies, reel dt, global vec4* forces) {}
}

fn call(device: &Device, forces: &mut Buffer<Float4>) -> Result<()> {
    let mut bodies = device.upload(&[Body { mass: 1.0, id: 2 }])?;
    device.launch(1, advance(&mut bodies, 0.5, forces))
}

fn main() {}
