//! The values and types of literals.

use crate::base::types::Scalar;

pub enum Number {
    Integer(i64, Scalar),
    Float(f64, Scalar),
}

pub fn number(text: &str) -> Result<Number, String> {
    let bytes = text.as_bytes();
    let (radix, start) = match bytes {
        [digit] => return Ok(Number::Integer((digit - b'0') as i64, Scalar::Int)),
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        _ => (10, 0),
    };
    let mut end = start;
    while end < bytes.len()
        && (bytes[end].is_ascii_digit() || radix == 16 && bytes[end].is_ascii_hexdigit())
    {
        end += 1;
    }
    match (radix, bytes.get(end)) {
        (10, Some(b'.' | b'e' | b'E')) | (16, Some(b'.' | b'p' | b'P')) => float(text, radix == 16),
        (10, _) if bytes[0] == b'0' => integer(text, &text[..end], 8, &text[end..]),
        _ => integer(text, &text[start..end], radix, &text[end..]),
    }
}

fn integer(text: &str, digits: &str, radix: u32, suffix: &str) -> Result<Number, String> {
    let (unsigned, long) = match suffix {
        "" => (false, false),
        "u" | "U" => (true, false),
        "l" | "L" | "ll" | "LL" => (false, true),
        _ if matches!(
            suffix.to_ascii_lowercase().as_str(),
            "ul" | "lu" | "ull" | "llu"
        ) =>
        {
            (true, true)
        }
        "f" | "F" | "h" | "H" => {
            return Err(format!(
                "invalid number `{text}`: a float needs a decimal point, as in `{digits}.0{suffix}`"
            ));
        }
        _ => {
            return Err(format!(
                "invalid suffix `{suffix}` on the integer `{digits}`"
            ));
        }
    };
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => {
            format!("the integer `{text}` does not fit in 64 bits")
        }
        _ if radix == 8 => format!("invalid digit in `{text}`: a leading 0 makes a number octal"),
        _ => format!("invalid number `{text}`"),
    })?;
    let scalar = if !long && !unsigned && value <= i32::MAX as u64 {
        Scalar::Int
    } else if !long && (unsigned || radix != 10) && value <= u32::MAX as u64 {
        Scalar::Uint
    } else if !unsigned && value <= i64::MAX as u64 {
        Scalar::Long
    } else {
        Scalar::Ulong
    };
    Ok(Number::Integer(value as i64, scalar))
}

fn float(text: &str, hexadecimal: bool) -> Result<Number, String> {
    let (digits, scalar) = match text.as_bytes()[text.len() - 1] {
        b'f' | b'F' => (&text[..text.len() - 1], Scalar::Float),
        b'h' | b'H' => (&text[..text.len() - 1], Scalar::Half),
        b'l' | b'L' => (&text[..text.len() - 1], Scalar::Double),
        _ => (text, Scalar::Double),
    };
    let value = match scalar {
        _ if hexadecimal => hexadecimal_float(&digits[2..]),
        Scalar::Float => digits.parse::<f32>().ok().map(f64::from),
        _ => digits.parse().ok(),
    };
    value
        .map(|value| Number::Float(value, scalar))
        .ok_or_else(|| format!("invalid floating-point number `{text}`"))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let value = whole
        .chars()
        .chain(fraction.chars())
        .try_fold(0.0, |value, digit| {
            Some(value * 16.0 + f64::from(digit.to_digit(16)?))
        })?;
    let exponent = (exponent
        .parse::<i64>()
        .ok()?
        .saturating_sub(4 * fraction.len() as i64))
    .clamp(-4000, 4000) as i32;
    // In two steps, so that a subnormal result does not pass through zero.
    Some(value * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

pub fn character(text: &str) -> Result<i64, String> {
    match unescape(text)?[..] {
        [] => Err("empty character constant".to_owned()),
        [byte] => Ok(i64::from(byte as i8)),
        ref bytes if text.is_ascii() => Ok(i64::from(
            bytes
                .iter()
                .fold(0i32, |value, &byte| value << 8 | i32::from(byte)),
        )),
        _ => Err(format!("the character {text} does not fit in a `char`")),
    }
}

/// The bytes between the quotes of a string or character literal.
pub fn unescape(quoted: &str) -> Result<Vec<u8>, String> {
    let mut rest = &quoted.as_bytes()[1..quoted.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    while let [first, after @ ..] = rest {
        rest = after;
        let (b'\\', [escape, after @ ..]) = (first, rest) else {
            bytes.push(*first);
            continue;
        };
        let (radix, digits, most) = match escape {
            b'0'..=b'7' => (8, rest, 3),
            b'x' => (16, after, usize::MAX),
            _ => {
                bytes.push(
                    b"abfnrtve"
                        .iter()
                        .position(|known| known == escape)
                        .map_or(*escape, |index| b"\x07\x08\x0c\n\r\t\x0b\x1b"[index]),
                );
                rest = after;
                continue;
            }
        };
        let count = digits
            .iter()
            .take(most)
            .take_while(|&&digit| char::from(digit).is_digit(radix))
            .count();
        let value = u8::from_str_radix(&String::from_utf8_lossy(&digits[..count]), radix);
        bytes.push(
            value.map_err(|_| format!("an escape in {quoted} is not a value from 0 to 255"))?,
        );
        rest = &digits[count..];
    }
    Ok(bytes)
}
