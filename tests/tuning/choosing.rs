//! Which candidate wins, and what is said of the others.

use crate::common::{assert_fails, device, fresh_device};
use crate::{SLOW, accepted, add, new_name};
use cl_kernel::{Error, Grid, Program};
use std::time::Duration;

#[test]
fn the_fastest_right_candidate_wins_and_each_has_a_row() {
    let device = device();
    let mut x = device.zeros::<u32>(64).unwrap();
    let candidates = [
        "unbuilt", "unfit", "faulty", "slow", "wrong", "fast", "refused",
    ];
    let tuned = device.tune(&new_name(), candidates, |&candidate| match candidate {
        "unbuilt" => device.launch(64, add(&mut x, 1, 0).define("wasted", "+")),
        "unfit" => device.launch(Grid::new(1 << 20).local(1 << 20), add(&mut x, 1, 0)),
        "faulty" => device.launch(65, add(&mut x, 1, 0)),
        "slow" => device.launch(64, add(&mut x, 1, SLOW)),
        "wrong" => device.launch(63, add(&mut x, 1, 0)),
        "fast" => device.launch(64, add(&mut x, 1, 100)),
        _ => Err(Error::InvalidArgument("not\ntoday".to_owned())),
    });
    let tuned = tuned.unwrap();
    assert_eq!(*tuned.best(), "fast", "{tuned}");

    let table = tuned.to_string();
    let rows: Vec<&str> = table.lines().skip(2).collect();
    let words = [
        "has errors",
        "exceeds",
        "wrote x[64]",
        "dropped as slower",
        "\"slow\": element 63 of `x` of `add` has 0 instead of 1",
        "best",
        "not today",
    ];
    assert_eq!(rows.len(), words.len(), "{table}");
    for (row, word) in rows.iter().zip(words) {
        assert!(row.contains(word), "`{word}` is missing from {table}");
    }
    device.finish().expect("a candidate's fault stays with it");
    assert_eq!(x.to_vec().unwrap(), [0; 64]);
}

#[test]
fn all_launches_count_and_builds_and_the_host_do_not() {
    let device = device();
    let mut x = device.zeros::<u32>(64).unwrap();
    let tuned = device.tune(&new_name(), [true, false], |&hides_work| {
        device.launch(64, add(&mut x, 1, 0))?;
        device.launch(64, add(&mut x, 1, if hides_work { SLOW } else { 0 }))?;
        if !hides_work {
            std::thread::sleep(Duration::from_millis(200));
        }
        device.launch(64, add(&mut x, 1, 0))
    });
    assert!(!tuned.unwrap().best());
}

#[test]
fn a_clearly_slow_candidate_runs_less_often_than_close_rivals() {
    let device = device();
    let mut x = device.zeros::<u32>(64).unwrap();
    let mut runs = [0; 3];
    let tuned = device.tune(&new_name(), 0..3, |&candidate| {
        runs[candidate] += 1;
        device.launch(64, add(&mut x, 1, [5 * SLOW, 0, 0][candidate]))
    });
    assert_ne!(*tuned.unwrap().best(), 0);
    assert!(runs[0] < runs[1].max(runs[2]), "{runs:?}");
}

#[test]
fn a_spent_budget_leaves_the_first_that_works() {
    let device = device();
    let mut x = device.zeros::<u32>(64).unwrap();
    let tuner = device.tuner().budget(Duration::ZERO);
    let tuned = tuner.tune(&new_name(), [65, 64, 32], |&items| {
        device.launch(items, add(&mut x, 1, 0))
    });
    let tuned = tuned.unwrap();
    assert_eq!(accepted(&tuned), [64]);
    assert!(tuned.to_string().ends_with("budget was spent"), "{tuned}");
}

#[test]
fn a_spent_budget_makes_only_the_warm_up_and_one_timed_run() {
    let device = device();
    let mut x = device.upload(&[7u32; 64]).unwrap();
    let mut runs = 0;
    let tuner = device.tuner().budget(Duration::ZERO);
    let tuned = tuner.tune(&new_name(), [1, 2], |_| {
        runs += 1;
        x.fill(7)
    });
    tuned.unwrap();
    assert_eq!(runs, 2);
}

#[test]
fn if_none_works_the_error_has_each_reason() {
    let device = device();
    let mut x = device.zeros::<u32>(4).unwrap();
    let tuned = device.tune("hopeless", [5, 3, 0], |&group| match group {
        5 => device.launch(5, add(&mut x, 1, 0)),
        3 => device.launch(Grid::new(4).local(3), add(&mut x, 1, 0)),
        _ => Ok(()),
    });
    assert_fails(
        tuned,
        &[
            "`hopeless`",
            "\n5: ",
            "wrote x[4]",
            "\n3: ",
            "divide",
            "\n0: ",
            "no kernel",
        ],
    );
    device.finish().unwrap();
}

#[test]
fn some_of_the_work_must_be_on_the_device_that_is_tuned() {
    let device = device();
    let other = fresh_device();
    let mut x = device.zeros::<u32>(4).unwrap();
    let mut y = other.zeros::<u32>(4).unwrap();
    let mut tune = |items_here: usize| {
        device.tune(&new_name(), [1], |_| {
            other.launch(4, add(&mut y, 1, 0))?;
            device.launch(items_here, add(&mut x, 1, 0))
        })
    };
    assert_fails(tune(0), &["another device"]);
    tune(4).unwrap();
    assert_eq!(y.to_vec().unwrap(), [0; 4]);
}

#[test]
fn an_empty_problem_tunes() {
    let device = device();
    let mut x = device.zeros::<u32>(0).unwrap();
    let tuned = device.tune(&new_name(), [1, 2], |_| device.launch(0, add(&mut x, 1, 0)));
    assert_eq!(accepted(&tuned.unwrap()), [1, 2]);
}

#[test]
fn an_empty_grid_is_no_reference_and_no_winner_beside_one_that_runs() {
    let device = device();
    let mut x = device.zeros::<u32>(64).unwrap();
    for compares in [true, false] {
        let tuner = device.tuner().compare(compares);
        let tuned = tuner.tune(&new_name(), [128, 64, 256], |&tile| {
            device.launch(64 / tile * tile, add(&mut x, 1, 0))
        });
        let tuned = tuned.unwrap();
        assert_eq!(accepted(&tuned), [64]);
        assert!(tuned.to_string().contains("grids are empty"), "{tuned}");
    }

    let launch = |&items: &usize| device.launch(items, add(&mut x, 1, 0));
    let tuned = device.tune(&new_name(), [0, 65], launch);
    assert_fails(tuned, &["grids are empty", "x[64]"]);
}

#[test]
fn bad_settings_are_refused_before_anything_runs() {
    let device = device();
    let never = |_: &u64| panic!("it ran");
    assert_fails(device.tune("none", [], never), &["no candidates"]);
    assert_fails(device.tune("endless", 0.., never), &["more than 65536"]);
    for fraction in [-1.0, f64::NAN] {
        let tuner = device.tuner().tolerance(fraction);
        assert_fails(tuner.tune("odd", [1], never), &["tolerance"]);
        let tuner = device.tuner().absolute_tolerance(fraction);
        assert_fails(tuner.tune("odd", [1], never), &["tolerance"]);
    }
}

#[test]
fn a_program_scope_variable_is_refused() {
    let device = device();
    let source = "global int count; kernel void next(global int* x) { x[0] = ++count; }";
    let program = Program::builder()
        .source(source)
        .std("CL2.0")
        .build()
        .unwrap();
    let next = program.kernel("next").unwrap();
    let mut x = device.zeros::<i32>(1).unwrap();
    // A device that lacks them refuses sooner.
    let tuned = device.tune(&new_name(), [1], |_| device.launch(1, next.call((&mut x,))));
    assert_fails(tuned, &["program", "scope"]);
}
