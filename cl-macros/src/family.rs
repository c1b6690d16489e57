//! One kernel in all the instances of a call.

use crate::instances::{Parameters, describe};
use crate::interface::{Interface, Kernel, Safety};
use cl_check::{Generics, ParameterKind, Unsafety};
use std::collections::HashMap;
use std::mem::discriminant;

pub struct Family<'a> {
    /// One for each instance.
    pub instances: Vec<&'a Kernel>,
    /// Its position among the kernels of the first instance that has it.
    pub index: usize,
    /// Why one Rust function cannot stand for them all. Those that do not fit were replaced by the
    /// first.
    pub defect: Option<String>,
}

impl<'a> Family<'a> {
    /// The kernels of all the instances, in the order in which they are first met.
    pub fn all(interfaces: &'a [Interface], generics: &Generics) -> Vec<Self> {
        if let [only] = interfaces {
            let single = |(index, kernel)| Self::new(&[Some(kernel)], kernel, index, generics);
            return only.kernels.iter().enumerate().map(single).collect();
        }
        let mut firsts = Vec::new();
        let mut by_name: HashMap<&str, Vec<Option<&Kernel>>> = HashMap::new();
        for (instance, interface) in interfaces.iter().enumerate() {
            for (index, kernel) in interface.kernels.iter().enumerate() {
                let members = by_name.entry(&kernel.name).or_insert_with(|| {
                    firsts.push((index, kernel));
                    vec![None; interfaces.len()]
                });
                members[instance] = Some(kernel);
            }
        }
        let family = |(index, first): (usize, &'a Kernel)| {
            Self::new(&by_name[first.name.as_str()], first, index, generics)
        };
        firsts.into_iter().map(family).collect()
    }

    fn new(
        members: &[Option<&'a Kernel>],
        first: &'a Kernel,
        index: usize,
        generics: &Generics,
    ) -> Self {
        let mut missing = Vec::new();
        let mut unlike = Vec::new();
        let mut instances = vec![first; members.len()];
        for (instance, member) in members.iter().enumerate() {
            match member {
                None => missing.push(instance),
                Some(kernel) if is_alike(kernel, first) => instances[instance] = kernel,
                Some(_) => unlike.push(instance),
            }
        }
        let name = &first.name;
        let defect = if !missing.is_empty() {
            Some(format!(
                "`{name}` does not exist with {}\n\
                 help: a kernel for only some of the types needs a call of its own, with a \
                 shorter list",
                describe(generics, &missing)
            ))
        } else if !unlike.is_empty() {
            Some(format!(
                "`{name}` has other parameters with {}\n\
                 note: their types may change, but not their number, nor which are buffers, \
                 values or images",
                describe(generics, &unlike)
            ))
        } else {
            None
        };
        Self {
            instances,
            index,
            defect,
        }
    }

    pub fn first(&self) -> &'a Kernel {
        self.instances[0]
    }

    /// The generic parameters that change what it takes or computes.
    pub fn changing(&self, generics: &Generics) -> Parameters {
        if generics.0.is_empty() {
            return Parameters::default();
        }
        let mut digests = Vec::new();
        for kernel in &self.instances {
            let layouts = kernel.parameters.iter().map(|one| one.kind.fingerprint());
            digests.push((kernel.digest, layouts.collect::<Vec<_>>()));
        }
        Parameters::changing(generics, &digests)
    }

    /// The instances that have no safe launch, if any, with the first one's reason.
    pub fn unsafety(&self) -> Option<(&'a Unsafety, Vec<usize>)> {
        let mut first = None;
        let mut refused = Vec::new();
        for (instance, kernel) in self.instances.iter().enumerate() {
            if let Safety::Unsafe(unsafety) = &kernel.safety {
                first.get_or_insert(unsafety);
                refused.push(instance);
            }
        }
        Some((first?, refused))
    }
}

fn is_alike(one: &Kernel, other: &Kernel) -> bool {
    let mut pairs = one.parameters.iter().zip(&other.parameters);
    std::ptr::eq(one, other)
        || one.parameters.len() == other.parameters.len()
            && pairs.all(|(one, other)| match (&one.kind, &other.kind) {
                (ParameterKind::Image(..), _) => one.kind == other.kind,
                (one, other) => discriminant(one) == discriminant(other),
            })
}
