//! Spreads the objects and the flags along the edges.

use super::graph::Graph;
use super::{NOWHERE, Object, Origins, Race, Targets};
use crate::base::handle::{Arena, Handle};
use crate::base::types::Space;
use crate::facts::reach::Reach;

impl Graph<'_> {
    pub(super) fn solve(mut self) -> Origins {
        let holders: Vec<Handle<Targets>> = self.holders.values().copied().collect();
        if self.origins.is_punned {
            for pair in holders.windows(2) {
                self.join(pair[0], pair[1]);
            }
        }
        let generic = self.exposed[Space::Generic as usize];
        for space in [Space::Private, Space::Global, Space::Local] {
            if generic != NOWHERE && self.exposed[space as usize] != NOWHERE {
                self.join(generic, self.exposed[space as usize]);
            }
        }

        self.seeds.sort_unstable();
        let nodes = &mut self.origins.nodes;
        let mut pending = Vec::new();
        for &(object, seed) in &self.seeds {
            spread(nodes, seed, &mut pending, &|node| {
                let is_new = node.objects.last() != Some(&object);
                if is_new {
                    node.objects.push(object);
                }
                is_new
            });
        }
        spread_flag(nodes, |node| &mut node.may_be_misaligned);
        spread_flag(nodes, |node| &mut node.is_in_field);
        for node in nodes.handles() {
            // Guards keep a pointer in its object, but not in its field.
            let node = &mut nodes[node];
            node.is_recast |= node.is_in_field && node.is_moved;
        }
        spread_flag(nodes, |node| &mut node.is_recast);

        let mut origins = self.origins;
        origins
            .objects
            .extend(self.seeds.iter().map(|&(object, _)| object));
        origins.objects.dedup();
        for write in self.writes {
            let targets = &origins.nodes[write.pointer];
            origins.written.extend(&targets.objects);
            if targets.is_recast {
                origins.written_recast.extend(&targets.objects);
            }
            if targets.is_recast && write.has_holes {
                origins.written_with_holes.extend(&targets.objects);
            }
        }
        origins.escaped.extend(&origins.nodes[self.escaped].objects);
        for node in holders.into_iter().chain(self.exposed) {
            origins.anchored.extend(&origins.nodes[node].objects);
        }
        origins.find_races(self.reach);
        origins
    }
}

impl Origins {
    fn find_races(&mut self, reach: &Reach) {
        let kernel = reach.function(self.kernel);
        let mut races = Vec::new();
        let mut writes_buffer = false;
        for position in 0..kernel.parameters.len() {
            let object = Object::Argument(position);
            let is_local = self.type_of(reach, object).space == Space::Local;
            let is_written = self.written.contains(&object) && !self.is_read_only(reach, object);
            writes_buffer |= is_written && !is_local;
            races.push(if is_written || is_local {
                Race::Possible
            } else {
                Race::None
            });
        }
        let least = if writes_buffer {
            Race::IfAliased
        } else {
            Race::None
        };
        for node in self.nodes.handles() {
            let mut race = Race::None;
            for &object in &self.nodes[node].objects {
                race = race.max(match object {
                    Object::Argument(position) => races[position].max(least),
                    Object::Variable(slot) if reach.variable(slot).ty.space == Space::Local => {
                        Race::Possible
                    }
                    _ => Race::None,
                });
            }
            self.nodes[node].race = race;
        }
    }
}

/// Sets the flag in all that the nodes which have it flow to.
fn spread_flag(nodes: &mut Arena<Targets>, flag: fn(&mut Targets) -> &mut bool) {
    let mut pending = Vec::new();
    for node in nodes.handles() {
        if std::mem::take(flag(&mut nodes[node])) {
            spread(nodes, node, &mut pending, &|node| {
                !std::mem::replace(flag(node), true)
            });
        }
    }
}

/// Applies `mark` to the node and to all that it flows to, for as long as that changes something.
fn spread(
    nodes: &mut Arena<Targets>,
    start: Handle<Targets>,
    pending: &mut Vec<Handle<Targets>>,
    mark: &dyn Fn(&mut Targets) -> bool,
) {
    pending.push(start);
    while let Some(node) = pending.pop() {
        if mark(&mut nodes[node]) {
            pending.extend_from_slice(&nodes[node].flows_to);
        }
    }
}
