//! The quotas and refusals that the services document, on a clock that runs fast.

use std::collections::HashMap;
use std::time::Instant;

use serde_json::json;

use crate::{Request, Response};

const HOUR: f64 = 3600.0;

/// What may be asked in a span of the services' time.
#[derive(Clone, Copy)]
struct Allowance {
    requests: u32,
    seconds: f64,
}

pub struct Quotas {
    /// How many of the services' seconds pass in one.
    speed: f64,
    started: Instant,
    /// The services' time at `started`, in seconds since 1970.
    epoch: f64,
    /// For each token in an hour. GitHub gives a workflow's 1,000, and a person's 5,000.
    pub github_requests: u32,
    /// For each address or account in six hours. Docker Hub gives 100 and 200.
    pub docker_pulls: u32,
    /// By quota and client: when its window ends, and how much of it is used.
    windows: HashMap<(&'static str, String), (f64, u32)>,
}

impl Quotas {
    pub fn new(speed: f64) -> Self {
        Self {
            speed,
            started: Instant::now(),
            epoch: jiff::Timestamp::now().as_second() as f64,
            github_requests: 1000,
            docker_pulls: 100,
            windows: HashMap::new(),
        }
    }

    pub fn skip(&mut self, seconds: f64) {
        self.epoch += seconds;
    }

    fn now(&self) -> f64 {
        self.epoch + self.started.elapsed().as_secs_f64() * self.speed
    }

    /// How many requests are left after these, if they are allowed, and when the window ends.
    fn take(
        &mut self,
        key: (&'static str, &str),
        allowance: Allowance,
        cost: u32,
    ) -> (Option<u32>, f64) {
        let now = self.now();
        let (end, used) = self.windows.entry((key.0, key.1.into())).or_default();
        if now >= *end {
            (*end, *used) = (now + allowance.seconds, 0);
        }
        let left = allowance.requests.checked_sub(*used + cost);
        *used += left.map_or(0, |_| cost);
        (left, *end)
    }

    /// The headers that the answer gets, or else the answer.
    pub(crate) fn admit(&mut self, request: &Request) -> Result<Response, Response> {
        let path = &*request.path;
        // All clients are on loopback, so the contact in a user agent stands for its address.
        let address = request.header("user-agent");
        let per_minute = |requests| Allowance { requests, seconds: 60.0 };
        let (name, allowance) = match path.split('/').nth(1).unwrap_or_default() {
            "github" if !path.starts_with("/github/codeload/") => return self.github(request),
            "docker" if path.contains("/manifests/") && request.method == "GET" => {
                return self.pull(request, address);
            }
            "npm" if path.ends_with("/-/v1/search") => ("npm search", per_minute(10)),
            "npm-downloads" => ("npm counts", per_minute(40)),
            "cargo-api" => ("cargo", per_minute(60)),
            "official" => ("official", per_minute(600)),
            _ => return Ok(Response::default()),
        };
        let refusal = Response::status(429).header("Retry-After", 0);
        self.take((name, address), allowance, 1).0.map(|_| Response::default()).ok_or(refusal)
    }

    fn github(&mut self, request: &Request) -> Result<Response, Response> {
        let token = request.header("authorization");
        let is_search = request.path.starts_with("/github/search/");
        let (name, requests, seconds) = match (is_search, token.is_empty()) {
            (true, is_anonymous) => ("search", if is_anonymous { 10 } else { 30 }, 60.0),
            (false, true) => ("core", 60, HOUR),
            (false, false) => ("core", self.github_requests, HOUR),
        };
        let is_enquiry = request.path == "/github/rate_limit";
        let client = if token.is_empty() { request.header("user-agent") } else { token };
        let cost = (!is_enquiry).into();
        let (left, end) = self.take((name, client), Allowance { requests, seconds }, cost);
        let now = jiff::Timestamp::from_second(self.now() as i64).unwrap();
        let told = Response::status(403)
            .header("Date", now.strftime("%a, %d %b %Y %H:%M:%S GMT"))
            .header("x-ratelimit-limit", requests)
            .header("x-ratelimit-remaining", left.unwrap_or_default())
            .header("x-ratelimit-reset", end.ceil());
        let refuse = |why: &str| Err(told.clone().body(json!({ "message": why }).to_string()));
        let core = json!({ "limit": requests, "remaining": left, "reset": end.ceil() as i64 });
        match request.path.split('/').nth(3).unwrap_or_default() {
            _ if is_enquiry => Err(Response::json(
                json!({ "resources": { "core": core }, "now": now.as_second() }),
            )),
            _ if left.is_none() => refuse("API rate limit exceeded"),
            "blocked" => refuse("Repository access blocked"),
            "walled" if !token.is_empty() => {
                refuse("the organization has an IP allow list enabled")
            }
            _ => Ok(told),
        }
    }

    fn pull(&mut self, request: &Request, address: &str) -> Result<Response, Response> {
        let allowance = Allowance { requests: self.docker_pulls, seconds: 6.0 * HOUR };
        let cost = (!request.header("authorization").is_empty()).into();
        let (left, _) = self.take(("pulls", address), allowance, cost);
        let remaining = format!("{};w=21600", left.unwrap_or_default());
        let told = Response::status(429).header("ratelimit-remaining", remaining);
        if left.is_some() { Ok(told) } else { Err(told) }
    }
}
