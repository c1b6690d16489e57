//! Times a launch both ways.

/// `both!(device, work, grid, launch)` prints the time of a safe launch against an unchecked one's.
macro_rules! both {
    ($device:expr, $work:expr, $grid:expr, $launch:expr) => {{
        let device: &cl_kernel::Device = $device;
        let work = format!("{}: safe, against unchecked", $work);
        $crate::measure::compare(device, &work, |is_safe| {
            let grid = $grid;
            let launch = $launch;
            if is_safe {
                device.launch(grid, launch)?;
            } else {
                // SAFETY: the safe launch of the same arguments runs first, and any fault in it
                // ends the benchmark.
                unsafe { device.launch_unchecked(grid, launch)? };
            }
            Ok(())
        })
    }};
}

pub(crate) use both;
