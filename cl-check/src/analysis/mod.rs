//! Facts about a well-typed program that the lints, the interface and the bounds analysis share.

pub mod flow;
pub mod needs;
pub mod pointers;
pub mod uniformity;

use crate::front::tree::Tree;

pub struct Analysis {
    pub uniformity: uniformity::Uniformity,
    pub pointers: pointers::Pointers,
}

impl Analysis {
    pub fn new(tree: &Tree) -> Self {
        Self {
            uniformity: uniformity::analyze(tree),
            pointers: pointers::analyze(tree),
        }
    }
}
