//! Analysis in child processes, so that a crash or runaway memory costs one release and never the
//! run.
//!
//! A worker is this same executable. Both directions speak in frames: a little-endian `u32` length,
//! then the bytes.
//! A request is a frame for each bundle and an empty one; the reply is one frame.

mod child;
mod report_text;

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use mcp_passport_analyzer::Report;
use mcp_passport_store::Budget;
use serde::{Deserialize, Serialize};

pub use child::serve_if_asked;
pub use report_text::ReportText;

const WORKER_ARGUMENT: &str = "--analysis-worker";
const MAX_REPORT_BYTES: usize = 32 << 20;
const EXIT_OUT_OF_MEMORY: i32 = 86;
const EXIT_OUT_OF_TIME: i32 = 87;

/// Backstops for the parsers. The evaluator's own budgets count steps, and end long before these.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub resident_mib: usize,
    pub cpu_milliseconds: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            resident_mib: 768,
            cpu_milliseconds: if cfg!(debug_assertions) { 120_000 } else { 20_000 },
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Answer {
    Report(ReportText),
    /// The bundle at this position cannot be read.
    Damaged(usize),
    /// The budget ran out, or something outside ended the worker.
    Stopped,
}

#[derive(Serialize, Deserialize)]
struct Reply {
    answer: Answer,
    /// The worker holds on to so much memory that the next package would have less than its share.
    is_worn_out: bool,
}

/// Starts a worker for each thread that asks at the same time, and reuses them.
pub struct Workers {
    executable: PathBuf,
    limits: Limits,
    idle: Mutex<Vec<Worker>>,
}

impl Workers {
    /// The running executable must call `serve_if_asked` first thing.
    pub fn new() -> Result<Self> {
        Ok(Self::with(
            std::env::current_exe().context("cannot find this program's own file")?,
            Limits::default(),
        ))
    }

    pub fn with(executable: PathBuf, limits: Limits) -> Self {
        Self { executable, limits, idle: Mutex::default() }
    }

    /// Analyses the first of some compressed bundles, with the others as its dependencies.
    pub fn analyze(
        &self,
        bundles: impl Iterator<Item = Vec<u8>>,
        budget: &Budget,
    ) -> Result<Answer> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let mut worker =
            idle.map_or_else(|| self.start(), Ok).context("cannot start an analysis worker")?;
        for (index, bundle) in bundles.enumerate() {
            if bundle.is_empty() {
                return Ok(Answer::Damaged(index));
            }
            // If the worker has died, its exit status tells more than the broken pipe.
            _ = write_frame(&mut worker.requests, &bundle);
        }
        _ = write_frame(&mut worker.requests, &[]);
        let reply = loop {
            match worker.replies.recv_timeout(Duration::from_millis(50)) {
                Ok(reply) => break reply,
                Err(RecvTimeoutError::Timeout) if budget.is_overdrawn() => {
                    return Ok(Answer::Stopped);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Ok(self.explain(worker.process.wait()?));
                }
            }
        };
        let Reply { answer, is_worn_out } =
            postcard::from_bytes(&reply).context("cannot read a worker's reply")?;
        if !is_worn_out {
            self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(worker);
        }
        Ok(answer)
    }

    fn start(&self) -> io::Result<Worker> {
        let mut command = Command::new(&self.executable);
        command.arg(WORKER_ARGUMENT).arg(serde_json::to_string(&self.limits)?);
        // Memory that one package frees serves the next, without the kernel clearing it in between.
        command.env("MIMALLOC_PURGE_DELAY", "-1");
        // A terminal sends Ctrl-C to the whole group, and it is for the parent to decide what
        // stops.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (requests, mut output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            while read_frame(&mut output).is_ok_and(|reply| sender.send(reply).is_ok()) {}
        });
        Ok(Worker { process, requests, replies })
    }

    fn explain(&self, status: ExitStatus) -> Answer {
        // SIGHUP, SIGINT, SIGKILL and SIGTERM come from outside, and say nothing about the package.
        #[cfg(unix)]
        if matches!(std::os::unix::process::ExitStatusExt::signal(&status), Some(1 | 2 | 9 | 15)) {
            return Answer::Stopped;
        }
        failure(match status.code() {
            Some(EXIT_OUT_OF_MEMORY) => {
                format!("analysis needs more than {} MiB of memory", self.limits.resident_mib)
            }
            Some(EXIT_OUT_OF_TIME) => {
                format!("analysis needs more than {} s of CPU", self.limits.cpu_milliseconds / 1000)
            }
            Some(_) => "the analyzer crashed".into(),
            None => "the analyzer crashed, most likely on code that is nested too deeply".into(),
        })
    }
}

fn failure(reason: String) -> Answer {
    Answer::Report(ReportText::of(&Report { reason: Some(reason), ..Report::default() }))
}

struct Worker {
    process: Child,
    requests: ChildStdin,
    replies: Receiver<Vec<u8>>,
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn write_frame(out: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    out.write_all(&u32::try_from(bytes.len()).map_err(io::Error::other)?.to_le_bytes())?;
    out.write_all(bytes)?;
    out.flush()
}

fn read_frame(source: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    source.read_exact(&mut length)?;
    let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
    source.read_exact(&mut bytes)?;
    Ok(bytes)
}
