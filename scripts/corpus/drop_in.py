#!/usr/bin/env python3
"""Put every unit of the corpus that has a kernel through `cl_kernel!`, and have rustc check the result."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TypedDict

REPOSITORY = Path(__file__).resolve().parents[2]
UNITS_PER_CRATE = 50


class Unit(TypedDict):
    path: str
    flags: list[str]
    accepted: bool
    kernels: list[str]


def module(number: int, unit: Unit) -> str:
    """One line of Rust, which also names each kernel that clang found."""
    options = " ".join(f'"{flag}"' if " " in flag else flag for flag in unit["flags"])
    call = f'cl_kernel::cl_kernel! {{ #![cl(file = "{unit["path"]}", options = r#"{options}"#, allow(warnings))] }}'
    markers = "".join(f"let _: Option<r#{kernel}::Kernel>; " for kernel in unit["kernels"])
    return f'#[doc = "A unit."] pub mod unit{number} {{ {call} const _: () = {{ {markers}}}; }}\n'


def write_package(package: Path, corpus: Path, units: list[Unit]) -> None:
    """Each batch of units is a binary of its own, so that they are checked in parallel."""
    (package / "Cargo.toml").write_text(
        '[package]\nname = "drop-in"\nedition = "2024"\n\n'
        f'[dependencies]\ncl-kernel = {{ path = {json.dumps(str(REPOSITORY))}, features = ["half"] }}\n\n[workspace]\n'
    )
    (package / "Cargo.lock").write_bytes((REPOSITORY / "Cargo.lock").read_bytes())
    for directory in ("units", "packages"):
        (package / directory).symlink_to(corpus / directory)
    binaries = package / "src" / "bin"
    binaries.mkdir(parents=True)
    header = "//! A batch.\n#![forbid(unsafe_code)]\n#![deny(warnings, missing_docs)]\nfn main() {}\n"
    modules = [module(number, unit) for number, unit in enumerate(units)]
    for start in range(0, len(modules), UNITS_PER_CRATE):
        (binaries / f"from{start}.rs").write_text(header + "".join(modules[start : start + UNITS_PER_CRATE]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dir", type=Path, required=True, help="the data directory of corpus.py")
    parser.add_argument("--clippy", action="store_true", help="run clippy instead of `cargo check`")
    arguments = parser.parse_args()

    corpus = arguments.dir.resolve()
    units: list[Unit] = json.loads((corpus / "units.json").read_text())
    units = [unit for unit in units if unit["accepted"] and unit["kernels"]]
    with tempfile.TemporaryDirectory() as package:
        write_package(Path(package), corpus, units)
        command = ["cargo", "clippy" if arguments.clippy else "check", "--keep-going", "--message-format=short"]
        environment = {"CARGO_TARGET_DIR": str(REPOSITORY / "target"), **os.environ}
        passed = subprocess.run(command, cwd=package, env=environment, check=False).returncode == 0

    kernels = sum(len(unit["kernels"]) for unit in units)
    print(f"{'PASS' if passed else 'FAIL'}: {len(units)} units with {kernels} kernels through cl_kernel!")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
