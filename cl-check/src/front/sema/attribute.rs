//! What attributes say, and what each may stand on.

use super::Sema;
use crate::base::text::token::TokenId;
use crate::base::types::Type;

/// What the `__attribute__` lists of a declaration say.
#[derive(Clone, Default)]
pub struct Attributes {
    pub packed: bool,
    pub overloadable: bool,
    /// 0 when none is asked for.
    pub aligned: u64,
    pub vector: Option<VectorAttribute>,
    pub unroll_hint: Option<u32>,
    pub required_group_size: Option<[u64; 3]>,
    /// Attributes that a rewritten function must keep.
    pub for_driver: Vec<String>,
    /// Those that only some subjects take, by their names' tokens.
    pub restricted: Vec<(Restricted, TokenId)>,
}

/// `ext_vector_type(lanes)` or `vector_size(bytes)`.
#[derive(Clone, Copy)]
pub struct VectorAttribute {
    pub token: TokenId,
    pub close: TokenId,
    pub size: u64,
    pub is_in_bytes: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Restricted {
    Kernels,
    Functions,
    Typedefs,
    Loops,
    /// `fallthrough`
    CaseEnds,
    /// `_Alignas`
    Objects,
}

/// What attributes stand on.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Kernel,
    Helper,
    Typedef,
    /// A variable or a field.
    Object,
    Loop,
    /// An empty statement inside a `switch`.
    CaseEnd,
    Other,
}

impl Sema<'_> {
    #[inline(always)]
    pub fn check_attributes(&mut self, attributes: &Attributes, subject: Subject) {
        if !attributes.restricted.is_empty() {
            self.report_misplaced(attributes, subject);
        }
    }

    fn report_misplaced(&mut self, attributes: &Attributes, subject: Subject) {
        for &(restricted, token) in &attributes.restricted {
            let (subjects, words): (&[Subject], _) = match restricted {
                Restricted::Kernels => (&[Subject::Kernel], "kernels"),
                Restricted::Functions => (&[Subject::Kernel, Subject::Helper], "functions"),
                Restricted::Typedefs => (&[Subject::Typedef], "a typedef"),
                Restricted::Loops => (&[Subject::Loop], "loops"),
                Restricted::CaseEnds => (&[Subject::CaseEnd], "a lone `;` at the end of a `case`"),
                Restricted::Objects => (&[Subject::Object], "variables and fields"),
            };
            if !subjects.contains(&subject) {
                let name = self.spelling(token);
                self.error(token, format!("`{name}` applies only to {words}"));
            }
        }
    }

    /// Unlike the attribute `aligned`, `_Alignas` is an error if it asks for too little.
    pub fn check_object_attributes(&mut self, attributes: &Attributes, ty: Type) {
        self.check_attributes(attributes, Subject::Object);
        for &(restricted, token) in &attributes.restricted {
            let least = self.tree.types.align(ty);
            if restricted == Restricted::Objects && (1..least).contains(&attributes.aligned) {
                let ty = self.spell(ty.value());
                self.error(
                    token,
                    format!("`{ty}` needs an alignment of at least {least}"),
                );
            }
        }
    }
}
