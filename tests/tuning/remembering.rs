//! The choice in the cache.

use crate::common::{device, is_child, passes, rerun, with_environment};
use crate::{SLOW, add, new_name};
use cl_kernel::{AnyKernel, Program, Tuner, cl_kernel};
use std::cell::OnceCell;
use std::process::Command;
use std::time::Duration;

/// Tunes a kernel that stores `value`, and says whether the choice was remembered.
fn is_remembered(tuner: &Tuner, name: &str, candidates: &[u32], text: u32, define: u32) -> bool {
    let device = device();
    let source = format!("#define D 0\nkernel void set(global uint* x) {{ x[0] = {text} + D; }}");
    let kernel = Program::from_source(source).unwrap().kernel("set").unwrap();
    let mut x = device.zeros::<u32>(1).unwrap();
    let mut runs = 0;
    let tuned = tuner.tune(name, candidates, |_| {
        runs += 1;
        device.launch(1, kernel.call((&mut x,)).define("D", define))
    });
    assert_eq!(x.to_vec().unwrap(), [0]);
    assert_eq!(tuned.unwrap().is_remembered(), runs == 1);
    runs == 1
}

#[test]
fn the_key_has_the_name_the_candidates_the_text_and_the_settings() {
    let tuner = device().tuner();
    let name = new_name();
    assert!(!is_remembered(&tuner, &name, &[1, 2], 1, 0));
    assert!(is_remembered(&tuner, &name, &[1, 2], 1, 0));
    assert!(!is_remembered(&tuner, &new_name(), &[1, 2], 1, 0));
    assert!(!is_remembered(&tuner, &name, &[1, 3], 1, 0));
    assert!(!is_remembered(&tuner, &name, &[1, 2], 2, 0));
    assert!(!is_remembered(&tuner, &name, &[1, 2], 1, 5));
    assert!(!is_remembered(
        &tuner.clone().compare(false),
        &name,
        &[1, 2],
        1,
        0
    ));
    assert!(
        is_remembered(&tuner, &name, &[1, 2], 1, 0),
        "texts do not displace each other"
    );
}

#[test]
fn a_remembered_choice_that_no_longer_works_is_tuned_again() {
    let device = device();
    let name = new_name();
    let mut x = device.zeros::<u32>(64).unwrap();
    let mut best = |fast_items: usize| {
        let tuned = device.tune(&name, [SLOW, 0], |&rounds| {
            let items = if rounds == 0 { fast_items } else { 64 };
            device.launch(items, add(&mut x, 1, rounds))
        });
        *tuned.unwrap().best()
    };
    assert_eq!(best(64), 0);
    assert_eq!(best(65), SLOW);
}

/// Tunes one of two variants of a kernel, in which only the candidate `working` does not fault.
/// Returns the choice, and the candidates that ran.
fn tune_variant(tuner: &Tuner, name: &str, variant: u32, working: u32) -> (u32, Vec<u32>) {
    let device = device();
    let source = "#define D 0\nkernel void set(global uint* x) { x[get_global_id(0)] = D; }";
    let kernel = Program::from_source(source).unwrap().kernel("set").unwrap();
    let mut x = device.zeros::<u32>(1).unwrap();
    let mut ran = Vec::new();
    let tuned = tuner.tune(name, [0, 1], |&candidate| {
        ran.push(candidate);
        let items = if candidate == working { 1 } else { 2 };
        let launch = kernel.call((&mut x,)).define("D", 2 * variant + candidate);
        device.launch(items, launch)
    });
    (*tuned.unwrap().best(), ran)
}

#[test]
fn two_variants_under_one_name_are_remembered_even_if_each_fails_with_the_others_choice() {
    // The budget leaves the first variant's second candidate untried.
    for tuner in [device().tuner(), device().tuner().budget(Duration::ZERO)] {
        let name = new_name();
        for (call, variant) in [0, 1, 0, 1, 0, 1].into_iter().enumerate() {
            let (best, ran) = tune_variant(&tuner, &name, variant, variant);
            assert_eq!(best, variant);
            assert_eq!(ran.len() == 1, call >= 2, "call {call} ran {ran:?}");
        }
    }
}

#[test]
fn a_variant_that_is_called_twice_in_a_row_has_its_own_choice_run() {
    let tuner = device().tuner();
    let name = new_name();
    tune_variant(&tuner, &name, 0, 0);
    tune_variant(&tuner, &name, 1, 1);
    assert_eq!(tune_variant(&tuner, &name, 0, 0), (0, vec![1]));
    assert_eq!(tune_variant(&tuner, &name, 0, 0), (0, vec![0]));
    assert_eq!(tune_variant(&tuner, &name, 0, 1).0, 1);
}

#[test]
fn a_tuning_that_was_cut_short_is_remembered_for_its_own_budget() {
    let name = new_name();
    let is_remembered =
        |budget| is_remembered(&device().tuner().budget(budget), &name, &[1, 2], 1, 0);
    let budgets = [Duration::ZERO, Duration::ZERO, Duration::MAX];
    assert_eq!(budgets.map(is_remembered), [false, true, false]);
}

#[test]
fn a_launch_that_only_the_first_run_makes_does_not_cost_the_choice() {
    let device = device();
    let mut x = device.zeros::<u32>(64).unwrap();
    for candidates in [[0, SLOW], [SLOW, 0]] {
        let name = new_name();
        let runs_once = |mut needs_table: bool| {
            let mut runs = 0;
            let tuned = device.tune(&name, candidates, |&rounds| {
                runs += 1;
                if std::mem::take(&mut needs_table) {
                    device.launch(1, set_seven(&mut device.zeros(1)?))?;
                }
                device.launch(64, add(&mut x, 1, rounds))
            });
            assert_eq!(*tuned.unwrap().best(), 0);
            runs == 1
        };
        assert_eq!([true, false, true].map(runs_once), [false, true, true]);
    }
}

#[test]
fn a_process_remembers_what_it_cannot_write_to_the_cache() {
    // A file is no directory, even for a user who may write anywhere.
    let cache = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    with_environment(&[("CL_KERNEL_CACHE", cache)], || {
        let tuner = device().tuner();
        let is_remembered = |text| is_remembered(&tuner, "unwritable", &[1, 2], text, 0);
        assert_eq!([1, 1, 2, 1].map(is_remembered), [false, true, false, true]);
    });
}

#[test]
fn a_later_process_runs_the_closure_once_unless_the_entry_is_damaged() {
    if is_child() {
        let device = device();
        let mut x = device.zeros::<u32>(64).unwrap();
        let mut runs = 0;
        let tuned = device.tune(
            "a\nname \0 é",
            [(64, SLOW), (65, 0), (64, 0)],
            |&(items, rounds)| {
                runs += 1;
                device.launch(items, add(&mut x, 1, rounds))
            },
        );
        let tuned = tuned.unwrap();
        assert_eq!(*tuned.best(), (64, 0));
        return println!("{tuned}\nonce: {}", runs == 1);
    }
    let cache = tempfile::tempdir().unwrap();
    let run = || passes(rerun(None).env("CL_KERNEL_CACHE", cache.path()));
    let rows = |text: &str| -> Vec<String> {
        let rows = text.lines().filter(|line| line.starts_with("(6"));
        rows.map(str::to_owned).collect()
    };
    let first = run();
    let second = run();
    assert!(first.contains("once: false") && second.contains("once: true"));
    assert_eq!(rows(&first).len(), 3);
    assert_eq!(rows(&first), rows(&second));

    for file in std::fs::read_dir(cache.path()).unwrap() {
        let path = file.unwrap().path();
        let mut bytes = std::fs::read(&path).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        std::fs::write(path, bytes).unwrap();
    }
    assert!(run().contains("once: false"));
    assert!(run().contains("once: true"));
    assert!(passes(rerun(None).env("CL_KERNEL_CACHE", "off")).contains("once: false"));
}

/// Tunes between `add`, which wins, and a kernel that `loser` gives.
fn is_remembered_beside(name: &str, loser: impl Fn() -> AnyKernel) -> bool {
    let device = device();
    let mut x = device.zeros::<u32>(1).unwrap();
    let mut runs = 0;
    let tuned = device.tune(name, [true, false], |&wins| {
        runs += 1;
        match wins {
            true => device.launch(1, add(&mut x, 1, 0)),
            false => device.launch(1, loser().call((&mut x,))),
        }
    });
    assert!(tuned.unwrap().best());
    runs == 1
}

fn wrong_kernel(name: &str, value: u32) -> String {
    format!("kernel void {name}(global uint* x) {{ x[0] = {value}; }}")
}

#[test]
fn an_edit_to_a_losers_string_is_noticed() {
    let name = new_name();
    let is_remembered = |value| {
        let program = Program::from_source(wrong_kernel("from_string", value)).unwrap();
        is_remembered_beside(&name, || program.kernel("from_string").unwrap())
    };
    assert_eq!(
        [7, 7, 8, 8, 7].map(is_remembered),
        [false, true, false, true, true]
    );
}

#[test]
fn an_edit_to_a_file_that_only_a_loser_reads_is_noticed() {
    let name = new_name();
    let file = tempfile::NamedTempFile::new().unwrap();
    let is_remembered = |value| {
        std::fs::write(&file, wrong_kernel("from_file", value)).unwrap();
        let unrelated = wrong_kernel("from_file", 0) + "// " + &new_name();
        let _unrelated = Program::from_source(unrelated).unwrap();
        let kept = OnceCell::new();
        let read = || Program::builder().file(&file).build().unwrap();
        is_remembered_beside(&name, || {
            kept.get_or_init(read).kernel("from_file").unwrap()
        })
    };
    assert_eq!([7, 7, 8].map(is_remembered), [false, true, false]);
}

cl_kernel! {
    kernel void set_seven(global uint* x) { x[0] = 7; }
}

#[test]
fn a_new_executable_is_tuned_again_only_if_a_loser_has_a_program_of_its_own() {
    if is_child() {
        let device = device();
        let mut x = device.zeros::<u32>(1).unwrap();
        let one = device.tune("one", [1, 7], |&amount| {
            device.launch(1, add(&mut x, amount, 0))
        });
        let two = device.tune("two", [true, false], |&wins| match wins {
            true => device.launch(1, add(&mut x, 1, 0)),
            false => device.launch(1, set_seven(&mut x)),
        });
        return println!(
            "{:?}",
            [one.unwrap().is_remembered(), two.unwrap().is_remembered()]
        );
    }
    let directory = tempfile::tempdir().unwrap();
    let mut first = rerun(None);
    first.env("CL_KERNEL_CACHE", directory.path().join("cache"));
    assert!(passes(&mut first).contains("[false, false]"));
    assert!(passes(&mut first).contains("[true, true]"));

    // A file that this process had open for writing could be too busy to run.
    let rebuilt = directory.path().join("rebuilt");
    let copied = Command::new("cp")
        .arg(first.get_program())
        .arg(&rebuilt)
        .status();
    assert!(copied.unwrap().success());
    let variables = first.get_envs().map(|(name, value)| (name, value.unwrap()));
    let text = passes(Command::new(rebuilt).args(first.get_args()).envs(variables));
    assert!(text.contains("[true, false]"), "{text}");
}
