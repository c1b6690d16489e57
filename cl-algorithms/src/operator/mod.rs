//! Reduce and scan with the user's own operator.
//!
//! Its code is anyone's, so all launches here are safe ones.

mod levels;

use crate::arguments::{bytes_of, check_pair};
use crate::element::{Element, Format, Kind};
use crate::scan::with_input_apart;
use cl_runtime::{DeviceType, ProgramBuilder, Result, Slice};
use levels::Kernels;
use std::marker::PhantomData;

/// An associative operator on `T`, written in OpenCL C. It need not be commutative, and needs no
/// identity.
///
/// Making one checks its code, and each device builds it at its first use. So keep it to use it
/// again. Clones share the builds.
#[derive(Clone)]
pub struct Operator<T> {
    kernels: Kernels,
    /// Whether the kernels take the bits of an `f16`.
    is_half: bool,
    operand: PhantomData<T>,
}

impl<T: Element> Operator<T> {
    /// From an expression of `a` and `b`, such as `a * b` or `max(a, b)`. `a` is the earlier
    /// operand. Those of an `f16` are `float`s.
    pub fn new(expression: &str) -> Result<Self> {
        let format = Format::of::<T>();
        let type_name = match (format.kind, format.bytes) {
            (Kind::Signed, 1) => "char",
            (Kind::Signed, 2) => "short",
            (Kind::Signed, 4) => "int",
            (Kind::Signed, _) => "long",
            (Kind::Unsigned, 1) => "uchar",
            (Kind::Unsigned | Kind::Float, 2) => "ushort",
            (Kind::Unsigned, 4) => "uint",
            (Kind::Unsigned, _) => "ulong",
            (Kind::Float, 4) => "float",
            (Kind::Float, _) => "double",
        };
        let is_half = format.kind == Kind::Float && format.bytes == 2;
        let mut builder = Kernels::builder();
        if is_half {
            builder = builder.define("CL_OPERATOR_HALF", 1);
        }
        Self::build(builder, type_name, expression, is_half)
    }
}

impl<T: DeviceType> Operator<T> {
    /// For any type that a kernel can take by value, such as a vector or a struct. `type_name` is
    /// that of `T` in OpenCL C. `source` defines it if need be, and any functions that the
    /// expression of `a` and `b` calls.
    pub fn with_source(source: &str, type_name: &str, expression: &str) -> Result<Self> {
        let builder = Kernels::builder().named_source("<source>", source);
        Self::build(builder, type_name, expression, false)
    }

    fn build(
        builder: ProgramBuilder,
        type_name: &str,
        expression: &str,
        is_half: bool,
    ) -> Result<Self> {
        let typed = builder.define("CL_OPERATOR_TYPE", type_name);
        let whole = typed
            .clone()
            .define("CL_OPERATOR_EXPRESSION", expression)
            .named_source("<operator>", include_str!("prelude.h"));
        let kernels = Kernels::new(whole).map_err(|error| {
            let probe = typed.named_source("<type of the operands>", include_str!("probe.h"));
            probe.build().err().unwrap_or(error)
        })?;
        Ok(Self {
            kernels,
            is_half,
            operand: PhantomData,
        })
    }

    fn scan(&self, x: &Slice<T>, out: &mut Slice<T>, initial: Option<T>) -> Result<()> {
        with_input_apart(x, out, |x, out| {
            if !self.is_half {
                return self.kernels.scan(x, out, initial);
            }
            // SAFETY: `T` is `f16`.
            let initial = initial.map(|value| unsafe { std::mem::transmute_copy(&value) });
            self.kernels
                .scan::<u16>(&x.cast()?, &mut out.cast_mut()?, initial)
        })
    }
}

impl<T> std::fmt::Debug for Operator<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Operator<{}>", std::any::type_name::<T>())
    }
}

/// Combines the elements in their order, as `Iterator::reduce` does. `None` if there are none.
pub fn reduce<T: DeviceType>(x: &Slice<T>, operator: &Operator<T>) -> Result<Option<T>> {
    bytes_of(x)?;
    let result = if operator.is_half {
        operator.kernels.reduce::<u16>(&x.cast()?)?.cast()?.to_vec()
    } else {
        operator.kernels.reduce(x)?.to_vec()
    };
    Ok(result?.pop())
}

/// Sets `out[i]` to the combination of `x[..=i]`. Otherwise it is like
/// [`inclusive_scan`](crate::inclusive_scan).
pub fn inclusive_scan_with<T: DeviceType>(
    x: &Slice<T>,
    out: &mut Slice<T>,
    operator: &Operator<T>,
) -> Result<()> {
    check_pair("inclusive_scan_with", ("x", x), ("out", out))?;
    operator.scan(x, out, None)
}

/// Sets `out[i]` to the combination of `initial` and `x[..i]`, so the first is `initial`. That can
/// be any value.
pub fn exclusive_scan_with<T: DeviceType>(
    x: &Slice<T>,
    out: &mut Slice<T>,
    initial: T,
    operator: &Operator<T>,
) -> Result<()> {
    check_pair("exclusive_scan_with", ("x", x), ("out", out))?;
    operator.scan(x, out, Some(initial))
}
