//! What a source says of itself, and the look-ups that go by it.

use std::fmt;
use std::str::FromStr;

use super::{Registry, Source};
use crate::Service;

pub(crate) struct Profile {
    /// Its name in `--source`, which is also the name of its main endpoint.
    pub name: &'static str,
    /// The purl type of its packages.
    pub ecosystem: &'static str,
    /// Other names that `--source` takes for it.
    pub aliases: &'static [&'static str],
    pub services: &'static [Service],
    /// The one spelling of a package's name, or `None` if no package can have it.
    pub package_name: fn(&str) -> Option<String>,
    pub registry: &'static dyn Registry,
}

impl Source {
    /// Its name in `--source`, which is also the name of its main endpoint.
    pub fn name(self) -> &'static str {
        self.profile().name
    }

    /// The purl type of its packages.
    pub fn ecosystem(self) -> &'static str {
        self.profile().ecosystem
    }

    /// The endpoints without which part of it is not covered.
    pub fn needed_endpoints(self) -> impl Iterator<Item = &'static str> {
        self.profile().services.iter().filter(|it| !it.is_implied).map(|service| service.name)
    }

    pub(crate) fn registry(self) -> &'static dyn Registry {
        self.profile().registry
    }
}

impl FromStr for Source {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let typed = text.trim().to_ascii_lowercase();
        let is_named = |source: &Self| {
            let Profile { name, ecosystem, aliases, .. } = *source.profile();
            [name, ecosystem].iter().chain(aliases).any(|known| *known == typed)
        };
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            format!(
                "no source is named {text:?}; the sources are {}",
                Self::ALL.map(Self::name).join(", ")
            )
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_agrees_with_its_row() {
        for source in Source::ALL {
            let profile = source.profile();
            assert_eq!(serde_json::json!(source), profile.name);
            assert_eq!(profile.services[0].name, profile.name);
            assert!(
                profile.services.iter().all(|service| service.source == Some(source)),
                "{source}"
            );
            for name in [profile.name, profile.ecosystem].iter().chain(profile.aliases) {
                assert_eq!(name.parse(), Ok(source));
            }
        }
    }
}
