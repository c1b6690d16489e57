//! Builds a bounding volume hierarchy, by halving each box's spheres along its longest side.

use super::scene::{Node, Sphere};
use glam::Vec3;

const LEAF_SPHERES: usize = 4;

/// Returns the nodes, with the root first. It reorders the spheres to suit the leaves.
pub fn build(spheres: &mut [Sphere]) -> Vec<Node> {
    let mut nodes = vec![leaf(spheres, 0)];
    let mut next = 0;
    while let Some(&node) = nodes.get(next) {
        let first = node.first as usize;
        let held = &mut spheres[first..][..node.count as usize];
        if held.len() > LEAF_SPHERES {
            let axis = (Vec3::from(*node.high) - Vec3::from(*node.low)).max_position();
            held.sort_by(|a, b| a.centre[axis].total_cmp(&b.centre[axis]));
            let (left, right) = held.split_at(held.len() / 2);

            nodes[next].first = nodes.len() as i32;
            nodes[next].count = 0;
            nodes.push(leaf(left, first));
            nodes.push(leaf(right, first + left.len()));
        }
        next += 1;
    }
    nodes
}

fn leaf(spheres: &[Sphere], first: usize) -> Node {
    let mut low = Vec3::INFINITY;
    let mut high = Vec3::NEG_INFINITY;
    for sphere in spheres {
        let centre = Vec3::from(*sphere.centre);
        low = low.min(centre - sphere.radius);
        high = high.max(centre + sphere.radius);
    }
    Node {
        low: low.to_array().into(),
        high: high.to_array().into(),
        first: first as i32,
        count: spheres.len() as i32,
    }
}
