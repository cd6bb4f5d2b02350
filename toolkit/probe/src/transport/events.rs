//! A reply's server-sent events, with a bound on each one's size.

use mcp_passport_model::events::{Event, Parser};
use reqwest::Response;

use super::web::broken;
use super::{MOST_MESSAGE_BYTES, too_large};
use crate::Error;

pub struct Events {
    response: Response,
    pub parser: Parser,
}

impl Events {
    pub fn new(response: Response) -> Self {
        Self { response, parser: Parser::default() }
    }

    /// The next event that has data, or `None` when the stream ends.
    pub async fn next(&mut self) -> Result<Option<Event>, Error> {
        while self.parser.ready.is_empty() {
            let Some(chunk) = self.response.chunk().await.map_err(broken)? else {
                self.parser.finish();
                break;
            };
            self.parser.feed(&chunk);
            if self.parser.pending_bytes() > MOST_MESSAGE_BYTES {
                return Err(too_large());
            }
        }
        Ok(self.parser.ready.pop_front())
    }
}
