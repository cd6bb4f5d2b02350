//! The worker's side: analyse what comes in, under the eye of a watchdog.

use std::io;
use std::process::exit;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use cpu_time::ProcessTime;
use mcp_passport_analyzer::Package;
use mcp_passport_store::bundle::Bundle;

use super::{
    Answer, EXIT_OUT_OF_MEMORY, EXIT_OUT_OF_TIME, Limits, MAX_REPORT_BYTES, Reply, ReportText,
    WORKER_ARGUMENT, failure, read_frame, write_frame,
};

const WATCH_INTERVAL: Duration = Duration::from_millis(10);

/// If this process was started as a worker, serves until its parent lets go, and exits.
pub fn serve_if_asked() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == WORKER_ARGUMENT) {
        let limits =
            arguments.next().and_then(|limits| serde_json::from_str(limits.to_str()?).ok());
        while serve_one(limits.unwrap_or_default()).is_ok() {}
        exit(0);
    }
}

fn serve_one(limits: Limits) -> io::Result<()> {
    let frames = std::iter::repeat_with(|| read_frame(&mut io::stdin().lock()));
    let bundles: Vec<_> = frames
        .take_while(|frame| !frame.as_ref().is_ok_and(Vec::is_empty))
        .collect::<io::Result<_>>()?;
    let answer = watched(limits, || analyze(bundles));
    let reply = Reply { answer, is_worn_out: resident_mib() > limits.resident_mib / 3 };
    write_frame(&mut io::stdout().lock(), &postcard::to_stdvec(&reply).map_err(io::Error::other)?)
}

fn analyze(bundles: Vec<Vec<u8>>) -> Answer {
    let mut packages = Vec::new();
    for compressed in bundles {
        let Ok(Bundle { ecosystem, name, version, files }) = Bundle::decompress(&compressed) else {
            return Answer::Damaged(packages.len());
        };
        packages.push(Package { ecosystem, name, version, files });
    }
    let Some((package, dependencies)) = packages.split_first() else { return Answer::Damaged(0) };
    let report = ReportText::of(&mcp_passport_analyzer::analyze(package, dependencies));
    if report.bytes() > MAX_REPORT_BYTES {
        return failure(format!("its definitions take more than {} MiB", MAX_REPORT_BYTES >> 20));
    }
    Answer::Report(report)
}

/// Runs a job, and ends the process if it passes a limit. Watching resident memory, where capping
/// the address space would not, counts what C parsers allocate and leaves out stack that is only
/// reserved.
fn watched<T>(limits: Limits, job: impl FnOnce() -> T) -> T {
    let started = ProcessTime::now();
    let (running, ended) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        while ended.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if resident_mib() > limits.resident_mib {
                exit(EXIT_OUT_OF_MEMORY);
            }
            if started.elapsed() > Duration::from_millis(limits.cpu_milliseconds) {
                exit(EXIT_OUT_OF_TIME);
            }
        }
    });
    let result = job();
    drop(running);
    result
}

fn resident_mib() -> usize {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem >> 20)
}
