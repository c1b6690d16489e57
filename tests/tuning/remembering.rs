//! The choice in the cache.

use crate::common::{device, is_child, passes, rerun};
use crate::{SLOW, add, new_name};
use cl_kernel::{Program, Tuner};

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
