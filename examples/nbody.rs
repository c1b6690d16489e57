//! Gravity between many bodies, kept in a buffer of structs.

use cl_kernel::{Device, Float3, cl_kernel};
use std::time::Instant;

cl_kernel! {
    typedef struct {
        float3 position;
        float3 velocity;
        float mass;
    } Body;

    /// Moves each of `count` bodies on by the time `dt`.
    kernel void advance(global const Body* before, global Body* after, uint count, float dt, float softening) {
        size_t i = get_global_id(0);
        Body body = before[i];
        float3 pull = 0.0f;
        for (uint j = 0; j < count; j++) {
            float3 gap = before[j].position - body.position;
            float inverse = rsqrt(dot(gap, gap) + softening);
            pull += gap * (before[j].mass * inverse * inverse * inverse);
        }
        body.velocity += pull * dt;
        body.position += body.velocity * dt;
        after[i] = body;
    }
}

const DT: f32 = 0.01;
const SOFTENING: f32 = 0.01;

fn main() -> cl_kernel::Result<()> {
    run(1024, 10)
}

pub(crate) fn run(count: usize, steps: usize) -> cl_kernel::Result<()> {
    let device = Device::best()?;
    println!("device: {}", device.name());

    let start = spiral(count);
    let (mut bodies, mut next) = (device.upload(&start)?, device.zeros::<Body>(count)?);
    let started = Instant::now();
    for _ in 0..steps {
        device.launch(
            count,
            advance(&bodies, &mut next, count as u32, DT, SOFTENING),
        )?;
        std::mem::swap(&mut bodies, &mut next);
    }
    let bodies = bodies.to_vec()?;
    println!(
        "time:   {:.1?} for {steps} steps of {count} bodies, with the kernel's build",
        started.elapsed()
    );

    let expected = (0..steps).fold(start, |bodies, _| advance_on_cpu(&bodies));
    let error = (bodies.iter().zip(&expected))
        .flat_map(|(got, expected)| {
            [0, 1, 2].map(|axis| (got.position[axis] - expected.position[axis]).abs())
        })
        .fold(0.0, |worst, error| {
            std::cmp::max_by(worst, error, f32::total_cmp)
        });
    println!("error:  {error:.1e} at most in a position, against the CPU");
    assert!(error < 1e-4, "the device and the CPU disagree");
    Ok(())
}

fn spiral(count: usize) -> Vec<Body> {
    let body = |i: usize| {
        let (radius, (sin, cos)) = ((i as f32 / count as f32).sqrt(), (i as f32 * 2.4).sin_cos());
        Body {
            position: [radius * cos, radius * sin, 0.1 * (i as f32).sin()].into(),
            velocity: [-radius * sin, radius * cos, 0.0].into(),
            mass: 1.0 / count as f32,
        }
    };
    (0..count).map(body).collect()
}

fn advance_on_cpu(bodies: &[Body]) -> Vec<Body> {
    let advance = |body: &Body| {
        let ([x, y, z], [mut u, mut v, mut w]) = (*body.position, *body.velocity);
        for other in bodies {
            let [other_x, other_y, other_z] = *other.position;
            let (dx, dy, dz) = (other_x - x, other_y - y, other_z - z);
            let kick = DT * other.mass / (dx * dx + dy * dy + dz * dz + SOFTENING).powf(1.5);
            (u, v, w) = (u + dx * kick, v + dy * kick, w + dz * kick);
        }
        let position = Float3::from([x + u * DT, y + v * DT, z + w * DT]);
        Body {
            position,
            velocity: [u, v, w].into(),
            mass: body.mass,
        }
    };
    bodies.iter().map(advance).collect()
}
