//! HTTP requests that stay within one origin.

use std::net::IpAddr;
use std::time::Duration;

use mcp_passport_http::root_cause;
use reqwest::header::{CONTENT_TYPE, HeaderName, LOCATION, WWW_AUTHENTICATE};
use reqwest::redirect::Policy;
use reqwest::{Method, RequestBuilder, Response, Url};

use super::{MOST_MESSAGE_BYTES, parse, too_large};
use crate::target::bare;
use crate::{Error, Remote, RpcError};

const MOST_REDIRECTS: usize = 5;
const METADATA_WAIT: Duration = Duration::from_millis(700);

#[derive(Clone)]
pub struct Web {
    client: reqwest::Client,
    pub remote: Remote,
}

impl Web {
    pub fn new(remote: &Remote) -> Result<Self, Error> {
        let origin = remote.url.origin();
        // Only 307 and 308 keep a POST's body.
        let redirects = Policy::custom(move |attempt| {
            let is_safe =
                attempt.url().origin() == origin && matches!(attempt.status().as_u16(), 307 | 308);
            if is_safe && attempt.previous().len() <= MOST_REDIRECTS {
                attempt.follow()
            } else {
                attempt.stop()
            }
        });
        let mut builder = mcp_passport_http::builder()
            .redirect(redirects)
            .tls_built_in_root_certs(remote.url.scheme() == "https");
        let host = remote.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback()) {
            builder = builder.no_proxy();
        }
        let client = builder.build().map_err(|error| {
            Error::Unreachable(format!("could not set up HTTP: {}", root_cause(error)))
        })?;
        Ok(Self { client, remote: remote.clone() })
    }

    pub fn request(&self, method: Method, url: &Url) -> RequestBuilder {
        self.client.request(method, url.clone()).headers(self.remote.headers.clone())
    }

    /// Sends the request. Any status but success is an error.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, Error> {
        let response = request.send().await.map_err(|error| match error.is_connect() {
            true => Error::Unreachable(format!(
                "could not connect to {:?}: {}",
                self.remote,
                root_cause(error)
            )),
            false => broken(error),
        })?;
        match response.status().as_u16() {
            200..=299 => Ok(response),
            401 | 403 => Err(self.challenge(&response).await),
            300..=399 => {
                let location = header(&response, LOCATION)
                    .and_then(|location| response.url().join(location).ok());
                let location = location.map_or("nowhere".to_owned(), |url| bare(&url));
                Err(Error::Unreachable(format!(
                    "the server redirects to {location}, which is not followed; give that URL \
                     if you trust it"
                )))
            }
            status => {
                let reply = body(response).await.and_then(|body| parse(&body)).unwrap_or_default();
                let error = RpcError::of(&reply).filter(|_| reply.get("jsonrpc").is_some());
                // A lost session is a 404 whatever its body, unless the body says that the method
                // is unknown.
                let error =
                    error.filter(|error| status != 404 || error.code == RpcError::METHOD_NOT_FOUND);
                Err(error.map_or(Error::Http(status), Error::Rpc))
            }
        }
    }

    async fn challenge(&self, response: &Response) -> Error {
        let challenge = header(response, WWW_AUTHENTICATE).unwrap_or_default();
        let mut resource_metadata = parameter(challenge, "resource_metadata");
        if resource_metadata.is_none() {
            resource_metadata = tokio::time::timeout(METADATA_WAIT, self.well_known_metadata())
                .await
                .ok()
                .flatten();
        }
        Error::NeedsAuthorization {
            status: response.status().as_u16(),
            resource_metadata,
            scope: parameter(challenge, "scope"),
        }
    }

    async fn well_known_metadata(&self) -> Option<String> {
        let root = self.remote.url.origin().ascii_serialization()
            + "/.well-known/oauth-protected-resource";
        for url in [root.clone() + self.remote.url.path().trim_end_matches('/'), root] {
            let response = self.client.get(&url).send().await.ok()?;
            if response.status().is_success()
                && parse(&body(response).await.ok()?)
                    .is_ok_and(|found| found["resource"].is_string())
            {
                return Some(url);
            }
        }
        None
    }
}

fn parameter(challenge: &str, name: &str) -> Option<String> {
    let start = challenge
        .match_indices(&format!("{name}="))
        .find(|&(at, _)| challenge[..at].ends_with([' ', ',']))?
        .0;
    let value = &challenge[start + name.len() + 1..];
    match value.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => value.split([',', ' ']).next(),
    }
    .map(str::to_owned)
}

pub fn header(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

pub fn is_event_stream(response: &Response) -> bool {
    header(response, CONTENT_TYPE)
        .is_some_and(|kind| kind.to_ascii_lowercase().starts_with("text/event-stream"))
}

pub async fn body(mut response: Response) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        body.extend_from_slice(&chunk);
        if body.len() > MOST_MESSAGE_BYTES {
            return Err(too_large());
        }
    }
    Ok(body)
}

pub fn broken(error: reqwest::Error) -> Error {
    Error::Closed(format!("the connection broke: {}", root_cause(error)))
}
