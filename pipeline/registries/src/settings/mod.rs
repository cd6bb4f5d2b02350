//! Where each service is, and how hard it may be pressed.
//!
//! An address comes from `--endpoint`, then the environment, then the config file, then the
//! ecosystem's own client.

pub(crate) mod clients;
mod file;
mod services;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use base64::Engine;
use percent_encoding::percent_decode_str;
use url::Url;

pub use file::HttpSettings;
pub(crate) use file::read_toml;
pub use services::Service;

use crate::{Error, Result};
use file::{CONFIG_NAME, ConfigFile, Limit, check_numbers, find_config};
use services::Fallback;

const ENDPOINT_PREFIX: &str = "MCP_PASSPORT_ENDPOINT_";

/// A credential. It has no `Display`, and its `Debug` shows nothing.
#[derive(Clone)]
pub(crate) enum Credential {
    Bearer(String),
    Basic { user: String, password: String },
}

impl Credential {
    pub(crate) fn header(&self) -> String {
        match self {
            Self::Bearer(token) => format!("Bearer {token}"),
            Self::Basic { user, password } => {
                format!(
                    "Basic {}",
                    base64::engine::general_purpose::STANDARD.encode(format!("{user}:{password}"))
                )
            }
        }
    }
}

impl fmt::Debug for Credential {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Credential(..)")
    }
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub name: String,
    /// Without credentials.
    pub url: Url,
    /// Where the address came from, in words.
    pub found_in: String,

    pub(crate) credential: Option<Credential>,
}

impl Endpoint {
    pub fn base(&self) -> &str {
        self.url.as_str().trim_end_matches('/')
    }

    pub fn has_credential(&self) -> bool {
        self.credential.is_some()
    }
}

/// What the command line says about addresses.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Overrides {
    /// A service's address, such as npm=http://localhost:4873; `init` lists the names
    #[arg(long = "endpoint", value_name = "NAME=URL")]
    pub endpoints: Vec<String>,
    /// The config file [default: mcp-passport.toml in the root, else the user's]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Contact no host but those of the endpoints given
    #[arg(long)]
    pub only_endpoints: bool,
}

pub struct Settings {
    pub http: HttpSettings,
    /// No default is used, no client is asked, and no host is contacted but a given endpoint's.
    pub only_endpoints: bool,
    /// Shards that run at the same time share each service's rate.
    pub shards: u32,
    /// The config file that was read.
    pub config_file: Option<PathBuf>,
    limits: BTreeMap<String, Limit>,
    /// `None` is an endpoint switched `off`.
    given: BTreeMap<String, Option<Arc<Endpoint>>>,
    found: Mutex<BTreeMap<String, Option<Arc<Endpoint>>>>,
    environment: BTreeMap<String, String>,
}

impl Settings {
    /// Reads this process's environment and the config file that applies to `root`.
    pub fn load(root: &Path, overrides: &Overrides) -> Result<Self> {
        let readable = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        Self::with_environment(root, overrides, std::env::vars_os().filter_map(readable).collect())
    }

    pub fn with_environment(
        root: &Path,
        overrides: &Overrides,
        mut environment: BTreeMap<String, String>,
    ) -> Result<Self> {
        // CI systems pass an unset variable as an empty one.
        environment.retain(|_, value| !value.trim().is_empty());
        let config_file = overrides.config.clone().or_else(|| find_config(root, &environment));
        let config: ConfigFile =
            config_file.as_deref().map(read_toml).transpose()?.unwrap_or_default();
        check_numbers(&config)?;

        let mut addresses = Vec::new();
        if let Some(path) = &config_file {
            let entries = config.endpoints.iter();
            addresses.extend(
                entries.map(|(name, url)| (name.clone(), url.as_str(), path.display().to_string())),
            );
        }
        for (variable, url) in &environment {
            if let Some(name) = variable.strip_prefix(ENDPOINT_PREFIX) {
                addresses.push((name.to_owned(), url.as_str(), variable.clone()));
            }
        }
        for flag in &overrides.endpoints {
            let (name, url) =
                flag.split_once('=').filter(|(name, _)| !name.contains("//")).ok_or_else(|| {
                    Error::Settings(
                        "--endpoint takes NAME=URL, such as npm=http://localhost:4873".into(),
                    )
                })?;
            addresses.push((name.to_owned(), url, "--endpoint".to_owned()));
        }

        let mut given = BTreeMap::new();
        for (name, url, found_in) in addresses {
            let name = services::canonical_name(&name)
                .map_err(|why| Error::Settings(format!("{found_in}: {why}")))?;
            let endpoint = match url.trim() {
                "off" => None,
                url => Some(Arc::new(endpoint(&name, url, &found_in, &environment)?)),
            };
            given.insert(name, endpoint);
        }
        let mut limits = BTreeMap::new();
        for (name, limit) in config.limits {
            limits.insert(services::canonical_name(&name).map_err(Error::Settings)?, limit);
        }
        let by_variable =
            environment.get("MCP_PASSPORT_ONLY_ENDPOINTS").is_some_and(|value| value != "0");
        let mut http = config.http;
        http.contact = environment.get("MCP_PASSPORT_CONTACT").cloned().or(http.contact);
        Ok(Self {
            http,
            only_endpoints: overrides.only_endpoints || config.only_endpoints || by_variable,
            shards: 1,
            config_file,
            limits,
            given,
            found: Mutex::default(),
            environment,
        })
    }

    /// Where `init` writes the config for `root`.
    pub fn config_path(root: &Path) -> PathBuf {
        root.join(CONFIG_NAME)
    }

    /// The service's address. A client is asked at most once, and only when its service is needed.
    pub fn endpoint(&self, name: &str) -> Result<Arc<Endpoint>> {
        let endpoint = match self.given.get(name) {
            Some(given) => given.clone(),
            None if self.only_endpoints => None,
            None => self.find(name),
        };
        endpoint.ok_or_else(|| {
            let variable = variable(ENDPOINT_PREFIX, name);
            Error::NotCovered(format!(
                "{name} has no address: give --endpoint {name}=URL or set {variable}"
            ))
        })
    }

    /// Whether the user gave this endpoint an address or switched it off.
    pub fn is_given(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    pub fn given_names(&self) -> impl Iterator<Item = &str> {
        self.given.keys().map(String::as_str)
    }

    fn find(&self, name: &str) -> Option<Arc<Endpoint>> {
        let mut found = self.found.lock().expect("no holder panics");
        if !found.contains_key(name) {
            for (name, url, found_in) in self.fallbacks(name) {
                found.insert(
                    name.clone(),
                    endpoint(&name, &url, &found_in, &self.environment).ok().map(Arc::new),
                );
            }
        }
        found.entry(name.to_owned()).or_default().clone()
    }

    fn fallbacks(&self, name: &str) -> Vec<clients::Found> {
        let Some(service) = Service::named(name) else { return Vec::new() };
        // Someone who points a source at their own registry does not want its public companions
        // asked.
        if service.source.is_some_and(|source| self.is_given(source.name())) {
            return Vec::new();
        }
        match service.fallback {
            Fallback::None => Vec::new(),
            Fallback::BuiltIn(url) => {
                vec![(name.to_owned(), url.to_owned(), "built in".to_owned())]
            }
            Fallback::Client(ask) => ask(&self.environment),
        }
    }

    /// The registry of an npm scope or an image host, where it has its own.
    pub(crate) fn qualified(&self, name: &str) -> Option<Arc<Endpoint>> {
        let found = || self.found.lock().expect("no holder panics").get(name).cloned();
        self.given.get(name).cloned().or_else(found).flatten()
    }

    /// Whether this is the origin of an endpoint, and so may be a private address.
    pub(crate) fn is_endpoint_origin(&self, url: &Url) -> bool {
        let found = self.found.lock().expect("no holder panics");
        self.given
            .values()
            .chain(found.values())
            .flatten()
            .any(|endpoint| endpoint.url.origin() == url.origin())
    }

    pub(crate) fn limit(&self, service: &str) -> Limit {
        self.limits.get(service).copied().unwrap_or_default()
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str)
    }
}

fn variable(prefix: &str, name: &str) -> String {
    let name = name.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("{prefix}{name}")
}

fn endpoint(
    name: &str,
    address: &str,
    found_in: &str,
    environment: &BTreeMap<String, String>,
) -> Result<Endpoint> {
    // The address stays out of the message, as it may hold a password.
    let invalid = || {
        Error::Settings(format!(
            "{found_in}: the address of {name} must be an http:// or https:// URL"
        ))
    };
    let mut url =
        Url::parse(address.strip_prefix("sparse+").unwrap_or(address)).map_err(|_| invalid())?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(invalid());
    }
    if url.query().is_some() {
        let why = format!("{found_in}: the address of {name} may not have a query");
        return Err(Error::Settings(format!(
            "{why}; a token goes in {}",
            variable("MCP_PASSPORT_TOKEN_", name)
        )));
    }
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let in_url =
        (!url.username().is_empty() || url.password().is_some()).then(|| Credential::Basic {
            user: decode(url.username()),
            password: decode(url.password().unwrap_or("")),
        });
    url.set_username("").and(url.set_password(None)).map_err(|()| invalid())?;
    url.set_fragment(None);

    let own = variable("MCP_PASSPORT_TOKEN_", name);
    // A config file may have come with a checkout, so it cannot send GitHub's usual token
    // elsewhere.
    let is_from_user =
        ["built in", "--endpoint"].contains(&found_in) || found_in.starts_with(ENDPOINT_PREFIX);
    let usual: &[&str] =
        if name == "github" && is_from_user { &["GITHUB_TOKEN", "GH_TOKEN"] } else { &[] };
    let token = [own.as_str()].iter().chain(usual).find_map(|variable| environment.get(*variable));
    let in_variable = token.map(|token| match token.trim().split_once(':') {
        Some((user, password)) => {
            Credential::Basic { user: user.to_owned(), password: password.to_owned() }
        }
        None => Credential::Bearer(token.trim().to_owned()),
    });
    let credential = in_url.or(in_variable);
    Ok(Endpoint { name: name.to_owned(), url, found_in: found_in.to_owned(), credential })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(flags: &[&str], environment: &[(&str, &str)]) -> Result<Settings> {
        let endpoints = flags.iter().map(|flag| flag.to_string()).collect();
        let environment =
            environment.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        Settings::with_environment(
            Path::new("absent"),
            &Overrides { endpoints, ..Overrides::default() },
            environment,
        )
    }

    #[test]
    fn a_flag_beats_the_environment() {
        let environment = [
            ("MCP_PASSPORT_ENDPOINT_NPM", "http://b.test"),
            ("MCP_PASSPORT_ENDPOINT_GO_INDEX", "http://c.test/i/"),
        ];
        let settings = settings(&["npm=http://a.test"], &environment).unwrap();
        assert_eq!(settings.endpoint("npm").unwrap().base(), "http://a.test");
        assert_eq!(settings.endpoint("go-index").unwrap().base(), "http://c.test/i");
    }

    #[test]
    fn a_private_registry_has_no_public_companions() {
        assert!(settings(&[], &[]).unwrap().endpoint("docker-hub").is_ok());
        let error =
            settings(&["oci=http://a.test"], &[]).unwrap().endpoint("docker-hub").unwrap_err();
        assert!(error.to_string().contains("MCP_PASSPORT_ENDPOINT_DOCKER_HUB"), "{error}");
    }

    #[test]
    fn passwords_reach_no_text() {
        let endpoint =
            settings(&["npm=http://me:canary@a.test"], &[]).unwrap().endpoint("npm").unwrap();
        assert!(endpoint.has_credential() && !format!("{endpoint:?}").contains("canary"));
        for flag in [
            "npm=ftp://me:canary@a.test",
            "http://me:canary@a.test/?a=b",
            "npm=http://a.test/?t=canary",
        ] {
            assert!(!settings(&[flag], &[]).err().unwrap().to_string().contains("canary"));
        }
    }

    #[test]
    fn a_mistyped_name_lists_the_real_ones() {
        assert!(
            settings(&["nmp=http://a.test"], &[])
                .err()
                .unwrap()
                .to_string()
                .contains("npm, npm-replicate")
        );
    }
}
