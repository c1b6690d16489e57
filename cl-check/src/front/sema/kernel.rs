//! What a kernel's signature may hold.

use super::primary::ENABLE_HALF;
use super::{Declared, Sema};
use crate::base::lint::Lint;
use crate::base::options::Standard;
use crate::base::text::symbol::sym;
use crate::base::text::token::TokenId;
use crate::base::types::{DEVICE_SIZED, Kind, Scalar, Space, Type};

impl Sema<'_> {
    pub(super) fn check_kernel(&mut self, declared: &Declared, result: Type) {
        let name = self.name(declared.name);
        if !result.is_void() && !result.is_error() {
            self.error(
                declared.token,
                format!("kernel `{name}` must return `void`"),
            )
            .help("write results to a `global` buffer");
        } else if declared.storage == sym::STATIC {
            self.error(
                declared.token,
                format!("kernel `{name}` cannot be `static`"),
            );
        }
        for &parameter in &declared.parameters {
            let (ty, token) = (
                self.tree.variable(parameter).ty,
                self.tree.variable(parameter).token,
            );
            let name = self.name(self.tree.variable(parameter).name);
            let target = self.tree.types.pointee(ty);
            if let Some(unknown) = self.unknown_layout(target.unwrap_or(ty)) {
                self.tree.variables[parameter as usize].ty = Type::ERROR;
                let subject = format!("the layout of kernel parameter `{name}`");
                self.refuse_unknown(token, &subject, unknown);
            } else if let Some(target) = target {
                self.check_kernel_pointer(name, target, token);
            } else if let Some((part, help)) = self.unpassable_part(ty) {
                // Whatever type callers pass for it is no further mistake.
                self.tree.variables[parameter as usize].ty = Type::ERROR;
                let (ty, part) = (self.spell(ty.value()), self.spell(part.value()));
                let holding = if ty == part {
                    String::new()
                } else {
                    format!(", which holds a `{part}`")
                };
                self.error(
                    token,
                    format!("kernel parameter `{name}` cannot be `{ty}`{holding}"),
                )
                .help(help);
            }
        }
    }

    fn check_kernel_pointer(&mut self, name: &str, target: Type, token: TokenId) {
        if matches!(target.space, Space::Private | Space::Generic) {
            let help = format!(
                "for a buffer, write `global {}* {name}`",
                self.spell(target.in_space(Space::Unspecified))
            );
            self.error(
                token,
                format!("kernel parameter `{name}` needs an address space: `global`, `constant` or `local`"),
            )
            .help(help);
        } else if self.options.standard == Standard::Cl12 && self.tree.types.is_pointer(target) {
            self.error(
                token,
                format!("kernel parameter `{name}` cannot be a pointer to a pointer"),
            )
            .help("flatten the data into one buffer, and compute the index");
        } else if let Some(inner) = self.tree.types.pointee(target) {
            if matches!(inner.space, Space::Private | Space::Generic) {
                self.error(
                    token,
                    format!("the pointers that `{name}` points to need an address space too"),
                );
            }
        } else if target.as_scalar() == Some(Scalar::Bool) && target.space != Space::Local {
            self.warn(
                Lint::BoolBuffer,
                token,
                format!("`{name}` is a buffer of `bool`, whose size differs between devices"),
            )
            .help("use `uchar`");
        }
    }

    /// The part of a by-value parameter that a host cannot supply, with advice.
    fn unpassable_part(&self, ty: Type) -> Option<(Type, &'static str)> {
        let ty = self.tree.types.innermost(ty);
        match self.tree.types.kind(ty) {
            Kind::Number(Scalar::Bool, _) => {
                Some((ty, "its size differs between devices: use `uchar` or `int`"))
            }
            Kind::Number(..) if ty.flags & DEVICE_SIZED != 0 => Some((
                ty,
                "its size differs between devices: use `uint` or `ulong`",
            )),
            Kind::Number(Scalar::Half, 1) if !self.half_enabled => Some((ty, ENABLE_HALF)),
            Kind::Event => Some((ty, "events exist only inside a kernel")),
            Kind::Pointer(_) if self.options.standard == Standard::Cl12 => {
                Some((ty, "pass the buffer as a parameter of its own"))
            }
            Kind::Record(id) => self.tree.types.records[id as usize].unpassable,
            _ => None,
        }
    }

    /// Remembers what keeps a just completed record from being passed to a kernel.
    pub fn note_unpassable_field(&mut self, id: u32) {
        let found = self.tree.types.records[id as usize]
            .fields
            .iter()
            .find_map(|field| self.unpassable_part(field.ty));
        self.tree.types.records[id as usize].unpassable = found;
    }
}
