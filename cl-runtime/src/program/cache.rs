//! The binary cache on disk. Nothing here fails: what cannot be read or written is built again.
//!
//! An entry is the magic line, a checksum of the rest, the key's length, the key, and the binary;
//! the numbers are 64-bit little-endian. Drivers crash on damaged binaries, hence the checksum.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

const MAGIC: &[u8] = b"cl-kernel cache 1\n";
const EXTENSION: &str = "clbin";
const MAX_BYTES: u64 = 256 << 20;
/// How stale an entry's time of last use may get; updating it on every hit would slow the hit.
const USE_RESOLUTION: Duration = Duration::from_secs(3600);

pub struct Entry {
    path: PathBuf,
    key: Vec<u8>,
}

/// The algorithm may change with Rust's version, which only costs a rebuild.
fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

fn directory() -> Option<PathBuf> {
    let variable = |name| {
        std::env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let base = match variable("CL_KERNEL_CACHE") {
        Some(chosen) => return (!chosen.as_os_str().eq_ignore_ascii_case("off")).then_some(chosen),
        None if cfg!(windows) => variable("LOCALAPPDATA"),
        None if cfg!(target_os = "macos") => {
            variable("HOME").map(|home| home.join("Library/Caches"))
        }
        None => {
            variable("XDG_CACHE_HOME").or_else(|| variable("HOME").map(|home| home.join(".cache")))
        }
    };
    base.map(|base| base.join("cl-kernel"))
}

impl Entry {
    /// The entry for these parts of a key, unless the cache is off.
    pub fn locate(parts: &[&str]) -> Option<Self> {
        let key = parts.join("\0").into_bytes();
        Some(Self {
            path: directory()?.join(format!("{:016x}.{EXTENSION}", hash(&key))),
            key,
        })
    }

    pub fn load(&self) -> Option<Vec<u8>> {
        let metadata = fs::metadata(&self.path)
            .ok()
            .filter(|metadata| metadata.is_file() && metadata.len() <= MAX_BYTES)?;
        let bytes = fs::read(&self.path).ok()?;
        let (checksum, body) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        let binary = body
            .strip_prefix(&(self.key.len() as u64).to_le_bytes())?
            .strip_prefix(self.key.as_slice())?;
        if metadata
            .modified()
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > USE_RESOLUTION))
        {
            _ = fs::File::options()
                .append(true)
                .open(&self.path)
                .and_then(|file| file.set_modified(SystemTime::now()));
        }
        (u64::from_le_bytes(*checksum) == hash(body) && !binary.is_empty()).then(|| binary.to_vec())
    }

    /// Writes beside the entry and renames, so that other processes see all of it or none.
    pub fn store(&self, binary: &[u8]) {
        static WRITES: AtomicU64 = AtomicU64::new(0);
        let Some(directory) = self.path.parent() else {
            return;
        };
        let body = [
            &(self.key.len() as u64).to_le_bytes(),
            self.key.as_slice(),
            binary,
        ]
        .concat();
        let temporary = self.path.with_extension(format!(
            "{}-{}.{EXTENSION}",
            std::process::id(),
            WRITES.fetch_add(1, Ordering::Relaxed)
        ));
        let written = fs::create_dir_all(directory)
            .and_then(|()| {
                fs::write(
                    &temporary,
                    [MAGIC, &hash(&body).to_le_bytes(), &body].concat(),
                )
            })
            .and_then(|()| fs::rename(&temporary, &self.path));
        if let Err(error) = written {
            event!(
                warn,
                "cannot write to the binary cache in {}: {error}",
                directory.display()
            );
            _ = fs::remove_file(&temporary);
        }
        trim(directory);
    }
}

/// Removes the entries that were used longest ago, until the rest fit. Other files are left alone.
fn trim(directory: &Path) {
    let files = fs::read_dir(directory)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|file| {
            file.path()
                .extension()
                .is_some_and(|extension| extension == EXTENSION)
        });
    let mut entries: Vec<_> = files
        .filter_map(|file| {
            file.metadata()
                .ok()
                .map(|metadata| (metadata.modified().ok(), metadata.len(), file.path()))
        })
        .collect();
    entries.sort_unstable();
    let mut total: u64 = entries.iter().map(|entry| entry.1).sum();
    for (_, bytes, path) in entries {
        if total > MAX_BYTES && fs::remove_file(path).is_ok() {
            total -= bytes;
        }
    }
}
