//! Server-sent events, from bytes that arrive in any pieces.

use std::collections::VecDeque;
use std::time::Duration;

#[derive(Default)]
pub struct Event {
    pub name: String,
    pub data: Vec<u8>,
}

impl Event {
    pub fn is_message(&self) -> bool {
        matches!(self.name.as_str(), "" | "message")
    }
}

#[derive(Default)]
pub struct Parser {
    line: Vec<u8>,
    after_carriage_return: bool,
    event: Event,
    /// The finished events that have data.
    pub ready: VecDeque<Event>,
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

impl Parser {
    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match byte {
                b'\n' if self.after_carriage_return => {}
                b'\n' | b'\r' => self.end_line(),
                _ => self.line.push(byte),
            }
            self.after_carriage_return = byte == b'\r';
        }
    }

    /// Some streams end without the closing blank line.
    pub fn finish(&mut self) {
        self.feed(b"\n\n");
    }

    /// The size of the event that is still open.
    pub fn pending_bytes(&self) -> usize {
        self.line.len() + self.event.data.len()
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
            b"data" => {
                let data = value.strip_prefix(b" ").unwrap_or(value);
                self.event.data.extend(data.iter().chain(b"\n"));
            }
            b"event" => self.event.name = text(),
            b"id" => self.last_id = Some(text()),
            b"retry" => self.retry = text().parse().ok().map(Duration::from_millis),
            _ => {}
        }
    }
}
