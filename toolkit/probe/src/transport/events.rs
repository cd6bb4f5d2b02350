//! Server-sent events, with a bound on each one's size.

use std::collections::VecDeque;
use std::time::Duration;

use reqwest::Response;

use super::web::broken;
use super::{MOST_MESSAGE_BYTES, too_large};
use crate::Error;

#[derive(Default)]
pub struct Event {
    pub name: String,
    pub data: Vec<u8>,
}

pub struct Events {
    response: Response,
    line: Vec<u8>,
    after_carriage_return: bool,
    event: Event,
    ready: VecDeque<Event>,
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

impl Events {
    pub fn new(response: Response) -> Self {
        let (line, event, ready) = Default::default();
        Self {
            response,
            line,
            after_carriage_return: false,
            event,
            ready,
            last_id: None,
            retry: None,
        }
    }

    /// The next event that has data, or `None` when the stream ends.
    pub async fn next(&mut self) -> Result<Option<Event>, Error> {
        while self.ready.is_empty() {
            match self.response.chunk().await.map_err(broken)? {
                Some(chunk) => self.feed(&chunk),
                None => {
                    // Some servers end without the closing blank line.
                    self.feed(b"\n\n");
                    break;
                }
            }
            if self.line.len() + self.event.data.len() > MOST_MESSAGE_BYTES {
                return Err(too_large());
            }
        }
        Ok(self.ready.pop_front())
    }

    fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match byte {
                b'\n' if self.after_carriage_return => {}
                b'\n' | b'\r' => self.end_line(),
                _ => self.line.push(byte),
            }
            self.after_carriage_return = byte == b'\r';
        }
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line);
        if line.is_empty() {
            let event = std::mem::take(&mut self.event);
            return self.ready.extend((!event.data.trim_ascii().is_empty()).then_some(event));
        }
        let mut parts = line.splitn(2, |&byte| byte == b':');
        let field = parts.next().unwrap_or_default();
        let value = parts.next().unwrap_or_default();
        let text = || String::from_utf8_lossy(value).trim().to_owned();
        match field {
            b"data" => self
                .event
                .data
                .extend(value.strip_prefix(b" ").unwrap_or(value).iter().chain(b"\n")),
            b"event" => self.event.name = text(),
            b"id" => self.last_id = Some(text()),
            b"retry" => self.retry = text().parse().ok().map(Duration::from_millis),
            _ => {}
        }
    }
}

impl Event {
    pub fn is_message(&self) -> bool {
        matches!(self.name.as_str(), "" | "message")
    }
}
