#!/usr/bin/env python3
"""Write every driver text of the corpus, have clang judge each, and report the reach of safe launches."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG = os.environ.get("CLANG", "clang-19")
CLANG_FLAGS = ["-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-fsyntax-only", "-w", "-ferror-limit=1"]
FILES_PER_RUN = 50
# The first word of each of the writer's lines.
VERDICTS = {"withheld", "guarded", "defined", "unchanged"}


def write_texts(corpus: Path, writer: Path, output: Path) -> list[str]:
    """Returns the writer's line for each kernel."""
    lines: list[str] = []
    for unit in json.loads((corpus / "units.json").read_text()):
        if unit["accepted"]:
            prefix = output / unit["path"].removeprefix("units/").removesuffix(".unit.cl").replace("/", "-")
            command = [writer, prefix, unit["path"], *unit["flags"]]
            lines += subprocess.check_output(command, cwd=corpus, text=True).splitlines()
    return lines


def clang_errors(files: list[Path]) -> list[str]:
    stderr = subprocess.run([CLANG, *CLANG_FLAGS, *files], capture_output=True, text=True, check=False).stderr
    return [line for line in stderr.splitlines() if ": error: " in line]


def share(verdicts: Counter[str], *wanted: str) -> float:
    """The percentage of kernels that have one of the wanted verdicts."""
    return 100 * sum(verdicts[verdict] for verdict in wanted) / verdicts.total()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dir", type=Path, required=True, help="the data directory of corpus.py")
    parser.add_argument("--writer", type=Path, required=True, help="cl-check's driver_texts example")
    parser.add_argument("--min-safe", type=float, default=0, help="percent of kernels that must get a safe launch")
    parser.add_argument("--min-unguarded", type=float, default=0, help="percent of kernels that must need no guard")
    arguments = parser.parse_args()

    output = arguments.dir.resolve() / "texts"
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()
    lines = write_texts(arguments.dir, arguments.writer.resolve(), output)
    verdicts = Counter(line.split()[0] for line in lines)
    if not verdicts or not verdicts.keys() <= VERDICTS:
        print(f"texts.py: the writer's verdicts are {sorted(verdicts)}, not {sorted(VERDICTS)}", file=sys.stderr)
        return 2
    for reason, count in Counter(line.split(": ", 1)[1] for line in lines if line.startswith("withheld")).most_common():
        print(f"withheld {count}: {reason}")

    files = sorted(output.iterdir())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        batches = pool.map(clang_errors, (files[at : at + FILES_PER_RUN] for at in range(0, len(files), FILES_PER_RUN)))
        errors = [error for batch in batches for error in batch]
    print(*errors[:30], sep="\n")

    safe = share(verdicts, "guarded", "defined", "unchanged")
    unguarded = share(verdicts, "defined", "unchanged")
    unchanged = share(verdicts, "unchanged")
    passed = not errors and safe >= arguments.min_safe and unguarded >= arguments.min_unguarded
    print(
        f"{'PASS' if passed else 'FAIL'}: {len(lines)} kernels, "
        f"{safe:.1f}% safe (floor {arguments.min_safe:g}%), "
        f"{unguarded:.1f}% without a guard (floor {arguments.min_unguarded:g}%), "
        f"{unchanged:.1f}% unchanged; "
        f"clang refuses {len(errors)} of {len(files)} texts"
    )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
