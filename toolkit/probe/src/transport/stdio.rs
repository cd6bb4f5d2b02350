//! One JSON message a line, over a child's pipes.

use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::{Instant, sleep_until, timeout};

use super::process::Process;
use super::{Logs, MOST_MESSAGE_BYTES, parse, too_large};
use crate::{Command, Error};

/// How far apart a process's exit and the end of its output may be.
const LAST_WORDS: Duration = Duration::from_millis(200);

pub struct Stdio {
    process: Process,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    line: Vec<u8>,
    logs: Logs,
    /// Set once the process has failed.
    last_output_due: Option<Instant>,
    pub stray_lines: usize,
}

impl Stdio {
    pub fn start(command: &Command, logs: &Logs) -> Result<Self, Error> {
        let mut process = Process::spawn(command)?;
        let child = &mut process.child;
        let (Some(stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped");
        };
        let drained = logs.clone();
        tokio::spawn(async move {
            let mut buffer = vec![0; 16 << 10];
            while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
                drained.append(&buffer[..length]);
            }
        });
        Ok(Self {
            process,
            stdin,
            stdout: BufReader::new(stdout),
            line: Vec::new(),
            logs: logs.clone(),
            last_output_due: None,
            stray_lines: 0,
        })
    }

    pub async fn send(&mut self, message: &Value) -> Result<(), Error> {
        match self.stdin.write_all(format!("{message}\n").as_bytes()).await {
            Ok(()) => Ok(()),
            Err(_) => Err(self.ended().await),
        }
    }

    /// Whether the server has taken what was sent, which tells a silent server from one still
    /// starting.
    /// True where the system cannot tell.
    pub fn has_read_input(&self) -> bool {
        #[cfg(unix)]
        return rustix::io::ioctl_fionread(&self.stdin).unwrap_or(0) == 0;
        #[cfg(not(unix))]
        true
    }

    pub async fn receive(&mut self) -> Result<Value, Error> {
        loop {
            let room = (MOST_MESSAGE_BYTES + 1).saturating_sub(self.line.len());
            let mut bounded = (&mut self.stdout).take(room as u64);
            // The server's own children may hold the pipe open after it has failed.
            let failed = async {
                if self.process.child.wait().await.is_ok_and(|status| status.success()) {
                    std::future::pending::<()>().await;
                }
                sleep_until(
                    *self.last_output_due.get_or_insert_with(|| Instant::now() + LAST_WORDS),
                )
                .await;
            };
            let read = tokio::select! {
                biased;
                read = bounded.read_until(b'\n', &mut self.line) => read.unwrap_or(0),
                () = failed => 0,
            };
            if self.line.len() > MOST_MESSAGE_BYTES {
                return Err(too_large());
            }
            if read == 0 && self.line.is_empty() {
                return Err(self.ended().await);
            }
            let line = std::mem::take(&mut self.line);
            if let Some(message) = self.message_in(&line)? {
                return Ok(message);
            }
            tokio::task::consume_budget().await;
        }
    }

    fn message_in(&mut self, line: &[u8]) -> Result<Option<Value>, Error> {
        let text = line.trim_ascii();
        let holds = |key: &str| text.windows(key.len()).any(|window| window == key.as_bytes());
        match parse(text) {
            _ if text.is_empty() => return Ok(None),
            Ok(message) if is_message(&message) || is_message(&message[0]) => {
                return Ok(Some(message));
            }
            // A reply that cannot be read would otherwise end as a timeout that names no cause.
            Err(error)
                if text.starts_with(b"{\"") && holds("\"jsonrpc\"") && holds("\"result\"") =>
            {
                return Err(error);
            }
            _ => {}
        }
        self.stray_lines += 1;
        self.logs.append(line);
        // A banner without a line end runs into the reply that follows it.
        let glued = text
            .windows(2)
            .position(|window| window == b"{\"")
            .and_then(|start| parse(&text[start..]).ok());
        Ok(glued.filter(|message| is_message(message) && message.get("method").is_none()))
    }

    async fn ended(&mut self) -> Error {
        let how = match timeout(LAST_WORDS, self.process.child.wait()).await {
            Ok(Ok(status)) => format!("ended ({status})"),
            _ => "closed its pipe".to_owned(),
        };
        Error::Closed(format!(
            "the server {how} before it answered; --server-logs shows what it wrote"
        ))
    }

    pub async fn close(self, grace: Duration) {
        let Self { mut process, stdin, .. } = self;
        process.note_descendants();
        drop(stdin);
        process.stop(grace).await;
    }
}

fn is_message(value: &Value) -> bool {
    let has = |key| value.get(key).is_some();
    has("jsonrpc") || has("id") && has("result")
}
