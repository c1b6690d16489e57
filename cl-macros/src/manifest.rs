//! The crate that is being compiled: its directory, and its name for `cl-kernel`.

use std::path::{Path, PathBuf};

/// The directory of its `Cargo.toml`.
pub fn directory() -> PathBuf {
    let directory =
        std::env::var_os("CARGO_MANIFEST_DIR").map_or_else(|| PathBuf::from("."), PathBuf::from);
    std::path::absolute(&directory).unwrap_or(directory)
}

/// The path relative to the crate, if it lies inside, so that messages and programs do not hold the
/// rest.
pub fn shorten(path: String) -> String {
    if Path::new(&path).is_relative() {
        return path;
    }
    match Path::new(&path).strip_prefix(directory()) {
        Ok(relative) => relative.to_string_lossy().replace('\\', "/"),
        Err(_) => path,
    }
}

/// The name of the file that holds `span`, relative to the crate, so that no path of this machine
/// is compiled in.
pub fn source_name(span: proc_macro::Span) -> String {
    let path = span.local_file().unwrap_or_else(|| span.file().into());
    let absolute = std::path::absolute(&path).unwrap_or_default();
    let relative = match absolute.strip_prefix(directory()) {
        Ok(relative) => relative,
        Err(_) if path.is_relative() => &path,
        Err(_) => path.file_name().map_or(Path::new(""), Path::new),
    };
    relative.to_string_lossy().replace('\\', "/")
}

/// The name under which it depends on `cl-kernel`. A derive has no `$crate` to tell it.
pub fn runtime_name() -> String {
    let read = |directory: &Path| std::fs::read_to_string(directory.join("Cargo.toml")).ok();
    let directory = directory();
    let own = read(&directory).unwrap_or_default();
    let inherited = || {
        let workspace = directory
            .ancestors()
            .skip(1)
            .filter_map(read)
            .find(|text| text.contains("[workspace"))?;
        renaming(&workspace).filter(|name| own.lines().any(|line| mentions(line, name)))
    };
    renaming(&own)
        .or_else(inherited)
        .map_or_else(|| "cl_kernel".to_owned(), |name| name.replace('-', "_"))
}

fn mentions(line: &str, key: &str) -> bool {
    line.split('=')
        .next()
        .unwrap_or_default()
        .split(['.', '[', ']'])
        .any(|part| part.trim() == key)
}

/// The key of the dependency that has `package = "cl-kernel"`.
fn renaming(manifest: &str) -> Option<String> {
    let mut owner = String::new();
    for line in manifest.lines() {
        let line = line
            .split('#')
            .next()
            .unwrap_or_default()
            .replace([' ', '\t', '"', '\''], "");
        if let Some(table) = line.strip_prefix('[') {
            owner = table.trim_end_matches(']').to_owned();
        } else if let Some((key, _)) = line.split_once("={") {
            owner = key.to_owned();
        }
        for key in line
            .split(['{', '}', ','])
            .filter_map(|entry| entry.strip_suffix("=cl-kernel"))
        {
            if let Some(path) = if key == "package" {
                Some(owner.as_str())
            } else {
                key.strip_suffix(".package")
            } {
                return path.rsplit('.').next().map(str::to_owned);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::renaming;

    #[test]
    fn finds_each_spelling_of_a_renamed_dependency() {
        for manifest in [
            "[dependencies]\ngpu = { version = \"0.1\", package = \"cl-kernel\" }",
            "[dependencies.gpu]\nversion = \"0.1\"\npackage = 'cl-kernel' # renamed",
            "[target.'cfg(unix)'.dependencies]\ngpu.package = \"cl-kernel\"",
            "[dependencies]\ngpu = {\n  package = \"cl-kernel\",\n}",
        ] {
            assert_eq!(renaming(manifest).as_deref(), Some("gpu"), "{manifest}");
        }
    }

    #[test]
    fn ignores_what_is_no_renaming() {
        let manifest =
            "[package]\nname = \"cl-kernel\"\n[dependencies]\n# gpu = { package = \"cl-kernel\" }";
        assert_eq!(renaming(manifest), None);
    }
}
