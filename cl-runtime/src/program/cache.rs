//! The binary cache on disk. Nothing here fails: what cannot be read or written is built again.
//!
//! An entry is the magic line, a checksum of the rest, the key's length, the key, and the binary;
//! the numbers are 64-bit little-endian. Drivers crash on damaged binaries, hence the checksum.

use std::fs;
use std::hash::{BuildHasher, DefaultHasher, Hasher, RandomState};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const MAGIC: &[u8] = b"cl-kernel cache 1\n";
/// What the entries of every version start with.
const MAGIC_WITHOUT_VERSION: &[u8; 16] = b"cl-kernel cache ";
const EXTENSION: &str = "clbin";
const MAX_BYTES: u64 = 256 << 20;
/// How stale an entry's time of last use may get; updating it on every hit would slow the hit.
const USE_RESOLUTION: Duration = Duration::from_secs(3600);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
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

    /// Says whether it could.
    pub fn store(&self, binary: &[u8]) -> bool {
        let Some(directory) = self.path.parent() else {
            return false;
        };
        let key_length = (self.key.len() as u64).to_le_bytes();
        let body = [&key_length, self.key.as_slice(), binary].concat();
        let bytes = [MAGIC, &hash(&body).to_le_bytes(), &body].concat();
        let stored = fs::create_dir_all(directory).and_then(|()| self.replace(&bytes));
        if let Err(error) = &stored {
            event!(
                warn,
                "cannot write to the binary cache in {}: {error}",
                directory.display()
            );
        }
        trim(directory);
        stored.is_ok()
    }

    /// Writes beside the entry and renames, so that other processes see all of it or none.
    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        // Processes in different containers can share an id, but not the seed of this hasher.
        let unique = RandomState::new().hash_one(());
        let temporary = self.path.with_extension(format!("{unique:x}.{EXTENSION}"));
        let written = fs::File::create_new(&temporary)?.write_all(bytes);
        let renamed = written.and_then(|()| fs::rename(&temporary, &self.path));
        if renamed.is_err() {
            _ = fs::remove_file(&temporary);
        }
        renamed
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stored {
    last_use: SystemTime,
    bytes: u64,
    path: PathBuf,
}

/// The file, if it has the name of an entry or of a temporary one.
fn named_like_an_entry(file: fs::DirEntry) -> Option<Stored> {
    let name = file.file_name().into_string().ok()?;
    let (key, _) = name.split_once('.')?;
    let is_hash = key.len() == 16 && key.bytes().all(|digit| digit.is_ascii_hexdigit());
    let path = file.path();
    let metadata = file.metadata().ok()?;
    (is_hash && path.extension()? == EXTENSION && metadata.is_file()).then_some(Stored {
        last_use: metadata.modified().ok()?,
        bytes: metadata.len(),
        path,
    })
}

fn starts_like_an_entry(path: &Path) -> bool {
    let mut start = [0; MAGIC_WITHOUT_VERSION.len()];
    let read = fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *MAGIC_WITHOUT_VERSION
}

/// Removes the entries that were used longest ago, until the rest fit. Other files are left alone.
fn trim(directory: &Path) {
    let Ok(files) = fs::read_dir(directory) else {
        return;
    };
    let mut entries: Vec<Stored> = files.flatten().filter_map(named_like_an_entry).collect();
    let total = |entries: &[Stored]| entries.iter().map(|entry| entry.bytes).sum::<u64>();
    if total(&entries) <= MAX_BYTES {
        return;
    }
    entries.retain(|entry| starts_like_an_entry(&entry.path));
    entries.sort_unstable();
    let mut left = total(&entries);
    for entry in entries {
        if left > MAX_BYTES && fs::remove_file(entry.path).is_ok() {
            left -= entry.bytes;
        }
    }
}
