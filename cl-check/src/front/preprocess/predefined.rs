//! The macros that exist before the first line: the language's, the device's and the user's `-D`.

use super::Preprocessor;
use super::define::{Macro, Origin};
use crate::base::options::Standard;
use crate::base::text::source::Source;
use crate::base::text::symbol::{Symbol, sym};
use crate::base::text::token::{LINE_START, Token};
use crate::front::builtins::portable;
use std::fmt::Write;

/// What a device is taken to have when there is none to ask.
const ASSUMED_EXTENSIONS: &str = "__IMAGE_SUPPORT__ __ENDIAN_LITTLE__ cl_khr_fp64 cl_khr_fp16 cl_khr_3d_image_writes \
    cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics \
    cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics \
    cl_khr_int64_extended_atomics cl_khr_depth_images";
const ASSUMED_EXTENSIONS_FROM_2_0: &str = "cl_khr_subgroups";
const FEATURES_OF_2_0: &str = "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst \
    __opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices __opencl_c_generic_address_space \
    __opencl_c_images __opencl_c_program_scope_global_variables __opencl_c_read_write_images \
    __opencl_c_work_group_collective_functions";
const FEATURES_OF_3_0: &str =
    "__opencl_c_3d_image_writes __opencl_c_fp64 __opencl_c_int64 __opencl_c_subgroups";

const LANGUAGE: &str = "#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define CL_VERSION_2_0 200
#define CL_VERSION_3_0 300
#define __STDC__ 1
#define __STDC_VERSION__ 199901L
#define __DATE__ \"Jan  1 1970\"
#define __TIME__ \"00:00:00\"
#define NULL ((void*)0)
#define __kernel_exec(X, T) __kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(T)))
#define kernel_exec(X, T) __kernel_exec(X, T)
";
const ATOMICS: &str = "#define ATOMIC_VAR_INIT(value) (value)\n#define ATOMIC_FLAG_INIT 0\n";

impl Preprocessor<'_> {
    /// Defines them all, and returns an end token for a program without any source.
    pub(super) fn predefine(&mut self) -> Token {
        let end = self.run(
            Source::new("<built-in>", self.implementation_macros()),
            None,
        );
        for name in [sym::LINE, sym::FILE, sym::COUNTER] {
            self.install(name, Macro::computed());
        }
        self.macros
            .iter_mut()
            .for_each(|definition| definition.origin = Origin::Implementation);

        self.first_unseen_name = Some(self.text.names.len() as Symbol);

        let options = self.options;
        let overrides = self.macros.len();
        for (name, value) in &options.overrides {
            self.define_alone("<run-time define>", name, value);
        }
        for definition in &mut self.macros[overrides..] {
            if definition.origin == Origin::User {
                definition.origin = Origin::Override;
            }
        }
        for (name, value) in &options.defines {
            self.define_alone("<define>", name, value);
        }
        end
    }

    /// A text of its own keeps a comment in the value from reaching another. Its lines are joined only
    /// after their comments have ended.
    fn define_alone(&mut self, origin: &str, name: &str, value: &str) {
        let value = value.replace("\r\n", "\n").replace('\r', "\n");
        let source = Source::new(origin, format!("#define {name} {value}"));
        let (index, tokens) = self.load(source, None, None);
        let mut tokens = tokens.to_vec();
        for token in tokens.iter_mut().skip(1).filter(|token| !token.is_end()) {
            token.flags &= !LINE_START;
        }
        self.run_tokens(index, tokens.into());
    }

    fn implementation_macros(&self) -> String {
        let (options, standard) = (self.options, self.options.standard);
        let version = options
            .device
            .as_ref()
            .map_or(standard.number(), |device| device.version);
        let mut text = format!(
            "{LANGUAGE}#define __OPENCL_C_VERSION__ {}\n#define __OPENCL_VERSION__ {version}\n",
            standard.number()
        );
        let mut flags: Vec<&str> = Vec::new();
        match &options.device {
            Some(device) => {
                let applies =
                    |name: &&str| standard == Standard::Cl30 || !name.starts_with("__opencl_c_");
                flags.extend(device.macros.iter().map(String::as_str).filter(applies));
            }
            None => {
                flags.extend(ASSUMED_EXTENSIONS.split(' '));
                if standard != Standard::Cl12 {
                    flags.push(ASSUMED_EXTENSIONS_FROM_2_0);
                }
                if standard == Standard::Cl30 {
                    flags.extend(FEATURES_OF_2_0.split(' ').chain(FEATURES_OF_3_0.split(' ')));
                }
            }
        }
        if standard == Standard::Cl20 {
            flags.extend(FEATURES_OF_2_0.split(' '));
        }
        if standard != Standard::Cl12 {
            text += ATOMICS;
        }
        if options.has_driver_option("-cl-fast-relaxed-math") {
            flags.push("__FAST_RELAXED_MATH__");
        }
        let is_word = |text: &str| text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        for flag in flags {
            let (name, value) = flag.split_once('=').unwrap_or((flag, "1"));
            let is_macro = name.starts_with(|c: char| !c.is_ascii_digit())
                && !name.starts_with(portable::PREFIX);
            if is_macro && is_word(name) && is_word(value) {
                _ = writeln!(text, "#define {name} {value}");
            }
        }
        text
    }
}
