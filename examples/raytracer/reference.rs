//! The same picture on the CPU: in double precision, and with every ray tried on every sphere.

use super::scene::render::{AMBIENT, BOUNCES, CLEARANCE, SAMPLES, SHININESS};
use super::scene::{Material, Scene};
use cl_kernel::Float3;
use glam::{DVec3, Vec3};

const HORIZON: DVec3 = DVec3::new(0.9, 0.9, 0.95);
const ZENITH: DVec3 = DVec3::new(0.15, 0.35, 0.85);

struct Hit {
    distance: f64,
    normal: DVec3,
    material: Material,
}

/// The red, green and blue of one pixel, from 0 to 255.
pub fn pixel(scene: &Scene, [x, y]: [usize; 2], [width, height]: [usize; 2]) -> DVec3 {
    let camera = &scene.camera;
    let within = |sample: i32| (f64::from(sample) + 0.5) / f64::from(SAMPLES);
    let mut sum = DVec3::ZERO;
    for row in 0..SAMPLES {
        for column in 0..SAMPLES {
            let u = (x as f64 + within(column)) / width as f64 - 0.5;
            let v = 0.5 - (y as f64 + within(row)) / height as f64;
            let direction = wide(camera.forward) + u * wide(camera.right) + v * wide(camera.up);
            sum += radiance(scene, wide(camera.eye), direction.normalize(), BOUNCES);
        }
    }
    let mean = sum / f64::from(SAMPLES * SAMPLES);
    255.0 * mean.min(DVec3::ONE).powf(0.5)
}

fn radiance(scene: &Scene, origin: DVec3, direction: DVec3, bounces: i32) -> DVec3 {
    let Some(hit) = nearest(scene, origin, direction) else {
        return HORIZON.lerp(ZENITH, direction.y.abs().sqrt());
    };
    let point = origin + hit.distance * direction + f64::from(CLEARANCE) * hit.normal;
    let mirrored = direction.reflect(hit.normal);
    let colour = wide(hit.material.colour);

    let mut lit = f64::from(AMBIENT) * colour;
    for light in &scene.lights {
        let towards = wide(light.direction);
        let facing = hit.normal.dot(towards);
        if facing > 0.0 && nearest(scene, point, towards).is_none() {
            let gleam = mirrored.dot(towards).max(0.0).powf(SHININESS.into());
            lit += wide(light.colour) * (facing * colour + gleam);
        }
    }

    let reflected = match bounces {
        0 => DVec3::ZERO,
        _ => radiance(scene, point, mirrored, bounces - 1),
    };
    lit.lerp(reflected, hit.material.mirror.into())
}

fn nearest(scene: &Scene, origin: DVec3, direction: DVec3) -> Option<Hit> {
    let mut nearest = (direction.y < 0.0).then(|| Hit {
        distance: -origin.y / direction.y,
        normal: DVec3::Y,
        material: scene.materials[0],
    });
    for sphere in &scene.spheres {
        let offset = origin - wide(sphere.centre);
        let radius = f64::from(sphere.radius);
        let half_b = offset.dot(direction);
        let discriminant = half_b * half_b - offset.length_squared() + radius * radius;
        if half_b >= 0.0 || discriminant <= 0.0 {
            continue;
        }
        let distance = -half_b - discriminant.sqrt();
        if nearest.as_ref().is_none_or(|hit| distance < hit.distance) {
            nearest = Some(Hit {
                distance,
                normal: (offset + distance * direction) / radius,
                material: scene.materials[sphere.material as usize],
            });
        }
    }
    nearest
}

fn wide(vector: Float3) -> DVec3 {
    Vec3::from(*vector).as_dvec3()
}
