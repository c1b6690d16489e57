//! The programs made at run time that are alive, so that a tuner can notice an edit to one that it
//! does not launch.

use super::definition::Definition;
use super::keepers::Keeper;
use crate::lock;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, Mutex, Weak};

/// By the address of the definition, which removes its entry before it is freed.
type Census = Mutex<BTreeMap<usize, Member>>;

static CENSUS: LazyLock<Arc<Census>> = LazyLock::new(Arc::default);

struct Member {
    definition: Weak<Definition>,
    kernel_names: Vec<String>,
}

impl Keeper for Census {
    fn forget(&self, address: usize) {
        lock(self).remove(&address);
    }
}

pub fn add(definition: &Arc<Definition>, kernel_names: Vec<String>) {
    let address = Arc::as_ptr(definition).addr();
    let member = Member {
        definition: Arc::downgrade(definition),
        kernel_names,
    };
    lock(&CENSUS).insert(address, member);
    let keeper = Arc::downgrade(&CENSUS);
    definition.keepers.add(keeper, address);
}

/// Those that have a kernel with one of these names.
pub fn with_any_of(names: &BTreeSet<String>) -> Vec<Arc<Definition>> {
    let has_one = |member: &&Member| member.kernel_names.iter().any(|name| names.contains(name));
    let census = lock(&CENSUS);
    let members = census.values().filter(has_one);
    members
        .filter_map(|member| member.definition.upgrade())
        .collect()
}
