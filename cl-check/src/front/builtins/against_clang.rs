//! The table against the prototypes of clang's `opencl-c.h`, overload by overload in both directions.

use super::{find, is_unsupported, names};
use crate::base::options::{Options, Standard};
use crate::base::text::symbol::Interner;
use crate::base::types::Types;
use std::collections::{BTreeMap, BTreeSet};
use std::process::{Command, Stdio};

/// One spelling for each type, whichever typedefs and order of qualifiers it was written with.
fn normalise(ty: &str) -> String {
    let ty = ty.replace("unsigned ", "u").replace("__", "");
    let (target, star) = ty
        .split_once('*')
        .map_or((&*ty, ""), |(target, _)| (target, "*"));
    let words = target.split_whitespace().filter_map(|word| match word {
        "private" | "generic" => None,
        "const" if star.is_empty() => None,
        "cl_mem_fence_flags" | "memory_order" | "memory_scope" => Some("uint"),
        "size_t" | "uintptr_t" => Some("ulong"),
        "ptrdiff_t" | "intptr_t" => Some("long"),
        "atomic_uintptr_t" => Some("atomic_ulong"),
        "atomic_intptr_t" => Some("atomic_long"),
        _ => Some(word),
    });
    words
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect::<Vec<_>>()
        .join(" ")
        + star
}

fn signature(types: impl Iterator<Item = String>) -> String {
    types
        .map(|ty| normalise(&ty))
        .collect::<Vec<_>>()
        .join(", ")
}

/// The signatures of each function, result first.
fn clang_builtins(standard: Standard) -> BTreeMap<String, BTreeSet<String>> {
    let output = Command::new(std::env::var("CLANG").unwrap_or("clang-19".to_owned()))
        .args("-x cl -target spir64 -fsyntax-only -cl-no-stdinc -include opencl-c.h -Xclang -ast-dump -".split(' '))
        .arg(format!("-cl-std={}", standard.name()))
        .stdin(Stdio::null())
        .output()
        .expect("this test needs clang 19");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let mut all: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for line in String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter(|line| line.contains("-FunctionDecl"))
    {
        let [head, ty, ..] = line.split('\'').collect::<Vec<_>>()[..] else {
            continue;
        };
        let (result, parameters) = ty.trim_end_matches(')').split_once('(').unwrap();
        let types = [result]
            .into_iter()
            .chain(parameters.split(',').filter(|&ty| ty != "void"));
        let name = head.split_whitespace().last().unwrap().to_owned();
        all.entry(name)
            .or_default()
            .insert(signature(types.map(str::to_owned)));
    }
    all
}

/// `None` for a builtin that is checked by rule.
fn our_signatures(name: &str, standard: Standard) -> Option<BTreeSet<String>> {
    let (mut types, interner) = (Types::new(), Interner::new());
    let Some((_, overloads)) = find(
        name,
        &Options {
            standard,
            ..Options::default()
        },
        &mut types,
    ) else {
        return Some(BTreeSet::new());
    };
    let spell = |overload: &super::Overload| {
        signature(
            overload.types[..overload.len as usize]
                .iter()
                .map(|&ty| types.spell(ty, &interner)),
        )
    };
    (!overloads.is_empty()).then(|| overloads.iter().map(spell).collect())
}

/// Vendors' extensions, clocks, mipmaps, multisampled images, pipes and device-side enqueue.
fn is_left_out(name: &str, signature: &str) -> bool {
    let parameters = signature.matches(',').count();
    ["amd_", "arm_", "intel_", "clock_read", "get_image_num_mip"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || (name.starts_with("read_image") || name.starts_with("write_image")) && parameters > 3
        || signature.contains("msaa")
        || is_unsupported(name)
}

/// Whether an atomic function of ours takes the same calls, through a generic pointer or a change of sign.
fn is_subsumed(name: &str, signature: &str, ours: &BTreeSet<String>) -> bool {
    let plain = |signature: &str| {
        [" global", " local"]
            .iter()
            .fold(signature.replace("ulong", "long"), |text, space| {
                text.replace(space, "")
            })
    };
    name.starts_with("atomic_")
        && ours
            .iter()
            .any(|own| own.replace("ulong", "long") == plain(signature))
}

#[test]
fn the_table_matches_clang() {
    let mut problems = Vec::new();
    for standard in [Standard::Cl12, Standard::Cl20, Standard::Cl30] {
        let mut theirs = clang_builtins(standard);
        names()
            .into_iter()
            .for_each(|name| _ = theirs.entry(name).or_default());
        for (name, theirs) in &theirs {
            let Some(ours) = our_signatures(name, standard) else {
                continue;
            };
            let lacking: Vec<_> = theirs
                .difference(&ours)
                .filter(|signature| {
                    !is_left_out(name, signature) && !is_subsumed(name, signature, &ours)
                })
                .collect();
            // Some drivers offer the sub-group extensions in 1.2 too.
            let may_add = standard == Standard::Cl12 && name.contains("sub_group");
            let added: Vec<_> = ours.difference(theirs).filter(|_| !may_add).collect();
            for (what, found) in [("lacks", lacking), ("adds", added)]
                .iter()
                .filter(|entry| !entry.1.is_empty())
            {
                problems.push(format!(
                    "{}: {name} {what} {}: {:?}",
                    standard.name(),
                    found.len(),
                    &found[..found.len().min(4)]
                ));
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
