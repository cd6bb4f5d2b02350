//! Streamable HTTP, and the HTTP+SSE transport that it replaced.

use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use reqwest::{Method, RequestBuilder, Url};
use serde_json::Value;

use super::events::Events;
use super::web::{Web, body, is_event_stream};
use super::{Headers, parse};
use crate::{Error, Remote};

const SESSION: &str = "mcp-session-id";
const EVENT_STREAM: &str = "text/event-stream";
const DEFAULT_RETRY: Duration = Duration::from_millis(250);

fn with_message(request: RequestBuilder, message: &Value) -> RequestBuilder {
    let request = request.header(ACCEPT, "application/json, text/event-stream");
    request.header(CONTENT_TYPE, "application/json").body(message.to_string())
}

fn ended() -> Error {
    Error::Closed("the server ended its reply without answering".into())
}

enum Reply {
    Whole(Value),
    Stream(Box<Events>),
}

pub struct Streamable {
    web: Web,
    session: Option<HeaderValue>,
    /// Sent on every request once a legacy revision is agreed.
    pub version: Option<&'static str>,
    reply: Option<Reply>,
}

impl Streamable {
    pub fn new(remote: &Remote) -> Result<Self, Error> {
        Ok(Self { web: Web::new(remote)?, session: None, version: None, reply: None })
    }

    fn request(&self, method: Method) -> RequestBuilder {
        let mut request = self.web.request(method, &self.web.remote.url);
        if let Some(session) = &self.session {
            request = request.header(SESSION, session);
        }
        if let Some(version) = self.version {
            request = request.header("mcp-protocol-version", version);
        }
        request
    }

    pub async fn send(&mut self, message: &Value, headers: &Headers) -> Result<(), Error> {
        let opens_session = message["method"] == "initialize";
        if opens_session {
            self.session = None;
            self.version = None;
        }
        let request = headers
            .iter()
            .fold(self.request(Method::POST), |request, (name, value)| request.header(name, value));
        let response = match self.web.send(with_message(request, message)).await {
            Err(Error::Http(404)) if self.session.is_some() => return Err(Error::SessionLost),
            response => response?,
        };
        if opens_session {
            self.session = response.headers().get(SESSION).cloned();
        }
        // A notification or an answer of ours leaves the stream that is being read in place.
        if message.get("method").is_some() && message.get("id").is_some() {
            self.reply = Some(match is_event_stream(&response) {
                true => Reply::Stream(Box::new(Events::new(response))),
                false => Reply::Whole(parse(&body(response).await?)?),
            });
        }
        Ok(())
    }

    pub async fn receive(&mut self) -> Result<Value, Error> {
        loop {
            let Some(Reply::Stream(events)) = &mut self.reply else {
                return if let Some(Reply::Whole(message)) = self.reply.take() {
                    Ok(message)
                } else {
                    Err(ended())
                };
            };
            match events.next().await {
                Ok(Some(event)) if event.is_message() => return parse(&event.data),
                Ok(Some(event)) if event.name == "endpoint" => return Err(Error::Http(405)),
                Ok(Some(_)) => {}
                Ok(None) | Err(Error::Closed(_)) if events.parser.last_id.is_some() => {
                    let last_id = events.parser.last_id.clone();
                    let retry = events.parser.retry;
                    self.resume(last_id, retry).await?;
                }
                Ok(None) => return Err(ended()),
                Err(error) => return Err(error),
            }
        }
    }

    /// Since 2025-11-25 a server may close a stream early and expect to be polled.
    async fn resume(
        &mut self,
        last_id: Option<String>,
        retry: Option<Duration>,
    ) -> Result<(), Error> {
        tokio::time::sleep(retry.unwrap_or(DEFAULT_RETRY)).await;
        let request = self.request(Method::GET).header(ACCEPT, EVENT_STREAM);
        let request = request.header("last-event-id", last_id.as_deref().unwrap_or_default());
        let mut events = Events::new(self.web.send(request).await.map_err(|_| ended())?);
        events.parser.last_id = last_id;
        events.parser.retry = retry;
        self.reply = Some(Reply::Stream(Box::new(events)));
        Ok(())
    }

    pub async fn close(self) {
        if self.session.is_some() {
            let _ = self.request(Method::DELETE).send().await;
        }
    }
}

pub struct Sse {
    web: Web,
    endpoint: Url,
    events: Events,
}

impl Sse {
    /// `None` when the URL does not speak HTTP+SSE.
    pub async fn open(remote: &Remote) -> Result<Option<Self>, Error> {
        let web = Web::new(remote)?;
        let mut events = match web
            .send(web.request(Method::GET, &remote.url).header(ACCEPT, EVENT_STREAM))
            .await
        {
            Ok(response) if is_event_stream(&response) => Events::new(response),
            Err(error @ Error::NeedsAuthorization { .. }) => return Err(error),
            _ => return Ok(None),
        };
        let Some(event) = events.next().await?.filter(|event| event.name == "endpoint") else {
            return Ok(None);
        };
        match remote.url.join(String::from_utf8_lossy(&event.data).trim()) {
            Ok(endpoint) if endpoint.origin() == remote.url.origin() => {
                Ok(Some(Self { web, endpoint, events }))
            }
            _ => Err(Error::Protocol(
                "the server's `endpoint` event names another origin, which is refused".into(),
            )),
        }
    }

    pub async fn send(&mut self, message: &Value) -> Result<(), Error> {
        self.web
            .send(with_message(self.web.request(Method::POST, &self.endpoint), message))
            .await
            .map(drop)
    }

    pub async fn receive(&mut self) -> Result<Value, Error> {
        loop {
            let event = self.events.next().await?.ok_or_else(ended)?;
            if event.is_message() {
                return parse(&event.data);
            }
        }
    }
}
