//! The names of the warnings. `docs/lints.md` describes each.

/// What a lint's report does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Nothing.
    Allow,
    /// It is a warning.
    Warn,
    /// It is an error.
    Deny,
}

macro_rules! lints {
    ($($variant:ident $name:literal)*) => {
        /// A kind of warning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Lint { $(#[doc = concat!("`", $name, "`")] $variant),* }

        impl Lint {
            /// Every lint.
            pub const ALL: &[Lint] = &[$(Lint::$variant),*];

            /// The name that `allow` and `deny` take.
            pub fn name(self) -> &'static str {
                match self { $(Lint::$variant => $name),* }
            }
        }
    };
}

lints! {
    DivergentBarrier "divergent_barrier"
    MissingBarrier "missing_barrier"
    BarrierWithoutFence "barrier_without_fence"
    DataRace "data_race"
    Uninitialized "uninitialized"
    IndexOutOfRange "index_out_of_range"
    MisalignedCast "misaligned_cast"
    IncompatiblePointer "incompatible_pointer"
    DiscardedConst "discarded_const"
    ImpossibleComparison "impossible_comparison"
    VectorComma "vector_comma"
    AssignmentAsCondition "assignment_as_condition"
    DivisionByZero "division_by_zero"
    ShiftOutOfRange "shift_out_of_range"
    ConstantOverflow "constant_overflow"
    MacroPrecedence "macro_precedence"
    VectorTruth "vector_truth"
    UnsuitableSampler "unsuitable_sampler"
    MissingReturn "missing_return"
    PrintfFormat "printf_format"
    ExcessInitializers "excess_initializers"
    ShadowedBuiltin "shadowed_builtin"
    DoubleLiteral "double_literal"
    BoolBuffer "bool_buffer"
    InlineWithoutStatic "inline_without_static"
    VariadicMacro "variadic_macro"
    VectorSubscript "vector_subscript"
    UndefinedFunction "undefined_function"
    Recursion "recursion"
    MacroRedefined "macro_redefined"
    Directive "directive"
}

impl Lint {
    /// Reads a lint's name; `warnings`, which names them all, gives `None`.
    pub fn parse(name: &str) -> Result<Option<Self>, String> {
        let name = name.replace('-', "_");
        if name == "warnings" {
            return Ok(None);
        }
        let names = || Self::ALL.iter().map(|lint| lint.name());
        match (
            Self::ALL.iter().find(|lint| lint.name() == name),
            crate::base::suggest::closest(&name, names()),
        ) {
            (Some(&lint), _) => Ok(Some(lint)),
            (None, Some(meant)) => Err(format!("unknown lint `{name}`; did you mean `{meant}`?")),
            (None, None) => Err(format!(
                "unknown lint `{name}`; the lints are {}",
                names().collect::<Vec<_>>().join(", ")
            )),
        }
    }
}
