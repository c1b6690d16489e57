//! What only shows in a crate of the user's own: its manifest, its edition, rebuilds and doctests.

mod common;

use common::package::Package;

#[test]
fn a_renamed_dependency_works_under_strict_lints_and_adds_no_doctests() {
    let package = Package::new("renamed", "");
    let library = r#"
        //! A library.
        #![forbid(unsafe_code)]
        #![deny(warnings, missing_docs, unused_results, unused_qualifications, rust_2018_idioms)]

        /// A pair.
        #[derive(Clone, Copy, gpu::DeviceType)]
        #[repr(C)]
        pub struct Pair(f32, f32);

        gpu::cl_kernel! {
            #![cl(types(pair = Pair), program = PROGRAM)]
            #define JOIN(a, b) a ## b
            typedef struct { float x, y; } pair;
            typedef struct { pair Inner; } outer_t;
            /// Sets x[i] for <every> i:
            ///
            ///     x[i] = 1;
            ///
            /// ```
            /// x[i] = 1;
            /// ```
            kernel void JOIN(Set, All)(global outer_t* x) { x[get_global_id(0)].Inner.x = 1; }
            kernel void gen(global const int* x) { *(global int*)x = 1; }
        }
    "#;
    package.write("src/lib.rs", library);
    assert!(
        package
            .passes(&["test", "--doc"])
            .contains("running 0 tests")
    );
}

#[test]
fn a_library_offers_generic_kernels_to_another_crate() {
    let package = Package::new("client", "shapes = { path = \"shapes\" }");
    let manifest = format!(
        "[package]\nname = \"shapes\"\nedition = \"2021\"\n[dependencies]\n\
         opencl = {{ package = \"cl-kernel\", path = {:?} }}",
        env!("CARGO_MANIFEST_DIR")
    );
    let library = r#"
        //! A library.
        #![forbid(unsafe_code)]
        #![deny(warnings, missing_docs, unused_qualifications, unnameable_types, rust_2018_idioms)]
        pub use kernels::{Circle, Real, grow, PROGRAM};

        mod kernels {
            const STEP: usize = 2;
            opencl::cl_kernel! {
                #![cl(generic(T: Real = [float, double]), consts(STEP: usize = STEP), program = PROGRAM)]
                #![cl(file = "grow.cl")]
            }
        }
    "#;
    let kernel = "typedef struct { T_VECTOR(2) centre; T radius; } Circle;
        kernel void grow(global Circle* all) { all[get_global_id(0)].radius += STEP; }";
    let program = r#"
        fn grown<T: shapes::Real>(radius: T) -> gpu::Result<T> {
            let device = gpu::Device::best()?;
            let mut all = device.upload(&[shapes::Circle { radius, ..Default::default() }])?;
            device.launch(1, shapes::grow(&mut all))?;
            Ok(all.to_vec()?[0].radius)
        }
        fn main() { println!("{:?}", (grown(0.5f32), grown(1e-9f64))); }
    "#;
    package.write("shapes/Cargo.toml", &manifest);
    package.write("shapes/src/lib.rs", library);
    package.write("shapes/grow.cl", kernel);
    package.write("src/main.rs", program);
    let output = package.passes(&["run"]);
    assert!(output.contains("(Ok(2.5), Ok(2.000000001))"), "{output}");
}

#[test]
fn editing_any_file_that_was_read_rebuilds() {
    let package = Package::new("edited", "");
    let library = r#"
        gpu::cl_kernel! { #![cl(file = "my kernels/fill.cl")] }
        const _: () = assert!(fill::VALUE == 1, "the header changed");
    "#;
    let kernel =
        "#include \"value.h\"\nkernel void fill(global int* x) { x[get_global_id(0)] = VALUE; }";
    package.write("src/lib.rs", library);
    package.write("my kernels/fill.cl", kernel);
    package.write("my kernels/value.h", "#define VALUE 1");
    package.passes(&["build"]);
    assert!(!package.passes(&["build"]).contains("Compiling edited"));

    package.write("my kernels/value.h", "#define VALUE 2");
    package.fails_once(&["the header changed"]);
    package.write("my kernels/value.h", "#define VALUE 1");
    package.passes(&["build"]);

    package.write(
        "my kernels/fill.cl",
        &kernel.replace("get_global_id", "get_globl_id"),
    );
    package.fails_once(&[
        "my kernels/fill.cl:2:37",
        "2 | kernel void fill(",
        "`get_global_id`",
    ]);
}

#[test]
fn source_that_a_build_script_generates_runs_and_rebuilds() {
    let package = Package::new("generated", "");
    let script = r##"
        fn main() {
            let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
            let term = std::fs::read_to_string("term.txt").unwrap();
            let kernel = format!(
                "#include <scale.h>\nkernel void apply(global int* x) {{\n\
                 int i = get_global_id(0); x[i] = SCALE * ({term}); }}"
            );
            std::fs::create_dir_all(out.join("headers")).unwrap();
            std::fs::write(out.join("headers/scale.h"), "#define SCALE 3").unwrap();
            std::fs::write(out.join("apply.cl"), kernel).unwrap();
            println!("cargo::rerun-if-changed=term.txt");
        }
    "##;
    let program = r##"
        gpu::cl_kernel! {
            #![cl(file = concat!(env!("OUT_DIR"), "/apply.cl"))]
            #![cl(include = concat!(env!("OUT_DIR"), "/headers"))]
        }
        mod again {
            gpu::cl_kernel! {
                #![cl(source = concat!("#define BASE ", env!("CL_BASE"), "\n", include_str!("base.h")))]
                #![cl(source = include_str!(concat!(env!("OUT_DIR"), "/apply.cl")))]
                #![cl(include = concat!(env!("OUT_DIR"), "/headers"))]
                kernel void add(global int* x) { x[get_global_id(0)] += BASE + MORE; }
            }
        }
        fn main() -> gpu::Result<()> {
            let device = gpu::Device::best()?;
            let mut x = device.zeros::<i32>(3)?;
            device.launch(3, apply(&mut x))?;
            device.launch(3, again::apply(&mut x))?;
            device.launch(3, again::add(&mut x))?;
            println!("{:?}", x.to_vec()?);
            Ok(())
        }
    "##;
    let run = |base: u32| {
        let setting = format!("env.CL_BASE='{base}'");
        package.passes(&["run", "--config", &setting])
    };
    package.write("build.rs", script);
    package.write("src/main.rs", program);
    package.write("src/base.h", "#define MORE 0");
    package.write("term.txt", "x[i] + i");
    assert!(run(100).contains("[100, 112, 124]"));
    assert!(!run(100).contains("Compiling generated"));
    assert!(run(200).contains("[200, 212, 224]"));
    package.write("src/base.h", "#define MORE 1");
    assert!(run(200).contains("[201, 213, 225]"));
    package.write("term.txt", "x[i] + 1");
    assert!(run(200).contains("[213, 213, 213]"));

    let (first_call, _) = program.split_once("mod again").unwrap();
    package.write("src/main.rs", &format!("{first_call}fn main() {{}}"));
    package.write("term.txt", "x[j]");
    package.fails_once(&["out/apply.cl:3:", "undeclared name `j`"]);
}

#[test]
fn half_data_asks_for_its_feature() {
    let package = Package::new("halves", "");
    package.write(
        "src/lib.rs",
        "gpu::cl_kernel! { kernel void clear(global half* x) { vstore_half(0.f, 0, x); } }",
    );
    package.fails_once(&["`clear` takes `half` data, which needs the `half` feature"]);
}

/// rust-analyzer gives tokens no positions. A macro that erases them shows what is recovered from such tokens.
#[test]
fn directives_are_recovered_from_tokens_without_positions() {
    let package = Package::new("unplaced", "erase = { path = \"erase\" }");
    let erase = r#"
        use proc_macro::{Group, Span, TokenStream, TokenTree};
        #[proc_macro]
        pub fn erase(input: TokenStream) -> TokenStream { erased(input) }
        fn erased(input: TokenStream) -> TokenStream {
            input.into_iter().map(|mut token| {
                if let TokenTree::Group(group) = &token {
                    token = Group::new(group.delimiter(), erased(group.stream())).into();
                }
                token.set_span(Span::call_site());
                token
            }).collect()
        }
    "#;
    let library = r#"
        erase::erase! { gpu::cl_kernel! {
            #pragma OPENCL EXTENSION cl_khr_fp64 : enable
            #include <real.h>
            #define TILE 16
            #define AREA (TILE * TILE)
            #define SAME (TILE)
            #define SCALE (float)2 * 1.f + .5f - 0x1p-1f
            #define AT(x, i) x[(i) * TILE]
            #define CLEAR(x) do { x = 0; } while (0)
            #define INDEX unsigned int
            #define FAST
            real twice(real x) { return 2 * x; }
            #if defined FAST && !defined(SLOW)
            #define T float
            typedef struct { T x[TILE]; } Row;
            #else
            typedef int Row;
            #endif
            #define LIMIT 1 << 4
            /// Documented.
            kernel void sum(global const Row* rows, global real* out, INDEX n) {
                #define STEP 1
                CLEAR(AT(out, 0));
                #pragma unroll
                for (int i = 0; i < SAME; i += STEP) out[0] += twice(rows[n].x[i]) * (SCALE) / AREA;
                #pragma unroll 4
                for (int i = 0; i < (LIMIT); i++) out[i]++;
            }
        } }
        const _: () = assert!(sum::AREA == 256 && sum::SCALE == 2.0 && sum::LIMIT == 16);
        pub fn call(rows: &gpu::Buffer<Row>, out: &mut gpu::Buffer<f64>) { let _ = sum(rows, out, 1u32); }
    "#;
    package.write(
        "erase/Cargo.toml",
        "[package]\nname = \"erase\"\nedition = \"2021\"\n[lib]\nproc-macro = true",
    );
    package.write("erase/src/lib.rs", erase);
    package.write("real.h", "typedef double real;");
    package.write("src/lib.rs", library);
    package.passes(&["build"]);
}
