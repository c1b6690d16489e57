//! The builtins of AMD, Intel, Arm and Qualcomm, in the patterns of [`table`](super::table).

use super::behaviour::UNSTATED;
use super::pattern::Expander;
use super::table::{Family, SUB_GROUP, family};
use super::{Behaviour, Group, Overload, PURE, Role, Varies};
use crate::base::feature::Feature;
use crate::base::options::Standard;
use crate::base::types::{Access, ImageKind, Kind, Scalar, Type, parse_lanes};

const fn of(behaviour: Behaviour, extension: &'static str) -> Behaviour {
    behaviour.needs(Feature::Vendor(extension))
}

const INTEL: &str = "cl_intel_subgroups";
const INTEL_SHORT: &str = "cl_intel_subgroups_short";
const ARM_ACCUMULATE: &str = "cl_arm_integer_dot_product_accumulate_int8";
const MEDIA: Behaviour = of(PURE, "cl_amd_media_ops");
const MEDIA_2: Behaviour = of(PURE, "cl_amd_media_ops2");
const SHUFFLE: Behaviour = of(SUB_GROUP, INTEL);
/// It changes only when things happen.
const TIMING: Behaviour = PURE.group(Group::Ordered).varies(Varies::Unknown);

#[rustfmt::skip]
const EXTENSIONS: &[Family] = &[
    family(MEDIA, "amd_bitalign amd_bytealign amd_lerp amd_sad amd_sadhi", &["T(T,T,T) I"]),
    family(MEDIA, "amd_pack", &["uint(float4)"]),
    family(MEDIA, "amd_sad4", &["uint(uint4,uint4,uint)"]),
    family(MEDIA, "amd_unpack0 amd_unpack1 amd_unpack2 amd_unpack3", &["T(U) f"]),
    family(MEDIA_2.partial(), "amd_bfe", &["T(T,U,U) iI"]),
    family(MEDIA_2.partial(), "amd_bfm", &["T(T,T) I"]),
    family(MEDIA_2, "amd_max3 amd_median3 amd_min3", &["T(T,T,T) fiI"]),
    family(MEDIA_2, "amd_msad amd_sadd amd_sadw", &["T(T,T,T) I"]),
    family(MEDIA_2, "amd_mqsad amd_qsad", &["T(T,uintN,T) L"]),

    family(SHUFFLE, "intel_sub_group_shuffle intel_sub_group_shuffle_xor",
        &["T(T,uint) fiIsS", "T(T,uint) lLhd 1"]),
    family(SHUFFLE, "intel_sub_group_shuffle_down intel_sub_group_shuffle_up",
        &["T(T,T,uint) fiIsS", "T(T,T,uint) lLhd 1"]),
    family(of(SUB_GROUP, INTEL_SHORT), "intel_sub_group_broadcast", &["T(T,uint) sS b"]),
    family(of(SUB_GROUP, INTEL_SHORT), "intel_sub_group_reduce_add intel_sub_group_reduce_min \
        intel_sub_group_reduce_max intel_sub_group_scan_exclusive_add \
        intel_sub_group_scan_exclusive_min intel_sub_group_scan_exclusive_max \
        intel_sub_group_scan_inclusive_add intel_sub_group_scan_inclusive_min \
        intel_sub_group_scan_inclusive_max", &["T(T) sS 1"]),

    family(of(PURE, "cl_arm_integer_dot_product_int8"), "arm_dot",
        &["uint(uchar4,uchar4)", "int(char4,char4)"]),
    family(of(PURE, ARM_ACCUMULATE).partial(), "arm_dot_acc", &["uint(uchar4,uchar4,uint)",
        "int(char4,char4,int)", "uint(ushort2,ushort2,uint)", "int(short2,short2,int)"]),
    family(of(PURE, "cl_arm_integer_dot_product_accumulate_saturate_int8"), "arm_dot_acc_sat",
        &["uint(uchar4,uchar4,uint)", "int(char4,char4,int)"]),

    family(of(PURE, "cl_qcom_dot_product8"), "qcom_udot8_acc", &["uint(uint,uint,uint)"]),
    family(of(PURE, "cl_qcom_dot_product8"), "qcom_dot8_acc", &["int(uint,uint,int)"]),
];

pub const GCN_PREFIX: &str = "__builtin_amdgcn_";

/// GPUs differ in which of these they have, so each is a feature of its own.
#[rustfmt::skip]
const GCN: &[Family] = &[
    family(PURE, "__builtin_amdgcn_alignbit __builtin_amdgcn_alignbyte __builtin_amdgcn_perm \
        __builtin_amdgcn_ubfe __builtin_amdgcn_sbfe __builtin_amdgcn_lerp \
        __builtin_amdgcn_sad_u8 __builtin_amdgcn_sad_hi_u8 __builtin_amdgcn_sad_u16 \
        __builtin_amdgcn_msad_u8", &["uint(uint,uint,uint)"]),
    family(PURE, "__builtin_amdgcn_cvt_pk_u8_f32", &["uint(float,uint,uint)"]),
    family(PURE, "__builtin_amdgcn_fmed3f", &["float(float,float,float)"]),
    family(PURE, "__builtin_amdgcn_rcpf __builtin_amdgcn_rsqf __builtin_amdgcn_sqrtf \
        __builtin_amdgcn_sinf __builtin_amdgcn_cosf __builtin_amdgcn_logf __builtin_amdgcn_exp2f \
        __builtin_amdgcn_fractf __builtin_amdgcn_frexp_mantf", &["float(float)"]),
    family(PURE, "__builtin_amdgcn_rcp __builtin_amdgcn_rsq __builtin_amdgcn_sqrt \
        __builtin_amdgcn_fract __builtin_amdgcn_frexp_mant", &["double(double)"]),
    family(PURE, "__builtin_amdgcn_ldexpf", &["float(float,int)"]),
    family(PURE, "__builtin_amdgcn_ldexp", &["double(double,int)"]),
    family(PURE, "__builtin_amdgcn_frexp_expf", &["int(float)"]),
    family(PURE, "__builtin_amdgcn_frexp_exp", &["int(double)"]),
    family(PURE, "__builtin_amdgcn_classf", &["bool(float,int)"]),
    family(PURE, "__builtin_amdgcn_class", &["bool(double,int)"]),
    family(PURE, "__builtin_amdgcn_sdot4 __builtin_amdgcn_sdot8", &["int(int,int,int,#bool)"]),
    family(PURE, "__builtin_amdgcn_udot4 __builtin_amdgcn_udot8", &["uint(uint,uint,uint,#bool)"]),
    family(PURE, "__builtin_amdgcn_sudot4", &["int(#bool,int,#bool,int,int,#bool)"]),
    family(PURE, "__builtin_amdgcn_sdot2", &["int(short2,short2,int,#bool)"]),
    family(PURE, "__builtin_amdgcn_udot2", &["uint(ushort2,ushort2,uint,#bool)"]),
    family(PURE, "__builtin_amdgcn_fdot2", &["float(half2,half2,float,#bool)"]),
    family(PURE, "__builtin_amdgcn_wavefrontsize", &["uint()"]),

    family(SUB_GROUP, "__builtin_amdgcn_mbcnt_lo __builtin_amdgcn_mbcnt_hi", &["uint(uint,uint)"]),
    family(SUB_GROUP, "__builtin_amdgcn_readfirstlane", &["int(int)"]),
    family(SUB_GROUP, "__builtin_amdgcn_readlane __builtin_amdgcn_ds_bpermute \
        __builtin_amdgcn_ds_permute", &["int(int,int)"]),
    family(SUB_GROUP, "__builtin_amdgcn_ds_swizzle", &["int(int,#int)"]),
    family(SUB_GROUP, "__builtin_amdgcn_mov_dpp", &["int(int,#int,#int,#int,#bool)"]),
    family(SUB_GROUP, "__builtin_amdgcn_mov_dpp8", &["uint(uint,#uint)"]),
    family(SUB_GROUP, "__builtin_amdgcn_update_dpp", &["int(int,int,#int,#int,#int,#bool)"]),
    family(SUB_GROUP, "__builtin_amdgcn_permlane16 __builtin_amdgcn_permlanex16",
        &["uint(uint,uint,uint,uint,#bool,#bool)"]),
    family(SUB_GROUP, "__builtin_amdgcn_ballot_w32", &["uint(bool)"]),
    family(SUB_GROUP, "__builtin_amdgcn_ballot_w64", &["ulong(bool)"]),
    family(SUB_GROUP, "__builtin_amdgcn_uicmp", &["ulong(uint,uint,#int)"]),
    family(SUB_GROUP, "__builtin_amdgcn_sicmp", &["ulong(int,int,#int)"]),
    family(SUB_GROUP, "__builtin_amdgcn_read_exec", &["ulong()"]),
    family(SUB_GROUP, "__builtin_amdgcn_read_exec_lo __builtin_amdgcn_read_exec_hi", &["uint()"]),
    family(SUB_GROUP.role(Role::SubGroupBarrier), "__builtin_amdgcn_wave_barrier", &["void()"]),

    family(TIMING, "__builtin_amdgcn_s_sleep __builtin_amdgcn_s_waitcnt \
        __builtin_amdgcn_sched_barrier", &["void(#int)"]),
    family(TIMING, "__builtin_amdgcn_s_setprio", &["void(#short)"]),
    family(TIMING, "__builtin_amdgcn_s_memtime __builtin_amdgcn_s_memrealtime", &["ulong()"]),
];

/// The infix in the name of a block read or write, the type that it moves, and its extension.
const BLOCKS: [(&str, Scalar, &str); 5] = [
    ("_ui", Scalar::Uint, INTEL_SHORT),
    ("_us", Scalar::Ushort, INTEL_SHORT),
    ("_uc", Scalar::Uchar, "cl_intel_subgroups_char"),
    ("_ul", Scalar::Ulong, "cl_intel_subgroups_long"),
    ("", Scalar::Uint, INTEL),
];

pub fn has_prefix(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        [b'a', b'm', b'd', b'_', ..] | [b'a', b'r', b'm', b'_', ..] | [b'q', b'c', ..]
    ) || name.starts_with("intel_")
        || name.starts_with(GCN_PREFIX)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    EXTENSIONS
        .iter()
        .chain(GCN)
        .flat_map(|family| family.names.split(' '))
}

/// What a call needs in place of `feature` if its first argument is of 16-bit integers.
pub fn for_shorts(feature: Feature) -> Feature {
    match feature {
        Feature::Vendor(INTEL) => Feature::Vendor(INTEL_SHORT),
        Feature::Vendor(ARM_ACCUMULATE) => {
            Feature::Vendor("cl_arm_integer_dot_product_accumulate_int16")
        }
        other => other,
    }
}

impl Expander<'_> {
    /// Adds the overloads of `name` if it is a vendor's builtin.
    pub fn vendor(&mut self, name: &str, standard: Standard) -> Option<Behaviour> {
        if let Some(rest) = name.strip_prefix("intel_sub_group_block_") {
            return self.block_transfer(rest, standard);
        }
        let (family, own_name) = Family::search(EXTENSIONS, name).or(Family::search(GCN, name))?;
        for pattern in family.patterns {
            self.expand(pattern);
        }
        Some(
            family
                .behaviour
                .needs(family.behaviour.needs.unwrap_or(Feature::Vendor(own_name))),
        )
    }

    /// No guard is known for the forms that take an image, which address it by bytes.
    fn block_transfer(&mut self, name: &str, standard: Standard) -> Option<Behaviour> {
        let reads = name.starts_with("read");
        let rest = name.strip_prefix(if reads { "read" } else { "write" })?;
        let (infix, scalar, extension) =
            BLOCKS.into_iter().find(|block| rest.starts_with(block.0))?;
        let lanes = parse_lanes(&rest[infix.len()..])
            .filter(|&lanes| lanes != 3 && (lanes < 16 || scalar == Scalar::Uchar))?;
        let data = Type::number(scalar, lanes);
        let element = scalar.name();
        self.only_width = Some(lanes);
        self.expand(&if reads {
            format!("{element}N(gk*{element}) i")
        } else {
            format!("void(g*{element},{element}N) i")
        });

        let accesses = [
            if reads { Access::Read } else { Access::Write },
            Access::ReadWrite,
        ];
        let at = Type::number(Scalar::Int, 2);
        for &access in &accesses[..if standard == Standard::Cl12 { 1 } else { 2 }] {
            let image = self.types.intern(Kind::Image(ImageKind::Image2d, access));
            self.overloads.push(if reads {
                Overload::new(&[data, image, at])
            } else {
                Overload::new(&[Type::VOID, image, at, data])
            });
        }
        Some(of(UNSTATED.role(Role::Block).group(Group::Sub), extension))
    }
}
