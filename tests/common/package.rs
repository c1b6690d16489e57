//! A crate of the user's own, built with Cargo.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A library in edition 2021 that knows `cl-kernel` as `gpu`.
pub struct Package(pub PathBuf);

impl Package {
    pub fn new(name: &str, more_dependencies: &str) -> Self {
        let package = Self(
            Path::new(env!("CARGO_TARGET_TMPDIR"))
                .join("macro_build")
                .join(name),
        );
        let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
        let manifest = format!(
            "[package]\nname = \"{name}\"\nedition = \"2021\"\n[workspace]\n[dependencies]\n\
             gpu = {{ package = \"cl-kernel\", path = {repository:?} }}\n{more_dependencies}"
        );
        package.write("Cargo.toml", &manifest);
        package.write(
            "Cargo.lock",
            &fs::read_to_string(repository.join("Cargo.lock")).unwrap(),
        );
        package
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// What Cargo printed, as `Ok` if it succeeded.
    pub fn cargo(&self, arguments: &[&str]) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO"));
        command
            .args(arguments)
            .arg("--offline")
            .current_dir(&self.0)
            .env("CARGO_TERM_COLOR", "never");
        let output = command
            .env("CARGO_TARGET_DIR", self.0.with_file_name("target"))
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() {
            Ok(text)
        } else {
            Err(text)
        }
    }

    #[track_caller]
    pub fn passes(&self, arguments: &[&str]) -> String {
        self.cargo(arguments)
            .unwrap_or_else(|text| panic!("{text}"))
    }

    #[track_caller]
    pub fn fails_once(&self, words: &[&str]) {
        let text = self.cargo(&["build"]).expect_err("it should not build");
        assert!(
            words
                .iter()
                .chain(&["due to 1 previous error"])
                .all(|word| text.contains(word)),
            "{text}"
        );
    }
}
