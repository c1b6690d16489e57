//! `printf`, and its format against its arguments.

use super::{Purpose, Sema};
use crate::base::lint::Lint;
use crate::base::text::token::TokenId;
use crate::base::types::{CONST, Scalar, Space, Type};
use crate::base::words::count;
use crate::front::tree::{ExprId, ExprKind};

/// One `%` conversion.
pub struct Conversion {
    pub text: String,
    pub lanes: u8,
    length: String,
    pub letter: char,
}

/// The conversions of a format that take an argument, or the first malformed one.
pub fn conversions(format: &str) -> Result<Vec<Conversion>, String> {
    let (mut found, mut rest) = (Vec::new(), format);
    while let Some(percent) = rest.find('%') {
        let whole = &rest[percent..];
        let after_width = whole[1..]
            .trim_start_matches(['-', '+', ' ', '#', '0'])
            .trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let after_vector = after_width.strip_prefix('v').map_or(after_width, |digits| {
            digits.trim_start_matches(|c: char| c.is_ascii_digit())
        });
        let after_length = after_vector.trim_start_matches(['h', 'l', 'z']);
        let letter = after_length.chars().next().unwrap_or(' ');
        rest = after_length.get(letter.len_utf8()..).unwrap_or_default();
        let text = whole[..whole.len() - rest.len()].to_owned();
        let lanes = crate::base::types::parse_lanes(
            after_width[..after_width.len() - after_vector.len()].trim_start_matches('v'),
        );
        match lanes.filter(|_| "diouxXfFeEgGaAcsp".contains(letter)) {
            Some(lanes) => found.push(Conversion {
                text,
                lanes,
                length: after_vector[..after_vector.len() - after_length.len()].to_owned(),
                letter,
            }),
            None if text == "%%" => {}
            None => return Err(text),
        }
    }
    Ok(found)
}

impl Conversion {
    /// Why the specification leaves it undefined, whatever it is given.
    fn fault(&self) -> Option<&'static str> {
        let is_float = "fFeEgGaA".contains(self.letter);
        Some(match (self.length.as_str(), self.lanes) {
            (_, 2..) if "csp".contains(self.letter) => "has no form for vectors",
            ("", 2..) => "needs a length modifier for a vector: `hh`, `h`, `hl` or `l`",
            ("", _) => return None,
            _ if "csp".contains(self.letter) => "takes no length modifier",
            ("hl", 1) => "has the length modifier `hl`, which is only for vectors",
            ("h" | "hh", 1) | ("hh", _) if is_float => {
                "has a length modifier that does not suit a float"
            }
            ("hh" | "h" | "hl" | "l", _) => return None,
            _ => "has a length modifier that OpenCL C lacks",
        })
    }

    fn fits(&self, scalar: Scalar, lanes: u8) -> bool {
        let size = match self.length.as_str() {
            "hh" => 1,
            "h" => 2,
            "" | "hl" => 4,
            _ => 8,
        };
        let size_fits = if lanes > 1 {
            scalar.size() == size
        } else {
            scalar.is_float() || (scalar.size() == 8) == (size == 8)
        };
        lanes == self.lanes
            && size_fits
            && !"sp".contains(self.letter)
            && scalar.is_float() == "fFeEgGaA".contains(self.letter)
    }
}

fn conversion_for(scalar: Scalar, lanes: u8) -> String {
    let letter = if scalar.is_float() {
        'f'
    } else if scalar.is_signed() {
        'd'
    } else {
        'u'
    };
    match lanes {
        1 if scalar.size() == 8 && !scalar.is_float() => format!("%l{letter}"),
        1 => format!("%{letter}"),
        _ => format!(
            "%v{lanes}{}{letter}",
            ["hh", "h", "hl", "l"][scalar.size().ilog2() as usize]
        ),
    }
}

impl Sema<'_> {
    pub(super) fn printf(&mut self, token: TokenId, arguments: &mut [ExprId]) -> Option<Type> {
        let [format, values @ ..] = arguments else {
            self.error(token, "`printf` needs a format");
            return None;
        };
        let text = self.tree.types.pointer_to(
            Type::scalar(Scalar::Char)
                .with(CONST)
                .in_space(Space::Constant),
        );
        if let ExprKind::Decay(literal) = self.tree.expr(*format).kind
            && let expr @ crate::front::tree::Expr {
                kind: ExprKind::String,
                ..
            } = *self.tree.expr(literal)
        {
            let bytes = self.string_bytes(expr.first, expr.last);
            self.check_format(&String::from_utf8_lossy(&bytes), *format, values);
        }
        *format = self.convert(*format, text, Purpose::Argument(0, None));
        if let Some(&value) = values.iter().find(|&&value| self.tree.ty(value).is_void()) {
            self.error_in(value, "a `void` value cannot be printed");
        }
        Some(Type::INT)
    }

    fn check_format(&mut self, format: &str, literal: ExprId, values: &[ExprId]) {
        let wanted = match conversions(format) {
            Ok(wanted) => wanted,
            Err(text) => {
                self.warn_in(
                    Lint::PrintfFormat,
                    literal,
                    format!(
                        "`{}` is not a conversion of OpenCL C's `printf`",
                        text.escape_debug()
                    ),
                );
                return;
            }
        };
        if wanted.len() != values.len() {
            self.warn_in(
                Lint::PrintfFormat,
                literal,
                format!(
                    "the format takes {}, but is given {}",
                    count(wanted.len(), "value"),
                    values.len()
                ),
            );
        }
        for (conversion, &value) in wanted.iter().zip(values) {
            let ty = self.tree.ty(value);
            if let Some(fault) = conversion.fault() {
                let message = format!("the format's `{}` {fault}", conversion.text);
                let diagnostic = self.warn_in(Lint::PrintfFormat, value, message);
                if let Some((scalar, lanes)) = ty.as_number() {
                    diagnostic.help(format!("write `{}`", conversion_for(scalar, lanes)));
                }
                continue;
            }
            let help = match (ty.as_number(), self.tree.types.pointee(ty)) {
                (Some((scalar, lanes)), _) if conversion.fits(scalar, lanes) => continue,
                (Some((scalar, lanes)), _) => format!("write `{}`", conversion_for(scalar, lanes)),
                (_, Some(_)) if conversion.letter == 'p' => continue,
                (_, Some(target))
                    if conversion.letter == 's'
                        && target.space == Space::Constant
                        && self.tree.types.size(target) == Some(1) =>
                {
                    continue;
                }
                _ => "`%s` prints only string literals, and `%p` pointers".to_owned(),
            };
            self.warn_in(
                Lint::PrintfFormat,
                value,
                format!(
                    "the format has `{}`, but the value is `{}`",
                    conversion.text,
                    self.spell(ty.value())
                ),
            )
            .help(help);
        }
    }
}
