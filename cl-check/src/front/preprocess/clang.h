#define __SIZE_TYPE__ size_t
#define __PTRDIFF_TYPE__ ptrdiff_t
#define __INTPTR_TYPE__ intptr_t
#define __UINTPTR_TYPE__ uintptr_t
#define __INT8_TYPE__ signed char
#define __INT8_MAX__ 127
#define __UINT8_TYPE__ unsigned char
#define __UINT8_MAX__ 255
#define __INT16_TYPE__ short
#define __INT16_MAX__ 32767
#define __UINT16_TYPE__ unsigned short
#define __UINT16_MAX__ 65535
#define __INT32_TYPE__ int
#define __INT32_MAX__ 2147483647
#define __UINT32_TYPE__ unsigned int
#define __UINT32_MAX__ 4294967295U
#define __INT64_TYPE__ long
#define __INT64_MAX__ 9223372036854775807L
#define __UINT64_TYPE__ unsigned long
#define __UINT64_MAX__ 18446744073709551615UL
#define __CHAR_BIT__ 8
#define __SCHAR_MAX__ 127
#define __SHRT_MAX__ 32767
#define __INT_MAX__ 2147483647
#define __LONG_MAX__ 9223372036854775807L
#define __SIZE_MAX__ 18446744073709551615UL
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_PTRDIFF_T__ 8
#define __FLT_MAX__ 0x1.fffffep127f
#define __FLT_MIN__ 0x1p-126f
#define __FLT_EPSILON__ 0x1p-23f
#define __FLT_DENORM_MIN__ 0x1p-149f
#define __FLT_MANT_DIG__ 24
#define __DBL_MAX__ 0x1.fffffffffffffp1023
#define __DBL_MIN__ 0x1p-1022
#define __DBL_EPSILON__ 0x1p-52
#define __DBL_MANT_DIG__ 53
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __builtin_expect(value, likely) ((long)(value))
#define __builtin_expect_with_probability(value, likely, odds) ((long)(value))
#define __builtin_unpredictable(value) ((long)(value))
#define __builtin_assume(fact) ((void)0)
#define __builtin_unreachable() ((void)0)
#define __builtin_inff() (1.0f / 0.0f)
#define __builtin_inf() (1.0 / 0.0)
#define __builtin_huge_valf() (1.0f / 0.0f)
#define __builtin_huge_val() (1.0 / 0.0)
#define __builtin_nanf(payload) (0.0f / 0.0f)
#define __builtin_nan(payload) (0.0 / 0.0)
#define __builtin_nontemporal_load(pointer) (*(pointer))
#define __builtin_nontemporal_store(value, pointer) ((void)(*(pointer) = (value)))
#define __builtin_amdgcn_s_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define __builtin_amdgcn_workitem_id_x() ((unsigned)get_local_id(0))
#define __builtin_amdgcn_workitem_id_y() ((unsigned)get_local_id(1))
#define __builtin_amdgcn_workitem_id_z() ((unsigned)get_local_id(2))
#define __builtin_amdgcn_workgroup_id_x() ((unsigned)get_group_id(0))
#define __builtin_amdgcn_workgroup_id_y() ((unsigned)get_group_id(1))
#define __builtin_amdgcn_workgroup_id_z() ((unsigned)get_group_id(2))
