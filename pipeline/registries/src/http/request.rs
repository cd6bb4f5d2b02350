//! One request, through its redirects and retries.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use reqwest::header::{self, HeaderValue};
use reqwest::{Method, Response};
use serde_json::Value as Json;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::gate::Gate;
use super::{Body, Client, Lane, Reply, hints, root_cause, shown};
use crate::settings::{Credential, Endpoint};
use crate::{Error, Result, digest, text};

const DOCUMENT_LIMIT: usize = 128 << 20;
const LARGE_BODY: usize = 8 << 20;
const ERROR_BODY_LIMIT: usize = 64 << 10;
const REDIRECT_LIMIT: usize = 10;
/// A search's quota is for a minute, which is this many of the default first backoff.
const BACKOFFS_PER_WINDOW: f64 = 240.0;

/// Requests without a token have a quota of their own.
const ANONYMOUS: Lane = Lane { name: "anonymous", rate: 1.0 };

#[derive(Clone)]
pub(crate) struct Request<'a> {
    client: &'a Client,
    service: String,
    endpoint: Option<Arc<Endpoint>>,
    url: String,
    method: Method,
    headers: Vec<(header::HeaderName, String)>,
    payload: Option<String>,
    /// Used instead of the endpoint's, and only for the origin of `url`.
    credential: Option<Credential>,
    lane: Option<Lane>,
    limit: usize,
    is_service_itself: bool,
    takes_challenge: bool,
    /// Digests cover the stored bytes, so no content coding may be applied or undone.
    is_verbatim: bool,
    keeps_reserve: bool,
}

/// How one attempt ended, short of an answer.
enum Failure {
    Retry(Error),
    Final(Error),
    /// An organisation refuses tokens from this address, though its public data needs none.
    RetryWithoutToken(Error),
}

impl<'a> Request<'a> {
    pub(super) fn new(
        client: &'a Client,
        service: &str,
        endpoint: Option<Arc<Endpoint>>,
        url: &str,
    ) -> Self {
        Self {
            client,
            service: service.to_owned(),
            endpoint,
            url: url.to_owned(),
            method: Method::GET,
            headers: Vec::new(),
            payload: None,
            credential: None,
            lane: None,
            limit: DOCUMENT_LIMIT,
            is_service_itself: false,
            takes_challenge: false,
            is_verbatim: false,
            keeps_reserve: true,
        }
    }

    pub fn header(mut self, name: header::HeaderName, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub fn accept(self, types: &str) -> Self {
        self.header(header::ACCEPT, types)
    }

    /// Makes the request conditional. An unchanged resource then answers 304.
    pub fn unless(self, validator: Option<&str>) -> Self {
        match validator {
            Some(tag) if tag.ends_with('"') => self.header(header::IF_NONE_MATCH, tag),
            Some(tag) => self.header(header::IF_NONE_MATCH, &format!("\"{tag}\"")),
            None => self,
        }
    }

    pub fn has_origin_of(&self, other: &str) -> bool {
        Url::parse(&self.url)
            .is_ok_and(|url| Url::parse(other).is_ok_and(|other| other.origin() == url.origin()))
    }

    pub fn head(self) -> Self {
        Self { method: Method::HEAD, ..self }
    }

    pub fn post(self, payload: &Json) -> Self {
        Self { method: Method::POST, payload: Some(payload.to_string()), ..self }
            .header(header::CONTENT_TYPE, "application/json")
    }

    pub fn authorize(self, credential: Option<Credential>) -> Self {
        Self { credential, ..self }
    }

    pub fn lane(self, lane: Lane) -> Self {
        Self { lane: Some(lane), keeps_reserve: false, ..self }
    }

    /// For the work that a quota's reserve is kept for.
    pub fn using_reserve(self) -> Self {
        Self { keeps_reserve: false, ..self }
    }

    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Paces the request as its service, although the address came from a reply and not from a
    /// setting.
    pub fn paced_as_service(self) -> Self {
        Self { is_service_itself: true, ..self }
    }

    /// A 401 is returned as a reply, for its challenge.
    pub fn taking_challenge(self) -> Self {
        Self { takes_challenge: true, ..self }
    }

    /// A JSON reply that has a list at the pointer `field`.
    pub async fn listing(self, field: &str) -> Result<Json> {
        self.read(|reply| reply.listing(field)).await
    }

    pub async fn send(self) -> Result<Reply> {
        self.read(Ok).await
    }

    pub async fn json(self) -> Result<Json> {
        self.read(|reply| reply.json()).await
    }

    pub async fn text(self) -> Result<String> {
        self.read(|reply| Ok(reply.text())).await
    }

    /// Downloads an archive and checks it against every digest stated for it.
    pub async fn archive(self, digests: &[String]) -> Result<Reply> {
        let limit = self.client.settings.http.archive_limit_mib << 20;
        let check = |reply: Reply| {
            if reply.may_be_cut_off && !is_whole_archive(&reply.body) {
                return Err(reply.unreadable("the archive ends early"));
            }
            digest::verify(digests, &reply.body).map(|()| reply)
        };
        Self { limit, is_verbatim: true, ..self }.read(check).await
    }

    /// Sends the request until `read` accepts a reply. One that it rejects may have been damaged on
    /// the way.
    pub async fn read<T>(mut self, read: impl Fn(Reply) -> Result<T>) -> Result<T> {
        let url = Url::parse(&self.url)
            .map_err(|error| Error::Refused(format!("a listed URL is invalid: {error}")))?;
        let http = &self.client.settings.http;
        let mut mismatches = Vec::new();
        let mut attempt = 0;
        loop {
            attempt += 1;
            let backoff = mcp_passport_http::backoff(http.backoff, attempt);
            let mut gate = None;
            let error = match self.attempt(&url, backoff, &mut gate).await {
                Ok(reply) => match read(reply) {
                    Err(error @ Error::Unavailable(_)) => error,
                    Err(error @ Error::DigestMismatch { .. }) => {
                        mismatches.push(error.clone());
                        // The same wrong bytes again and again are what the server has, not an
                        // accident on the way.
                        if mismatches.iter().filter(|seen| **seen == error).count()
                            >= http.attempts.min(3) as usize
                        {
                            return Err(error);
                        }
                        Error::Unavailable(format!("{} arrived damaged", shown(&url)))
                    }
                    outcome => return outcome,
                },
                Err(Failure::Retry(error)) => error,
                Err(Failure::RetryWithoutToken(_)) if self.lane != Some(ANONYMOUS) => {
                    self.lane = Some(ANONYMOUS);
                    continue;
                }
                Err(Failure::Final(error) | Failure::RetryWithoutToken(error)) => {
                    return Err(error);
                }
            };
            if attempt >= http.attempts {
                gate.inspect(|gate| gate.failed(&error));
                return Err(error);
            }
            self.client.traffic.retries.fetch_add(1, Relaxed);
            tokio::time::sleep(self.client.clock.real(backoff)).await;
        }
    }

    /// Follows redirects to a final reply. `gate` is left at the last host tried.
    async fn attempt(
        &self,
        first: &Url,
        backoff: Duration,
        gate: &mut Option<Arc<Gate>>,
    ) -> std::result::Result<Reply, Failure> {
        let mut url = first.clone();
        for _ in 0..=REDIRECT_LIMIT {
            // The transport would turn a URL's user name into a header of its own.
            url.set_username("").and(url.set_password(None)).ok();
            let transport = self.client.transport(&url).await.map_err(Failure::Final)?;
            let own_endpoint =
                self.endpoint.as_ref().filter(|endpoint| endpoint.url.origin() == url.origin());
            let is_first_host = url.origin() == first.origin();
            let is_service = own_endpoint.is_some() || (self.is_service_itself && is_first_host);
            let lane = self.lane.filter(|_| is_first_host);
            let gate =
                gate.insert(self.client.gate(&url, is_service.then_some(&self.service), lane));
            let credential = match &self.credential {
                Some(credential) => Some(credential).filter(|_| is_first_host),
                None => own_endpoint.and_then(|endpoint| endpoint.credential.as_ref()),
            };
            let is_anonymous = self.lane == Some(ANONYMOUS);
            let credential = credential.filter(|_| !is_anonymous);

            let _slot = gate.enter().await.map_err(|error| match is_anonymous {
                // That small quota must not hold up the requests that have a token.
                true => Failure::Final(Error::Rejected { url: shown(&url), status: 403 }),
                false => Failure::Final(error),
            })?;
            let reply = self.exchange(transport, &url, credential).await?;
            let location =
                reply.header("location").filter(|_| matches!(reply.status, 301..=303 | 307 | 308));
            let Some(location) = location else { return self.judge(reply, gate, backoff) };
            // A download's quota is told with the redirect to its file.
            self.pause_asked(&reply, "").inspect(|pause| gate.pause(*pause));
            let refuse = |why: &str| {
                Failure::Final(Error::Forbidden(format!("{} redirects {why}", shown(&url))))
            };
            let next = url.join(location).map_err(|_| refuse("to an invalid URL"))?;
            if url.scheme() == "https" && next.scheme() != "https" {
                return Err(refuse("away from https"));
            }
            if self.payload.is_some() && next.origin() != url.origin() {
                return Err(refuse("a sign-in to another host"));
            }
            url = next;
        }
        Err(Failure::Final(Error::Unavailable(format!("{} redirects without end", shown(first)))))
    }

    async fn exchange(
        &self,
        transport: &reqwest::Client,
        url: &Url,
        credential: Option<&Credential>,
    ) -> std::result::Result<Reply, Failure> {
        let mut request = transport.request(self.method.clone(), url.clone());
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        if let Some(credential) = credential {
            let invalid = |_| {
                Failure::Final(Error::Settings(format!(
                    "the token for {} is not valid text",
                    self.service
                )))
            };
            let mut value = HeaderValue::from_str(&credential.header()).map_err(invalid)?;
            value.set_sensitive(true);
            request = request.header(header::AUTHORIZATION, value);
        }
        request = request
            .header(header::ACCEPT_ENCODING, if self.is_verbatim { "identity" } else { "gzip" });
        if let Some(payload) = &self.payload {
            request = request.body(payload.clone());
        }
        self.client.traffic.requests.fetch_add(1, Relaxed);
        let mut deadline =
            Instant::now() + Duration::from_secs_f64(self.client.settings.http.timeout);
        let mut response = self.in_time(url, deadline, request.send()).await?;
        let mut body = self.receive(url, &mut response, &mut deadline).await?;
        let headers = std::mem::take(response.headers_mut());
        let is_gzipped =
            headers.get(header::CONTENT_ENCODING).is_some_and(|coding| coding == "gzip");
        if is_gzipped && !self.is_verbatim && !body.is_empty() {
            self.inflate(url, &mut body).await?;
        }
        let may_be_cut_off = ![header::CONTENT_LENGTH, header::TRANSFER_ENCODING]
            .iter()
            .any(|name| headers.contains_key(name));
        Ok(Reply {
            status: response.status().as_u16(),
            url: url.clone(),
            body,
            headers,
            may_be_cut_off,
        })
    }

    async fn inflate(&self, url: &Url, body: &mut Body) -> std::result::Result<(), Failure> {
        let packed = std::mem::take(&mut body.bytes);
        let mut decoder = MultiGzDecoder::new(packed.as_slice());
        let mut piece = vec![0; 64 << 10];
        loop {
            match decoder.read(&mut piece) {
                Ok(0) => return Ok(()),
                Ok(length) => self.append(url, body, &piece[..length]).await?,
                Err(error) => {
                    return Err(Failure::Retry(Error::Unavailable(format!(
                        "{}: {error}",
                        shown(url)
                    ))));
                }
            }
        }
    }

    async fn append(
        &self,
        url: &Url,
        body: &mut Body,
        piece: &[u8],
    ) -> std::result::Result<(), Failure> {
        let length = body.len() + piece.len();
        if length > self.limit {
            return Err(self.too_large(url));
        }
        if length > LARGE_BODY && body.large.is_none() {
            body.large = self.client.large_body.clone().acquire_owned().await.ok();
        }
        body.bytes.extend_from_slice(piece);
        Ok(())
    }

    fn too_large(&self, url: &Url) -> Failure {
        Failure::Final(Error::Refused(format!(
            "{} is larger than {} MiB",
            shown(url),
            self.limit >> 20
        )))
    }

    async fn receive(
        &self,
        url: &Url,
        response: &mut Response,
        deadline: &mut Instant,
    ) -> std::result::Result<Body, Failure> {
        let is_answer = response.status().is_success();
        if is_answer && response.content_length().is_some_and(|length| length > self.limit as u64) {
            return Err(self.too_large(url));
        }
        let mut body = Body::default();
        while let Some(chunk) = self.in_time(url, *deadline, response.chunk()).await? {
            self.client.traffic.bytes.fetch_add(chunk.len() as u64, Relaxed);
            if !is_answer && body.len() + chunk.len() > ERROR_BODY_LIMIT {
                break;
            }
            // Time spent waiting for room is not the server's.
            let waiting_since = Instant::now();
            self.append(url, &mut body, &chunk).await?;
            *deadline += waiting_since.elapsed();
        }
        Ok(body)
    }

    async fn in_time<T>(
        &self,
        url: &Url,
        deadline: Instant,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> std::result::Result<T, Failure> {
        let stall =
            Instant::now() + Duration::from_secs_f64(self.client.settings.http.stall_timeout);
        let why = match timeout_at(deadline.min(stall), step).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => root_cause(error),
            Err(_) => "timed out".to_owned(),
        };
        Err(Failure::Retry(Error::Unavailable(format!("{}: {why}", shown(url)))))
    }

    /// Sorts a reply into an answer, a reason to try again, or a refusal, and passes its hints to
    /// the gate.
    fn judge(
        &self,
        reply: Reply,
        gate: &Gate,
        backoff: Duration,
    ) -> std::result::Result<Reply, Failure> {
        let status = reply.status;
        let url = shown(&reply.url);
        let refusal = if status >= 400 { reply.text() } else { String::new() };
        let hint = self.pause_asked(&reply, &refusal);
        let is_throttled = status == 429 || (status == 403 && hint.is_some());
        if is_throttled {
            // Some services ask for a pause of zero.
            let window = BACKOFFS_PER_WINDOW * self.client.settings.http.backoff;
            let is_search = self.lane.is_some_and(|lane| lane.name == Lane::SEARCH);
            let least = if is_search { Duration::from_secs_f64(window) } else { backoff };
            gate.pause(hint.filter(|hint| !hint.is_zero()).map_or(least, |hint| hint.max(backoff)));
        } else if let Some(hint) = hint {
            gate.pause(hint);
        }
        let is_conditional = self.headers.iter().any(|(name, _)| name == header::IF_NONE_MATCH);
        // A Go proxy reports its own time-outs as 404.
        if is_throttled || status == 408 || status >= 500 || refusal.contains("fetch timed out") {
            return Err(Failure::Retry(Error::Unavailable(format!("{url} answered {status}"))));
        }
        let outcome = match status {
            200 | 203 => Ok(reply),
            304 if is_conditional => Ok(reply),
            401 if self.takes_challenge => Ok(reply),
            404 | 410 | 451 => Err(Error::Missing(url)),
            _ => Err(Error::Rejected { url, status }),
        };
        // A refusal is about the one thing that was asked for, and says that the host works.
        gate.answered();
        outcome.map_err(match status == 403 && refusal.contains("IP allow list") {
            true => Failure::RetryWithoutToken,
            false => Failure::Final,
        })
    }

    fn pause_asked(&self, reply: &Reply, refusal: &str) -> Option<Duration> {
        let in_headers = hints::in_headers(&reply.headers, text::now(), self.keeps_reserve);
        in_headers.or_else(|| hints::in_body(refusal))
    }
}

fn is_whole_archive(bytes: &[u8]) -> bool {
    match bytes {
        [0x1f, 0x8b, ..] => {
            std::io::copy(&mut MultiGzDecoder::new(bytes).take(1 << 30), &mut std::io::sink())
                .is_ok()
        }
        [b'P', b'K', ..] => zip::ZipArchive::new(std::io::Cursor::new(bytes)).is_ok(),
        _ => bytes.len() > 1,
    }
}
