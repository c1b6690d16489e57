//! Runs seeds in a child process, so that a crash or a hang costs one seed and not the run.

use crate::child::{ROLE, Role};
use crate::transcript::{Run, Transcript};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// For one launch, with its build.
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// A child keeps every program that it has built.
const SEEDS_PER_CHILD: usize = 100;

fn oclgrind_library() -> String {
    std::env::var("OCLGRIND_LIBRARY")
        .unwrap_or_else(|_| "/usr/lib/oclgrind/liboclgrind-rt.so".to_owned())
}

pub fn has_oclgrind() -> bool {
    Path::new(&oclgrind_library()).exists()
}

pub struct Worker {
    role: Role,
    /// The test that the child runs, and which then serves as `role`.
    test: &'static str,
    process: Option<Process>,
}

impl Worker {
    pub fn new(role: Role, test: &'static str) -> Self {
        Self {
            role,
            test,
            process: None,
        }
    }

    pub fn run(&mut self, seed: u64) -> Vec<Run> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(self.role, self.test),
        };
        let mut transcript = Transcript::default();
        match process.run(seed, &mut transcript) {
            Err(reason) => transcript.break_off(&reason),
            // An invalid access may have damaged the process, and the next seed is not to blame.
            Ok(()) if transcript.runs.iter().any(|run| run.broke_a_fence) => {}
            Ok(()) if process.seeds < SEEDS_PER_CHILD => self.process = Some(process),
            Ok(()) => {}
        }
        transcript.runs
    }
}

struct Process {
    child: Child,
    lines: Receiver<String>,
    seeds: usize,
    /// Keeps thousands of kernels out of the user's PoCL cache.
    _cache: TempDir,
}

impl Process {
    fn start(role: Role, test: &str) -> Self {
        let cache = TempDir::new().unwrap();
        let mut child = command(role)
            .args(["--exact", test, "--nocapture"])
            .env(ROLE, format!("{role:?}"))
            .env("CL_KERNEL_CACHE", "off")
            .env("POCL_CACHE_DIR", cache.path())
            .env("CUDA_CACHE_DISABLE", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .expect("the child process should start");

        let output = BufReader::new(child.stderr.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            for line in output.split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line).into_owned();
                if sender.send(line).is_err() {
                    break;
                }
            }
        });
        Self {
            child,
            lines,
            seeds: 0,
            _cache: cache,
        }
    }

    fn run(&mut self, seed: u64, transcript: &mut Transcript) -> Result<(), String> {
        self.seeds += 1;
        // If the child has died, the end of its output says so below.
        _ = writeln!(self.child.stdin.as_mut().unwrap(), "{seed}");

        let mut started = Instant::now();
        while let Some(left) = TIME_LIMIT.checked_sub(started.elapsed()) {
            let line = match self.lines.recv_timeout(left) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(format!(
                        "the process ended with {}",
                        self.child.wait().unwrap()
                    ));
                }
            };
            if line == "@done" {
                return Ok(());
            }
            if line.starts_with("@launch") {
                started = Instant::now();
            }
            transcript.read(&line);
        }
        Err(format!("it still ran after {TIME_LIMIT:?}"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn command(role: Role) -> Command {
    let program = std::env::current_exe().unwrap();
    if role == Role::Native {
        return Command::new(program);
    }
    let mut command = Command::new("oclgrind");
    command
        .arg(program)
        .env("OPENCL_DYLIB_PATH", oclgrind_library())
        .env("OCLGRIND_MAX_ERRORS", "2000000000")
        // With one thread, the reports come in the order of the events.
        .env("OCLGRIND_NUM_THREADS", "1")
        .env("CL_KERNEL_DEVICE", "");
    if role == Role::Reference {
        command.env("OCLGRIND_DATA_RACES", "1");
    }
    command
}
