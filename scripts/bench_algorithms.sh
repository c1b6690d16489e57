#!/usr/bin/env bash
# Builds the peers of the algorithms, and runs the benchmark beside them. Arguments pick rows and sizes.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

sources=cl-algorithms/benches/peers
programs=$target/peers
mkdir -p "$programs"

# is_stale PROGRAM SOURCE
is_stale() { [[ $sources/$2 -nt $programs/$1 || $sources/harness.hpp -nt $programs/$1 ]]; }

need_opencl
need_opencl_to_link
need c++ g++
if is_stale boost boost.cpp; then
    c++ -E -x c++ - <<<'#include <boost/compute/version.hpp>' &>/dev/null || install_packages libboost-dev
    say "building the Boost.Compute program"
    c++ -O2 -std=c++17 $sources/boost.cpp -o "$programs/boost" -lOpenCL
fi
peers=(--peer "$programs/boost")

if has nvidia-smi; then
    if ! has nvcc; then
        need_conda cuda cuda-version=13.0 cuda-nvcc-impl cuda-cudart-static cuda-cccl
        PATH=$downloads/cuda/bin:$PATH
    fi
    if is_stale cub cub.cu; then
        say "building the CUB program"
        nvcc -O3 -std=c++17 -arch=native $sources/cub.cu -o "$programs/cub"
    fi
    peers=(--peer "$programs/cub" "${peers[@]}")
fi

cargo bench -p cl-algorithms --bench algorithms -- "${peers[@]}" "$@"
