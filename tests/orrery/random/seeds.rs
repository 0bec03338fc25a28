//! Runs a range of seeds, and reports all that fail.
//!
//! The seeds run in a second process of this test binary, because a thread that hangs cannot be
//! ended, and would go on taking time and memory from the later seeds.

use core::{fmt::Display, ops::Range, time::Duration};
use std::backtrace::{Backtrace, BacktraceStatus};
use std::env;
use std::io::{BufRead, BufReader};
use std::panic::{catch_unwind, set_hook};
use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;

/// Holds the seeds of the second process.
const WORKER: &str = "ORRERY_WORKER_SEEDS";
/// Sets the second process's lines apart from those of the test harness.
const MARK: &str = "@seed ";
/// The seconds of silence after which a seed has hung. Most seeds take a hundredth of a second.
const PATIENCE: u64 = 120;
/// This many failures are printed with all of their notes.
const TOLD_IN_FULL: usize = 3;

/// Why a seed did not pass.
pub enum Stop {
    Failed(String),
    /// The reference shows that the seed has no well-defined answer.
    Skipped(&'static str),
}

pub type Outcome<T = ()> = Result<T, Stop>;

pub fn require(holds: bool, fault: impl FnOnce() -> String) -> Outcome {
    if holds { Ok(()) } else { Err(Stop::Failed(fault())) }
}

/// Adds a line to the account of the running seed. The first line sums the seed up.
pub fn note(line: impl Display) {
    send("note", line);
}

fn send(kind: &str, text: impl Display) {
    println!("{MARK}{kind} {}", text.to_string().replace('\n', " "));
}

fn seeds_in(variable: &str) -> Option<Range<u64>> {
    let text = env::var(variable).ok()?;
    let ends = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    Some(ends.unwrap_or_else(|| panic!("{variable} is {text:?}, and not a range such as 0..100")))
}

/// Runs `case` for each seed. `module` and `test` are the calling test's `module_path!()` and name.
pub fn run(module: &str, test: &str, usual: Range<u64>, case: fn(u64) -> Outcome) {
    if let Some(seeds) = seeds_in(WORKER) {
        return work(seeds, case);
    }
    let seeds = seeds_in("ORRERY_SEEDS").unwrap_or(usual);
    let test = format!("{}::{test}", module.split_once("::").unwrap().1);
    let mut tally = Tally { next: seeds.start, ..Tally::default() };
    while tally.next < seeds.end {
        tally.watch_worker(&test, seeds.end);
    }
    let (count, failed, skipped) = (seeds.clone().count(), tally.failed, tally.skipped);
    let summary =
        format!("of the {count} seeds {seeds:?}, {failed} failed and {skipped} were skipped");
    println!("{test}: {summary}");
    assert!(failed == 0, "{summary}");
    assert!(skipped <= count.div_ceil(10), "over a tenth were skipped: {summary}");
}

fn work(seeds: Range<u64>, case: fn(u64) -> Outcome) {
    set_hook(Box::new(|panic| {
        let trace = Backtrace::capture();
        if trace.status() == BacktraceStatus::Captured {
            eprintln!("{trace}");
        }
        send("panic", panic);
    }));
    for seed in seeds {
        match catch_unwind(|| case(seed)) {
            Ok(Ok(())) => send("passed", ""),
            Ok(Err(Stop::Skipped(reason))) => send("skipped", reason),
            Ok(Err(Stop::Failed(fault))) => send("failed", fault),
            Err(_) => send("failed", "it panicked"),
        }
    }
}

#[derive(Default)]
struct Tally {
    next: u64,
    failed: usize,
    skipped: usize,
    /// The account of the seed `next`.
    notes: Vec<String>,
    panic: Option<String>,
}

impl Tally {
    /// Counts the outcomes of one process, until it is done, dies or hangs.
    fn watch_worker(&mut self, test: &str, end: u64) {
        let patience = env::var("ORRERY_PATIENCE").map_or(PATIENCE, |text| text.parse().unwrap());
        let mut worker = Command::new(env::current_exe().unwrap())
            .args([test, "--exact", "--nocapture"])
            .env(WORKER, format!("{}..{end}", self.next))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (output, (sender, lines)) = (BufReader::new(worker.stdout.take().unwrap()), channel());
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        while self.next < end {
            match lines.recv_timeout(Duration::from_secs(patience)) {
                Ok(line) => self.hear(&line),
                Err(error) => {
                    let fate = if error == RecvTimeoutError::Timeout { "hung" } else { "died" };
                    let last = self.notes.last().map_or("its start", String::as_str);
                    self.finish(Some(&format!("it {fate} after: {last}")));
                    break;
                }
            }
        }
        worker.kill().ok();
        worker.wait().unwrap();
    }

    fn hear(&mut self, line: &str) {
        match line.split_once(MARK).and_then(|(_, message)| message.split_once(' ')) {
            Some(("note", text)) => self.notes.push(text.into()),
            Some(("panic", text)) => _ = self.panic.get_or_insert_with(|| text.into()),
            Some(("passed", _)) => self.finish(None),
            Some(("failed", fault)) => self.finish(Some(fault)),
            Some(("skipped", reason)) => {
                println!("seed {} skipped: {reason}", self.next);
                self.skipped += 1;
                self.finish(None);
            }
            _ => {}
        }
    }

    fn finish(&mut self, fault: Option<&str>) {
        // A panic on another thread fails the seed as well.
        let panic = self.panic.take();
        if let Some(fault) = panic.as_deref().or(fault) {
            let summary = self.notes.first().map_or("", String::as_str);
            println!("seed {} FAILED: {fault} [{summary}]", self.next);
            self.failed += 1;
            if self.failed <= TOLD_IN_FULL {
                self.notes.iter().skip(1).for_each(|line| println!("    {line}"));
            }
        }
        self.notes.clear();
        self.next += 1;
    }
}
