//! The kernel, and the scene that it draws.

use cl_kernel::{Float3, cl_kernel};
use glam::Vec3;
use std::f32::consts::TAU;

cl_kernel! { #![cl(file = "examples/raytracer/render.cl")] }

/// The picture's width over its height.
pub const ASPECT: f32 = 16.0 / 9.0;

const FLOOR: Material = Material {
    colour: Float3::from_array([0.6, 0.58, 0.55]),
    mirror: 0.15,
};
const CHROME: Material = Material {
    colour: Float3::from_array([0.5, 0.5, 0.55]),
    mirror: 0.85,
};
const CHROME_INDEX: i32 = 1;
const FIRST_HUE_INDEX: i32 = 2;
const HUES: i32 = 34;
/// The turn from one seed of a sunflower to the next.
const GOLDEN_ANGLE: f32 = 2.399_963;

pub struct Scene {
    pub spheres: Vec<Sphere>,
    pub materials: Vec<Material>,
    pub lights: Vec<Light>,
    pub camera: Camera,
}

impl Scene {
    /// Three mirror balls among `beads` small spheres.
    pub fn new(beads: i32) -> Self {
        let mut spheres = vec![
            ball(0.0, 0.6, 1.5, CHROME_INDEX),
            ball(-2.0, -1.0, 0.8, CHROME_INDEX),
            ball(1.8, -1.4, 0.6, CHROME_INDEX),
        ];
        for bead in 0..beads {
            let angle = bead as f32 * GOLDEN_ANGLE;
            let distance = (9.0 + 0.1 * bead as f32).sqrt();
            let radius = 0.17 + 0.06 * (bead as f32 * 0.7).sin();
            let material = FIRST_HUE_INDEX + bead * 13 % HUES;
            let x = distance * angle.cos();
            let z = distance * angle.sin();
            spheres.push(ball(x, z, radius, material));
        }

        let mut materials = vec![FLOOR, CHROME];
        materials.extend((0..HUES).map(paint));
        Self {
            spheres,
            materials,
            lights: vec![
                light(Vec3::new(-0.7, 0.8, -0.4), [0.9, 0.8, 0.65]),
                light(Vec3::new(0.8, 0.6, -0.2), [0.12, 0.16, 0.25]),
            ],
            camera: camera(Vec3::new(0.0, 3.2, -10.0), Vec3::new(0.0, 0.6, 0.0)),
        }
    }
}

/// A sphere that rests on the floor.
fn ball(x: f32, z: f32, radius: f32, material: i32) -> Sphere {
    Sphere {
        centre: [x, radius, z].into(),
        radius,
        material,
    }
}

fn paint(hue: i32) -> Material {
    let channel = |phase: f32| {
        let wave = 0.5 + 0.5 * (TAU * (hue as f32 / HUES as f32 + phase)).cos();
        0.02 + 0.85 * wave * wave
    };
    Material {
        colour: [0.0, 0.33, 0.67].map(channel).into(),
        mirror: 0.08,
    }
}

fn light(towards: Vec3, colour: [f32; 3]) -> Light {
    Light {
        direction: towards.normalize().to_array().into(),
        colour: colour.into(),
    }
}

fn camera(eye: Vec3, target: Vec3) -> Camera {
    let forward = (target - eye).normalize();
    let right = Vec3::Y.cross(forward).normalize();
    let up = forward.cross(right) / ASPECT;
    Camera {
        eye: eye.to_array().into(),
        forward: forward.to_array().into(),
        right: right.to_array().into(),
        up: up.to_array().into(),
    }
}
