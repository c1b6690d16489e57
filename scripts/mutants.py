"""Leaves out each kind of protection in turn, and fails unless some test notices.

The kinds are the arguments of `keeps` in the checker's rewrites.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

# The generated kernels come first, to show how much they find by themselves.
SUITES = ["soundness", "safety", "promise"]
REWRITES = Path("cl-check/src/rewrite")
FAILURE = re.compile(r"test (\S+) \.\.\. FAILED")


def all_kinds() -> list[str]:
    kinds: set[str] = set()
    for path in REWRITES.rglob("*.rs"):
        kinds.update(re.findall(r'keeps\("([a-z-]+)"\)', path.read_text()))
    return sorted(kinds)


def build(target: Path) -> dict[str, str]:
    """The executable of each suite, with a checker that obeys CL_CHECK_WITHOUT."""
    command = ["cargo", "test", "--no-run", "--all-features", "--message-format=json"]
    command += ["--target-dir", str(target)]
    command += [f"--test={suite}" for suite in SUITES]
    environment = os.environ | {"RUSTFLAGS": "--cfg cl_check_mutants"}
    built = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    executables = {}
    for line in built.stdout.splitlines():
        message = json.loads(line)
        if message.get("executable"):
            executables[message["target"]["name"]] = message["executable"]
    return executables


def first_failure(executable: str, kind: str) -> str | None:
    environment = os.environ | {"CL_CHECK_WITHOUT": kind}
    with subprocess.Popen(
        [executable],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as tests:
        assert tests.stdout is not None
        for line in tests.stdout:
            if failure := FAILURE.match(line):
                # The group includes the tests' own children, whose kernels may never end.
                os.killpg(tests.pid, signal.SIGKILL)
                return failure[1]
    return None if tests.returncode == 0 else f"the process ended with status {tests.returncode}"


def noticed_by(executables: dict[str, str], kind: str) -> str | None:
    for suite in SUITES:
        if failure := first_failure(executables[suite], kind):
            return f"{suite}: {failure}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target-dir", type=Path, required=True)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help="all of them by default")
    arguments = parser.parse_args()
    known = all_kinds()
    if unknown := set(arguments.kinds) - set(known):
        parser.error(f"no such kind: {', '.join(sorted(unknown))}; there are {', '.join(known)}")

    executables = build(arguments.target_dir)
    if failure := noticed_by(executables, "nothing"):
        sys.exit(f"a test fails even with every protection: {failure}")
    survivors = []
    for kind in arguments.kinds or known:
        failure = noticed_by(executables, kind)
        print(f"without {kind:10} {failure or 'NO TEST NOTICED'}", flush=True)
        if not failure:
            survivors.append(kind)
    if survivors:
        sys.exit(f"no test needs: {', '.join(survivors)}")


if __name__ == "__main__":
    main()
