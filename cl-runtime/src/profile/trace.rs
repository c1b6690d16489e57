//! The timeline, and its text in the Chrome trace format.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// Past this many, the oldest span goes.
const MAX_SPANS: usize = 100_000;
/// Above the number of any queue.
const FIRST_HOST_TRACK: usize = 1000;
const ENDING: &[u8] = b"\n]}\n";

/// Time 0 of every timeline, so that those of several devices fit together.
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// A number stands for one of the timeline's names.
#[derive(Clone, Copy)]
pub enum Category {
    Kernel(usize),
    Transfer(usize),
    Build(usize),
    Wait(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Track {
    Queue(usize),
    /// One for each thread, since the spans of a track must not overlap.
    Host(usize),
}

impl Track {
    pub fn this_thread() -> Self {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static NUMBER: usize = THREADS.fetch_add(1, Relaxed));
        Self::Host(NUMBER.with(|&number| number))
    }

    fn id(self) -> usize {
        match self {
            Self::Queue(number) => 1 + number,
            Self::Host(number) => FIRST_HOST_TRACK + number,
        }
    }

    fn name(self) -> String {
        match self {
            Self::Queue(number) => format!("queue {number}"),
            Self::Host(number) => format!("host thread {number}"),
        }
    }
}

#[derive(Clone)]
pub struct Span {
    category: Category,
    track: Track,
    nanoseconds: Range<i128>,
    is_by_device_clock: bool,
}

fn since_epoch(moment: Instant) -> i128 {
    moment.duration_since(*EPOCH).as_nanos() as i128
}

impl Span {
    pub fn on_host(category: Category, track: Track, span: Range<Instant>) -> Self {
        Self {
            category,
            track,
            nanoseconds: since_epoch(span.start)..since_epoch(span.end),
            is_by_device_clock: false,
        }
    }

    pub fn on_device(category: Category, track: Track, nanoseconds: Range<u64>) -> Self {
        Self {
            category,
            track,
            nanoseconds: nanoseconds.start.into()..nanoseconds.end.into(),
            is_by_device_clock: true,
        }
    }
}

#[derive(Clone)]
pub struct Timeline {
    pub names: Vec<String>,
    spans: VecDeque<Span>,
    left_out: u64,
    /// The launches that have no span.
    pub untimed: u64,
    /// What turns the device's time into the host's.
    clock_offset: Option<i128>,
}

impl Timeline {
    pub fn new() -> Self {
        LazyLock::force(&EPOCH);
        Self {
            names: Vec::new(),
            spans: VecDeque::new(),
            left_out: 0,
            untimed: 0,
            clock_offset: None,
        }
    }

    pub fn add(&mut self, span: Span) {
        if self.spans.len() == MAX_SPANS {
            self.spans.pop_front();
            self.left_out += 1;
        }
        self.spans.push_back(span);
    }

    /// A command is queued after the host issues it. So each gives a lower bound on the offset
    /// between the clocks, and the greatest is the closest. OpenCL 1.2 has no call that reads both.
    pub fn compare_clocks(&mut self, issued: Instant, queued: u64) {
        let bound = since_epoch(issued) - i128::from(queued);
        self.clock_offset = self.clock_offset.max(Some(bound));
    }

    /// It says what is missing.
    fn title(&self, device: &str) -> String {
        let mut title = device.to_owned();
        if self.left_out > 0 {
            title += &format!(" (without its first {} spans)", self.left_out);
        }
        if self.untimed > 0 {
            title += &format!(
                " (without {} tiny launches that were not timed)",
                self.untimed
            );
        }
        title
    }

    /// The spans of each track, by the host's clock.
    fn tracks(&self) -> BTreeMap<Track, Vec<Span>> {
        let offset = self.clock_offset.unwrap_or(0);
        let mut tracks: BTreeMap<Track, Vec<Span>> = BTreeMap::new();
        for mut span in self.spans.iter().cloned() {
            if span.is_by_device_clock {
                span.nanoseconds.start += offset;
                span.nanoseconds.end += offset;
            }
            tracks.entry(span.track).or_default().push(span);
        }

        for (track, spans) in &mut tracks {
            if let Track::Queue(_) = track {
                line_up(spans);
            }
        }
        tracks
    }

    fn event(&self, span: &Span, process: usize) -> String {
        let (category, name) = match span.category {
            Category::Kernel(name) => ("kernel", self.names[name].clone()),
            Category::Transfer(name) => ("transfer", self.names[name].clone()),
            Category::Build(name) => ("build", format!("build {}", self.names[name])),
            Category::Wait(name) => ("wait", name.to_owned()),
        };
        let Range { start, end } = span.nanoseconds;
        format!(
            r#"{{"ph":"X","cat":"{category}","name":{},"pid":{process},"tid":{},"ts":{:.3},"dur":{:.3}}}"#,
            quoted(&name),
            span.track.id(),
            start as f64 / 1e3,
            (end - start) as f64 / 1e3
        )
    }
}

/// The spans of a track must not cross. A queue runs one command at a time, but the host's time for
/// a transfer includes its wait behind other threads' commands. So that part is cut off.
fn line_up(spans: &mut [Span]) {
    spans.sort_by_key(|span| span.nanoseconds.end);

    let mut previous_end = i128::MIN;
    for span in spans.iter_mut() {
        if !span.is_by_device_clock {
            span.nanoseconds.start = span.nanoseconds.start.max(previous_end);
        }
        previous_end = span.nanoseconds.end;
    }

    // The next command may start before the host hears that a transfer has ended.
    let mut next_start = i128::MAX;
    for span in spans.iter_mut().rev() {
        if !span.is_by_device_clock {
            span.nanoseconds.start = span.nanoseconds.start.min(next_start);
            span.nanoseconds.end = span.nanoseconds.end.min(next_start);
        }
        next_start = span.nanoseconds.start;
    }
}

fn quoted(text: &str) -> String {
    let mut json = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => json.extend(['\\', character]),
            ..' ' => _ = write!(json, "\\u{:04x}", character as u32),
            _ => json.push(character),
        }
    }
    json + "\""
}

fn naming(kind: &str, process: usize, track: usize, name: &str) -> String {
    let name = quoted(name);
    format!(
        r#"{{"ph":"M","name":"{kind}","pid":{process},"tid":{track},"args":{{"name":{name}}}}}"#
    )
}

/// A file with the timelines of some devices. It is whole after each, so it needs no closing.
pub struct TraceFile {
    file: BufWriter<File>,
    devices: usize,
}

impl TraceFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut file = BufWriter::new(File::create(path)?);
        file.write_all(b"{\"traceEvents\":[\n")?;
        Ok(Self { file, devices: 0 })
    }

    pub fn add(&mut self, device: &str, timeline: &Timeline) -> io::Result<()> {
        let file = &mut self.file;
        if self.devices > 0 {
            file.seek(SeekFrom::End(-(ENDING.len() as i64)))?;
            file.write_all(b",\n")?;
        }
        self.devices += 1;
        let process = self.devices;

        let title = timeline.title(device);
        write!(file, "{}", naming("process_name", process, 0, &title))?;
        for (track, spans) in timeline.tracks() {
            let event = naming("thread_name", process, track.id(), &track.name());
            write!(file, ",\n{event}")?;
            for span in &spans {
                write!(file, ",\n{}", timeline.event(span, process))?;
            }
        }
        file.write_all(ENDING)?;
        file.flush()
    }
}
