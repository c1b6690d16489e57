#!/usr/bin/env bash
# Draws the Mandelbrot set on two PoCL-Remote servers. With --kill-one, the second dies in mid-run.
#
# pocld has no authentication and listens on all interfaces, whatever its -a option says.
# So it starts only in a new network namespace, which has nothing but a loopback interface.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh
[[ $# == 0 || $* == --kill-one ]] || fail "usage: ./dev remote [--kill-one]"

serve_and_draw() {
    set -euo pipefail
    source scripts/common.sh
    local pocl=$downloads/pocl-remote log=$target/remote.log port
    ip link set lo up
    [[ $(ip -oneline link show up | wc -l) == 1 ]] || fail "the namespace has more than a loopback interface"

    export OCL_ICD_VENDORS=$pocl/etc/OpenCL/vendors
    started=()
    trap 'kill -KILL "${started[@]}" 2>/dev/null || true' EXIT
    for port in 21000 21010; do
        POCL_DEVICES=cpu "$pocl/bin/pocld" -a 127.0.0.1 -p $port >"$target/pocld-$port.log" 2>&1 &
        started+=($!)
        disown
        for _ in {1..100}; do
            [[ -z $(ss -Hltn "sport = $port") ]] || continue 2
            sleep 0.1
        done
        fail "pocld did not start; see $target/pocld-$port.log"
    done

    : >"$log"
    if [[ ${1:-} == --kill-one ]]; then
        for _ in {1..1200}; do
            if grep -q '20 of' "$log"; then
                echo >&2
                say "killing the second server"
                kill -KILL "${started[1]}"
                break
            fi
            sleep 0.05
        done &
        started+=($!)
    fi
    POCL_DEVICES='remote remote' POCL_REMOTE0_PARAMETERS=127.0.0.1:21000/0 POCL_REMOTE1_PARAMETERS=127.0.0.1:21010/0 \
        timeout --foreground 120 "$target/debug/examples/mandelbrot" "$target/mandelbrot-remote.png" 2048 2>&1 | tee "$log"
}

isolate=(unshare --net)
[[ $EUID == 0 ]] || isolate+=(--map-root-user)
"${isolate[@]}" true 2>/dev/null ||
    fail "\`${isolate[*]}\` cannot make a network namespace here, and without one pocld would be open to the network"

PATH=$PATH:/usr/sbin
need ip iproute2
need_opencl
need_conda pocl-remote pocl-cpu=6.0 pocl-cpu-minimal=6.0 pocl-remote=6.0
cargo build --example mandelbrot
"${isolate[@]}" bash -c "$(declare -f serve_and_draw); serve_and_draw \"\$@\"" remote "$@"
