//! The ways to give `cl_kernel!` its code, and the places where a call can stand.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs)]

mod common;

use cl_kernel::{Result, cl_kernel};
use common::{assert_fails, device};

/// Runs a kernel whose only parameter is a buffer, and returns what that holds afterwards.
macro_rules! run {
    ($kernel:path, $data:expr) => {{
        let device = device();
        let mut buffer = device.upload(&$data).unwrap();
        device.launch(buffer.len(), $kernel(&mut buffer)).unwrap();
        buffer.to_vec().unwrap()
    }};
}

#[test]
fn an_inline_pragma_ends_at_its_line() -> Result<()> {
    cl_kernel! {
        #pragma OPENCL EXTENSION cl_khr_fp64: enable
        __kernel void diff(__global const double* u, __global double* du, double h) {
            size_t i = get_global_id(0);
            du[i] = (u[i + 1] - u[i]) / h;
        }
    }
    let device = device();
    let u = device.upload(&[0.0, 1.0, 4.0, 9.0])?;
    let mut du = device.zeros::<f64>(3)?;
    device.launch(du.len(), diff(&u, &mut du, 0.5))?;
    assert_eq!(du.to_vec()?, [2.0, 6.0, 10.0]);
    Ok(())
}

#[test]
fn tokens_that_rust_splits_are_joined_again() {
    cl_kernel! {
        //! Inner comments are dropped.
        #define TWICE(x) (2 * (x)) ///< A comment on a directive.
        #define TWO (2)
        #define NAME(x) #x
        #if defined(TWO) && TWO >= 2
        #define CHOSEN 1
        #else
        #error not reached
        #endif
        kernel void literals(global float* x) {
            /** A comment
             * of two lines. */
            const float values[] = {1.f, .5f, 1.e2f, 25.e-2f, 077, 0x1p-3f, 'a', TWICE(TWO), sizeof(NAME(a+b)), CHOSEN, 1 - -1};
            int i = get_global_id(0), shifted = 1;
            #pragma unroll 2
            for (int k = 0; k < 2; k++) shifted <<= 1;
            x[i] = values[i] * shifted / 4;
        }
    }
    assert_eq!(
        run!(literals, [0f32; 11]),
        [1.0, 0.5, 100.0, 0.25, 63.0, 0.125, 97.0, 4.0, 4.0, 1.0, 2.0]
    );
}

#[test]
fn a_string_holds_what_rust_cannot_lex() {
    cl_kernel! {
        #![cl(source = r#"
            #define JOIN(a, b) \
                a##b
            kernel void JOIN(te, xt)(global float* x) { x[0] = 0x1.8p1f + '\033'; }
        "#)]
    }
    assert_eq!(run!(text, [0f32]), [30.0]);
}

#[test]
fn files_are_joined_and_types_can_be_defines() {
    cl_kernel! {
        #![cl(file = ["tests/kernels/common.cl", "tests/kernels/scale.cl"])]
        #![cl(include = "tests/kernels/include", define(T = unsigned short), program = SCALING)]
    }
    assert_eq!(run!(scale, [1u16, 2]), [3, 6]);
    assert_eq!(scale::SCALE, 3);
    assert!(SCALING.source().contains("unsigned short") && !SCALING.source().contains("#include"));
    SCALING.build(&device()).unwrap();
}

#[test]
fn rusts_string_macros_give_paths_and_text() {
    macro_rules! scaling {
        ($file:ident, $t:expr) => {
            cl_kernel! {
                #![cl(include = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels/include"))]
                #![cl(source = std::concat!(
                    "#define T ", $t, '\n',
                    "#if ", 0x10, " == 16 && ", -1, " < 0 && ", true, "\n",
                    include_str!("kernels/common.cl"),
                    "#endif\n",
                ))]
                #![cl(file = concat!("tests/kernels/", stringify!($file), ".cl"), program = SCALING)]
            }
        };
    }
    scaling!(scale, concat!("u", "short"));
    assert_eq!(run!(scale, [1u16, 2]), [3, 6]);
    assert!(SCALING.source().contains("ushort"));
}

#[test]
fn inline_code_includes_files_and_takes_options() {
    cl_kernel! {
        #![cl(std = "CL1.2", options = "-cl-mad-enable -DBASE=10", define(FAST, HALF = .5f, LESS = -1, SUM(a, b) = a + b))]
        #include "kernels/include/scale.h"
        #include <tests/kernels/include/scale.h>
        kernel void options(global float* x) { x[0] = SUM(BASE, SCALE) + FAST + HALF + LESS; }
    }
    assert_eq!(run!(options, [0f32]), [13.5]);
}

macro_rules! affine {
    ($name:ident, $t:ty, $word:ident, $factor:expr, $offset:tt, $($rest:tt)*) => {
        cl_kernel! {
            #![cl(define(GIVEN = $t))]
            #define T $t
            #define WORD $word
            #define FACTOR $factor
            #define BOTH ($offset + $offset) + $offset
            #define REST $($rest)*
            kernel void $name(global T* x) {
                x[get_global_id(0)] = (WORD)x[get_global_id(0)] * FACTOR + BOTH + (GIVEN)(REST);
            }
        }
    };
}

macro_rules! with_prelude {
    ($t:ident; $($code:tt)*) => {
        cl_kernel! {
            #define T $t
            $($code)*
        }
    };
}

#[test]
fn directives_end_at_their_line_inside_macro_rules() {
    affine!(on_floats, float, int, 1 + 1, 10, 100 + 200);
    affine!(on_ints, int, short, 3, (1), 0);
    assert_eq!(run!(on_floats, [1.5f32]), [332.0]);
    assert_eq!(run!(on_ints, [2i32]), [9]);

    with_prelude! { long; kernel void first(global T* x) { x[0] = 1; }
        #define SEVEN 7
        kernel void second(global T* x) { x[0] = SEVEN; }
    }
    assert_eq!(
        (run!(first, [0i64]), run!(second, [0i64])),
        (vec![1], vec![7])
    );
}

/// Public, so that `missing_docs` looks at it.
pub mod shared {
    const N: usize = 2;

    cl_kernel::cl_kernel! {
        typedef struct { int type; int self; } match;
        kernel void loop(global match* in, int N, int n, int crate, int None, int __values) {
            in[0].type = N + n + crate + None + __values;
        }
    }
    cl_kernel::cl_kernel! {
        struct self { int x; };
        kernel void self(global struct self* fn) { fn->x = 5; }
        kernel void nothing(void) {}
    }

    #[test]
    fn rust_keywords_can_be_names() -> cl_kernel::Result<()> {
        let device = super::device();
        let mut matches = device.zeros::<r#match>(N)?;
        device.launch(1, r#loop(&mut matches, 1, 2, 3, 4, 5))?;
        assert_eq!(
            matches.to_vec()?[0],
            r#match {
                r#type: 15,
                self_: 0
            }
        );
        let mut selves = device.zeros::<self__>(1)?;
        device.launch(1, self_(&mut selves))?;
        assert_eq!(selves.to_vec()?[0].x, 5);
        device.launch(1, nothing())
    }
}

#[test]
fn constants_have_their_c_types() {
    cl_kernel! {
        #define TILE 16
        #define MASK 0xffffffffu
        #define LOWEST (-9223372036854775807L - 1)
        #define THIRD (1.0f / 3)
        #define FAR (1.0f / 0.0f)
        #define Kernel 2
        enum Mode { OFF = -1, ON = 4 };
        kernel void uses(global float* x) { x[0] = TILE + MASK + LOWEST + THIRD + OFF + ON + Kernel + FAR; }
    }
    assert_eq!(
        (uses::TILE, uses::MASK, uses::LOWEST),
        (16i32, u32::MAX, i64::MIN)
    );
    assert_eq!(
        (uses::THIRD, uses::OFF, uses::ON, uses::Kernel),
        (1.0f32 / 3.0, -1i32, 4i32, 2)
    );
}

#[test]
fn faults_name_the_line_of_the_rust_file() -> Result<()> {
    let line = line!();
    cl_kernel! {
        /// A comment, and an empty line.

        kernel void inline_code(global int* x) {
            x[x[0]] = 1;
        }
    }
    cl_kernel! {
        #![cl(source = "kernel void in_string(global int* x) {\n\n\
                            x[x[0]] = 1;
                        }")]
    }
    let device = device();
    let (mut x, mut y) = (device.upload(&[9])?, device.upload(&[9])?);
    let result = device
        .launch(1, inline_code(&mut x))
        .and_then(|()| x.to_vec());
    assert_fails(result, &[&format!(" tests/macro_forms.rs:{}", line + 5)]);
    let result = device
        .launch(1, in_string(&mut y))
        .and_then(|()| y.to_vec());
    assert_fails(result, &[&format!(" tests/macro_forms.rs:{}", line + 10)]);
    Ok(())
}
