//! Errors for unknown names, with what to write instead.

use super::Sema;
use super::scope::Meaning;
use crate::base::options::Standard;
use crate::base::suggest::closest;
use crate::base::text::token::TokenId;
use crate::base::types::parse_type_name;
use crate::front::builtins::{self, constants};
use crate::front::preprocess::shipped;

/// What an unknown name was used as.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Value,
    Function,
    Type,
}

/// Names from CUDA, C and shading languages, and what OpenCL C has for them.
const FOREIGN: &[(&str, &str)] = &[
    (
        "threadIdx",
        "`get_local_id(0)`, with 1 and 2 for `.y` and `.z`",
    ),
    (
        "blockIdx",
        "`get_group_id(0)`; `blockIdx.x * blockDim.x + threadIdx.x` is `get_global_id(0)`",
    ),
    (
        "blockDim",
        "`get_local_size(0)`, with 1 and 2 for `.y` and `.z`",
    ),
    (
        "gridDim",
        "`get_num_groups(0)`, with 1 and 2 for `.y` and `.z`",
    ),
    ("__syncthreads", "`barrier(CLK_LOCAL_MEM_FENCE)`"),
    ("__threadfence", "`mem_fence(CLK_GLOBAL_MEM_FENCE)`"),
    ("__threadfence_block", "`mem_fence(CLK_LOCAL_MEM_FENCE)`"),
    ("__shared__", "`local`"),
    ("__global__", "`kernel`"),
    ("__constant__", "`constant`"),
    ("__device__", "nothing: every function runs on the device"),
    ("__host__", "nothing: every function runs on the device"),
    ("__forceinline__", "`static inline`"),
    ("atomicAdd", "`atomic_add`"),
    ("atomicSub", "`atomic_sub`"),
    ("atomicMin", "`atomic_min`"),
    ("atomicMax", "`atomic_max`"),
    ("atomicInc", "`atomic_inc`"),
    ("atomicDec", "`atomic_dec`"),
    ("atomicExch", "`atomic_xchg`"),
    ("atomicCAS", "`atomic_cmpxchg`"),
    ("atomicAnd", "`atomic_and`"),
    ("atomicOr", "`atomic_or`"),
    ("atomicXor", "`atomic_xor`"),
    ("__popc", "`popcount`"),
    ("__clz", "`clz`"),
    ("__mul24", "`mul24`"),
    ("__umul24", "`mul24`"),
    ("__fdividef", "`native_divide`"),
    ("__float_as_int", "`as_int`"),
    ("__int_as_float", "`as_float`"),
    ("labs", "`abs`"),
    ("llabs", "`abs`"),
    ("lerp", "`mix`"),
    ("frac", "`fract`"),
    ("inversesqrt", "`rsqrt`"),
    ("saturate", "`clamp(x, 0.0f, 1.0f)`"),
    ("mod", "`fmod`"),
    ("vec2", "`float2`"),
    ("vec3", "`float3`"),
    ("vec4", "`float4`"),
    ("nullptr", "`NULL` or `0`"),
    ("PI", "`M_PI_F`"),
    ("int8_t", "`char`"),
    ("uint8_t", "`uchar`"),
    ("int16_t", "`short`"),
    ("uint16_t", "`ushort`"),
    ("int32_t", "`int`"),
    ("uint32_t", "`uint`"),
    ("int64_t", "`long`"),
    ("uint64_t", "`ulong`"),
    ("byte", "`uchar`"),
    ("f32", "`float`"),
    ("f64", "`double`"),
    ("i32", "`int`"),
    ("u32", "`uint`"),
    ("usize", "`size_t`"),
    ("u8", "`uchar`"),
    ("let", "the variable's type"),
    (
        "malloc",
        "a fixed-size array, or a buffer that the host passes",
    ),
    ("memcpy", "a loop, or `async_work_group_copy`"),
    ("memset", "a loop"),
    ("rand", "a generator of your own, seeded by the host"),
];

impl Sema<'_> {
    pub fn unknown_name(&mut self, token: TokenId, used_as: Use) {
        let (symbol, name) = (self.tokens[token as usize].symbol, self.spelling(token));
        self.scopes.mark_reported(symbol);
        if builtins::is_unsupported(name) {
            self.error(
                token,
                format!(
                    "`{name}` belongs to pipes or device-side enqueue, which are not supported"
                ),
            );
            return;
        }
        let advice = self.advice(token, used_as);
        let what = match used_as {
            Use::Value => "undeclared name",
            Use::Function => "call to undeclared function",
            Use::Type => "unknown type name",
        };
        let diagnostic = self.error(token, format!("{what} `{name}`"));
        if let Some(advice) = advice {
            diagnostic.help(advice);
        }
    }

    fn advice(&mut self, token: TokenId, used_as: Use) -> Option<String> {
        let (symbol, name, standard) = (
            self.tokens[token as usize].symbol,
            self.spelling(token),
            self.options.standard,
        );
        if let Some((_, instead)) = FOREIGN.iter().find(|entry| entry.0 == name) {
            return Some(format!("in OpenCL C, write {instead}"));
        }
        if let Some(plain) = name
            .strip_suffix(['f', 'l'])
            .filter(|_| used_as == Use::Function)
        {
            let meant = plain
                .strip_prefix("__")
                .map_or(plain.to_owned(), |fast| format!("native_{fast}"));
            if builtins::exists(&meant, standard) {
                return Some(format!(
                    "write `{meant}`: OpenCL C's math functions take any floating-point type"
                ));
            }
        }
        if let Some(ty) = name
            .strip_prefix("make_")
            .filter(|ty| parse_type_name(ty).is_some())
        {
            return Some(format!("write a vector literal: `({ty})(...)`"));
        }
        if let Some(ty) = name
            .strip_prefix("cl_")
            .filter(|ty| parse_type_name(ty).is_some())
        {
            return Some(format!("write `{ty}`: `{name}` is the host's name for it"));
        }
        if let Some(advice) = shipped::advice(name) {
            return Some(advice);
        }
        let in_2_0 = builtins::exists(name, Standard::Cl20)
            || constants::find(name, Standard::Cl20).is_some();
        if standard == Standard::Cl12
            && (in_2_0
                || constants::find_type(name, Standard::Cl20, &mut self.tree.types).is_some())
        {
            return Some(format!(
                "`{name}` needs OpenCL C 2.0 or 3.0: set `std = \"CL2.0\"`, or `-cl-std=CL2.0` on the command line"
            ));
        }
        match self.scopes.tags.get(symbol).map(|tag| tag.meaning) {
            Some(Meaning::Record(id)) if used_as == Use::Type => {
                let keyword = if self.tree.types.records[id as usize].is_union {
                    "union"
                } else {
                    "struct"
                };
                return Some(format!("write `{keyword} {name}`, or give it a typedef"));
            }
            Some(_) if used_as == Use::Type => {
                return Some(format!("write `enum {name}`, or give it a typedef"));
            }
            _ => {}
        }
        if used_as == Use::Function
            && self.function.is_some()
            && let Some(line) = self.later_definition(token)
        {
            return Some(format!(
                "`{name}` is defined later, on line {line}: move it up, or put a prototype before this call"
            ));
        }
        let predefined = match used_as {
            Use::Value => constants::names(),
            Use::Function => builtins::names(),
            Use::Type => constants::type_names(),
        };
        let fits = |meaning| match meaning {
            Meaning::Function(_) => used_as == Use::Function,
            Meaning::Typedef(_) => used_as == Use::Type,
            _ => used_as == Use::Value,
        };
        let declared = self
            .scopes
            .ordinary
            .visible()
            .filter(|entry| fits(entry.1))
            .map(|entry| entry.0)
            .take(5000);
        let macros = self.text.macro_names.iter().copied().take(5000);
        let candidates = declared
            .chain(macros)
            .map(|name| self.name(name))
            .chain(predefined.iter().map(String::as_str));
        match closest(name, candidates) {
            Some(meant) => Some(format!("did you mean `{meant}`?")),
            None => (used_as == Use::Function).then(|| {
                "to call a builtin that only your driver knows, declare it with a prototype"
                    .to_owned()
            }),
        }
    }

    /// The line on which a function of this name is declared, after the current one.
    fn later_definition(&self, token: TokenId) -> Option<u32> {
        use crate::base::text::symbol::sym;
        let (symbol, mut depth) = (
            self.tokens[token as usize].symbol,
            self.scopes.braces as i64,
        );
        let later = self.tokens[token as usize + 1..]
            .windows(2)
            .take(200_000)
            .find(|pair| {
                depth += i64::from(pair[0].symbol == sym::L_BRACE)
                    - i64::from(pair[0].symbol == sym::R_BRACE);
                depth == 0 && pair[0].symbol == symbol && pair[1].symbol == sym::L_PAREN
            });
        later.map(|pair| self.text.line(pair[0]))
    }
}
