//! Profiles count what ran, say why a copy ran, and write timelines that parse.

mod common;
#[path = "robust/mock.rs"]
mod mock;

use cl_kernel::{Buffer, Device, Grid, Image2d, Profile, ProfileRow, Program, cl_kernel};
use common::{assert_fails, fresh_device, is_child, passes, rerun};
use mock::with_mock;
use serde_json::Value;
use std::path::Path;
use std::time::{Duration, Instant};

cl_kernel! {
    kernel void increment(global int* x) { x[get_global_id(0)] += 1; }

    kernel void churn(global uint* x) {
        uint value = x[get_global_id(0)];
        for (uint i = 0; i < 100000; i++) value = value * value + i;
        x[get_global_id(0)] = value;
    }

    kernel void gather(global const uint* at, global const int* from, global int* to) {
        to[get_global_id(0)] = from[at[get_global_id(0)]];
    }
}

#[track_caller]
fn row<'a>(profile: &'a Profile, name: &str) -> &'a ProfileRow {
    let found = profile.rows().iter().find(|row| row.name == name);
    found.unwrap_or_else(|| panic!("no `{name}` in {profile}"))
}

fn events(path: &Path) -> Vec<Value> {
    let trace: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    trace["traceEvents"].as_array().unwrap().clone()
}

fn trace(profile: &Profile) -> Vec<Value> {
    let file = tempfile::NamedTempFile::new().unwrap();
    profile.save_trace(file.path()).unwrap();
    events(file.path())
}

fn named<'a>(events: &'a [Value], name: &str) -> Vec<&'a Value> {
    events
        .iter()
        .filter(|event| event["name"] == name)
        .collect()
}

#[test]
fn kernels_and_transfers_are_counted_and_results_stay_right() {
    let device = fresh_device();
    let mut before = device.zeros::<i32>(4).unwrap();
    device.launch(4, increment(&mut before)).unwrap();

    let profiler = device.profile().unwrap();
    let mut x = device.upload(&[5; 1000]).unwrap();
    for _ in 0..600 {
        device.launch(1000, increment(&mut x)).unwrap();
    }
    let event = device.launch_with_event(1000, increment(&mut x)).unwrap();
    let mut copy = x.try_clone().unwrap();
    copy.slice_mut(..10).fill(7).unwrap();
    copy.map().unwrap()[0] = 8;
    assert_eq!(
        copy.to_vec().unwrap()[..11],
        [8, 7, 7, 7, 7, 7, 7, 7, 7, 7, 606]
    );
    let image = Image2d::<u8>::upload(&device, [4, 4], &[1; 16]).unwrap();
    assert_eq!(image.to_vec().unwrap(), [1; 16]);
    let mut words = device.zeros::<u32>(4096).unwrap();
    device.launch(4096, churn(&mut words)).unwrap();
    let profile = profiler.finish().unwrap();

    assert_eq!(row(&profile, "increment").calls, 601);
    assert!(row(&profile, "increment").total > event.elapsed().unwrap());
    assert!(row(&profile, "churn").total > Duration::ZERO);
    assert!(row(&profile, "churn").build > Duration::ZERO);
    assert!(profile.rows().is_sorted_by(|a, b| a.total >= b.total));
    let moved = [
        ("write", 4016),
        ("read", 4016),
        ("copy", 4000),
        ("map", 4000),
        ("fill", 40),
    ];
    for (name, bytes) in moved {
        assert_eq!(row(&profile, name).bytes, Some(bytes), "{name}");
    }
    let table = profile.to_string();
    let lines = table.lines().filter(|line| !line.starts_with('~'));
    assert_eq!(lines.count(), 2 + 7, "{table}");
    assert!(table.contains("B/s") && table.contains('%'), "{table}");
}

#[test]
fn a_guarded_copy_has_its_reason_and_its_fault_is_still_reported() {
    let device = fresh_device();
    let at = device.upload(&[1u32, 0]).unwrap();
    let from = device.upload(&[10, 20]).unwrap();
    let mut to = device.zeros::<i32>(2).unwrap();

    let profiler = device.profile().unwrap();
    device.launch(2, gather(&at, &from, &mut to)).unwrap();
    device.launch(2, increment(&mut to)).unwrap();
    assert_eq!(to.to_vec().unwrap(), [21, 11]);
    device.launch(3, increment(&mut to)).unwrap();
    let profile = profiler.finish().unwrap();
    assert_fails(to.to_vec(), &["`increment`"]);

    let gather = &row(&profile, "gather").guard_reasons[0];
    assert!(gather.contains("cannot test `from[at["), "{gather}");
    assert!(gather.contains("profile.rs:"), "{gather}");
    assert_eq!(row(&profile, "increment").guarded_calls, 1);
    let table = profile.to_string();
    assert!(table.contains("1 of 2: this grid"), "{table}");
}

#[test]
fn a_launch_that_is_refused_after_its_build_keeps_the_build_time() {
    let device = fresh_device();
    let mut x = device.zeros::<i32>(4).unwrap();
    let profiler = device.profile().unwrap();
    let too_wide = Grid::new(1 << 20).local(1 << 20);
    assert_fails(device.launch(too_wide, increment(&mut x)), &["exceeds"]);
    let profile = profiler.finish().unwrap();
    assert_eq!(row(&profile, "increment").calls, 0);
    assert!(row(&profile, "increment").build > Duration::ZERO);
    assert_eq!(named(&trace(&profile), "build increment").len(), 1);
}

#[test]
fn a_build_counts_once_and_only_for_its_own_kernel() {
    let device = fresh_device();
    let mut x = device.zeros::<i32>(4).unwrap();
    device.launch(4, increment(&mut x)).unwrap();
    let started = Instant::now();
    let profiler = device.profile().unwrap();
    std::thread::scope(|scope| {
        let cold = || device.launch(4, churn(&mut device.zeros(4)?));
        let threads = [(); 8].map(|()| scope.spawn(cold));
        while !threads.iter().all(|thread| thread.is_finished()) {
            device.launch(4, increment(&mut x)).unwrap();
        }
    });
    device.launch(4, increment(&mut x)).unwrap();
    let elapsed = started.elapsed();
    let profile = profiler.finish().unwrap();

    assert_eq!(row(&profile, "churn").calls, 8);
    let build = row(&profile, "churn").build;
    assert!(Duration::ZERO < build && build < elapsed, "{profile}");
    assert_eq!(row(&profile, "increment").build, Duration::ZERO);
}

#[test]
fn the_gap_between_the_pieces_of_a_split_launch_is_not_its_time() {
    with_mock(|mock| {
        mock.command_time.set(700);
        let device = Device::best().unwrap();
        let mut x = device.zeros::<i32>(4096).unwrap();
        for (items, pieces) in [(4096, 1), (4093, 2)] {
            let profiler = device.profile().unwrap();
            let event = device.launch_with_event(items, increment(&mut x)).unwrap();
            let time = Duration::from_nanos(700 * pieces);
            assert_eq!(event.elapsed().unwrap(), time);
            assert_eq!(row(&profiler.finish().unwrap(), "increment").total, time);
        }
    });
}

#[test]
fn a_tuners_own_transfers_are_left_out() {
    let device = fresh_device();
    let mut x = device.zeros::<i32>(4).unwrap();
    let profiler = device.profile().unwrap();
    let mut runs = 0;
    let tuned = device.tune("profiled", [1, 2], |_| {
        runs += 1;
        x.fill(1)?;
        device.launch(4, increment(&mut x))
    });
    tuned.unwrap();
    let profile = profiler.finish().unwrap();
    assert_eq!(profile.rows().len(), 2, "{profile}");
    assert_eq!(row(&profile, "fill").calls, runs);
    assert_eq!(row(&profile, "increment").calls, runs);
}

#[test]
fn profilers_overlap_and_each_sees_only_its_own_time() {
    let device = fresh_device();
    let mut x = device.zeros::<i32>(4).unwrap();
    let mut launch = || device.launch(4, increment(&mut x)).unwrap();
    let outer = device.profile().unwrap();
    launch();
    let inner = device.profile().unwrap();
    launch();
    drop(device.profile().unwrap());
    let outer = outer.finish().unwrap();
    launch();
    launch();
    let inner = inner.finish().unwrap();
    launch();
    assert_eq!(row(&outer, "increment").calls, 2);
    assert_eq!(row(&inner, "increment").calls, 3);
    assert_eq!(row(&inner, "increment").build, Duration::ZERO);
    assert_eq!(x.to_vec().unwrap(), [5; 4]);
}

#[test]
fn a_shared_queue_keeps_its_order_with_opencl3() {
    use cl_kernel::opencl3::command_queue::enqueue_read_buffer;
    let device = fresh_device();
    let mut x = device.zeros::<i32>(1 << 20).unwrap();
    let queue = device.raw_queue().unwrap();
    let memory = x.raw().unwrap();
    let _profiler = device.profile().unwrap();
    device.launch(1 << 20, increment(&mut x)).unwrap();
    x.fill(3).unwrap();
    device.launch(1 << 20, increment(&mut x)).unwrap();

    let mut last = 0i32;
    let host = (&raw mut last).cast();
    let end = (4 << 20) - 4;
    // SAFETY: the handles are live, and the read blocks until it has filled `last`.
    unsafe { enqueue_read_buffer(queue, memory, 1, end, 4, host, 0, std::ptr::null()) }.unwrap();
    assert_eq!(last, 4);
}

#[test]
fn the_timeline_has_a_track_for_each_queue_and_keeps_awkward_names() {
    let device = fresh_device();
    let second = device.new_queue().unwrap();
    let name = "a \"quoted\" C:\\new\ttab \u{1} é 🙂.cl";
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join(name);
    std::fs::write(&path, "kernel void nothing() {}").unwrap();
    let program = Program::builder().file(&path).build().unwrap();

    let profiler = device.profile().unwrap();
    program.build(&device).unwrap();
    let mut x = device.zeros::<i32>(4).unwrap();
    device.launch(4, increment(&mut x)).unwrap();
    second.launch(4, increment(&mut x)).unwrap();
    second.finish().unwrap();
    let profile = profiler.finish().unwrap();
    let events = trace(&profile);

    let [first, later] = named(&events, "increment")[..] else {
        panic!("{events:?}");
    };
    let build = named(&events, "build increment")[0];
    let finish = named(&events, "finish")[0];
    let track = |span: &Value| {
        let tracks = named(&events, "thread_name");
        let track = tracks.iter().find(|track| track["tid"] == span["tid"]);
        track.unwrap()["args"]["name"].as_str().unwrap().to_owned()
    };
    assert_eq!([track(first), track(later)], ["queue 0", "queue 1"]);
    assert!(track(build).starts_with("host") && track(build) == track(finish));

    // The two clocks are brought together.
    let start = |span: &Value| span["ts"].as_f64().unwrap();
    let end = |span: &Value| start(span) + span["dur"].as_f64().unwrap();
    assert!(start(build) < start(first) && start(first) < start(later));
    assert!(start(later) < end(finish));

    let is_awkward = |event: &Value| event["name"].as_str().unwrap().ends_with(name);
    assert!(events.iter().any(is_awkward), "{events:?}");
    let missing = directory.path().join("missing/trace.json");
    assert_fails(profile.save_trace(missing), &["missing", "timeline"]);
}

#[test]
fn the_transfers_of_several_threads_take_turns_on_their_queues_track() {
    let device = fresh_device();
    let work = || {
        let mut x = device.zeros::<i32>(1 << 18).unwrap();
        for _ in 0..50 {
            device.launch(1 << 16, increment(&mut x)).unwrap();
            x.to_vec().unwrap();
        }
    };
    let profiler = device.profile().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(work);
        }
    });
    let events = trace(&profiler.finish().unwrap());

    let reads = named(&events, "read");
    let kernels = named(&events, "increment");
    assert_eq!(reads.len(), 150);
    let nanoseconds = |time: &Value| (time.as_f64().unwrap() * 1e3).round() as i64;
    let start = |span: &Value| nanoseconds(&span["ts"]);
    let end = |span: &Value| start(span) + nanoseconds(&span["dur"]);
    for &read in &reads {
        for &other in reads.iter().chain(&kernels) {
            assert_eq!(read["tid"], other["tid"]);
            let is_apart = end(read) <= start(other) || end(other) <= start(read);
            assert!(is_apart || std::ptr::eq(read, other), "{read} {other}");
        }
    }
}

#[test]
fn a_long_run_keeps_its_sums_and_its_latest_spans() {
    let device = fresh_device();
    let mut x = device.zeros::<i32>(1).unwrap();
    let profiler = device.profile().unwrap();
    device.launch(1, increment(&mut x)).unwrap();
    for _ in 0..101_000 {
        device.finish().unwrap();
    }
    device.launch(1, increment(&mut x)).unwrap();
    let profile = profiler.finish().unwrap();
    assert_eq!(row(&profile, "increment").calls, 2);

    let events = trace(&profile);
    assert_eq!(
        events.iter().filter(|event| event["ph"] == "X").count(),
        100_000
    );
    assert!(named(&events, "build increment").is_empty());
}

cl_kernel! {
    kernel void repeat(global uint* x, uint rounds, uint step) {
        uint value = x[get_global_id(0)];
        for (uint i = 0; i < rounds; i++) value = value * value + i;
        x[get_global_id(0)] = value + step;
    }

    uint rounds_of(global const uint* x) { return x[1]; }

    kernel void repeat_as_told(global uint* x) {
        uint value = x[0];
        for (uint i = rounds_of(x); i > 0; i--) value = value * value + i;
        x[0] = value;
    }
}

const MANY: u32 = 10_000;
const SLOW_LAUNCHES: u32 = 20;
/// A million dependent steps take longer than `SLOW_TIME` microseconds on any device.
const SLOW: u32 = 1_000_000;
const SLOW_TIME: f64 = 300.0;

/// Profiles `work` on a device that says it is a GPU, and gives `check` the profile.
fn on_a_gpu(work: impl FnOnce(&Device, &mut Buffer<u32>), check: impl FnOnce(&Profile)) {
    with_mock(|mock| {
        let device = mock.gpu();
        let mut x = device.zeros(2).unwrap();
        let profiler = device.profile().unwrap();
        work(&device, &mut x);
        check(&profiler.finish().unwrap());
    });
}

fn last_microseconds(events: &[Value], name: &str) -> f64 {
    named(events, name).last().unwrap()["dur"].as_f64().unwrap()
}

#[test]
fn tiny_launches_are_sampled_and_a_slow_argument_is_not() {
    let work = |device: &Device, x: &mut Buffer<u32>| {
        let mut other = device.zeros(1).unwrap();
        for step in 0..MANY {
            device.launch(1, repeat(x, 0, step)).unwrap();
            if step % (MANY / SLOW_LAUNCHES) == 0 {
                device.launch(1, repeat(&mut other, SLOW, 0)).unwrap();
            }
            if step % 50 == 0 {
                device.finish().unwrap();
            }
        }
        assert_eq!(x.to_vec().unwrap()[0], (0..MANY).sum::<u32>());
    };
    on_a_gpu(work, |profile| {
        let row = row(profile, "repeat");
        let table = profile.to_string();
        assert_eq!(row.calls, u64::from(MANY + SLOW_LAUNCHES));
        assert!(row.estimated_calls > 0, "{table}");
        let note = format!("{} tiny launches", row.estimated_calls);
        assert!(table.contains(&note) && table.contains(" ~"), "{table}");

        let events = trace(profile);
        assert!(
            named(&events, "process_name")[0]
                .to_string()
                .contains(&note)
        );
        let spans = named(&events, "repeat");
        assert_eq!(spans.len() as u64, row.calls - row.estimated_calls);
        let times: Vec<f64> = spans
            .iter()
            .map(|span| span["dur"].as_f64().unwrap())
            .collect();
        let slow = times.iter().filter(|&&time| time > SLOW_TIME);
        assert!(slow.count() >= SLOW_LAUNCHES as usize);
        let estimated = row.total.as_secs_f64() * 1e6 - times.iter().sum::<f64>();
        let mean = estimated / row.estimated_calls as f64;
        assert!((0.01..=20.0).contains(&mean), "{mean}");
    });
}

#[test]
fn a_kernel_whose_data_can_make_it_slow_is_always_timed() {
    let work = |device: &Device, x: &mut Buffer<u32>| {
        for step in 0..MANY {
            device.launch(1, repeat_as_told(x)).unwrap();
            if step % 50 == 0 {
                device.finish().unwrap();
            }
        }
        x.write(&[0, SLOW]).unwrap();
        device.launch(1, repeat_as_told(x)).unwrap();
    };
    on_a_gpu(work, |profile| {
        assert_eq!(row(profile, "repeat_as_told").estimated_calls, 0);
        assert!(!profile.to_string().contains('~'));
        assert!(last_microseconds(&trace(profile), "repeat_as_told") > SLOW_TIME);
    });
}

/// One device is dropped, and another is still open, with work queued, when the process ends.
fn unchanged_program() {
    let dropped = fresh_device();
    dropped
        .launch(4, churn(&mut dropped.zeros(4).unwrap()))
        .unwrap();
    drop(dropped);
    eprintln!("between");

    let kept: &Device = Box::leak(Box::new(fresh_device()));
    let mut x = kept.zeros::<i32>(4).unwrap();
    for _ in 0..3 {
        kept.launch(4, increment(&mut x)).unwrap();
    }
}

#[test]
fn the_variable_reports_at_a_drop_and_at_the_end() {
    if is_child() {
        return unchanged_program();
    }
    let run = |value: &Path| passes(rerun(None).env("CL_KERNEL_PROFILE", value));
    let text = run(Path::new("1"));
    let (before, after) = text.split_once("between").unwrap();
    assert!(before.contains("\nchurn "), "{text}");
    let row = after.lines().find(|line| line.starts_with("increment"));
    assert_eq!(row.unwrap().split_whitespace().nth(1), Some("3"), "{text}");
    assert_eq!(text.matches("profile of").count(), 2, "{text}");
    for no in ["0", "OFF", "false"] {
        assert!(!run(Path::new(no)).contains("profile of"), "{no}");
    }

    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run 1.json");
    run(&path);
    let events = events(&path);
    let increments = named(&events, "increment");
    assert_eq!(increments.len(), 3);
    assert_ne!(named(&events, "churn")[0]["pid"], increments[0]["pid"]);

    let text = run(&directory.path().join("missing/run.json"));
    assert!(text.contains("cannot write the timeline"), "{text}");
}
