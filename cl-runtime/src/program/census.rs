//! The programs made at run time that are alive, so that a tuner can notice an edit to one that it
//! does not launch.

use super::definition::Definition;
use crate::lock;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, Weak};

static CENSUS: Mutex<Census> = Mutex::new(Census {
    members: Vec::new(),
    limit: 0,
});

struct Census {
    members: Vec<Member>,
    /// The length at which to drop those that are gone.
    limit: usize,
}

struct Member {
    definition: Weak<Definition>,
    kernel_names: Vec<String>,
}

pub fn add(definition: &Arc<Definition>, kernel_names: Vec<String>) {
    let Census { members, limit } = &mut *lock(&CENSUS);
    if members.len() >= *limit {
        members.retain(|member| member.definition.strong_count() > 0);
        *limit = 2 * members.len();
    }
    members.push(Member {
        definition: Arc::downgrade(definition),
        kernel_names,
    });
}

/// Those that have a kernel with one of these names.
pub fn with_any_of(names: &BTreeSet<String>) -> Vec<Arc<Definition>> {
    let has_one = |member: &&Member| member.kernel_names.iter().any(|name| names.contains(name));
    let census = lock(&CENSUS);
    let members = census.members.iter().filter(has_one);
    members
        .filter_map(|member| member.definition.upgrade())
        .collect()
}
