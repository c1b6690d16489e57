//! What the tests share.

use cl_check::{Diagnostic, Options, Severity, Source, check};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const MAIN: &str = "main.cl";

/// Checks `source` as `main.cl`, and takes an accepted program through every later pass.
pub fn diagnose(source: &str, flags: &str, files: &[(&str, &str)]) -> Vec<Diagnostic> {
    let checked = check(
        vec![Source::new(MAIN, source)],
        &options(flags),
        &files,
        crate::exercise::exercise,
    );
    assert!(
        checked.output.is_some(),
        "the checker failed with `{flags}` on:\n{source}"
    );
    checked.diagnostics
}

pub fn options(flags: &str) -> Options {
    let mut options = Options::default();
    options.apply_all(flags).unwrap();
    options
}

pub fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity == Severity::Error
}

/// The names and texts of the files in a directory under `tests`.
pub fn read_all(directory: &str) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests")
            .join(directory),
    )
    .unwrap();
    let read = |path: PathBuf| {
        (
            path.file_name().unwrap().display().to_string(),
            std::fs::read_to_string(path).unwrap(),
        )
    };
    let mut files: Vec<_> = entries.map(|entry| read(entry.unwrap().path())).collect();
    assert!(!files.is_empty(), "`{directory}` is empty");
    files.sort();
    files
}

/// Fails with all the problems at once.
#[track_caller]
pub fn assert_none(problems: &[String]) {
    assert!(
        problems.is_empty(),
        "{} problems:\n{}",
        problems.len(),
        problems[..problems.len().min(300)].join("\n")
    );
}

/// A directory that lasts as long as one test.
pub struct Scratch(pub PathBuf);

pub struct Outcome {
    /// `None` if a signal ended the command.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        let name = format!("{}-{:?}", std::process::id(), std::thread::current().id());
        Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name))
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.0.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
        self
    }

    pub fn run(&self, command: &mut Command) -> Outcome {
        std::fs::create_dir_all(&self.0).unwrap();
        let output = command
            .current_dir(&self.0)
            .output()
            .unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    pub fn cl_check(&self, arguments: &[&str]) -> Outcome {
        self.run(Command::new(env!("CARGO_BIN_EXE_cl-check")).args(arguments))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.0);
    }
}
