//! The builtin functions of the specification, as signature patterns.
//!
//! A row states what its builtins do. That is all that the analyses and the guards know of them.
//!
//! A pattern is `result(parameter,...) scalars widths`, and stands for one overload per scalar and width.
//!
//! - Types: `T` is the scalar at the width and `S` the scalar alone. `U` and `I` are the unsigned and signed
//!   integers of `T`'s size, `W` the integer twice as wide, and `R` the result of comparing two `T`. `intN` is
//!   `int` at the width, likewise for other scalars, and `A` the atomic type of `S`. Any other name is itself.
//!   `#` before a type marks an argument that must be a constant.
//! - `spaces*type` is a pointer. Its spaces are `g`lobal, `l`ocal, `p`rivate, `c`onstant, and `w` for every
//!   space that can be written; `k` makes the target const and `v` volatile.
//! - Scalars: `c s i l` are the signed integers, in capitals the unsigned ones, and `h f d` the floats.
//!   `Z` is every integer, `F` every float and `*` both.
//! - Widths: `1` scalar only, `v` vectors only, `g` 1 to 4, `x` 3 and 4, `b` 1 to 8, and all of them when left out.

use super::behaviour::Role::*;
use super::behaviour::{Behaviour, Group, Memory, PURE, UNSTATED, Varies};

pub struct Family {
    /// Names, separated by spaces.
    pub names: &'static str,
    pub patterns: &'static [&'static str],
    pub behaviour: Behaviour,
}

impl Family {
    /// The row that has `name`, and the name as the row has it.
    pub fn search(rows: &'static [Self], name: &str) -> Option<(&'static Self, &'static str)> {
        rows.iter()
            .find_map(|row| Some((row, row.names.split(' ').find(|&known| known == name)?)))
    }
}

pub(super) const fn family(
    behaviour: Behaviour,
    names: &'static str,
    patterns: &'static [&'static str],
) -> Family {
    Family {
        names,
        patterns,
        behaviour,
    }
}

const ID: Behaviour = PURE.varies(Varies::WithId);
const BARRIER: Behaviour = PURE.group(Group::Barrier);
const FENCE: Behaviour = PURE.group(Group::Ordered);
pub const SECOND_RESULT: Behaviour = PURE.memory(Memory::Element {
    writes: true,
    is_atomic: false,
});
const ATOMIC: Behaviour = PURE
    .memory(Memory::Element {
        writes: true,
        is_atomic: true,
    })
    .varies(Varies::Always);
const COMPARE_EXCHANGE: Behaviour = ATOMIC.role(CompareExchange);
const REPLACE: Behaviour = ATOMIC.role(Replace);
const ATOMIC_LOAD: Behaviour = PURE
    .memory(Memory::Element {
        writes: false,
        is_atomic: true,
    })
    .varies(Varies::Unknown);
const ASYNC_COPY: Behaviour = PURE
    .memory(Memory::Copy)
    .group(Group::Together { first_agreed: 0 });
const WAIT: Behaviour = PURE
    .memory(Memory::Events)
    .group(Group::Together { first_agreed: 0 });
const GROUP_REDUCTION: Behaviour = PURE
    .group(Group::Together { first_agreed: 1 })
    .varies(Varies::Never);
const GROUP_BROADCAST: Behaviour = GROUP_REDUCTION.role(Broadcast);
const GROUP_SCAN: Behaviour = GROUP_REDUCTION.varies(Varies::Always);
const SUB_GROUP_QUERY: Behaviour = PURE.group(Group::Sub).varies(Varies::Unknown);
pub const SUB_GROUP: Behaviour = SUB_GROUP_QUERY.partial();
pub const PRINT: Behaviour = PURE.memory(Memory::Print).varies(Varies::Unknown);

#[rustfmt::skip]
pub const FROM_1_2: &[Family] = &[
    family(ID.role(GlobalId), "get_global_id", &["size_t(uint)"]),
    family(ID.role(LocalId), "get_local_id", &["size_t(uint)"]),
    family(PURE.role(GroupId), "get_group_id", &["size_t(uint)"]),
    family(PURE.role(GlobalSize), "get_global_size", &["size_t(uint)"]),
    family(PURE.role(LocalSize), "get_local_size", &["size_t(uint)"]),
    family(PURE.role(GroupCount), "get_num_groups", &["size_t(uint)"]),
    family(PURE.role(GlobalOffset), "get_global_offset", &["size_t(uint)"]),
    family(PURE, "get_work_dim", &["uint()"]),
    family(BARRIER, "barrier", &["void(uint)"]),
    family(FENCE, "mem_fence read_mem_fence write_mem_fence", &["void(uint)"]),

    family(PURE, "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erfc erf exp exp2 exp10 \
        expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc \
        degrees radians sign", &["T(T) F"]),
    family(PURE, "atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder", &["T(T,T) F"]),
    family(PURE, "fma mad", &["T(T,T,T) F"]),
    family(PURE, "fmax fmin", &["T(T,T) F", "T(T,S) F v"]),
    family(PURE.partial(), "ilogb", &["intN(T) F"]),
    family(PURE, "ldexp", &["T(T,intN) F", "T(T,int) F v"]),
    family(PURE, "pown rootn", &["T(T,intN) F"]),
    family(PURE, "nan", &["T(U) F"]),
    family(SECOND_RESULT, "fract modf sincos", &["T(T,w*T) F"]),
    family(SECOND_RESULT, "frexp lgamma_r", &["T(T,w*intN) F"]),
    family(SECOND_RESULT, "remquo", &["T(T,T,w*intN) F"]),
    family(PURE, "half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin \
        half_sqrt half_tan native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 native_recip \
        native_rsqrt native_sin native_sqrt native_tan", &["T(T) f"]),
    family(PURE, "half_divide half_powr native_divide native_powr", &["T(T,T) f"]),

    family(PURE.role(Abs), "abs", &["U(T) Z"]),
    family(PURE, "abs_diff", &["U(T,T) Z"]),
    family(PURE, "add_sat sub_sat hadd rhadd mul_hi rotate", &["T(T,T) Z"]),
    family(PURE, "clz popcount", &["T(T) Z"]),
    family(PURE.partial(), "mad_hi", &["T(T,T,T) Z"]),
    family(PURE, "mad_sat", &["T(T,T,T) Z"]),
    family(PURE, "upsample", &["W(T,U) cCsSiI"]),
    family(PURE.role(Mul24), "mul24", &["T(T,T) iI"]),
    family(PURE.role(Mul24), "mad24", &["T(T,T,T) iI"]),
    family(PURE.role(Min), "min", &["T(T,T) *", "T(T,S) * v"]),
    family(PURE.role(Max), "max", &["T(T,T) *", "T(T,S) * v"]),
    family(PURE.role(Clamp), "clamp", &["T(T,T,T) *", "T(T,S,S) * v"]),
    family(PURE, "mix", &["T(T,T,T) F", "T(T,T,S) F v"]),
    family(PURE, "step", &["T(T,T) F", "T(S,T) F v"]),
    family(PURE, "smoothstep", &["T(T,T,T) F", "T(S,S,T) F v"]),

    family(PURE, "cross", &["T(T,T) F x"]),
    family(PURE, "dot distance", &["S(T,T) F g"]),
    family(PURE, "length", &["S(T) F g"]),
    family(PURE, "normalize", &["T(T) F g"]),
    family(PURE, "fast_distance", &["S(T,T) f g"]),
    family(PURE, "fast_length", &["S(T) f g"]),
    family(PURE, "fast_normalize", &["T(T) f g"]),

    family(PURE.role(Test), "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered", &["R(T,T) F"]),
    family(PURE.role(Test), "isfinite isinf isnan isnormal signbit", &["R(T) F"]),
    family(PURE.role(TopBits), "any all", &["int(T) csil"]),
    family(PURE, "bitselect", &["T(T,T,T) *"]),
    family(PURE.role(Select), "select", &["T(T,T,I) *", "T(T,T,U) *"]),

    family(ASYNC_COPY, "async_work_group_copy", &["event_t(l*T,gk*T,size_t,event_t) *", "event_t(g*T,lk*T,size_t,event_t) *"]),
    family(ASYNC_COPY, "async_work_group_strided_copy",
        &["event_t(l*T,gk*T,size_t,size_t,event_t) *", "event_t(g*T,lk*T,size_t,size_t,event_t) *"]),
    family(WAIT, "wait_group_events", &["void(int,p*event_t)"]),
    family(PURE.memory(Memory::Hint), "prefetch", &["void(gk*T,size_t) *"]),

    family(ATOMIC, "atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor", &["T(glv*T,T) iI 1"]),
    family(REPLACE, "atomic_xchg", &["T(glv*T,T) iIf 1"]),
    family(ATOMIC, "atomic_inc atomic_dec", &["T(glv*T) iI 1"]),
    family(COMPARE_EXCHANGE, "atomic_cmpxchg", &["T(glv*T,T,T) iI 1"]),
    family(ATOMIC, "atom_add atom_sub atom_min atom_max atom_and atom_or atom_xor", &["T(glv*T,T) iIlL 1"]),
    family(REPLACE, "atom_xchg", &["T(glv*T,T) iIlL 1"]),
    family(ATOMIC, "atom_inc atom_dec", &["T(glv*T) iIlL 1"]),
    family(COMPARE_EXCHANGE, "atom_cmpxchg", &["T(glv*T,T,T) iIlL 1"]),
];

#[rustfmt::skip]
pub const FROM_2_0: &[Family] = &[
    family(PURE.role(LocalSize), "get_enqueued_local_size", &["size_t(uint)"]),
    family(ID.role(LinearId), "get_global_linear_id get_local_linear_id", &["size_t()"]),
    family(BARRIER, "work_group_barrier", &["void(uint)", "void(uint,uint)"]),
    family(FENCE, "atomic_work_item_fence", &["void(uint,uint,uint)"]),
    family(UNSTATED, "get_fence", &["uint(w*void)", "uint(wk*void)"]),
    family(PURE, "ctz bit_reverse", &["T(T) Z"]),
    family(PURE.partial(), "bitfield_insert", &["T(T,T,uint,uint) Z"]),
    family(PURE.partial(), "bitfield_extract_signed", &["I(T,uint,uint) Z"]),
    family(PURE.partial(), "bitfield_extract_unsigned", &["U(T,uint,uint) Z"]),
    family(PURE, "dot", &["S(T,T) F g", "uint(uchar4,uchar4)", "int(char4,char4)", "int(char4,uchar4)", "int(uchar4,char4)"]),
    family(PURE, "dot_acc_sat",
        &["uint(uchar4,uchar4,uint)", "int(char4,char4,int)", "int(char4,uchar4,int)", "int(uchar4,char4,int)"]),
    family(PURE, "dot_4x8packed_uu_uint", &["uint(uint,uint)"]),
    family(PURE, "dot_4x8packed_ss_int dot_4x8packed_su_int dot_4x8packed_us_int", &["int(uint,uint)"]),
    family(PURE, "dot_acc_sat_4x8packed_uu_uint", &["uint(uint,uint,uint)"]),
    family(PURE, "dot_acc_sat_4x8packed_ss_int dot_acc_sat_4x8packed_su_int dot_acc_sat_4x8packed_us_int",
        &["int(uint,uint,int)"]),

    family(SECOND_RESULT, "atomic_init", &["void(wv*A,T) iIlLfd 1"]),
    family(REPLACE, "atomic_store", &["void(wv*A,T) iIlLhfd 1"]),
    family(REPLACE, "atomic_store_explicit", &["void(wv*A,T,uint) iIlLhfd 1", "void(wv*A,T,uint,uint) iIlLhfd 1"]),
    family(ATOMIC_LOAD, "atomic_load", &["T(wv*A) iIlLhfd 1"]),
    family(ATOMIC_LOAD, "atomic_load_explicit", &["T(wv*A,uint) iIlLhfd 1", "T(wv*A,uint,uint) iIlLhfd 1"]),
    family(REPLACE, "atomic_exchange", &["T(wv*A,T) iIlLhfd 1"]),
    family(REPLACE, "atomic_exchange_explicit", &["T(wv*A,T,uint) iIlLhfd 1", "T(wv*A,T,uint,uint) iIlLhfd 1"]),
    family(ATOMIC, "atomic_fetch_add atomic_fetch_sub atomic_fetch_min atomic_fetch_max", &["T(wv*A,T) iIlLhfd 1"]),
    family(ATOMIC, "atomic_fetch_add_explicit atomic_fetch_sub_explicit atomic_fetch_min_explicit \
        atomic_fetch_max_explicit", &["T(wv*A,T,uint) iIlLhfd 1", "T(wv*A,T,uint,uint) iIlLhfd 1"]),
    family(ATOMIC, "atomic_fetch_or atomic_fetch_xor atomic_fetch_and", &["T(wv*A,T) iIlL 1"]),
    family(ATOMIC, "atomic_fetch_or_explicit atomic_fetch_xor_explicit atomic_fetch_and_explicit",
        &["T(wv*A,T,uint) iIlL 1", "T(wv*A,T,uint,uint) iIlL 1"]),
    family(COMPARE_EXCHANGE, "atomic_compare_exchange_strong atomic_compare_exchange_weak", &["bool(wv*A,w*T,T) iIlLfd 1"]),
    family(COMPARE_EXCHANGE, "atomic_compare_exchange_strong_explicit atomic_compare_exchange_weak_explicit",
        &["bool(wv*A,w*T,T,uint,uint) iIlLfd 1", "bool(wv*A,w*T,T,uint,uint,uint) iIlLfd 1"]),
    family(ATOMIC, "atomic_flag_test_and_set", &["bool(wv*atomic_flag)"]),
    family(ATOMIC, "atomic_flag_test_and_set_explicit", &["bool(wv*atomic_flag,uint)", "bool(wv*atomic_flag,uint,uint)"]),
    family(REPLACE, "atomic_flag_clear", &["void(wv*atomic_flag)"]),
    family(REPLACE, "atomic_flag_clear_explicit", &["void(wv*atomic_flag,uint)", "void(wv*atomic_flag,uint,uint)"]),

    family(GROUP_REDUCTION, "work_group_all work_group_any", &["int(int)"]),
    family(GROUP_BROADCAST, "work_group_broadcast",
        &["T(T,size_t) iIlLF 1", "T(T,size_t,size_t) iIlLF 1", "T(T,size_t,size_t,size_t) iIlLF 1"]),
    family(GROUP_REDUCTION, "work_group_reduce_add work_group_reduce_min work_group_reduce_max", &["T(T) iIlLF 1"]),
    family(GROUP_SCAN, "work_group_scan_exclusive_add work_group_scan_exclusive_min work_group_scan_exclusive_max \
        work_group_scan_inclusive_add work_group_scan_inclusive_min work_group_scan_inclusive_max", &["T(T) iIlLF 1"]),
];

/// `cl_khr_subgroups` and its relatives. Intel's drivers offer the first part in OpenCL C 1.2 too.
#[rustfmt::skip]
pub const SUB_GROUPS: &[Family] = &[
    family(SUB_GROUP_QUERY, "get_sub_group_size get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups \
        get_sub_group_id get_sub_group_local_id", &["uint()"]),
    family(SUB_GROUP.role(SubGroupBarrier), "sub_group_barrier", &["void(uint)", "void(uint,uint)"]),
    family(SUB_GROUP, "sub_group_all sub_group_any sub_group_non_uniform_all sub_group_non_uniform_any", &["int(int)"]),
    family(SUB_GROUP.role(Broadcast), "sub_group_broadcast", &["T(T,uint) *"]),
    family(SUB_GROUP, "sub_group_non_uniform_broadcast", &["T(T,uint) *"]),
    family(SUB_GROUP, "sub_group_reduce_add sub_group_reduce_min sub_group_reduce_max sub_group_scan_exclusive_add \
        sub_group_scan_exclusive_min sub_group_scan_exclusive_max sub_group_scan_inclusive_add sub_group_scan_inclusive_min \
        sub_group_scan_inclusive_max sub_group_broadcast_first", &["T(T) * 1"]),
    family(SUB_GROUP, "sub_group_shuffle sub_group_shuffle_xor sub_group_shuffle_up sub_group_shuffle_down", &["T(T,uint) * 1"]),
    family(SUB_GROUP, "sub_group_elect", &["int()"]),
    family(SUB_GROUP, "sub_group_non_uniform_reduce_add sub_group_non_uniform_reduce_mul \
        sub_group_non_uniform_reduce_min sub_group_non_uniform_reduce_max \
        sub_group_non_uniform_scan_inclusive_add sub_group_non_uniform_scan_inclusive_mul \
        sub_group_non_uniform_scan_inclusive_min sub_group_non_uniform_scan_inclusive_max \
        sub_group_non_uniform_scan_exclusive_add sub_group_non_uniform_scan_exclusive_mul \
        sub_group_non_uniform_scan_exclusive_min sub_group_non_uniform_scan_exclusive_max", &["T(T) * 1"]),
    family(SUB_GROUP, "sub_group_non_uniform_reduce_and sub_group_non_uniform_reduce_or \
        sub_group_non_uniform_reduce_xor sub_group_non_uniform_scan_inclusive_and \
        sub_group_non_uniform_scan_inclusive_or sub_group_non_uniform_scan_inclusive_xor \
        sub_group_non_uniform_scan_exclusive_and sub_group_non_uniform_scan_exclusive_or \
        sub_group_non_uniform_scan_exclusive_xor", &["T(T) Z 1"]),
    family(SUB_GROUP, "sub_group_non_uniform_reduce_logical_and sub_group_non_uniform_reduce_logical_or \
        sub_group_non_uniform_reduce_logical_xor sub_group_non_uniform_scan_inclusive_logical_and \
        sub_group_non_uniform_scan_inclusive_logical_or sub_group_non_uniform_scan_inclusive_logical_xor \
        sub_group_non_uniform_scan_exclusive_logical_and sub_group_non_uniform_scan_exclusive_logical_or \
        sub_group_non_uniform_scan_exclusive_logical_xor", &["int(int)"]),
    family(SUB_GROUP, "sub_group_clustered_reduce_add sub_group_clustered_reduce_mul sub_group_clustered_reduce_min \
        sub_group_clustered_reduce_max", &["T(T,uint) * 1"]),
    family(SUB_GROUP, "sub_group_clustered_reduce_and sub_group_clustered_reduce_or sub_group_clustered_reduce_xor", &["T(T,uint) Z 1"]),
    family(SUB_GROUP, "sub_group_clustered_reduce_logical_and sub_group_clustered_reduce_logical_or \
        sub_group_clustered_reduce_logical_xor", &["int(int,uint)"]),
    family(SUB_GROUP, "sub_group_rotate", &["T(T,int) * 1"]),
    family(SUB_GROUP, "sub_group_clustered_rotate", &["T(T,int,uint) * 1"]),
    family(SUB_GROUP_QUERY, "get_sub_group_eq_mask get_sub_group_ge_mask get_sub_group_gt_mask get_sub_group_le_mask \
        get_sub_group_lt_mask", &["uint4()"]),
    family(SUB_GROUP, "sub_group_non_uniform_all_equal", &["int(T) * 1"]),
    family(SUB_GROUP, "sub_group_ballot", &["uint4(int)"]),
    family(SUB_GROUP, "sub_group_inverse_ballot", &["int(uint4)"]),
    family(SUB_GROUP, "sub_group_ballot_bit_extract", &["int(uint4,uint)"]),
    family(SUB_GROUP, "sub_group_ballot_bit_count sub_group_ballot_inclusive_scan sub_group_ballot_exclusive_scan \
        sub_group_ballot_find_lsb sub_group_ballot_find_msb", &["uint(uint4)"]),
];

/// Builtins whose overloads are worked out from their names, for suggestions.
pub const COMPUTED_NAMES: &str = "printf shuffle shuffle2 read_imagef read_imagei read_imageui read_imageh write_imagef \
    write_imagei write_imageui write_imageh get_image_width get_image_height get_image_depth get_image_dim \
    get_image_array_size get_image_channel_data_type get_image_channel_order vload_half vstore_half";

/// Parts of OpenCL C 2.0 that are refused by name.
pub const UNSUPPORTED: &str = "read_pipe write_pipe reserve_read_pipe reserve_write_pipe commit_read_pipe commit_write_pipe \
    reserve_id_t enqueue_kernel enqueue_marker get_default_queue queue_t ndrange_t ndrange_1D ndrange_2D ndrange_3D clk_event_t \
    capture_event_profiling_info create_user_event is_valid_event is_valid_reserve_id release_event retain_event \
    set_user_event_status get_pipe_num_packets get_pipe_max_packets";
