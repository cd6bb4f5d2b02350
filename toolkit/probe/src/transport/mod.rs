//! Moving JSON-RPC messages. Nothing here knows a method.

mod container;
mod events;
mod http;
mod process;
mod stdio;
mod web;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use mcp_passport_model::json::without_lone_surrogates;
use serde::Serialize;
use serde_json::Value;

use crate::Error;
pub(crate) use http::{Sse, Streamable};
pub use process::resolve_shim;
pub(crate) use stdio::Stdio;

/// The largest single message that is read.
pub const MOST_MESSAGE_BYTES: usize = 32 << 20;
const KEPT_LOG_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transport {
    Stdio,
    StreamableHttp,
    /// HTTP+SSE, the transport of revision 2024-11-05.
    Sse,
}

impl Transport {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::StreamableHttp => "streamable-http",
            Self::Sse => "sse",
        }
    }
}

/// The last 64 KiB of what a started server wrote beside its messages. Clones share one buffer.
#[derive(Clone, Debug, Default)]
pub struct Logs(Arc<Mutex<VecDeque<u8>>>);

impl Logs {
    fn append(&self, bytes: &[u8]) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(&bytes[bytes.len().saturating_sub(KEPT_LOG_BYTES)..]);
        let excess = kept.len().saturating_sub(KEPT_LOG_BYTES);
        kept.drain(..excess);
    }

    /// Unmasked and unescaped. A line that the limit cut is left out, since half a secret cannot be
    /// masked.
    pub fn text(&self) -> String {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let was_cut = kept.len() == KEPT_LOG_BYTES;
        let text = String::from_utf8_lossy(kept.make_contiguous());
        if was_cut {
            text.split_once('\n').unwrap_or_default().1.to_owned()
        } else {
            text.into_owned()
        }
    }
}

pub(crate) type Headers = Vec<(String, String)>;

pub(crate) enum Channel {
    Stdio(Box<Stdio>),
    Streamable(Box<Streamable>),
    Sse(Box<Sse>),
}

impl Channel {
    pub fn transport(&self) -> Transport {
        match self {
            Self::Stdio(_) => Transport::Stdio,
            Self::Streamable(_) => Transport::StreamableHttp,
            Self::Sse(_) => Transport::Sse,
        }
    }

    /// `headers` matter to streamable HTTP alone.
    pub async fn send(&mut self, message: &Value, headers: &Headers) -> Result<(), Error> {
        match self {
            Self::Stdio(stdio) => stdio.send(message).await,
            Self::Streamable(http) => http.send(message, headers).await,
            Self::Sse(sse) => sse.send(message).await,
        }
    }

    /// The next message or batch. Dropping the future loses nothing.
    pub async fn receive(&mut self) -> Result<Value, Error> {
        match self {
            Self::Stdio(stdio) => stdio.receive().await,
            Self::Streamable(http) => http.receive().await,
            Self::Sse(sse) => sse.receive().await,
        }
    }

    /// Lines on stdout that were no messages.
    pub fn stray_lines(&self) -> usize {
        if let Self::Stdio(stdio) = self { stdio.stray_lines } else { 0 }
    }

    /// Ends the session, waiting at most `grace` for each step.
    pub async fn close(self, grace: Duration) {
        match self {
            Self::Stdio(stdio) => stdio.close(grace).await,
            Self::Streamable(http) => {
                _ = tokio::time::timeout(grace, http.close()).await;
            }
            Self::Sse(_) => {}
        }
    }
}

fn too_large() -> Error {
    Error::Limit(format!("the server sent a message of more than {} MiB", MOST_MESSAGE_BYTES >> 20))
}

fn parse(bytes: &[u8]) -> Result<Value, Error> {
    let text = String::from_utf8_lossy(bytes);
    serde_json::from_str(&without_lone_surrogates(text.trim_start_matches('\u{feff}'))).map_err(
        |error| {
            if error.to_string().starts_with("recursion limit") {
                Error::Limit("the server's reply is nested more than 127 levels deep".into())
            } else {
                Error::Protocol(format!("the server's reply is not valid JSON: {error}"))
            }
        },
    )
}
