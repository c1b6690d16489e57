//! A report on the machine's OpenCL set-up.

use crate::driver::INSTALL_ADVICE;
use crate::target::discover::{self, Platform};
use crate::target::info::DeviceInfo;
use crate::{Device, Error, Program, Result};

/// What [`doctor`] found. Print it.
#[derive(Clone, Debug)]
pub struct Report {
    lines: Vec<String>,
    working_devices: usize,
}

impl Report {
    /// Whether at least one device built and ran a kernel correctly.
    pub fn is_healthy(&self) -> bool {
        self.working_devices > 0
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.lines.join("\n"))
    }
}

/// Lists the OpenCL library, the platforms and the devices, runs a small kernel on each device, and
/// says what to do about whatever fails.
pub fn doctor() -> Report {
    let platforms = match discover::platforms() {
        Ok(platforms) => platforms,
        Err(error) => {
            return Report {
                lines: vec![format!("OpenCL library: FAILED: {error}")],
                working_devices: 0,
            };
        }
    };
    let loader =
        std::env::var("OPENCL_DYLIB_PATH").unwrap_or_else(|_| "the system's loader".to_owned());
    let (mut report, mut index) = (
        Report {
            lines: vec![format!("OpenCL library: {loader}")],
            working_devices: 0,
        },
        0,
    );
    for Platform { name, devices } in platforms {
        report.lines.push(match &devices {
            Ok(devices) if devices.is_empty() => format!(
                "platform {name}: no devices; its driver is installed, but its hardware is absent or not enabled"
            ),
            Ok(_) => format!("platform {name}"),
            Err(error) => format!("platform {name}: FAILED: {error}; reinstall or remove its driver"),
        });
        for device in devices.unwrap_or_default() {
            if let Some(defect) = &device.defect {
                let name = &device.name;
                report.lines.push(format!("  {name}: skipped; it {defect}"));
            } else {
                report.examine(index, device);
                index += 1;
            }
        }
    }
    report.lines.push(match Device::best() {
        Ok(best) if report.is_healthy() => {
            format!(
                "Device::best() picks {}; set CL_KERNEL_DEVICE to pick another",
                best.name()
            )
        }
        Err(error) => format!("FAILED: {error}"),
        Ok(_) => format!("No device works. {INSTALL_ADVICE}"),
    });
    report
}

impl Report {
    fn examine(&mut self, index: usize, info: DeviceInfo) {
        let features = [
            ("cl_khr_fp64", "fp64"),
            ("cl_khr_fp16", "fp16"),
            ("__IMAGE_SUPPORT__", "images"),
        ];
        let features = features
            .map(|(name, label)| {
                format!("{}{label}", if info.profile.has(name) { "" } else { "no " })
            })
            .join(", ");
        self.lines.push(format!(
            "  device {index}: {} ({:?}, {} compute units, {} MiB; {features})",
            info.name,
            info.kind,
            info.compute_units,
            info.memory_bytes >> 20
        ));
        self.lines.push(format!("    {}", info.driver));
        let outcome = Device::open(info).and_then(|device| run_probe(&device));
        self.working_devices += usize::from(outcome.is_ok());
        self.lines.push(match outcome {
            Ok(()) => "    ok: built and ran a kernel".to_owned(),
            Err(error) => format!("    FAILED: {error}\n    Update or reinstall this driver, or pick another device with CL_KERNEL_DEVICE."),
        });
    }
}

fn run_probe(device: &Device) -> Result<()> {
    const SOURCE: &str = "kernel void probe(global uint* x) { x[get_global_id(0)] *= 3; }";
    let probe = Program::from_source(SOURCE)?.kernel("probe")?;
    let mut numbers = device.upload(&[1u32, 2, 3, 4])?;
    device.launch(numbers.len(), probe.call((&mut numbers,)))?;
    match numbers.to_vec()?[..] {
        [3, 6, 9, 12] => Ok(()),
        ref wrong => Err(Error::Unsupported(format!(
            "tripling [1, 2, 3, 4] gave {wrong:?}"
        ))),
    }
}
