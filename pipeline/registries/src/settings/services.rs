//! The services that have an address setting.

use super::clients::{Environment, Found};
use crate::Source;

pub struct Service {
    pub name: &'static str,
    /// `None` for one that lists no packages.
    pub source: Option<Source>,
    pub purpose: &'static str,
    aliases: &'static [&'static str],
    pub(super) fallback: Fallback,
    /// Requests a second.
    pub(crate) rate: f64,
    pub(crate) concurrency: usize,
    /// Each machine has its rate to itself, so shards do not share it.
    pub(crate) is_paced_by_address: bool,
    /// It needs no address, as another service tells it one.
    pub(crate) is_implied: bool,
}

pub(super) enum Fallback {
    None,
    BuiltIn(&'static str),
    Client(fn(&Environment) -> Vec<Found>),
}

impl Service {
    /// Every source's services.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        Source::ALL.into_iter().flat_map(|source| source.profile().services).chain([&crate::OSV])
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|service| service.name == name)
    }

    pub(crate) const fn new(name: &'static str, source: Source, purpose: &'static str) -> Self {
        Self { source: Some(source), ..Self::apart(name, purpose) }
    }

    pub(crate) const fn apart(name: &'static str, purpose: &'static str) -> Self {
        Self {
            name,
            source: None,
            purpose,
            aliases: &[],
            fallback: Fallback::None,
            rate: 1.0,
            concurrency: 1,
            is_paced_by_address: false,
            is_implied: false,
        }
    }

    pub(crate) const fn paced(self, rate: f64, concurrency: usize) -> Self {
        Self { rate, concurrency, ..self }
    }

    pub(crate) const fn by_address(self) -> Self {
        Self { is_paced_by_address: true, ..self }
    }

    pub(crate) const fn implied(self) -> Self {
        Self { is_implied: true, ..self }
    }

    pub(crate) const fn built_in(self, url: &'static str) -> Self {
        Self { fallback: Fallback::BuiltIn(url), ..self }
    }

    /// Unless an address is given, the ecosystem's own client is asked for one.
    pub(crate) const fn found_by(self, client: fn(&Environment) -> Vec<Found>) -> Self {
        Self { fallback: Fallback::Client(client), ..self }
    }

    pub(crate) const fn also_named(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }
}

/// An endpoint's name however it was typed. `npm:@scope` and `docker:HOST` name further registries.
pub(super) fn canonical_name(typed: &str) -> Result<String, String> {
    let typed = typed.trim().to_ascii_lowercase();
    let (name, qualifier) =
        typed.split_once(':').map_or((typed.as_str(), None), |(name, rest)| (name, Some(rest)));
    let name = name.replace('_', "-");
    let service = Service::all()
        .find(|service| service.name == name || service.aliases.contains(&name.as_str()));
    match (service.map(|service| service.name), qualifier) {
        (Some(name), None) => Ok(name.to_owned()),
        (Some(name @ ("npm" | "docker")), Some(qualifier)) => Ok(format!("{name}:{qualifier}")),
        _ => {
            let names: Vec<_> = Service::all().map(|service| service.name).collect();
            Err(format!("no endpoint is named {name:?}; the names are {}", names.join(", ")))
        }
    }
}
