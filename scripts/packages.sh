#!/usr/bin/env bash
# Makes the packages, then uses the project from outside the checkout in each way that a user can.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh
need_opencl

checkout=$PWD
field() { sed -n "s/^$1 = \"\(.*\)\"/\1/p" Cargo.toml; }
version=$(field version) oldest_rust=$(field rust-version)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

say "packaging"
# Building from the unpacked packages below is the verification. Cargo's own keeps stale copies of a version.
cargo package --workspace --allow-dirty --no-verify
patches=
for package in cl-check cl-macros cl-runtime cl-algorithms cl-kernel; do
    tar -xmzf "$target/package/$package-$version.crate" -C "$scratch"
    for file in LICENSE-MIT LICENSE-APACHE README.md; do
        [[ -s $scratch/$package-$version/$file ]] || fail "$package has no $file"
    done
    patches+="$package = { path = \"$scratch/$package-$version\" }"$'\n'
done

# The README's first Rust block is a whole program that checks its own result.
awk '/^```rust/ { inside = 1; next } inside && /^```/ { exit } inside' README.md >"$scratch/main.rs"
grep -q 'fn main' "$scratch/main.rs" || fail "the README's first Rust block has no main function"

# new_user CRATE_NAME EDITION DEPENDENCY [PATCHES]
new_user() {
    rm -rf "$scratch/user"
    mkdir -p "$scratch/user/src"
    printf '[package]\nname = "user"\nedition = "%s"\nresolver = "3"\n[dependencies]\n%s\n[patch.crates-io]\n%s' \
        "$2" "$3" "${4:-}" >"$scratch/user/Cargo.toml"
    {
        echo '#![forbid(unsafe_code)] #![deny(warnings)]'
        sed "s/cl_kernel::/$1::/g" "$scratch/main.rs"
    } >"$scratch/user/src/main.rs"
}
in_user() (cd "$scratch/user" && CARGO_TARGET_DIR=$scratch/target "$@")

say "the README's example, from the packages"
new_user cl_kernel 2024 "cl-kernel = \"$version\"" "$patches"
in_user cargo run --quiet

say "with the dependency renamed, in edition 2021"
new_user gpu 2021 "gpu = { package = \"cl-kernel\", version = \"$version\" }" "$patches"
in_user cargo run --quiet

new_algorithms_user() {
    new_user cl_kernel 2024 "cl-kernel = { version = \"$version\", features = [\"algorithms\"] }" "$patches"
    cp scripts/packages/algorithms.rs "$scratch/user/src/main.rs"
}

say "with the feature \`algorithms\` and the built-in headers"
new_algorithms_user
in_user cargo run --quiet

if has rustup && [[ $(rustup toolchain list) == *"$oldest_rust"-* ]]; then
    with_oldest_rust=(rustup run "$oldest_rust")
elif has micromamba; then
    need_conda "rust-$oldest_rust" "rust=$oldest_rust"
    with_oldest_rust=(env PATH="$downloads/rust-$oldest_rust/bin:$PATH")
else
    fail "run \`rustup toolchain install $oldest_rust\`, and try again"
fi

say "both programs, with Rust $oldest_rust"
new_user cl_kernel 2024 "cl-kernel = \"$version\"" "$patches"
in_user "${with_oldest_rust[@]}" cargo run --quiet
new_algorithms_user
in_user "${with_oldest_rust[@]}" cargo run --quiet

say "from a git URL"
new_user cl_kernel 2024 "cl-kernel = { git = \"file://${checkout// /%20}\", rev = \"$(git rev-parse HEAD)\" }"
in_user cargo run --quiet

say "cargo install"
in_user cargo install --quiet --debug --path "$scratch/cl-check-$version" --root "$scratch/installed"
"$scratch/installed/bin/cl-check" cl-check/tests/cases/thread-sqrtf.ok.cl
echo '#include <cl_kernel/random.h>' >"$scratch/header.cl"
echo 'uint4 first(uint2 key) { return cl_philox4x32((uint4)(0), key); }' >>"$scratch/header.cl"
"$scratch/installed/bin/cl-check" "$scratch/header.cl"
status=0
"$scratch/installed/bin/cl-check" cl-check/tests/cases/thread-sqrtf.bad.cl 2>/dev/null || status=$?
[[ $status == 1 ]] || fail "the installed cl-check exits with $status on a bad kernel, not 1"

say "cargo doc"
RUSTDOCFLAGS='-D warnings' cargo doc --quiet --workspace --all-features --no-deps
say "the packages work"
