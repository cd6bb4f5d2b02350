//! A project's MSBuild properties and items. Conditions are judged for a release build.

use std::collections::BTreeMap;

use roxmltree::Node;

use crate::{Folder, xml};

/// Of each, the nearest comes before a project.
pub const SHARED_SETTINGS: [&str; 2] = ["Directory.Build.props", "Directory.Packages.props"];
/// A property that doubles itself stops growing here.
const LONGEST_VALUE: usize = 4096;

#[derive(Default)]
pub struct Project {
    properties: BTreeMap<String, Expansion>,
    items: Vec<Item>,
}

#[derive(Clone, Default)]
struct Expansion {
    text: String,
    /// It uses a property that no file sets, which a tool or the environment may.
    has_holes: bool,
}

pub struct Item {
    kind: String,
    conditions: Vec<String>,
    written: BTreeMap<String, String>,
}

impl Item {
    /// An attribute or child, without its properties expanded.
    pub fn written(&self, key: &str) -> Option<&str> {
        self.written.get(key).map(String::as_str)
    }
}

/// A file's name without its folders and its extension.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl Project {
    /// Fails only if the project's own file cannot be read.
    pub fn read(folder: Folder, file: &str) -> Result<Self, String> {
        let mut project = Project::default();
        project.set("Configuration", "Release");
        project.set("MSBuildProjectName", stem(file));
        for name in SHARED_SETTINGS {
            let nearest = folder.outwards().find(|outer| outer.has(name));
            nearest.and_then(|outer| outer.parsed(name, |text| project.add(text)).ok());
        }
        folder.parsed(file, |text| project.add(text))?;
        Ok(project)
    }

    fn add(&mut self, text: &str) -> Result<(), Box<dyn std::error::Error>> {
        xml::with_root(text, |root| {
            root.attribute("Sdk").into_iter().for_each(|sdk| self.set("Sdk", sdk));
            let members = root.children().flat_map(|group| group.children());
            members.filter(Node::is_element).for_each(|element| self.add_element(element));
        })
    }

    /// Properties are set in order. Items wait until all of them are.
    fn add_element(&mut self, element: Node) {
        let name = element.tag_name().name();
        let mut conditions = element.ancestors().filter_map(|node| node.attribute("Condition"));
        if !element.parent().is_some_and(|group| group.has_tag_name("PropertyGroup")) {
            let attributes = element.attributes().map(|it| (it.name(), it.value()));
            let children = element.children().map(|it| (it.tag_name().name(), xml::text_of(it)));
            let written = attributes.chain(children).map(|(key, value)| (key.into(), value.into()));
            let conditions = conditions.map(str::to_owned).collect();
            self.items.push(Item { kind: name.to_owned(), conditions, written: written.collect() });
        } else if conditions.all(|condition| self.holds(condition)) {
            self.set(name, xml::text_of(element));
        }
    }

    fn set(&mut self, name: &str, written: &str) {
        self.properties.insert(name.to_owned(), self.expand(written));
    }

    /// What is not a comparison is taken to hold.
    fn holds(&self, condition: &str) -> bool {
        let compares = |test: &str| {
            let test = test.replace(['\'', ' ', '(', ')'], "").replace("|anycpu", "|");
            match (test.split_once("=="), test.split_once("!=")) {
                (Some((left, right)), _) => left == right,
                (_, Some((left, right))) => left != right,
                _ => true,
            }
        };
        let condition = self.expand(condition).text.to_lowercase();
        condition.split(" or ").any(|tests| tests.split(" and ").all(compares))
    }

    fn expand(&self, written: &str) -> Expansion {
        let mut pieces = written.split("$(");
        let mut whole =
            Expansion { text: pieces.next().unwrap_or("").to_owned(), has_holes: false };
        for (name, rest) in pieces.filter_map(|piece| piece.split_once(')')) {
            whole.has_holes |= self.properties.get(name).is_none_or(|part| part.has_holes);
            if whole.text.len() < LONGEST_VALUE {
                whole.text.extend([self.get(name), rest]);
            }
        }
        whole
    }

    /// A property as MSBuild sees it: what is not set is empty.
    pub fn get(&self, name: &str) -> &str {
        self.properties.get(name).map_or("", |value| &value.text)
    }

    /// A property that the files spell out in full.
    pub fn stated(&self, name: &str) -> Option<&str> {
        let value = self.properties.get(name).filter(|it| !it.has_holes && !it.text.is_empty());
        value.map(|value| value.text.as_str())
    }

    /// The name that other projects ask for it by.
    pub fn id(&self) -> &str {
        self.stated("PackageId").unwrap_or(self.get("MSBuildProjectName"))
    }

    /// The items of a kind that have this key, each with its value.
    pub fn items(&self, kind: &str, key: &str) -> Vec<(String, &Item)> {
        let applies = |item: &&Item| item.conditions.iter().all(|it| self.holds(it));
        let items = self.items.iter().filter(|item| item.kind == kind).filter(applies);
        items.filter_map(|item| Some((self.expand(item.written(key)?).text, item))).collect()
    }

    /// Each library with its version, or with the empty text.
    pub fn packages(&self) -> impl Iterator<Item = (String, String)> {
        let central = self.items("PackageVersion", "Include");
        self.items("PackageReference", "Include").into_iter().map(move |(name, item)| {
            let laid_down = central.iter().rfind(|(other, _)| other.eq_ignore_ascii_case(&name));
            let own = item.written("VersionOverride").or(item.written("Version"));
            let written = own.or(laid_down.and_then(|(_, item)| item.written("Version")));
            let version = self.expand(written.unwrap_or_default());
            (name, if version.has_holes { String::new() } else { version.text })
        })
    }
}
