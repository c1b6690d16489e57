//! The `cl-check` command.

use cl_check::{Disk, Files, Level, Lint, Options, Source, Unit, check};
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

const USAGE: &str = "\
Checks OpenCL C files without a driver.

Usage: cl-check [OPTIONS] FILE...

Options:
  -D NAME[=VALUE]          Define a macro
  -I DIR                   Search DIR for included files
  -cl-std=VERSION          CL1.2 (the default), CL2.0 or CL3.0
  --allow LINT             Silence a lint, or all of them with `warnings`
  --deny LINT              Make a lint an error, or all of them with `warnings`
  --explain-bounds         Say how each kernel's accesses are kept in bounds
  --dump-ir                Print the code as the analyses see it; the format may change
  --message-format=FORMAT  human (the default), short or json
  --color=WHEN             auto (the default), always or never
  -h, --help               Print this help
  -V, --version            Print the version

The standard's other build options, such as -cl-fast-relaxed-math, are accepted too.
Exit status: 0 accepted, 1 rejected, 2 wrong usage or an unreadable file.
";

#[derive(Default)]
enum Format {
    #[default]
    Human,
    Short,
    Json,
}

#[derive(Default)]
struct Command {
    options: Options,
    files: Vec<String>,
    format: Format,
    colour: Option<bool>,
    explain_bounds: bool,
    dump_ir: bool,
    /// Text to print instead of checking.
    answer: Option<String>,
}

fn parse_arguments() -> Result<Command, String> {
    let arguments: Result<Vec<String>, _> = std::env::args_os()
        .skip(1)
        .map(|argument| argument.into_string())
        .collect();
    let mut arguments = arguments
        .map_err(|argument| format!("the argument {argument:?} is not UTF-8"))?
        .into_iter();
    let mut command = Command::default();
    while let Some(argument) = arguments.next() {
        let (flag, attached) = argument
            .split_once('=')
            .map_or((&*argument, None), |(flag, value)| {
                (flag, Some(value.to_owned()))
            });
        let mut value = || {
            attached
                .clone()
                .or_else(|| arguments.next())
                .ok_or_else(|| format!("`{flag}` needs a value"))
        };
        match flag {
            "-h" | "--help" => command.answer = Some(USAGE.to_owned()),
            "-V" | "--version" => {
                command.answer = Some(format!("cl-check {}\n", env!("CARGO_PKG_VERSION")))
            }
            "--explain-bounds" => command.explain_bounds = true,
            "--dump-ir" => command.dump_ir = true,
            "--allow" => command
                .options
                .lint_levels
                .push((Lint::parse(&value()?)?, Level::Allow)),
            "--deny" => command
                .options
                .lint_levels
                .push((Lint::parse(&value()?)?, Level::Deny)),
            "--message-format" => {
                command.format = match value()?.as_str() {
                    "human" => Format::Human,
                    "short" => Format::Short,
                    "json" => Format::Json,
                    other => {
                        return Err(format!(
                            "unknown message format `{other}`: use human, short or json"
                        ));
                    }
                }
            }
            "--color" => {
                command.colour = match value()?.as_str() {
                    "auto" => None,
                    "always" => Some(true),
                    "never" => Some(false),
                    other => {
                        return Err(format!(
                            "unknown colour setting `{other}`: use auto, always or never"
                        ));
                    }
                }
            }
            "--" => command.files.extend(&mut arguments),
            _ if flag.starts_with('-') => command.options.apply(&argument, &mut arguments)?,
            _ => command.files.push(argument),
        }
    }
    if command.files.is_empty() && command.answer.is_none() {
        return Err("no file to check".to_owned());
    }
    Ok(command)
}

/// A reader that has gone away is no reason to panic, or to change the verdict.
fn print(mut stream: impl Write, text: &str) {
    _ = stream.write_all(text.as_bytes());
}

fn reports(command: &Command, unit: &Unit) -> String {
    let mut text = String::new();
    if unit.accepted() && command.dump_ir {
        text += &unit.dump();
    }
    if unit.accepted() && command.explain_bounds {
        text.extend(unit.kernels().map(|kernel| kernel.explain_bounds()));
    }
    text
}

/// Returns the exit status for one file.
fn check_file(command: &Command, path: &str) -> u8 {
    let disk = Disk::default();
    let text = match disk.read(path) {
        Ok(text) => text,
        Err(error) => {
            print(
                std::io::stderr(),
                &format!("error: cannot read `{path}`: {error}\n"),
            );
            return 2;
        }
    };
    let checked = check(
        vec![Source::new(path, text)],
        &command.options,
        &disk,
        |unit| reports(command, &unit),
    );
    let colour = || {
        command.colour.unwrap_or_else(|| {
            std::io::stderr().is_terminal()
                && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        })
    };
    let messages = checked
        .diagnostics
        .iter()
        .map(|diagnostic| match command.format {
            Format::Human => diagnostic.human(colour()) + "\n",
            Format::Short => diagnostic.short(),
            Format::Json => diagnostic.json(),
        });
    print(std::io::stderr(), &messages.collect::<String>());
    print(
        std::io::stdout(),
        checked.output.as_deref().unwrap_or_default(),
    );
    u8::from(!checked.accepted())
}

fn main() -> ExitCode {
    match parse_arguments() {
        Ok(Command {
            answer: Some(answer),
            ..
        }) => {
            print(std::io::stdout(), &answer);
            ExitCode::SUCCESS
        }
        Ok(command) => command
            .files
            .iter()
            .map(|path| check_file(&command, path))
            .max()
            .unwrap_or(0)
            .into(),
        Err(message) => {
            print(
                std::io::stderr(),
                &format!(
                    "error: {message}\n\nUsage: cl-check [OPTIONS] FILE...\nRun `cl-check --help` for the options.\n"
                ),
            );
            2.into()
        }
    }
}
