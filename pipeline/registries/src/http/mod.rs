//! The one HTTP client: paced per host, retrying, bounded in time and size, and careful with
//! credentials.

mod gate;
mod guard;
mod hints;
mod reply;
mod request;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use mcp_passport_http::{USER_AGENT, root_cause};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use url::Url;

pub(crate) use reply::Reply;
pub(crate) use request::Request;

use crate::settings::{Service, Settings};
use crate::{Error, Result};
use gate::{Clock, Gate};

/// The pace of a host that is no endpoint, such as a registry's file store.
const OTHER_HOSTS: (f64, usize) = (20.0, 8);
const LOOPBACK_CONCURRENCY: usize = 16;

/// A reply's bytes. Only one large body exists at a time, which bounds memory however many requests
/// run.
#[derive(Debug, Default)]
pub struct Body {
    bytes: Vec<u8>,
    large: Option<OwnedSemaphorePermit>,
}

impl std::ops::Deref for Body {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Counts for the closing summary.
#[derive(Debug, Default)]
pub struct Traffic {
    requests: AtomicU64,
    retries: AtomicU64,
    bytes: AtomicU64,
}

impl Traffic {
    pub fn requests(&self) -> u64 {
        self.requests.load(Ordering::Relaxed)
    }

    pub fn retries(&self) -> u64 {
        self.retries.load(Ordering::Relaxed)
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Ordering::Relaxed)
    }
}

/// Part of a host that has a quota of its own, such as its search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lane {
    pub name: &'static str,
    /// Requests a second.
    pub rate: f64,
}

impl Lane {
    pub const SEARCH: &str = "search";
}

pub(crate) struct Client {
    clock: Arc<Clock>,
    pub settings: Settings,
    pub traffic: Traffic,
    for_endpoints: OnceLock<Result<reqwest::Client>>,
    for_public_hosts: OnceLock<Result<reqwest::Client>>,
    gates: Mutex<HashMap<String, Arc<Gate>>>,
    private_origins: Mutex<HashMap<url::Origin, bool>>,
    large_body: Arc<Semaphore>,
}

impl Client {
    pub(crate) fn new(settings: Settings) -> Self {
        let longest_wait = Duration::from_secs_f64(settings.http.longest_wait);
        Self {
            clock: Clock::new(settings.http.clock_speed.unwrap_or(1.0), longest_wait).into(),
            settings,
            traffic: Traffic::default(),
            for_endpoints: OnceLock::new(),
            for_public_hosts: OnceLock::new(),
            gates: Mutex::default(),
            private_origins: Mutex::default(),
            large_body: Arc::new(Semaphore::new(1)),
        }
    }

    /// A request for a path under a service's address.
    pub(crate) fn get(&self, service: &str, path: &str) -> Result<Request<'_>> {
        Ok(self.follow(service, &format!("{}{path}", self.settings.endpoint(service)?.base())))
    }

    /// A request for a URL that the service's replies gave. The service's credential goes only to
    /// its own origin.
    pub(crate) fn follow(&self, service: &str, url: &str) -> Request<'_> {
        let endpoint =
            self.settings.qualified(service).or_else(|| self.settings.endpoint(service).ok());
        Request::new(self, service, endpoint, url)
    }

    /// The transport that may reach this URL, if any may.
    async fn transport(&self, url: &Url) -> Result<&reqwest::Client> {
        let refuse = |why: &str| Err(Error::Forbidden(format!("{} {why}", shown(url))));
        if !matches!(url.scheme(), "http" | "https") {
            return refuse("is not an http or https address");
        }
        if self.settings.is_endpoint_origin(url) {
            return self
                .for_endpoints
                .get_or_init(|| self.build(false))
                .as_ref()
                .map_err(Error::clone);
        }
        if self.settings.only_endpoints && !guard::is_loopback(url) {
            return Err(Error::NotCovered(format!(
                "{} is outside the given endpoints",
                shown(url)
            )));
        }
        let known =
            self.private_origins.lock().expect("no holder panics").get(&url.origin()).copied();
        let is_private = match known {
            Some(is_private) => is_private,
            None => guard::is_private(url).await,
        };
        self.private_origins.lock().expect("no holder panics").insert(url.origin(), is_private);
        if is_private {
            return refuse("is a private address and not an endpoint's own");
        }
        self.for_public_hosts.get_or_init(|| self.build(true)).as_ref().map_err(Error::clone)
    }

    fn build(&self, is_guarded: bool) -> Result<reqwest::Client> {
        let contact =
            self.settings.http.contact.as_deref().unwrap_or("a static catalog of MCP servers");
        let mut builder = mcp_passport_http::builder()
            .user_agent(format!("{USER_AGENT} ({contact})"))
            .redirect(reqwest::redirect::Policy::none())
            // Another crate may switch decoding on, and an archive must arrive as it is stored.
            .no_gzip();
        if is_guarded {
            let variables = [
                "HTTPS_PROXY",
                "https_proxy",
                "HTTP_PROXY",
                "http_proxy",
                "ALL_PROXY",
                "all_proxy",
            ];
            let host = |proxy: &str| {
                let bare = proxy.split_once("://").map_or(proxy, |(_, rest)| rest);
                Url::parse(&format!("http://{bare}")).ok()?.host_str().map(str::to_owned)
            };
            let proxies =
                variables.iter().filter_map(|name| host(self.settings.variable(name)?)).collect();
            builder = builder.dns_resolver(Arc::new(guard::PublicResolver { proxies }));
        }
        builder
            .build()
            .map_err(|error| Error::Settings(format!("cannot set up HTTP: {}", root_cause(error))))
    }

    /// The gate of a host. `service` is given where the request is to that service itself and not a
    /// host it named.
    fn gate(&self, url: &Url, service: Option<&str>, lane: Option<Lane>) -> Arc<Gate> {
        let origin = url.origin().ascii_serialization();
        let service = service.map(|name| name.split(':').next().unwrap_or(name));
        let key =
            format!("{origin} {} {}", service.unwrap_or(""), lane.map_or("", |lane| lane.name));
        let mut gates = self.gates.lock().expect("no holder panics");
        let gate = gates.entry(key).or_insert_with(|| {
            let usual = service.and_then(Service::named);
            let is_unpaced = guard::is_loopback(url) && self.settings.http.clock_speed.is_none();
            let (rate, concurrency) = match (lane, usual) {
                _ if is_unpaced => (f64::INFINITY, LOOPBACK_CONCURRENCY),
                (Some(lane), _) => (lane.rate, 1),
                (None, Some(usual)) => (usual.rate, usual.concurrency),
                (None, None) => OTHER_HOSTS,
            };
            let set = service.map(|name| self.settings.limit(name)).unwrap_or_default();
            // A raised limit is for the service's main traffic; a lane's quota stays what it is.
            let rate =
                set.rate.map_or(rate, |set| if lane.is_some() { set.min(rate) } else { set });
            let is_shared = usual.is_none_or(|usual| !usual.is_paced_by_address);
            let sharers = if is_shared { self.settings.shards } else { 1 };
            let interval = Duration::from_secs_f64(f64::from(sharers) / rate);
            let concurrency = set.concurrency.unwrap_or(concurrency);
            Arc::new(Gate::new(origin, interval, concurrency, self.clock.clone()))
        });
        gate.clone()
    }

    /// When each long pause so far ends or ended, with the name of its service, if it has one.
    pub(crate) fn long_pauses(&self) -> Vec<(String, Instant)> {
        let gates = self.gates.lock().expect("no holder panics");
        let service = |key: &str| key.split(' ').nth(1).unwrap_or_default().to_owned();
        gates.iter().filter_map(|(key, gate)| Some((service(key), gate.resumes()?))).collect()
    }

    pub(crate) fn real_time(&self, span: Duration) -> Duration {
        self.clock.real(span)
    }
}

/// A URL as messages show it. Credentials and the query, which may be a signature, are left out.
fn shown(url: &Url) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{}{port}{}", url.scheme(), url.host_str().unwrap_or(""), url.path())
}
