//! The constants that a kernel uses, as Rust items.

use super::code::RT;
use super::generics::Spelling;
use super::names::Names;
use super::rust_type::scalar_name;
use crate::family::Family;
use crate::instances::Parameters;
use cl_check::{ConstantValue, KernelConstant, Scalar};

#[derive(Default)]
pub struct Constants {
    /// Those that are the same in every instance, for the kernel's module.
    pub fixed: String,
    /// Those whose value changes with the kernel's generic parameters, for its marker type.
    pub varying: String,
}

pub fn of(family: &Family, used: Parameters, spelling: &Spelling) -> Constants {
    let own = &family.first().constants;
    let names = Names::default().distinct(own.iter().map(|constant| constant.name.clone()));
    let mut constants = Constants::default();
    for (constant, name) in own.iter().zip(names) {
        let Some(values) = values(family, constant) else {
            continue;
        };
        let changing = Parameters::changing(spelling.generics, &values);
        if !used.includes(changing) || spelling.generics.describes(&constant.name) {
            continue;
        }
        let ty = match constant.scalar {
            Scalar::Bool => "bool".to_owned(),
            scalar => scalar_name(scalar),
        };
        let item = format!(
            "#[doc = \"`{}` in the OpenCL C source.\"] pub const {name}: {ty} = {};",
            constant.name.escape_debug(),
            spelling.select(&values)
        );
        if changing.is_empty() {
            constants.fixed += &item;
        } else {
            constants.varying += &item;
        }
    }
    constants
}

/// Its value in each instance, if all of them have it with one type.
fn values(family: &Family, constant: &KernelConstant) -> Option<Vec<String>> {
    if constant.scalar == Scalar::Half && !cfg!(feature = "half") {
        return None;
    }
    let mut values = vec![value(constant)];
    for kernel in &family.instances[1..] {
        let all = &kernel.constants;
        let index = all
            .binary_search_by(|one| one.name.cmp(&constant.name))
            .ok()?;
        if all[index].scalar != constant.scalar {
            return None;
        }
        values.push(value(&all[index]));
    }
    Some(values)
}

fn value(constant: &KernelConstant) -> String {
    match (constant.scalar, constant.value) {
        (Scalar::Bool, value) => (value != ConstantValue::Integer(0)).to_string(),
        (Scalar::Half, ConstantValue::Float(value)) => {
            format!("{RT}::half::f16::from_f64_const({})", float(value, "f64"))
        }
        (Scalar::Float, ConstantValue::Float(value)) if (value as f32).is_finite() => {
            format!("{:?}", value as f32)
        }
        (Scalar::Float, ConstantValue::Float(value)) => float(f64::from(value as f32), "f32"),
        (_, ConstantValue::Float(value)) => float(value, "f64"),
        (scalar, ConstantValue::Integer(value)) if scalar.is_float() => format!("{value}.0"),
        (_, ConstantValue::Integer(value)) => value.to_string(),
    }
}

fn float(value: f64, ty: &str) -> String {
    match value {
        f64::INFINITY => format!("{ty}::INFINITY"),
        f64::NEG_INFINITY => format!("{ty}::NEG_INFINITY"),
        _ if value.is_nan() => format!("{ty}::NAN"),
        _ => format!("{value:?}"),
    }
}
