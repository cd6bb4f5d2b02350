//! What a module's Maven and Gradle files declare.

pub mod gradle;

use std::collections::BTreeMap;

use crate::xml::{Document, Element};

const MOST_EXPANSIONS: usize = 8;

/// The sum of some build files. Of two that set a property, the one that was added first counts.
#[derive(Default)]
pub struct Build {
    pub artifacts: Vec<Artifact>,
    /// The modules that a POM lists.
    pub listed_modules: Vec<String>,
    /// The sibling projects that a Gradle script uses, without their group.
    pub used_projects: Vec<String>,
    properties: BTreeMap<String, String>,
}

pub struct Artifact {
    /// `group:artifact`.
    pub name: String,
    /// As written, so it may name a property.
    pub version: String,
    /// False for a parent, a plugin's library, or a version that is only laid down.
    pub is_used: bool,
}

impl Build {
    pub fn add_pom(&mut self, pom: &Document) {
        for key in ["groupId", "version"] {
            self.set(&format!("project.{key}"), &inherited(pom, key).unwrap_or_default());
        }
        for (name, value) in pom.elements("/properties").flat_map(Element::children) {
            self.set(name, value);
        }
        let modules = pom.elements("/modules").flat_map(Element::children);
        self.listed_modules.extend(modules.map(|(_, name)| name.to_owned()));
        let group = inherited(pom, "groupId").unwrap_or_default();
        for element in pom.elements("/dependency").chain(pom.elements("/parent")) {
            let part = |key| element.get(key).unwrap_or_default();
            let version = match part("scope").as_str() {
                "test" => continue,
                "system" => format!("file:{}", part("systemPath")),
                _ => part("version"),
            };
            let group = part("groupId").replace("${project.groupId}", &group);
            let group = self.expanded(&group).unwrap_or(&group);
            let name = format!("{group}:{}", part("artifactId"));
            let is_used = element.path == "/dependencies/dependency";
            self.artifacts.push(Artifact { name, version, is_used });
        }
    }

    /// Adds the `//DEPS` lines of a program that JBang runs.
    pub fn add_program(&mut self, source: &str) {
        let lines = source.lines().filter_map(|line| line.trim().strip_prefix("//DEPS "));
        for (name, version) in
            lines.flat_map(str::split_whitespace).filter_map(|it| it.rsplit_once(':'))
        {
            self.add_artifact(name, version, true);
        }
    }

    pub fn add_artifact(&mut self, name: &str, version: &str, is_used: bool) {
        let (name, version) = (name.to_owned(), version.to_owned());
        self.artifacts.push(Artifact { name, version, is_used });
    }

    fn set(&mut self, name: &str, value: &str) {
        self.properties.entry(name.to_owned()).or_insert_with(|| value.to_owned());
    }

    fn property(&self, name: &str) -> Option<&str> {
        // A version catalog's names are written with dots in a script.
        let own = name.trim_start_matches("libs.versions.").trim_start_matches("project.");
        let own = own.trim_end_matches(".get()");
        let spellings = [name, own, &own.replace('.', "-")];
        spellings.iter().find_map(|name| self.properties.get(*name)).map(String::as_str)
    }

    /// The value, or that of the property which it names.
    pub fn expanded<'a>(&'a self, written: &'a str) -> Option<&'a str> {
        let mut value = written;
        for _ in 0..MOST_EXPANSIONS {
            let Some(name) = value.strip_prefix('$') else { return Some(value) };
            value = self.property(name.trim_matches(['{', '}']))?;
        }
        None
    }

    /// The first version that is given for an artifact of this name.
    pub fn version_of(&self, name: &str) -> Option<&str> {
        let named = self.artifacts.iter().filter(|artifact| artifact.name == name);
        named.filter_map(|artifact| self.expanded(&artifact.version)).find(|it| !it.is_empty())
    }
}

/// A coordinate of a POM, or else of its parent.
pub fn inherited(pom: &Document, key: &str) -> Option<String> {
    pom.get(&format!("/{key}")).or_else(|| pom.get(&format!("/parent/{key}")))
}
