//! Looking a package up by what people call it.

use anyhow::{Result, bail};
use mcp_passport_model::{Passport, Purl, Release};

use crate::Catalog;
use crate::index::Space;

/// A passport, and the release that was asked for.
#[derive(Clone, Debug)]
pub struct Found {
    pub passport: Passport,
    release: usize,
    /// A version was named; otherwise the release is the latest.
    pub is_pinned: bool,
}

impl Found {
    pub fn release(&self) -> &Release {
        &self.passport.versions[self.release]
    }
}

/// A name without the differences of case and separator that people overlook.
pub(crate) fn folded(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', '.'], "-")
}

impl Catalog {
    /// The passport with this purl, whatever its version.
    pub fn by_purl(&self, purl: &Purl) -> Result<Option<Passport>> {
        let is_it = |passport: &Passport| {
            passport.purl.parse::<Purl>().is_ok_and(|own| own.package() == purl.package())
        };
        Ok(self.under(&purl.package())?.into_iter().find(is_it))
    }

    /// The passports that go by a purl or a name: exactly if any does, else loosely, else as an
    /// alias.
    pub fn named(&self, name: &str) -> Result<Vec<Passport>> {
        if name.starts_with("pkg:") {
            return Ok(Vec::from_iter(self.by_purl(&name.parse()?)?));
        }
        let loose = folded(name);
        let closeness = |passport: &Passport| {
            let is_alias = passport.info.aliases.iter().any(|alias| folded(alias) == loose);
            [passport.package_name == name, folded(&passport.package_name) == loose, is_alias]
                .iter()
                .position(|is| *is)
        };
        let mut passports = self.under(&loose)?;
        let closest = passports.iter().filter_map(closeness).min();
        passports.retain(|passport| closest.is_some() && closeness(passport) == closest);
        // A folder may hold one package twice, under two file names.
        passports.sort_by(|a, b| (&a.purl, b.versions.len()).cmp(&(&b.purl, a.versions.len())));
        passports.dedup_by(|a, b| a.purl == b.purl);
        Ok(passports)
    }

    /// One release, from `NAME`, `NAME@VERSION`, `NAME==VERSION` or a purl. The error says what
    /// there is instead.
    pub fn find(&self, reference: &str) -> Result<Found> {
        let (name, version) = if reference.starts_with("pkg:") {
            (reference, reference.parse::<Purl>()?.version)
        } else {
            let split = reference
                .split_once("==")
                .or_else(|| reference.rsplit_once('@'))
                .filter(|(name, _)| !name.is_empty());
            split.map_or((reference, None), |(name, version)| (name, Some(version.to_owned())))
        };
        let mut passports = self.named(name)?;
        if passports.len() > 1 {
            let purls: Vec<_> =
                passports.iter().take(20).map(|passport| passport.purl.as_str()).collect();
            bail!("{name} names several packages; give one of {}", purls.join(", "));
        }
        let Some(passport) = passports.pop() else {
            let near: Vec<_> =
                self.search(name, 3)?.into_iter().map(|hit| hit.package_name).collect();
            bail!(
                "{name} is not in the catalog{}",
                if near.is_empty() {
                    String::new()
                } else {
                    format!("; the nearest are {}", near.join(", "))
                }
            );
        };
        let version = version.filter(|version| version != "latest");
        let wanted =
            version.as_ref().map(|version| passport.info.dist_tags.get(version).unwrap_or(version));
        let wanted = wanted.or(passport.latest().map(|latest| &latest.version));
        let Some(release) = wanted.and_then(|wanted| passport.position(wanted)) else {
            let known: Vec<_> =
                passport.versions.iter().take(10).map(|release| release.version.as_str()).collect();
            bail!(
                "the catalog has no release {} of {name}; its newest are {}",
                version.unwrap_or_default(),
                known.join(", ")
            );
        };
        Ok(Found { passport, release, is_pinned: version.is_some() })
    }

    fn under(&self, key: &str) -> Result<Vec<Passport>> {
        self.postings(Space::Name, key)?
            .into_iter()
            .map(|posting| self.passport(posting.package()))
            .collect()
    }
}
