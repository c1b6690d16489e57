//! The table against the prototypes of clang's `opencl-c.h`, overload by overload in both directions.

use super::{find, is_unsupported, names};
use crate::base::options::{Options, Standard};
use crate::base::text::symbol::Interner;
use crate::base::types::Types;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::{Command, Output, Stdio};

const ARM: [&str; 4] = [
    "int8",
    "accumulate_int8",
    "accumulate_int16",
    "accumulate_saturate_int8",
];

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

fn clang(arguments: &str, source: &str) -> Output {
    let mut child = Command::new(std::env::var("CLANG").unwrap_or("clang-19".to_owned()))
        .args("-x cl -fsyntax-only -Xclang -ast-dump -".split(' '))
        .args(arguments.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("this test needs clang 19");
    child
        .stdin
        .take()
        .unwrap()
        .write_all(source.as_bytes())
        .unwrap();
    child.wait_with_output().unwrap()
}

fn clang_builtins(standard: Standard) -> BTreeMap<String, BTreeSet<String>> {
    let arm = ARM
        .map(|part| format!(" -Dcl_arm_integer_dot_product_{part}"))
        .concat();
    let arguments = format!(
        "-target spir64 -cl-no-stdinc -include opencl-c.h -cl-std={}{arm}",
        standard.name()
    );
    let output = clang(&arguments, "");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    declared(&output)
}

/// The signatures of each function in a dump, result first.
fn declared(output: &Output) -> BTreeMap<String, BTreeSet<String>> {
    let mut all: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for line in String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter(|line| line.contains("-FunctionDecl"))
    {
        let [head, ty, ..] = line.split('\'').collect::<Vec<_>>()[..] else {
            continue;
        };
        let mut ty = ty.replace("long long", "long");
        for (spelled, short) in [
            ("unsigned short", "ushort"),
            ("short", "short"),
            ("half", "half"),
        ] {
            let vector =
                format!("__attribute__((__vector_size__(2 * sizeof({spelled})))) {spelled}");
            ty = ty.replace(&vector, &format!("{short}2"));
        }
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

/// Intel's motion estimation, clocks, mipmaps, multisampled images, pipes and device-side enqueue.
fn is_left_out(name: &str, signature: &str) -> bool {
    let parameters = signature.matches(',').count();
    ["intel_sub_group_avc", "intel_sub_group_ime", "clock_read", "get_image_num_mip"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || (name.starts_with("read_image") || name.starts_with("write_image")) && parameters > 3
        || signature.contains("msaa")
        // The header has `read_only` by mistake.
        || name.contains("block_write_ui") && signature.contains("read_only")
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
            .filter(|name| !name.starts_with("__builtin_") && !name.starts_with("qcom_"))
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
            let may_add = standard == Standard::Cl12 && name.contains("sub_group")
                || name.contains("block_write_ui");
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

/// clang declares a builtin of its own where a program calls it, even with the wrong arguments.
#[test]
fn the_compilers_builtins_match_clang() {
    let mut names = names();
    names.retain(|name| name.starts_with("__builtin_"));
    let calls: String = names.iter().map(|name| format!("{name}();")).collect();
    let arguments = "-target amdgcn-amd-amdhsa -mcpu=gfx906 -nogpulib -ferror-limit=0";
    let theirs = declared(&clang(arguments, &format!("void f(void) {{ {calls} }}")));
    let mut problems = Vec::new();
    for name in &names {
        let matches = match (our_signatures(name, Standard::Cl12), theirs.get(name)) {
            // Ours also take pointers into other address spaces, which clang adapts its own to.
            (Some(ours), Some(theirs)) => theirs.is_subset(&ours),
            // It is a keyword there.
            (None, None) => name == "__builtin_shufflevector",
            (ours, _) => ours.is_none(),
        };
        if !matches {
            problems.push(format!("{name}: clang has {:?}", theirs.get(name)));
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
