//! The binary cache, across processes.

use crate::common::{builds, fresh_device, is_child, passes, rerun};
use crate::mock::{PLATFORM_NAME, with_mock};
use crate::{PROGRAM, add};
use cl_kernel::Device;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

fn add_one(device: &Device) {
    let mut x = device.upload(&[1, 2]).unwrap();
    device.launch(2, add(1, &mut x)).unwrap();
    assert_eq!(x.to_vec().unwrap(), [2, 3]);
}

/// What the child of these tests does.
fn build_and_report() {
    let device = fresh_device();
    PROGRAM.build(&device).unwrap();
    add_one(&device);
    println!("compiled: {}", builds(&device).0);
}

/// Runs a new process with this cache, and says whether all its programs came from it.
fn loads_from(cache: &Path) -> bool {
    passes(rerun(None).env("CL_KERNEL_CACHE", cache)).contains("compiled: 0")
}

fn first_entry(cache: &Path) -> PathBuf {
    fs::read_dir(cache).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn it_serves_a_second_process_and_survives_damage() {
    if is_child() {
        return build_and_report();
    }
    let directory = tempfile::tempdir().unwrap();
    let cache = directory.path().join("a new cache");
    assert!(!loads_from(&cache));
    assert!(loads_from(&cache));

    let entry = first_entry(&cache);
    let whole = fs::read(&entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() - 40] ^= 4;
    for damaged in [&whole[..whole.len() - 40], &flipped, b""] {
        fs::write(&entry, damaged).unwrap();
        assert!(!loads_from(&cache));
    }
    assert!(loads_from(&cache));
    assert!(!loads_from(&entry.join("under a file")));
}

#[test]
fn it_removes_only_what_it_wrote() {
    if is_child() {
        return build_and_report();
    }
    let cache = tempfile::tempdir().unwrap();
    let large = |name: &str, start: &[u8]| {
        let path = cache.path().join(name);
        let mut file = fs::File::create(&path).unwrap();
        file.write_all(start).unwrap();
        file.set_len(300 << 20).unwrap();
        path
    };
    let old_entry = large("0123456789abcdef.clbin", b"cl-kernel cache 0\n");
    let others = [
        large("my-design.clbin", b""),
        large("fedcba9876543210.clbin", b"another program's"),
        large("backup.clbin", b"cl-kernel cache 1\n"),
        large("0123456789abcdef.txt", b"cl-kernel cache 1\n"),
    ];
    assert!(!loads_from(cache.path()));
    assert!(!old_entry.exists());
    assert!(others.iter().all(|path| path.exists()));
    assert!(loads_from(cache.path()));
}

#[test]
fn a_launch_fills_it_unless_the_mock_is_pocl() {
    with_mock(|mock| {
        for (name, is_cheap) in [("Portable Computing Language", false), ("another", true)] {
            mock.answer(PLATFORM_NAME, name.as_bytes());
            add_one(&fresh_device());
            assert_eq!(mock.binaries_asked.get() > 0, is_cheap);
        }
        let second = fresh_device();
        add_one(&second);
        assert_eq!(builds(&second), (0, 1));
    });
}
