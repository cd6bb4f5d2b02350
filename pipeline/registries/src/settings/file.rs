//! The config file: where it is, and what it may hold.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

pub(super) const CONFIG_NAME: &str = "mcp-passport.toml";
const FILE_LIMIT: u64 = 1 << 20;

/// The `[http]` table of the config file. Times are in seconds.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HttpSettings {
    /// Goes into the User-Agent, so that a registry's operator can reach you.
    pub contact: Option<String>,
    pub attempts: u32,
    /// The first pause after a failure. Each further one is twice as long.
    pub backoff: f64,
    /// The longest silence from a server.
    pub stall_timeout: f64,
    /// The longest that one request may take.
    pub timeout: f64,
    /// A host that asks for a longer pause than this is left for a later run.
    pub longest_wait: f64,
    pub archive_limit_mib: usize,
    /// For a simulation: rates, pauses and turns go this many times as fast, and hold on loopback.
    pub clock_speed: Option<f64>,
}

impl Default for HttpSettings {
    fn default() -> Self {
        Self {
            contact: None,
            attempts: 7,
            backoff: 0.25,
            stall_timeout: 60.0,
            timeout: 600.0,
            longest_wait: 120.0,
            archive_limit_mib: 256,
            clock_speed: None,
        }
    }
}

/// A `[limits.NAME]` table.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limit {
    /// Requests a second.
    pub rate: Option<f64>,
    pub concurrency: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ConfigFile {
    pub only_endpoints: bool,
    pub endpoints: BTreeMap<String, String>,
    pub limits: BTreeMap<String, Limit>,
    pub http: HttpSettings,
}

pub(super) fn find_config(root: &Path, environment: &BTreeMap<String, String>) -> Option<PathBuf> {
    let folder = |name: &str| environment.get(name).map(PathBuf::from);
    let user = folder("XDG_CONFIG_HOME")
        .or_else(|| folder("APPDATA"))
        .or_else(|| Some(folder("HOME")?.join(".config")));
    let usual = [
        Some(root.join(CONFIG_NAME)),
        user.map(|folder| folder.join("mcp-passport").join(CONFIG_NAME)),
    ];
    folder("MCP_PASSPORT_CONFIG")
        .or_else(|| usual.into_iter().flatten().find(|path| path.is_file()))
}

pub(super) fn check_numbers(config: &ConfigFile) -> Result<()> {
    let http = &config.http;
    let mut numbers = vec![
        ("http.attempts", f64::from(http.attempts)),
        ("http.backoff", http.backoff),
        ("http.stall_timeout", http.stall_timeout),
        ("http.timeout", http.timeout),
        ("http.longest_wait", http.longest_wait),
        ("http.archive_limit_mib", http.archive_limit_mib as f64),
    ];
    numbers.extend(http.clock_speed.map(|speed| ("http.clock_speed", speed)));
    for limit in config.limits.values() {
        numbers.extend(limit.rate.map(|rate| ("a rate", rate)));
        numbers.extend(limit.concurrency.map(|count| ("a concurrency", count as f64)));
    }
    match numbers.into_iter().find(|(_, value)| !(0.001..=1e6).contains(value)) {
        Some((name, value)) => {
            Err(Error::Settings(format!("{name} is {value}; it must be from 0.001 to 1000000")))
        }
        None => Ok(()),
    }
}

/// Reads a TOML file as editors save it: UTF-8 or, with a byte order mark, UTF-16.
pub(crate) fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let fail = |why: &dyn fmt::Display| Error::Settings(format!("{}: {why}", path.display()));
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| {
            std::io::Read::read_to_end(&mut std::io::Read::take(file, FILE_LIMIT + 1), &mut bytes)
        })
        .map_err(|error| fail(&error))?;
    if bytes.len() as u64 > FILE_LIMIT {
        return Err(fail(&"the file is larger than 1 MiB"));
    }
    let text = &*mcp_passport_model::text::decode(&bytes)
        .ok_or_else(|| fail(&"the file is not UTF-8 text"))?;
    // The parser's own rendering quotes the line, which may hold a password.
    toml::from_str(text).map_err(|error| {
        let line = error.span().map_or(1, |span| {
            text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1
        });
        let message = if error.message().contains("://") {
            "a URL belongs under [endpoints]"
        } else {
            error.message()
        };
        fail(&format_args!("line {line}: {message}"))
    })
}
