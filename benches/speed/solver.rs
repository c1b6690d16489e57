//! One step of a solver: a guarded launch, and a read of a few bytes that it wrote.

use crate::Outcome;
use crate::kernels::gather;
use crate::measure::compare;
use cl_kernel::Device;

pub fn run(device: &Device) -> Outcome {
    let at = device.zeros(64)?;
    let x = device.zeros(64)?;
    let mut out = device.zeros(64)?;
    let work = "a guarded launch and a small read: safe, against unchecked";
    compare(device, work, |is_safe| {
        let launch = gather(&at, &x, &mut out);
        if is_safe {
            device.launch(64, launch)?;
        } else {
            // SAFETY: every index is 0, and each buffer has an element for each work-item.
            unsafe { device.launch_unchecked(64, launch)? };
        }
        Ok(out.slice(..1).read(&mut [Default::default()])?)
    })
}
