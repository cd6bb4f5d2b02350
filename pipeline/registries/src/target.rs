//! A package that was asked for by its purl, and the choice of a release.

use std::str::FromStr;

use mcp_passport_model::{Purl, version};

use crate::sources::github;
use crate::{Package, PackageId, Release, Source};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub id: PackageId,
    /// A version, a tag such as `latest`, or a commit.
    pub version: Option<String>,
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let purl: Purl = text.parse().map_err(|error| format!("{error}"))?;
        let source: Source = purl.ecosystem.parse()?;
        let qualifiers = text
            .split('#')
            .next()
            .and_then(|text| text.split_once('?'))
            .map_or("", |(_, rest)| rest);
        let registry = url::form_urlencoded::parse(qualifiers.as_bytes())
            .find(|(key, _)| key == "repository_url");
        let name = match (source, registry) {
            (Source::Docker, Some((_, host))) => {
                format!("{}/{}", host.trim_start_matches("https://"), purl.name)
            }
            // Dropping it would fetch another registry's package of the same name.
            (_, Some(_)) => {
                return Err(format!(
                    "give the registry as --endpoint {source}=URL, not as repository_url"
                ));
            }
            // A folder of a repository is fetched with the repository.
            (Source::Github, None) => purl.name.split('/').take(2).collect::<Vec<_>>().join("/"),
            (_, None) => purl.name,
        };
        let id = PackageId::new(source, &name)
            .ok_or_else(|| format!("{name:?} is not a name that {source} can have"))?;
        Ok(Self { id, version: purl.version })
    }
}

impl Package {
    /// The release that a version, tag or commit names.
    pub fn release_named(&self, source: Source, wanted: &str) -> Option<Release> {
        let wanted = self.tags.get(wanted).map_or(wanted, String::as_str);
        let find = |is_it: &dyn Fn(&Release) -> bool| {
            self.releases.iter().find(|release| is_it(release)).cloned()
        };
        let versions = self.releases.iter().map(|release| release.version.as_str());
        mcp_passport_model::version::position(source.ecosystem(), versions, wanted)
            .map(|at| self.releases[at].clone())
            .or_else(|| find(&|release| release.digests.iter().any(|digest| digest == wanted)))
            .or_else(|| {
                (source == Source::Github && github::is_commit(wanted))
                    .then(|| github::release_at(wanted, wanted))
            })
    }

    /// The releases from the most useful to the least: the one that an unpinned install gets, then
    /// newest first.
    pub fn by_usefulness(&self, source: Source) -> Vec<&Release> {
        let mut releases: Vec<_> = self.releases.iter().collect();
        releases.sort_by_cached_key(|release| {
            let key = version::sort_key(source.ecosystem(), &release.version);
            let is_latest = self.tags.get("latest") == Some(&release.version);
            std::cmp::Reverse((is_latest, release.withdrawal.is_none(), !key.is_prerelease(), key))
        });
        releases
    }

    /// The highest release that meets a requirement, a stable one if there is any.
    /// A repository's tree is asked for by its commit or version, and takes that as its own.
    pub fn release_for(&self, source: Source, requirement: &str) -> Option<Release> {
        if source == Source::Github {
            let release = self
                .release_named(source, requirement)
                .filter(|_| !self.tags.contains_key(requirement))?;
            return Some(Release { version: requirement.to_owned(), ..release });
        }
        let fits = |release: &&Release| {
            release.url.is_some()
                && version::satisfies(source.ecosystem(), &release.version, requirement)
        };
        self.releases
            .iter()
            .filter(fits)
            .max_by_key(|release| {
                let key = version::sort_key(source.ecosystem(), &release.version);
                (!key.is_prerelease(), key)
            })
            .cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_purls_registry_is_never_dropped() {
        let target: Target = "pkg:docker/acme/tool@1.0?repository_url=ghcr.io".parse().unwrap();
        assert_eq!(
            (target.id.name.as_str(), target.version.as_deref()),
            ("ghcr.io/acme/tool", Some("1.0"))
        );
        assert!(
            "pkg:npm/tool?repository_url=a.test"
                .parse::<Target>()
                .unwrap_err()
                .contains("--endpoint npm=")
        );
    }
}
