//! The function and the module of one kernel.

use super::code::{ALLOW, Code, RT};
use super::generics::Spelling;
use super::signature::{RustParameter, Signature};
use super::traits::Traits;
use super::{Call, constants, docs, program};
use crate::family::Family;
use crate::instances::describe;
use crate::interface::Safety;
use cl_check::{Parameter, ParameterKind};

pub struct Function<'a> {
    pub call: &'a Call<'a>,
    pub spelling: &'a Spelling<'a>,
    pub family: &'a Family<'a>,
    pub signature: Signature,
    /// Its name in Rust.
    pub name: &'a str,
}

impl Function<'_> {
    /// The type that stands for the kernel in the type of its launches.
    fn marker(&self) -> String {
        let arguments = self.spelling.arguments(self.signature.generic);
        format!("{}::Kernel{arguments}", self.name)
    }

    /// `impl`, with the generic parameters.
    fn keyword(&self) -> String {
        format!("impl{}", self.spelling.parameters(self.signature.generic))
    }

    /// Writes the function and the module, and returns what must stand where it can see the
    /// program.
    pub fn write(&self, traits: &Traits, code: &mut Code) -> String {
        self.write_function(code);
        let constants = constants::of(self.family, self.signature.generic, self.spelling);
        self.write_module(&constants.fixed, code);
        let mut items = self.description() + &self.safety(traits, code);
        if !constants.varying.is_empty() {
            items += &format!(
                "{} {} {{ {} }}",
                self.keyword(),
                self.marker(),
                constants.varying
            );
        }
        items
    }

    fn write_function(&self, code: &mut Code) {
        let mut parameters = String::new();
        let mut arguments = String::new();
        for RustParameter {
            name,
            ty,
            constructor,
            ..
        } in &self.signature.parameters
        {
            parameters += &format!("{name}: {ty},");
            arguments += &match constructor {
                Some(constructor) => format!("{RT}::__private::Argument::{constructor}({name}),"),
                None => format!("__values.push({name}),"),
            };
        }
        let body = if self.call.is_valid {
            format!(
                "let mut __values = {RT}::__private::Bytes::new(); \
                 let __arguments = [{arguments}]; \
                 {RT}::Launch::__new(__arguments, __values)"
            )
        } else {
            "::core::unreachable!()".to_owned()
        };
        let name = match self.call.input.tokens_at(&self.family.first().location) {
            Some((span, _)) => code.name_at(self.name, span),
            None => self.name.to_owned(),
        };
        code.push(&format!(
            "{} {ALLOW} #[inline] pub fn {name}<'a, {}>({parameters}) -> {RT}::Launch<'a, {}> \
             {{ {body} }}",
            docs::of_kernel(self.family, self.signature.generic, self.call),
            self.spelling.with_bounds(self.signature.generic),
            self.marker(),
        ));
    }

    fn write_module(&self, constants: &str, code: &mut Code) {
        let arguments = self.spelling.arguments(self.signature.generic);
        let marker = match arguments.trim_matches(['<', '>']) {
            "" => "pub enum Kernel {}".to_owned(),
            list => format!("pub struct Kernel{arguments}(::core::marker::PhantomData<({list})>);"),
        };
        code.push(&format!(
            "#[doc = \"The constants that the kernel `{}` uses.\"] {ALLOW} pub mod {} {{ \
             #[doc = \"Stands for the kernel in the type of its launches.\"] {marker} \
             {constants} }}",
            self.family.first().name.escape_debug(),
            self.name,
        ));
    }

    /// The implementation that tells the runtime which kernel the marker stands for.
    fn description(&self) -> String {
        // With errors, the instances may differ in parameters that the function does not have.
        let instances = if self.call.is_valid {
            self.family.instances.len()
        } else {
            1
        };
        let instances = &self.family.instances[..instances];
        let mut parameters = String::new();
        for (position, parameter) in self.signature.parameters.iter().enumerate() {
            let mut fingerprints = Vec::new();
            for kernel in instances {
                fingerprints.push(kernel.parameters[position].kind.fingerprint().to_string());
            }
            let fingerprint = self.spelling.select(&fingerprints);
            parameters += &format!("({fingerprint}, {}),", parameter.takes_mut);
        }
        let bytes = instances
            .iter()
            .map(|kernel| value_bytes(&kernel.parameters));
        let program = program::static_name(self.call);
        let program = match self.spelling.instance(self.signature.generic) {
            instance if instance.is_empty() => format!("&{program}"),
            instance => format!("{program}.__instance({instance})"),
        };
        format!(
            "{} {RT}::__private::Generated for {} {{ \
                type Arguments<'a> = [{RT}::__private::Argument<'a>; {count}]; \
                type Values = {RT}::__private::Bytes<{bytes}>; \
                const SIGNATURE: &'static {RT}::__private::KernelSignature<'static> = \
                    &{RT}::__private::KernelSignature {{ name: {name:?}, index: {index}, \
                    parameters: &[{parameters}] }}; \
                #[inline] fn program() -> &'static {RT}::Program {{ {program} }} \
            }}",
            self.keyword(),
            self.marker(),
            count = self.signature.parameters.len(),
            bytes = bytes.max().unwrap_or(0),
            name = self.family.first().name,
            index = self.family.index,
        )
    }

    /// The implementation of `SafeKernel`. Where some instance has no safe launch, it has a bound
    /// that holds only for the others, and whose message gives the reason.
    fn safety(&self, traits: &Traits, code: &mut Code) -> String {
        let marker = self.marker();
        let Some((unsafety, refused)) = self.family.unsafety().filter(|_| self.call.is_valid)
        else {
            return format!("{} {RT}::SafeKernel for {marker} {{}}", self.keyword());
        };
        let mut exceptions = String::new();
        for instance in self.signature.generic.instances(self.call.generics) {
            if !matches!(self.family.instances[instance].safety, Safety::Unsafe(_)) {
                let arguments = traits.arguments_of(self.signature.generic, instance);
                exceptions += &format!(
                    "impl HasCheckedBounds for ({}::Kernel{arguments},) {{}}",
                    self.name
                );
            }
        }
        let which = match exceptions.as_str() {
            "" => String::new(),
            _ => format!(" with {}", describe(self.call.generics, &refused)),
        };
        let place = &unsafety.location;
        let message = format!(
            "kernel `{}` has no safe launch{which}: {}, at {}:{}",
            self.family.first().name,
            unsafety.reason,
            place.file,
            place.line
        );
        let message = message.replace('{', "{{").replace('}', "}}");
        // The binder keeps rustc from judging the bound before a launch asks for it. With the
        // marker as the bound's subject, rustc would print the message of `SafeKernel` instead.
        let [definition, keyword, rest] = [
            "pub trait HasCheckedBounds {}".to_owned(),
            self.keyword(),
            format!("for {marker} where for<'x> ({marker},): HasCheckedBounds {{}}"),
        ]
        .map(|text| code.located(&text, self.call.input.nearest(place).0));
        format!(
            "const _: () = {{ \
                #[diagnostic::on_unimplemented(message = {message:?}, \
                    label = \"its accesses cannot be checked\", \
                    note = \"change that line, or call `launch_unchecked` in an `unsafe` block\")] \
                {definition} {keyword} {RT}::SafeKernel {rest} {exceptions} \
            }};"
        )
    }
}

fn value_bytes(parameters: &[Parameter]) -> u64 {
    let bytes = |parameter: &Parameter| match &parameter.kind {
        ParameterKind::Value(shape) => shape.size(),
        _ => 0,
    };
    parameters.iter().map(bytes).sum()
}
