//! Reads what a child and Oclgrind wrote about the launches of one kernel.

/// How Oclgrind reports `undefined()` of the reference.
const UNDEFINED: &str = "Invalid read of size 128 ";
const INVALID: &[&str] = &[
    "Invalid read",
    "Invalid write",
    "Invalid memory",
    "Unaligned address",
    "Work-group divergence",
    "Work-item finished without waiting",
    "Invalid wait event",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Values(Vec<i32>),
    Fault(String),
    /// Any other error, a crash or a hang.
    Broken(String),
}

#[derive(Clone, Debug)]
pub enum Report {
    Invalid(String),
    Undefined,
}

#[derive(Clone, Debug)]
pub struct Run {
    /// The position of its inputs in the case.
    pub launch: usize,
    pub outcome: Outcome,
    /// Only the first counts, since the values after it mean nothing.
    pub first_report: Option<Report>,
    pub has_race: bool,
    pub was_guarded: bool,
    pub broke_a_fence: bool,
}

#[derive(Default)]
pub struct Transcript {
    pub runs: Vec<Run>,
    /// The first few lines of this launch that are not understood, to explain a crash.
    other_lines: Vec<String>,
    /// Oclgrind gave up on this launch, though the driver calls may succeed.
    is_fatal: bool,
}

impl Transcript {
    pub fn read(&mut self, line: &str) {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        if word == "@launch" {
            return self.begin(rest.parse().unwrap());
        }
        let Some(run) = self.runs.last_mut() else {
            return self.note(line);
        };
        match word {
            "@guarded" => run.was_guarded = true,
            "@fence" => run.broke_a_fence = true,
            "@values" | "@fault" if self.is_fatal => self.break_off("Oclgrind gave up"),
            "@values" => {
                let values = rest.split_whitespace().map(|word| word.parse().unwrap());
                run.outcome = Outcome::Values(values.collect());
            }
            "@fault" => run.outcome = Outcome::Fault(rest.to_owned()),
            "@error" => self.break_off(rest),
            _ if line.starts_with("OCLGRIND FATAL") => {
                self.is_fatal = true;
                self.other_lines.clear();
            }
            _ if line.contains("data race at") => run.has_race = true,
            _ if run.first_report.is_some() => self.note(line),
            _ if line.starts_with(UNDEFINED) => run.first_report = Some(Report::Undefined),
            _ if INVALID.iter().any(|start| line.starts_with(start)) => {
                run.first_report = Some(Report::Invalid(line.to_owned()));
            }
            _ => self.note(line),
        }
    }

    /// Records that the current launch came to a bad end.
    pub fn break_off(&mut self, reason: &str) {
        let message = format!("{reason} {}", self.other_lines.join(" | "));
        if self.runs.is_empty() {
            self.begin(0);
        }
        self.runs.last_mut().unwrap().outcome = Outcome::Broken(message);
    }

    fn begin(&mut self, launch: usize) {
        self.other_lines.clear();
        self.is_fatal = false;
        self.runs.push(Run {
            launch,
            outcome: Outcome::Broken("it gave no result".to_owned()),
            first_report: None,
            has_race: false,
            was_guarded: false,
            broke_a_fence: false,
        });
    }

    fn note(&mut self, line: &str) {
        if self.other_lines.len() < 6 && !line.trim().is_empty() {
            self.other_lines.push(line.trim().to_owned());
        }
    }
}
