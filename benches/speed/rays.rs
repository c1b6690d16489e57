//! Safe launches against unchecked ones, for traversals of a bounding volume hierarchy.

#[path = "../../examples/raytracer/bvh.rs"]
mod bvh;
#[path = "../../examples/raytracer/scene.rs"]
mod scene;

use crate::Outcome;
use crate::both::both;
use cl_kernel::{Device, DeviceKind, cl_kernel};
use scene::{Node, Scene, Sphere, render};

cl_kernel! {
    #![cl(types(Node = Node, Sphere = Sphere))]
    typedef struct { float3 low, high; int first, count; } Node;
    typedef struct { float3 centre; float radius; int material; } Sphere;
    typedef struct { global const Node* nodes; global const Sphere* spheres; } Scene;
    typedef struct { float3 origin, direction; } Ray;
    typedef struct { float t; int sphere; } Hit;

    static bool slab(global const Node* node, const Ray* ray, float limit) {
        float3 a = (node->low - ray->origin) / ray->direction;
        float3 b = (node->high - ray->origin) / ray->direction;
        float3 enters = fmin(a, b), leaves = fmax(a, b);
        return fmax(fmax(enters.x, enters.y), fmax(enters.z, 0.0f))
            <= fmin(fmin(leaves.x, leaves.y), fmin(leaves.z, limit));
    }

    static bool trace(const Scene* scene, const Ray* ray, Hit* hit) {
        int stack[32];
        int top = 0;
        stack[top++] = 0;
        while (top > 0) {
            global const Node* node = &scene->nodes[stack[--top]];
            if (!slab(node, ray, hit->t)) continue;
            if (node->count == 0) {
                stack[top++] = node->first;
                stack[top++] = node->first + 1;
                continue;
            }
            for (int i = node->first; i < node->first + node->count; i++) {
                Sphere sphere = scene->spheres[i];
                float3 offset = ray->origin - sphere.centre;
                float b = dot(offset, ray->direction);
                float discriminant = b * b - dot(offset, offset) + sphere.radius * sphere.radius;
                if (discriminant > 0) {
                    float t = -b - sqrt(discriminant);
                    if (t > 0 && t < hit->t) { hit->t = t; hit->sphere = i; }
                }
            }
        }
        return hit->sphere >= 0;
    }

    kernel void depths(global const Node* nodes, global const Sphere* spheres, global float* out) {
        Scene scene = { nodes, spheres };
        int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
        float3 through = (float3)((x + 0.5f) / width - 0.5f, (y + 0.5f) / width - 0.5f, 1);
        Ray ray = { (float3)(0), normalize(through) };
        Hit hit = { INFINITY, -1 };
        out[y * width + x] = trace(&scene, &ray, &hit) ? hit.t : 0;
    }
}

pub fn run(device: &Device) -> Outcome {
    let side = match device.kind() {
        DeviceKind::Gpu => 2048,
        _ => 128,
    };
    primary_rays(device, side)?;
    whole_picture(device, [side, side * 9 / 16])
}

fn primary_rays(device: &Device, side: usize) -> Outcome {
    let mut spheres = cloud(4096);
    let nodes = device.upload(&bvh::build(&mut spheres))?;
    let spheres = device.upload(&spheres)?;
    let mut out = device.zeros(side * side)?;
    both!(
        device,
        "BVH traversal, primary rays",
        [side, side],
        depths(&nodes, &spheres, &mut out)
    )
}

fn whole_picture(device: &Device, [width, height]: [usize; 2]) -> Outcome {
    let mut scene = Scene::new(1500);
    let nodes = device.upload(&bvh::build(&mut scene.spheres))?;
    let spheres = device.upload(&scene.spheres)?;
    let materials = device.upload(&scene.materials)?;
    let lights = device.upload(&scene.lights)?;
    let mut pixels = device.zeros(width * height)?;
    both!(
        device,
        "BVH traversal, the ray tracer example",
        [width, height],
        render(
            &nodes,
            &spheres,
            &materials,
            &lights,
            lights.len() as i32,
            scene.camera,
            &mut pixels
        )
    )
}

/// Spheres that fill a cube in front of the origin, so that every ray has work to do.
fn cloud(count: i32) -> Vec<Sphere> {
    let mut spheres = Vec::new();
    for index in 0..count {
        // Multiples of these three spread evenly, modulo 1.
        let steps = [0.819_172_5, 0.671_043_6, 0.549_700_5];
        let [x, y, z] = steps.map(|step| 20.0 * (index as f32 * step).fract());
        spheres.push(Sphere {
            centre: [x - 10.0, y - 10.0, z + 10.0].into(),
            radius: 0.2,
            material: 0,
        });
    }
    spheres
}
