//! Seeded random edits of the cases and snippets. `CL_CHECK_SEED` and `CL_CHECK_ROUNDS` choose another run.

use crate::support::{diagnose, is_error, read_all};
use cl_check::Diagnostic;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Flags and sources. The snippets come also without their marked lines, so that edits reach the later passes.
fn samples() -> Vec<(String, String)> {
    let cases = read_all("cases")
        .into_iter()
        .map(|(_, text)| (crate::cases::flags(&text).to_owned(), text));
    let snippets = crate::snippets::all().into_iter().flat_map(|snippet| {
        let valid = snippet
            .source
            .split_inclusive('\n')
            .filter(|line| !line.contains("//~ error"))
            .collect();
        [
            (snippet.flags.clone(), valid),
            (snippet.flags, snippet.source),
        ]
    });
    let code = |line: &str| line.split("//").next().unwrap().to_owned() + "\n";
    cases
        .chain(snippets)
        .map(|(flags, text)| (flags, text.lines().map(code).collect::<String>() + "\n"))
        .collect()
}

/// Words and single characters.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text
            .find(|c: char| !c.is_alphanumeric() && c != '_')
            .unwrap_or(text.len());
        let (piece, rest) = text.split_at(word.max(first.len_utf8()));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

const EXTREMES: &[&str] = &[
    "0",
    "-1",
    "2147483647",
    "0xffffffffffffffff",
    "(1L<<63)",
    "1e999",
    "\\\n",
    "\0",
    "é",
    "##",
];

fn mutate(random: &mut Random, source: &str, donor: &str) -> String {
    let (mut edited, donor) = (pieces(source), pieces(donor));
    for _ in 0..=random.below(3) {
        let (at, from) = (random.below(edited.len() + 1), random.below(donor.len()));
        let end = (at + 1).min(edited.len());
        let same_kind = |piece: &&&str| {
            let kind = |piece: &str| {
                piece
                    .chars()
                    .next()
                    .map(|c| (c.is_alphabetic(), c.is_numeric(), c.is_whitespace()))
            };
            edited.get(at).is_none_or(|old| kind(old) == kind(piece))
        };
        let (range, new) = match random.below(6) {
            0 => (at..(at + random.below(8)).min(edited.len()), Vec::new()),
            1 => (
                at..at,
                donor[from..(from + random.below(20)).min(donor.len())].to_vec(),
            ),
            2 => (at..end, vec![*random.pick(EXTREMES)]),
            3 => (
                at..end,
                donor[from..]
                    .iter()
                    .filter(same_kind)
                    .take(1)
                    .copied()
                    .collect(),
            ),
            _ => (
                at..end,
                edited[random.below(at + 1)..]
                    .iter()
                    .filter(same_kind)
                    .take(1)
                    .copied()
                    .collect(),
            ),
        };
        edited.splice(range, new);
    }
    edited.concat()
}

fn for_each_mutant(share: u64, test: impl Fn(&str, &str)) {
    let (samples, mut random) = (samples(), Random(setting("CL_CHECK_SEED", 1)));
    for _ in 0..setting("CL_CHECK_ROUNDS", 5000) / share {
        let ((flags, source), (_, donor)) = (random.pick(&samples), random.pick(&samples));
        test(&mutate(&mut random, source, donor), flags);
    }
}

#[test]
fn any_source_gets_diagnostics_that_point_into_it() {
    for_each_mutant(1, |source, flags| {
        for diagnostic in diagnose(source, flags, &[]) {
            let line = source
                .split('\n')
                .nth(diagnostic.location.line as usize - 1);
            let fits = line.is_some_and(|line| {
                diagnostic.location.column as usize <= line.chars().count() + 1
            });
            assert!(fits, "{}\n{source}", diagnostic.human(false));
            assert!(
                diagnostic.json().trim_end().chars().all(|c| c >= ' '),
                "{source}"
            );
        }
    });
}

#[test]
fn line_endings_change_nothing() {
    for_each_mutant(10, |source, flags| {
        let report = |source: &str| {
            diagnose(source, flags, &[])
                .iter()
                .map(Diagnostic::short)
                .collect::<String>()
        };
        assert_eq!(
            report(source),
            report(&source.replace('\n', "\r\n")),
            "{source}"
        );
    });
}

#[test]
fn the_text_for_the_driver_is_accepted_too() {
    for_each_mutant(3, |source, flags| {
        let sources = vec![cl_check::Source::new(crate::support::MAIN, source)];
        let checked = cl_check::check(
            sources,
            &crate::support::options(flags),
            &&[][..],
            |program| program.accepted().then(|| program.driver_text().text),
        );
        if let Some(text) = checked.output.expect(source) {
            assert_eq!(
                diagnose(&text, flags, &[]).into_iter().find(is_error),
                None,
                "{source}\nbecame\n{text}"
            );
        }
    });
}
