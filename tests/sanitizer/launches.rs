//! How launches are sanitized, and how their findings travel.

use crate::common::{
    assert_fails, device, fresh_device, is_child, passes, rerun, with_environment,
};
use crate::support::{gives, sanitized};
use cl_kernel::{Buffer, Error, Grid, Local, Program, Result, cl_kernel};
use std::sync::atomic::Ordering::Relaxed;

const FIRST_LINE: u32 = line!();
cl_kernel! {
    #![cl(allow(warnings))]
    kernel void collide(global int* out) { out[0] = get_global_id(0); }
    kernel void shift(global const int* x, global int* y) {
        y[get_global_id(0)] = x[get_global_id(0) + 1];
    }
    kernel void rows(global int* out, int width) {
        out[get_global_id(1) * width + get_global_id(0)] = get_global_id(1);
    }
    kernel void scatter(global const int* at, global int* out) {
        out[at[get_global_id(0)]] = get_global_id(0);
    }
    kernel void reverse(local int* tile, global int* out, int waits) {
        size_t last = get_local_size(0) - 1;
        tile[get_local_id(0)] = get_global_id(0);
        if (waits) barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[last - get_local_id(0)];
    }
    kernel void sneaky(global const int* x) { *(global int*)x = 7; }
}

fn counting(len: usize) -> Vec<i32> {
    (0..len as i32).collect()
}

#[test]
fn a_finding_names_the_rust_file_and_travels_as_an_overrun_does() -> Result<()> {
    let device = sanitized();
    let mut racy = device.zeros(3)?;
    let mut derived = device.zeros(2)?;
    device.launch(2, collide(&mut racy))?;
    device.launch(2, shift(&racy, &mut derived))?;
    let place = format!("launches.rs:{}", FIRST_LINE + 3);
    assert!(matches!(derived.to_vec(), Err(Error::Fault(_))));
    assert_fails(
        derived.to_vec(),
        &["`collide`", "data race on out[0]", &place],
    );
    assert_fails(device.finish(), &["`collide`"]);
    racy.write(&[1, 2, 3])?;
    assert_eq!(racy.to_vec()?, [1, 2, 3]);
    assert_fails(
        device.launch_with_event(2, collide(&mut racy))?.wait(),
        &["data race"],
    );
    Ok(())
}

#[test]
fn only_the_sanitized_handle_and_its_queues_are_sanitized() {
    with_environment(&[("CL_KERNEL_SANITIZE", "off")], || {
        let plain = device();
        let mut out = plain.zeros(1).unwrap();
        let queue = plain.sanitized().unwrap().new_queue().unwrap();
        plain.launch(2, collide(&mut out)).unwrap();
        assert!(out.to_vec().unwrap()[0] < 2);
        queue.launch(2, collide(&mut out)).unwrap();
        assert_fails(out.to_vec(), &["data race"]);
    });
}

#[test]
fn the_environment_sanitizes_every_handle() {
    with_environment(&[("CL_KERNEL_SANITIZE", "1")], || {
        for device in [device(), fresh_device()] {
            let mut out = device.zeros(1).unwrap();
            device.launch(2, collide(&mut out)).unwrap();
            assert_fails(out.to_vec(), &["data race"]);
        }
    });
}

#[test]
fn separate_launches_do_not_race() -> Result<()> {
    let device = sanitized();
    let forwards = device.upload(&counting(1000))?;
    let backwards = device.upload(&(0..1000).rev().collect::<Vec<_>>())?;
    let mut out = device.zeros(1000)?;
    device.launch(1000, scatter(&forwards, &mut out))?;
    device.launch(1000, scatter(&backwards, &mut out))?;
    assert_eq!(out.to_vec()?, backwards.to_vec()?);
    Ok(())
}

#[test]
fn arguments_that_alias_race_only_where_they_meet() -> Result<()> {
    let device = sanitized();
    let mut out = device.upload(&counting(200))?;
    let same = Buffer::from_opencl3(&device, &out.to_opencl3()?)?;
    device.launch(99, shift(&same.slice(..), &mut out.slice_mut(1..)))?;
    device.launch(99, shift(&same.slice(100..), &mut out))?;
    assert_eq!(out.to_vec()?[..2], [101, 102]);
    device.launch(99, shift(&same, &mut out))?;
    assert_fails(
        out.to_vec(),
        &[
            "data race",
            "`x[get_global_id(0) + 1]`",
            "`y[get_global_id(0)]`",
        ],
    );
    Ok(())
}

#[test]
fn elements_are_a_work_items_own_only_in_launches_that_keep_them_apart() -> Result<()> {
    let device = sanitized();
    let mut out = device.zeros(12)?;
    device.launch([4, 3], rows(&mut out, 4))?;
    assert_eq!(out.to_vec()?, [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2]);
    device.launch([4, 2], rows(&mut out, 3))?;
    assert_fails(
        out.to_vec(),
        &["out[3]", "work-item [3, 0]", "work-item [0, 1]"],
    );
    Ok(())
}

#[test]
fn a_launch_in_pieces_with_an_offset_is_one_launch() -> Result<()> {
    let device = sanitized();
    let mut at = counting(300_017);
    at[300_016] = 10;
    let mut out = device.zeros(at.len())?;
    let grid = Grid::new(300_007).offset(10);
    device.launch(grid, scatter(&device.upload(&at)?, &mut out))?;
    assert_fails(
        out.to_vec(),
        &["out[10]", "work-item 10 ", "work-item 300016 "],
    );
    Ok(())
}

#[test]
fn more_work_items_than_a_cell_can_name() -> Result<()> {
    let device = sanitized();
    let many_sites = "out[1] = 0;".repeat(128);
    let text = format!(
        "kernel void k(global int* out, int a, int b) {{
            int id = get_global_id(0);
            if (id == a || id == b) out[0] = id;
            if (a < 0) {{ {many_sites} }}
        }}"
    );
    let kernel = Program::from_source(text)?.kernel("k")?;
    for (a, b, races) in [(8, 9, true), (8, 8 + (1 << 22), true), (9, 9, false)] {
        let mut out = device.zeros::<i32>(2)?;
        device.launch(1 << 23, kernel.call((&mut out, a, b)))?;
        match out.to_vec() {
            Ok(out) => assert_eq!((out[0], races), (a, false)),
            Err(error) => assert!(
                races && error.to_string().contains("work-item 8 "),
                "{error}"
            ),
        }
    }
    Ok(())
}

#[test]
fn local_memory_that_leaves_no_room_for_its_shadow() -> Result<()> {
    let device = sanitized();
    let id = device.opencl3_context()?.default_device();
    let bytes = cl_kernel::opencl3::device::Device::new(id)
        .local_mem_size()
        .unwrap();
    for len in [64, bytes as usize / 8] {
        let grid = Grid::new(256).local(64);
        let mut out = device.zeros(256)?;
        device.launch(grid, reverse(Local::new(len), &mut out, 1))?;
        assert_eq!(
            out.to_vec()?,
            (0..256).map(|id| id ^ 63).collect::<Vec<_>>()
        );
        device.launch(grid, reverse(Local::new(len), &mut out, 0))?;
        assert_fails(out.to_vec(), &["data race on tile["]);
    }

    let mut out = device.zeros(1)?;
    let grid = Grid::new(1 << 30).local(1);
    let refused = device.launch(
        grid,
        reverse(Local::new(bytes as usize / 8), &mut out.slice_mut(..0), 1),
    );
    assert!(matches!(refused, Err(Error::OutOfMemory(_))));
    assert_fails(refused, &["shadow memory", "`reverse`", "smaller problem"]);
    Ok(())
}

#[test]
fn an_overrun_is_still_reported() -> Result<()> {
    let device = sanitized();
    let mut out = device.zeros(4)?;
    device.launch(2, scatter(&device.upload(&[0, 1 << 28])?, &mut out))?;
    assert_fails(out.to_vec(), &["out[268435456], but out has 4 elements"]);
    device.launch(3, scatter(&device.upload(&[0, 0, -1])?, &mut out))?;
    assert_fails(device.finish(), &["out[268435456]"]);
    let mut both = device.zeros(4)?;
    device.launch(3, scatter(&device.upload(&[0, 0, -1])?, &mut both))?;
    assert_fails(both.to_vec(), &["out[-1]", "data race on out[0]"]);
    Ok(())
}

#[test]
fn an_unchecked_launch_is_checked_or_said_not_to_be() -> Result<()> {
    if !is_child() {
        let printed = passes(&mut rerun(None));
        assert_eq!(
            printed
                .matches("`sneaky` was not checked by the sanitizer")
                .count(),
            1
        );
        assert!(!printed.contains("`collide` was not"));
        return Ok(());
    }
    let device = sanitized();
    let mut out = device.zeros(1)?;
    for _ in 0..2 {
        // SAFETY: it writes the one element, which nothing else uses meanwhile.
        unsafe { device.launch_unchecked(1, sneaky(&out)) }?;
    }
    assert_eq!(out.to_vec()?, [7]);
    // SAFETY: it stays in bounds, and a sanitized launch survives a race.
    unsafe { device.launch_unchecked(2, collide(&mut out)) }?;
    assert_fails(out.to_vec(), &["data race"]);
    Ok(())
}

#[test]
fn a_pragma_in_one_kernel_leaves_the_others_checked() -> Result<()> {
    let program = Program::from_source(
        "kernel void before(global int* out) { *out = get_global_id(0); }
         kernel void allowed(global int* out) {
             #pragma cl_kernel allow_races
             *out = get_global_id(0);
         }
         kernel void after(global int* out) { *out = get_global_id(0); }",
    )?;
    let device = sanitized();
    for (name, is_allowed) in [("before", false), ("allowed", true), ("after", false)] {
        let mut out = device.zeros::<i32>(1)?;
        device.launch(2, program.kernel(name)?.call((&mut out,)))?;
        assert_eq!(out.to_vec().is_ok(), is_allowed, "{name}");
    }
    Ok(())
}

#[test]
fn launches_of_one_shape_share_a_build() -> Result<()> {
    let device = fresh_device().sanitized()?;
    for len in [10, 1000, 77] {
        let mut out = device.zeros(len)?;
        device.launch(len, scatter(&device.upload(&counting(len))?, &mut out))?;
        assert_eq!(out.to_vec()?, counting(len));
    }
    let statistics = device.__statistics();
    assert_eq!(
        statistics.compiled.load(Relaxed) + statistics.loaded.load(Relaxed),
        1
    );
    Ok(())
}

#[test]
fn more_barriers_than_a_cell_can_count_are_said_to_be_unchecked() {
    if !is_child() {
        let printed = passes(&mut rerun(None));
        let caveat = "`k` was not checked for races within a group after its first 65535 barriers";
        return assert!(printed.contains(caveat), "{printed}");
    }
    let many_sites = "tile[0] = 0;".repeat(128);
    let text = format!(
        "local int tile[64];
         if (in[id] < 0) {{ {many_sites} }}
         tile[lid] = id;
         for (int round = 0; round < 65536; round++) barrier(CLK_LOCAL_MEM_FENCE);
         out[id] = tile[lid ^ 1];"
    );
    gives(&text, |id| id ^ 1);
}

#[test]
fn a_plain_oclgrind_command_runs_the_program_on_oclgrind() -> Result<()> {
    if !is_child() {
        let mut command = rerun(Some("oclgrind"));
        command
            .env("OCLGRIND_DATA_RACES", "1")
            .env("CL_KERNEL_SANITIZE", "0");
        command
            .env_remove("OPENCL_DYLIB_PATH")
            .env_remove("CL_KERNEL_DEVICE");
        assert!(passes(&mut command).contains("data race at global memory"));
        return Ok(());
    }
    let device = device();
    assert!(device.name().contains("Oclgrind"));
    device.launch(2, collide(&mut device.zeros(1)?))?;
    assert_fails(device.opencl3_context(), &["OPENCL_DYLIB_PATH="]);
    device.finish()
}
