//! Downloading published snapshots, and calling a webhook. A URL may hold a secret, so no message
//! has one.

mod model_hub;
mod update;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use mcp_passport_model::{Json, hash};
use mcp_passport_registries::Assets;
use mcp_passport_store::durable::PendingFile;
use mcp_passport_store::say;
use mcp_passport_store::snapshot::{MANIFEST, PASSPORTS, REPOSITORY, Snapshot};
use reqwest::header::{ACCEPT, AUTHORIZATION};
use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url};

pub use model_hub::download_model;
pub use update::{Extent, update};

const TIMEOUT: Duration = Duration::from_secs(30);
const ATTEMPTS: u32 = 3;
const FIRST_BACKOFF_SECONDS: f64 = 0.25;
const MAX_FILE_BYTES: u64 = 16 << 30;

pub fn is_url(location: &Path) -> bool {
    location
        .to_str()
        .is_some_and(|text| text.starts_with("https://") || text.starts_with("http://"))
}

/// Where the repository that built this program publishes its dataset.
pub fn default_url() -> Option<String> {
    REPOSITORY.map(|repository| format!("https://github.com/{repository}/releases/latest/download"))
}

/// The name of a part, counted from 1, of a file that is too large to publish whole.
pub fn part_name(name: &str, part: u64) -> String {
    format!("{name}.part{part:03}")
}

#[derive(Debug)]
struct NoSuchAsset(String);

impl std::fmt::Display for NoSuchAsset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the release has no {}", self.0)
    }
}

impl std::error::Error for NoSuchAsset {}

fn is_absent(error: &anyhow::Error) -> bool {
    let status = error.downcast_ref::<reqwest::Error>().and_then(reqwest::Error::status);
    status == Some(StatusCode::NOT_FOUND) || error.is::<NoSuchAsset>()
}

/// Where a snapshot's files are published.
pub enum Publication<'a> {
    /// A folder's URL, or that of a file in it.
    Folder(&'a str),
    Release {
        assets: Assets,
        only_endpoints: bool,
    },
}

impl Publication<'_> {
    fn request(&self, client: &Client, name: &str) -> Result<RequestBuilder> {
        let assets = match self {
            Self::Folder(url) => return Ok(client.get(sibling(url, name)?)),
            Self::Release { assets, .. } => assets,
        };
        let url = assets.urls.get(name).ok_or_else(|| NoSuchAsset(name.into()))?;
        let request = client.get(url.clone()).header(ACCEPT, "application/octet-stream");
        // The client drops this header at a redirect to another host.
        Ok(match &assets.authorization {
            Some(value) => request.header(AUTHORIZATION, value),
            None => request,
        })
    }

    fn redirects(&self) -> Policy {
        if !matches!(self, Self::Release { only_endpoints: true, .. }) {
            return Policy::default();
        }
        Policy::custom(|attempt| {
            if attempt.previous().iter().all(|url| url.origin() == attempt.url().origin()) {
                Policy::default().redirect(attempt)
            } else {
                attempt.error("it leads outside the given endpoints")
            }
        })
    }
}

fn run<T>(redirects: Policy, job: impl AsyncFnOnce(Client) -> Result<T>) -> Result<T> {
    let client = mcp_passport_http::builder()
        .redirect(redirects)
        .connect_timeout(TIMEOUT)
        .read_timeout(TIMEOUT)
        .build()?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(job(client))
}

fn without_url(error: reqwest::Error) -> anyhow::Error {
    anyhow!(error.without_url())
}

async fn get(request: RequestBuilder) -> Result<Response> {
    let mut attempt = 1;
    loop {
        let copy = request.try_clone().context("the address or the token is not valid")?;
        match copy.send().await.and_then(Response::error_for_status) {
            Err(error) if attempt < ATTEMPTS && is_passing(&error) => {
                tokio::time::sleep(mcp_passport_http::backoff(FIRST_BACKOFF_SECONDS, attempt))
                    .await;
                attempt += 1;
            }
            answer => return answer.map_err(without_url),
        }
    }
}

/// Whether another attempt may do better. A time-out has kept the user waiting long enough.
fn is_passing(error: &reqwest::Error) -> bool {
    match error.status() {
        Some(status) => status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS,
        None => error.is_request() && !error.is_timeout(),
    }
}

/// Sent once, since a second attempt might deliver the message twice.
pub fn post_json(url: &str, body: &Json) -> Result<()> {
    run(Policy::default(), async |client| {
        let request = client
            .post(url)
            .header("content-type", "application/json")
            .body(body.to_string())
            .timeout(TIMEOUT);
        request.send().await.and_then(Response::error_for_status).map(drop).map_err(without_url)
    })
}

/// The address of a file beside the one that `url` names, or in the folder that it names.
fn sibling(url: &str, name: &str) -> Result<Url> {
    let mut url = Url::parse(url).context("the address is not a URL")?;
    let folder = url
        .path()
        .trim_end_matches(MANIFEST)
        .trim_end_matches(PASSPORTS)
        .trim_end_matches('/')
        .to_owned();
    url.set_path(&format!("{folder}/{name}"));
    Ok(url)
}

async fn receive(mut response: Response, out: &mut impl Write, limit: u64) -> Result<()> {
    let mut received = 0;
    while let Some(chunk) = response.chunk().await.map_err(without_url)? {
        received += chunk.len() as u64;
        ensure!(received <= limit, "it is longer than {limit} bytes");
        out.write_all(&chunk)?;
    }
    Ok(())
}

/// What to do when a catalog's server cannot be reached.
#[derive(Clone, Copy, PartialEq)]
pub enum Offline {
    /// With a note.
    UseEarlierCopy,
    Fail,
}

/// A local copy of the catalog at a URL.
pub fn catalog(url: &str, offline: Offline) -> Result<PathBuf> {
    let cache = mcp_passport_catalog::cache_folder()
        .context("there is no cache folder; set MCP_PASSPORT_CACHE")?;
    let folder = cache.join("downloads").join(&hash::sha256(url)["sha256:".len()..][..32]);
    let Err(error) = update(&Publication::Folder(url), &folder, Extent::Needed) else {
        return Ok(folder.join("latest"));
    };
    let failure = error.downcast_ref::<reqwest::Error>();
    let address = Url::parse(url)?;
    if is_absent(&error) && address.path().contains(".json") {
        say!("note: there is no manifest.json beside the catalog, so its download is not verified");
        let file = folder.join("passports");
        run(Policy::default(), async |client| {
            let mut copy = PendingFile::create(&file)?;
            receive(get(client.get(address)).await?, &mut copy, MAX_FILE_BYTES).await?;
            copy.commit()
        })
        .context("cannot download the catalog")?;
        return Ok(file);
    }
    let earlier = Snapshot::open(&folder.join("latest"))
        .ok()
        .flatten()
        .filter(|_| offline == Offline::UseEarlierCopy)
        .filter(|_| failure.is_some_and(|e| e.is_connect() || e.is_timeout()));
    let Some(earlier) = earlier else { return Err(error) };
    say!(
        "note: the catalog's server cannot be reached; using the copy of {}",
        earlier.manifest.dataset_version
    );
    Ok(earlier.folder)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};

    use super::*;

    #[test]
    fn a_download_outlasts_a_passing_failure() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = Url::parse(&format!("http://{}/", listener.local_addr().unwrap())).unwrap();
        std::thread::spawn(move || {
            for status in [503, 200] {
                let mut stream = listener.accept().unwrap().0;
                BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
                write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n").unwrap();
            }
        });
        let status =
            run(Policy::default(), async |client| Ok(get(client.get(url)).await?.status()));
        assert_eq!(status.unwrap(), StatusCode::OK);
    }
}
