//! The texts for an AMD device, through clang's compiler for that GPU.

use crate::support::{MAIN, Scratch};
use cl_check::{CopyRequest, DeviceProfile, GuardLevel, GuardStyle, Options, Source, check};
use std::process::Command;

const KERNEL: &str = "
kernel void k(global int* o, global float* f, global short2* s) {
    int lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
    int x = o[__builtin_amdgcn_readfirstlane(o[lane])] + __builtin_amdgcn_workitem_id_x();
    x += __builtin_amdgcn_mov_dpp(x, 0x100 + 1, 15, 15, true) + __builtin_amdgcn_ds_swizzle(x, 31);
    x += __builtin_amdgcn_sdot2(s[x], s[0], x, false);
    x += __builtin_popcountl(__builtin_amdgcn_ballot_w64(x));
    __builtin_amdgcn_s_sleep(1);
    __builtin_amdgcn_wave_barrier();
#if defined(cl_amd_media_ops2) && __AMDGCN_WAVEFRONT_SIZE == 64
    f[amd_bfe(x, 0u, 4u)] = amd_median3(f[0], __builtin_amdgcn_rcpf(f[1]), amd_unpack0((uint)x));
#else
#error the profile is not in force
#endif
}";

#[test]
fn amd_code_compiles_as_written_and_in_the_guarded_copy() {
    let words = KERNEL.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let builtins = words.filter(|word| word.starts_with("__builtin_amdgcn_"));
    let macros = [
        "cl_amd_media_ops",
        "cl_amd_media_ops2",
        "__AMDGCN_WAVEFRONT_SIZE=64",
    ];
    let options = Options {
        device: Some(DeviceProfile {
            version: 200,
            macros: builtins.chain(macros).map(str::to_owned).collect(),
        }),
        ..Options::default()
    };
    let sources = vec![Source::new(MAIN, KERNEL)];
    let checked = check(sources, &options, &&[][..], |unit| {
        let bounds = unit.kernels().next().unwrap().bounds().unwrap();
        let request = CopyRequest {
            level: GuardLevel::All,
            style: GuardStyle::GoOn,
        };
        [
            unit.driver_text().text,
            bounds.copy(request).unwrap().text.text,
        ]
    });
    assert!(checked.accepted(), "{:?}", checked.diagnostics);

    let arguments = "-x cl -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu=gfx906 -nogpulib \
        -cl-no-stdinc -include opencl-c.h -S -o -";
    for text in checked.output.unwrap() {
        let mut clang = Command::new(std::env::var("CLANG").unwrap_or("clang-19".to_owned()));
        let outcome = Scratch::new()
            .write(MAIN, &text)
            .run(clang.args(arguments.split_whitespace()).arg(MAIN));
        assert_eq!(outcome.status, Some(0), "{}\n{text}", outcome.stderr);
        for instruction in ["v_mov_b32_dpp", "ds_swizzle_b32", "v_dot2_i32_i16"] {
            assert!(
                outcome.stdout.contains(instruction),
                "no {instruction} from:\n{text}"
            );
        }
    }
}
