//! 256 MiB to and from the device, against opencl3's blocking calls on the same memory.

use crate::Outcome;
use crate::measure::compare;
use cl_kernel::Device;

const LEN: usize = 64 << 20;

pub fn run(device: &Device) -> Outcome {
    let mut buffer = device.zeros::<u32>(LEN)?;
    let (queue, mut theirs) = (device.opencl3_queue()?, buffer.to_opencl3()?);
    let (mut pinned, mut ordinary) = (device.pinned::<u32>(LEN)?, vec![1u32; LEN]);
    for (kind, host) in [
        ("pinned memory", &mut *pinned),
        ("an ordinary slice", &mut *ordinary),
    ] {
        compare(
            device,
            &format!("256 MiB from {kind}, against opencl3"),
            |ours| {
                if ours {
                    buffer.write(host)?
                } else {
                    // SAFETY: the call blocks, and the slice is as long as the buffer.
                    drop(unsafe { queue.enqueue_write_buffer(&mut theirs, 1, 0, host, &[]) }?)
                }
                Ok(())
            },
        )?;
        compare(
            device,
            &format!("256 MiB to {kind}, against opencl3"),
            |ours| {
                if ours {
                    buffer.read(host)?
                } else {
                    // SAFETY: as above.
                    drop(unsafe { queue.enqueue_read_buffer(&theirs, 1, 0, host, &[]) }?)
                }
                Ok(())
            },
        )?;
    }
    Ok(())
}
