//! Whether an edited program can stand in for the one that the Rust code was written for.

use super::review::{Declaration, Review};
use crate::{Error, Result};
use cl_check::{ParameterKind, Shape};
use std::collections::{HashMap, HashSet};

/// It can if it keeps each kernel, with its signature and its safe launch.
pub fn check(original: &Review, edited: &Review) -> Result<()> {
    let mut positions = HashMap::new();
    for (index, kernel) in edited.kernels.iter().enumerate() {
        positions.insert(&kernel.name, index);
    }
    let mut compared = HashSet::new();
    for (old_index, old) in original.kernels.iter().enumerate() {
        let name = &old.name;
        let Some(&index) = positions.get(name) else {
            return Err(Error::Source(format!("the kernel `{name}` is gone")));
        };
        if let Some(change) = change(old, &edited.kernels[index], &mut compared) {
            return Err(Error::Source(format!(
                "the signature of `{name}` has changed: {change}"
            )));
        }
        if let Err(error) = edited.check_safe_launch(index)
            && original.check_safe_launch(old_index).is_ok()
        {
            return Err(error);
        }
    }
    Ok(())
}

/// Pairs of the ids of an old record and a new one. A type can hold one record many times over.
type Compared = HashSet<(u32, u32)>;

fn change(old: &Declaration, new: &Declaration, compared: &mut Compared) -> Option<String> {
    if old.parameters.len() != new.parameters.len() {
        return Some(format!(
            "it has {} parameters instead of {}",
            new.parameters.len(),
            old.parameters.len()
        ));
    }
    if let Some(name) = moved_parameter(old, new) {
        return Some(format!("`{name}` is at another place among the parameters"));
    }
    for (old, new) in old.parameters.iter().zip(&new.parameters) {
        let shapes = data(&old.kind).zip(data(&new.kind));
        let is_same = old.kind.fingerprint() == new.kind.fingerprint()
            && shapes.is_none_or(|(old, new)| have_the_same_names(old, new, compared));
        let (was, is) = (&old.declaration, &new.declaration);
        if !is_same && was != is {
            return Some(format!("`{was}` has become `{is}`"));
        } else if !is_same {
            return Some(format!("the fields or the layout of `{is}` differ"));
        } else if writes(&new.kind) && !writes(&old.kind) {
            return Some(format!("it now writes to `{}`", new.name));
        }
    }
    None
}

/// A parameter may be renamed, but one that has moved would get another's argument.
fn moved_parameter<'a>(old: &Declaration, new: &'a Declaration) -> Option<&'a str> {
    let old_names: HashSet<&str> = old.parameters.iter().map(|one| &*one.name).collect();
    for (old, new) in old.parameters.iter().zip(&new.parameters) {
        if new.name != old.name && !new.name.is_empty() && old_names.contains(&*new.name) {
            return Some(&new.name);
        }
    }
    None
}

fn writes(kind: &ParameterKind) -> bool {
    matches!(kind, ParameterKind::Buffer { is_written, .. } if *is_written)
}

fn data(kind: &ParameterKind) -> Option<&Shape> {
    match kind {
        ParameterKind::Value(shape)
        | ParameterKind::Local(shape)
        | ParameterKind::Buffer { element: shape, .. } => Some(shape),
        ParameterKind::Image(..) | ParameterKind::Sampler => None,
    }
}

/// Two fields of one type can swap places without a change of layout.
fn have_the_same_names(old: &Shape, new: &Shape, compared: &mut Compared) -> bool {
    match (old, new) {
        (Shape::Array(old, _), Shape::Array(new, _)) => have_the_same_names(old, new, compared),
        (Shape::Record(old), Shape::Record(new)) if compared.insert((old.id, new.id)) => {
            let mut fields = old.fields.iter().zip(&new.fields);
            fields.all(|(old, new)| {
                old.name == new.name && have_the_same_names(&old.shape, &new.shape, compared)
            })
        }
        _ => true,
    }
}
