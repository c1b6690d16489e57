//! The child process: it reads seeds, runs their launches, and writes a transcript.
//!
//! The transcript goes to stderr, so that Oclgrind's reports fall between its lines.

use crate::case::{Case, Inputs};
use crate::launch::{Fences, Finished, Launcher, program};
use cl_kernel::{Device, Error, Result};

pub const ROLE: &str = "SOUNDNESS_ROLE";
/// Each launch on a real driver runs once with each of these in its fences.
pub const POISONS: [i32; 2] = [0x3a5c_96e1, 0x51c7_2b4e];
const FENCE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Unchecked launches under Oclgrind.
    Reference,
    /// Safe launches under Oclgrind.
    Simulated,
    /// Safe launches on the best device.
    Native,
}

impl Role {
    /// This process's role, if it is a child.
    pub fn current() -> Option<Self> {
        let name = std::env::var(ROLE).ok()?;
        [Self::Reference, Self::Simulated, Self::Native]
            .into_iter()
            .find(|role| format!("{role:?}") == name)
    }

    fn fences(self, case: &Case, inputs: &Inputs) -> Vec<Fences> {
        match self {
            // No fence after a slice, since Oclgrind reports only what leaves the buffer.
            Self::Simulated if case.has_slices => vec![Fences {
                before: 4 + inputs.shift,
                after: 0,
                poison: POISONS[0],
            }],
            Self::Reference | Self::Simulated => vec![Fences::default()],
            Self::Native => Vec::from(POISONS.map(|poison| Fences {
                before: FENCE + inputs.shift,
                after: FENCE,
                poison,
            })),
        }
    }
}

pub fn serve(role: Role) {
    let device = Device::best().expect("this test needs an OpenCL driver");
    for line in std::io::stdin().lines() {
        let seed = line.unwrap().parse().unwrap();
        run_case(&device, role, &Case::new(seed));
        eprintln!("@done");
    }
}

fn run_case(device: &Device, role: Role, case: &Case) {
    let program = match role {
        Role::Reference => program(&case.kernel.reference),
        Role::Simulated | Role::Native => program(&case.kernel.subject),
    };
    let launcher = Launcher {
        device,
        program,
        has_extras: case.kernel.has_extras,
        is_safe: role != Role::Reference,
    };
    for (number, inputs) in case.launches.iter().enumerate() {
        for fences in role.fences(case, inputs) {
            eprintln!("@launch {number}");
            if !report(launcher.run(inputs, fences)) {
                return;
            }
        }
    }
}

/// Returns whether further launches are worth trying.
fn report(finished: Result<Finished>) -> bool {
    let result = finished.and_then(|finished| {
        if finished.was_guarded {
            eprintln!("@guarded");
        }
        if finished.broke_a_fence {
            eprintln!("@fence");
        }
        finished.result
    });
    match result {
        Ok(values) => {
            let words: Vec<String> = values.iter().map(i32::to_string).collect();
            eprintln!("@values {}", words.join(" "));
        }
        Err(Error::Fault(message)) => eprintln!("@fault {}", message.replace('\n', " ")),
        Err(error) => {
            eprintln!("@error {}", error.to_string().replace('\n', " "));
            return false;
        }
    }
    true
}
