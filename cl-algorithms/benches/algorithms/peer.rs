//! Runs a program of `benches/peers`, and reads its times.

use crate::{Outcome, Row};
use cl_runtime::Device;
use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};

pub struct Peer {
    name: String,
    /// By the start of the program's line, `ROW POWER`.
    seconds: HashMap<String, f64>,
}

impl Peer {
    /// Gives nothing if the program took another device, as CUB does beside a CPU.
    pub fn run(
        path: &Path,
        device: &Device,
        rows: &[Row],
        powers: &[u32],
    ) -> Outcome<Option<Self>> {
        let output = Command::new(path)
            .args(rows.iter().map(|row| row.name))
            .args(powers.iter().map(u32::to_string))
            .env("BOOST_COMPUTE_DEFAULT_DEVICE", device.name())
            .stderr(Stdio::inherit())
            .output()?;
        if !output.status.success() {
            return Err(output.status.to_string().into());
        }

        let text = String::from_utf8(output.stdout)?;
        let mut lines = text.lines();
        if lines.next().map(str::trim) != Some(device.name().trim()) {
            return Ok(None);
        }
        let mut seconds = HashMap::new();
        for line in lines {
            let (cell, time) = line.rsplit_once(' ').ok_or("a line has no time")?;
            seconds.insert(cell.to_owned(), time.parse()?);
        }
        let name = path.file_stem().unwrap_or_default().display().to_string();
        Ok(Some(Self { name, seconds }))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn seconds(&self, row: Row, power: u32) -> Option<f64> {
        self.seconds.get(&format!("{} {power}", row.name)).copied()
    }
}
