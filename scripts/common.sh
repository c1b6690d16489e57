# shellcheck shell=bash disable=SC2034
# What ./dev and the scripts share. Source it from the root of the checkout.

target=${CARGO_TARGET_DIR:-$PWD/target}
[[ $target == /* ]] || target=$PWD/$target
downloads=${CL_KERNEL_DEV_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/cl-kernel-dev}

say() { echo "dev: $*" >&2; }
fail() { say "$@"; exit 1; }
has() { command -v "$1" >/dev/null; }

# Never asks for a password.
as_root() {
    if [[ $EUID == 0 ]]; then "$@"; else has sudo && sudo -n "$@"; fi
}

update_package_lists() {
    as_root apt-get update -qq || say "could not update the package lists; going on with the old ones"
}

# Installs Debian packages, or names the command that does.
install_packages() {
    has apt-get || fail "install your system's equivalent of the Debian packages $*, and try again"
    as_root true 2>/dev/null || fail "run \`sudo apt-get update && sudo apt-get install $*\`, and try again"
    say "installing $* with apt-get"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# need COMMAND PACKAGE
need() { has "$1" || install_packages "$2"; }

has_opencl() {
    # Other systems and these variables have their own ways to find a driver.
    [[ $(uname) != Linux || -n ${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-}${OPENCL_DYLIB_PATH:-} ]] && return
    has clinfo && { [[ $(clinfo --list 2>/dev/null) == *Device* ]]; return; }
    compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null && [[ $(PATH=$PATH:/sbin ldconfig -p) == *libOpenCL.so* ]]
}

need_opencl() {
    has_opencl && return
    say "there is no OpenCL platform; PoCL provides one that runs on the CPU"
    if has apt-get; then
        install_packages pocl-opencl-icd ocl-icd-libopencl1
    elif has dnf; then
        fail "run \`sudo dnf install pocl ocl-icd\`, and try again"
    elif has pacman; then
        fail "run \`sudo pacman -S pocl ocl-icd\`, and try again"
    else
        fail "install PoCL and an OpenCL ICD loader from your system's packages, and try again"
    fi
}

# The tests of moving from the crate `ocl` link with the OpenCL library, as that crate does.
need_opencl_to_link() {
    [[ $(uname) != Linux || $(cc -print-file-name=libOpenCL.so) == /* ]] || install_packages ocl-icd-opencl-dev
}

# Puts Python, pip and the linters on the PATH.
need_python_tools() {
    local environment=$downloads/python
    if ! cmp -s scripts/requirements.txt "$environment/requirements.txt"; then
        say "installing the Python tools in $environment"
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
        python3 -m venv "$environment"
        "$environment/bin/pip" install --quiet --disable-pip-version-check -r scripts/requirements.txt
        cp scripts/requirements.txt "$environment"
    fi
    PATH=$environment/bin:$PATH
}

# need_conda NAME PACKAGE...: installs packages from conda-forge in $downloads/NAME.
need_conda() {
    local environment=$downloads/$1
    [[ -f $environment/.complete ]] && return
    has micromamba || fail "install micromamba, which fetches ${*:2} from conda-forge, and try again"
    say "installing ${*:2} from conda-forge in $environment"
    micromamba create --quiet --yes --prefix "$environment" --override-channels --channel conda-forge "${@:2}"
    touch "$environment/.complete"
}
