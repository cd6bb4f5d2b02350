//! What the registries hold.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value as Json, json};

use crate::archives;

/// 2025-01-01. Each change to the world happens two hours after the one before.
const BEGINNING: i64 = 1_735_689_600;

#[derive(Clone, Debug, Default)]
pub struct Release {
    pub version: String,
    /// The change that published it.
    pub serial: u64,
    pub archive: Vec<u8>,
    /// Served in place of `archive`, whose digest is still the one stated.
    pub substitute: Option<Vec<u8>>,
    pub yanked: Option<String>,
    /// A tree's commit, or the one that an image's label names.
    pub commit: String,
    pub is_attested: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Package {
    pub name: String,
    pub description: String,
    pub uses_sdk: bool,
    pub downloads: u64,
    /// `owner/name` on GitHub.
    pub repository: Option<String>,
    /// What GitHub takes a repository to be written in.
    pub language: Option<&'static str>,
    pub releases: Vec<Release>,
    /// Its last change.
    pub serial: u64,
}

#[derive(Debug, Default)]
pub struct World {
    packages: BTreeMap<String, BTreeMap<String, Package>>,
    pub(crate) serial: u64,
    /// The official registry's rows by `name:version`, each with its last change.
    pub(crate) entries: BTreeMap<String, (Json, u64)>,
    /// Maven's search takes `start` for a page number, as the newer of its two hosts does.
    pub maven_counts_pages: bool,
    /// PyPI answers in HTML only, as simple mirrors do.
    pub pypi_is_plain: bool,
    /// Docker Hub refuses to page past this many results, if that is not 1,000.
    pub hub_search_cap: Option<usize>,
    /// Every repository's releases: a folder of files for each, named `NUMBER_TAG`.
    pub published: Option<PathBuf>,
}

pub(crate) fn time(serial: u64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(BEGINNING + 7200 * serial as i64).unwrap()
}

impl Release {
    pub(crate) fn served(&self) -> Vec<u8> {
        self.substitute.as_ref().unwrap_or(&self.archive).clone()
    }

    pub(crate) fn date(&self) -> String {
        time(self.serial).to_string()
    }
}

impl Package {
    pub(crate) fn release(&self, version: &str) -> Option<&Release> {
        self.releases.iter().find(|release| release.version == version)
    }

    /// Whether a full-text search finds it. A qualifier such as `topic:` is taken for text.
    pub(crate) fn matches(&self, query: &str) -> bool {
        let term = query.rsplit(':').next().unwrap_or(query).trim_matches('*').to_lowercase();
        format!("{} {}", self.name, self.description).to_lowercase().contains(&term)
    }
}

impl World {
    /// Publishes a server whose one tool, `greet`, has this description. A version that exists is
    /// replaced.
    pub fn publish(
        &mut self,
        source: &str,
        name: &str,
        version: &str,
        tool_description: &str,
    ) -> &mut Package {
        self.publish_files(
            source,
            name,
            version,
            &archives::server_files(source, name, version, tool_description),
        )
    }

    pub fn publish_files(
        &mut self,
        source: &str,
        name: &str,
        version: &str,
        files: &[(String, String)],
    ) -> &mut Package {
        let package = self.change(source, name);
        let commit = archives::sha1(format!("{name} {version} {files:?}").as_bytes());
        let archive = archives::pack(source, name, version, &commit, package.serial, files);
        let release = Release {
            version: version.into(),
            serial: package.serial,
            archive,
            commit,
            ..Release::default()
        };
        match package.releases.iter_mut().find(|known| known.version == version) {
            Some(known) => *known = release,
            None => package.releases.push(release),
        }
        package
    }

    /// Publishes an image whose labels name the newest commit of a repository.
    pub fn publish_image(&mut self, name: &str, tag: &str, repository: &str) -> &mut Package {
        let commit = self
            .get("github", repository)
            .and_then(|code| code.releases.last())
            .map(|last| last.commit.clone());
        let image = self.publish_files("docker", name, tag, &[]);
        image.repository = Some(repository.into());
        image.releases.iter_mut().filter(|release| release.version == tag).for_each(|release| {
            release.commit = commit.clone().unwrap_or_default();
        });
        image
    }

    /// Adds or replaces a version in the official registry. `server` is its server.json.
    pub fn register(&mut self, server: Json, status: &str) {
        self.serial += 1;
        let key =
            format!("{}:{}", server["name"].as_str().unwrap(), server["version"].as_str().unwrap());
        let now = time(self.serial).to_string();
        let meta =
            json!({"status": status, "publishedAt": now, "updatedAt": now, "isLatest": true});
        let row =
            json!({"server": server, "_meta": {"io.modelcontextprotocol.registry/official": meta}});
        self.entries.insert(key, (row, self.serial));
    }

    /// A package to alter, made if need be. Feeds report the change.
    pub fn change(&mut self, source: &str, name: &str) -> &mut Package {
        self.serial += 1;
        let fresh = || Package { name: name.into(), uses_sdk: true, ..Package::default() };
        let package = self
            .packages
            .entry(source.into())
            .or_default()
            .entry(name.to_lowercase())
            .or_insert_with(fresh);
        package.serial = self.serial;
        package
    }

    pub fn get(&self, source: &str, name: &str) -> Option<&Package> {
        self.packages
            .get(source)?
            .get(&name.to_lowercase())
            .filter(|package| !package.releases.is_empty())
    }

    /// A source's packages by name, with those that have lost all their releases.
    pub(crate) fn all(&self, source: &str) -> impl Iterator<Item = &Package> {
        self.packages.get(source).into_iter().flat_map(BTreeMap::values)
    }

    pub(crate) fn search(&self, source: &str, query: &str) -> Vec<&Package> {
        self.all(source)
            .filter(|package| !package.releases.is_empty() && package.matches(query))
            .collect()
    }

    /// A few servers in every source, some with two releases, and the official entries that point
    /// to them.
    pub fn with_every_source(servers_per_source: usize) -> Self {
        let mut world = Self::default();
        for index in 0..servers_per_source {
            let repository = format!("acme/tree-{index}-mcp");
            let names = [
                ("npm", format!("@acme/node-{index}-mcp")),
                ("pypi", format!("snake-{index}-mcp")),
                ("cargo", format!("crab-{index}-mcp")),
                ("maven", format!("test.acme:bean-{index}-mcp")),
                ("nuget", format!("Acme.Sharp{index}.Mcp")),
                ("go", format!("acme.test/Gopher/mcp-{index}")),
                ("github", repository.clone()),
            ];
            for (source, name) in &names {
                for minor in 0..=index % 2 {
                    let version = format!(
                        "{}1.{minor}.0",
                        if matches!(*source, "go" | "github") { "v" } else { "" }
                    );
                    let package =
                        world.publish(source, name, &version, &format!("Greets, take {minor}."));
                    package.downloads = 100 * (index as u64 + 1);
                    package.description = "An MCP server".into();
                }
            }
            world.publish_image(&format!("acme/image-{index}-mcp"), "1.0.0", &repository);
            let entry = |name: &str, key: &str, list: Json| json!({"name": format!("test.acme/{name}-{index}"), "version": "1.0.0", "description": "Greets", key: [list]});
            world.register(
                entry("node", "packages", json!({"registryType": "npm", "identifier": names[0].1})),
                "active",
            );
            let remote = json!({"type": "streamable-http", "url": format!("https://remote-{index}.acme.test/mcp")});
            world.register(entry("remote", "remotes", remote), "active");
        }
        world
    }
}
