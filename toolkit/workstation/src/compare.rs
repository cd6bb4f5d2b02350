//! What differs between the servers of a baseline or lock and those found now.

use std::collections::BTreeMap;

use mcp_passport_model::diff::{self, Change};
use mcp_passport_model::{Json, Release};
use mcp_passport_probe::Secrets;
use mcp_passport_report_card::Lists;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::coverage::Absence;
use crate::discover::file_name;
use crate::folders::Reach;
use crate::redact::{self, Published};
use crate::{Coverage, Shown};

pub(crate) const NEEDS_A_PROBE: &str =
    "its live lists, which need a probe that succeeds (--probe-live)";

pub const MAY_HIDE_TOOLS: &str =
    "the tools that its source does not tell, which need a probe (--probe-live)";

/// A keyed digest of each part of an entry that is withheld.
pub type Digests = BTreeMap<String, String>;

/// The parts of [`Digests`] that hold one digest for each folder, with spaces between them.
pub(crate) const FOLDERS: &str = "folders";
pub(crate) const FOLDERS_ABOVE: &str = "folders_above";

/// One server, as a baseline or a lock keeps it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub shown: Shown,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub digests: Digests,
    /// The version that it gave when it was probed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub live_version: Option<String>,
    /// What it listed, if it was probed and every list was read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub live: Option<Lists>,
    /// What its source says, from the catalog or the disk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<Release>,
    /// What was masked in `live`.
    #[serde(skip)]
    pub secrets: Secrets,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "drift", rename_all = "snake_case")]
pub enum Difference {
    ServerAdded,
    ServerRemoved,
    /// `old` and `new` are equal when the change lies in what is withheld.
    Config {
        field: &'static str,
        old: Json,
        new: Json,
    },
    /// An argument names a folder that holds the one that was recorded.
    FolderWidened {
        to: &'static str,
    },
    Version {
        old: String,
        new: String,
    },
    Contract(Change),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Drift {
    pub server: String,
    #[serde(flatten)]
    pub difference: Difference,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub changes: Vec<Drift>,
    /// What could not be checked.
    pub not_compared: Vec<String>,
    /// Recorded servers that this scan was not asked to look for.
    pub out_of_scope: Vec<String>,
    /// The servers that run another version than they did.
    #[serde(skip)]
    pub upgrades: Vec<Upgrade>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Upgrade {
    pub old: Record,
    pub new: Record,
    /// The old and the new one.
    pub versions: [String; 2],
}

impl Upgrade {
    fn between(old: &Record, new: &Record) -> Option<Self> {
        let name = |record: &Record| {
            record.shown.package.as_ref().map(|it| (it.ecosystem.clone(), it.name.clone()))
        };
        let known = |record: &Record| {
            let pin = record.shown.package.clone().filter(|package| package.pinned);
            let resolved = record.release.as_ref().map(|release| release.version.clone());
            resolved.or_else(|| pin?.version)
        };
        let written = |record: &Record| record.shown.package.as_ref()?.version.clone();
        let differ = |pair: &(String, String)| pair.0 != pair.1;
        let live = old.live_version.clone().zip(new.live_version.clone());
        let versions = match known(old).zip(known(new)) {
            Some(versions) if differ(&versions) => versions,
            Some(_) => live.filter(differ)?,
            None if old.shown.package == new.shown.package => live.filter(differ)?,
            None => {
                let either = |it| known(it).or_else(|| written(it)).unwrap_or("latest".into());
                Some((either(old), either(new))).filter(differ)?
            }
        };
        let upgrade = || Self { old: old.clone(), new: new.clone(), versions: versions.into() };
        (name(old) == name(new)).then(upgrade)
    }
}

/// Who wrote the records that are compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Ourselves,
    /// It knows a server by its file's name and its own, and keeps fewer fields.
    McpFingerprints,
}

type Likeness = fn(&Record, &Record) -> bool;

impl Author {
    /// Ways to tell that two records are of one server, the surest first. An id alone would not do:
    /// where several servers share a name, their numbers depend on what else was scanned.
    fn likenesses(self) -> Vec<Likeness> {
        fn same_name(old: &Record, new: &Record) -> bool {
            (&old.shown.client, &old.shown.name) == (&new.shown.client, &new.shown.name)
        }
        fn same_place(old: &Record, new: &Record) -> bool {
            same_name(old, new)
                && (&old.shown.project, &old.shown.config_source)
                    == (&new.shown.project, &new.shown.config_source)
        }
        fn same_file_name(old: &Record, new: &Record) -> bool {
            old.shown.name == new.shown.name
                && old.shown.client == file_name(&new.shown.config_source)
        }
        fn same_digests(old: &Record, new: &Record) -> bool {
            // What lies above a folder depends on where the project is.
            let mut parts = old.digests.iter().filter(|(part, _)| *part != FOLDERS_ABOVE);
            parts.all(|(part, digest)| new.digests.get(part) == Some(digest))
        }
        match self {
            Self::Ourselves => vec![
                |old, new| same_place(old, new) && same_digests(old, new),
                same_place,
                |old, new| old.shown.id == new.shown.id && old.shown.scope == new.shown.scope,
                |old, new| same_name(old, new) && old.shown.scope == new.shown.scope,
            ],
            Self::McpFingerprints => {
                vec![|old, new| same_file_name(old, new) && same_digests(old, new), same_file_name]
            }
        }
    }
}

pub fn compare(old: &[Record], new: &[Record], coverage: &Coverage, author: Author) -> Comparison {
    let mut unseen = Vec::from_iter(new);
    let mut pairs = Vec::from_iter(old.iter().map(|before| (before, None)));
    for is_alike in author.likenesses() {
        for (before, after) in pairs.iter_mut().filter(|(_, after)| after.is_none()) {
            *after =
                unseen.iter().position(|other| is_alike(before, other)).map(|at| unseen.remove(at));
        }
    }
    let mut comparison = Comparison::default();
    for (before, after) in pairs {
        match (after, author) {
            (Some(after), _) => comparison.server(before, after, author),
            (None, Author::Ourselves) => {
                comparison.absent(&before.shown.id, coverage.absence(&before.shown))
            }
            (None, _) => comparison
                .absent(&before.shown.id, coverage.absence_from_file(&before.shown.client)),
        }
    }
    unseen.iter().for_each(|after| comparison.note(&after.shown.id, Difference::ServerAdded));
    comparison
}

impl Comparison {
    fn note(&mut self, server: &str, difference: Difference) {
        self.changes.push(Drift { server: server.to_owned(), difference });
    }

    fn skip(&mut self, server: &str, what: &str) {
        self.not_compared.push(format!("{server}: {what}"));
    }

    fn absent(&mut self, id: &str, absence: Absence) {
        match absence {
            Absence::Removed => self.note(id, Difference::ServerRemoved),
            Absence::Unreadable => {
                self.skip(id, "it was not found, but a config could not be read in full")
            }
            Absence::OtherFolder => {
                self.skip(id, "it was not found, but may belong to a folder that was not scanned")
            }
            Absence::NotLookedFor => self.out_of_scope.push(id.to_owned()),
        }
    }

    fn server(&mut self, old: &Record, new: &Record, author: Author) {
        let id = &new.shown.id;
        if author == Author::McpFingerprints
            && old.shown.command.is_none()
            && old.shown.url.is_none()
        {
            return self.skip(id, "the baseline has neither its command nor its URL");
        }
        for (field, before, after) in fields(&old.shown, &new.shown) {
            let is_recorded =
                author == Author::Ourselves || !matches!(field, "transport" | "enabled");
            let hides_a_change =
                old.digests.get(field).zip(new.digests.get(field)).is_some_and(|(a, b)| a != b);
            let widened = widening(old, new).filter(|_| field == "args");
            let is_explained = widened.is_some() && before == after;
            if (is_recorded && before != after || hides_a_change) && !is_explained {
                self.note(id, Difference::Config { field, old: before, new: after });
            }
            widened.into_iter().for_each(|to| self.note(id, Difference::FolderWidened { to }));
        }
        self.upgrades.extend(Upgrade::between(old, new));
        match (&old.live, &new.live) {
            (Some(before), Some(after)) => {
                self.versions(id, old.live_version.as_deref(), new.live_version.as_deref());
                // An earlier record may hold what is masked now, and must not print it.
                let mut before = json!(before);
                new.secrets.mask_json(&mut before);
                return self.contracts(id, &Release::live(&before), &after.to_release());
            }
            (Some(_), None) if new.shown.enabled => self.skip(id, NEEDS_A_PROBE),
            (None, Some(_)) => self.skip(id, "its live lists, which were not recorded"),
            _ => {}
        }
        match (&old.release, &new.release) {
            (Some(before), Some(after)) if are_the_same(before, after) => {
                let may_hide_tools = after.status.has_lists() && after.may_hide_tools();
                if may_hide_tools && new.shown.enabled && old.live.is_none() && new.live.is_none() {
                    self.skip(id, MAY_HIDE_TOOLS);
                }
            }
            (Some(before), Some(after)) => {
                if old.shown.package == new.shown.package {
                    self.versions(id, Some(&before.version), Some(&after.version));
                }
                self.contracts(id, before, after);
            }
            (Some(_), None) if old.live.is_none() => {
                self.skip(id, "its tools, as no passport is at hand now")
            }
            _ => {}
        }
    }

    fn versions(&mut self, id: &str, old: Option<&str>, new: Option<&str>) {
        if let Some((old, new)) = old.zip(new).filter(|(old, new)| old != new) {
            self.note(id, Difference::Version { old: old.into(), new: new.into() });
        }
    }

    fn contracts(&mut self, id: &str, old: &Release, new: &Release) {
        let found = diff::releases(old, new);
        found.changes.into_iter().for_each(|change| self.note(id, Difference::Contract(change)));
        found.not_compared.iter().for_each(|what| self.skip(id, what));
    }
}

/// What a folder argument has been widened to, in words.
fn widening(old: &Record, new: &Record) -> Option<&'static str> {
    let widest = new.shown.widest_folder?;
    let holds_an_old_one = || {
        let (above, now) = old.digests.get(FOLDERS_ABOVE).zip(new.digests.get(FOLDERS))?;
        Some(now.split(' ').any(|folder| above.contains(folder)))
    };
    let args_differ = old.digests.get("args").zip(new.digests.get("args")).map(|(a, b)| a != b);
    match old.shown.widest_folder {
        Some(before) if widest.is_wider_than(before) => Some(widest.in_words()),
        _ if args_differ? && holds_an_old_one()? => Some(Reach::Elsewhere.in_words()),
        _ => None,
    }
}

/// The same bytes with the same dependencies serve the same, whatever a later analyzer makes of
/// them.
fn are_the_same(old: &Release, new: &Release) -> bool {
    let has_same_bytes =
        old.info.artifact_digest.is_some() && old.info.artifact_digest == new.info.artifact_digest;
    has_same_bytes && diff::moved_dependencies(old, new).is_empty() || json!(old) == json!(new)
}

/// Each field with its old and new value.
fn fields(old: &Shown, new: &Shown) -> impl Iterator<Item = (&'static str, Json, Json)> {
    // How much of a URL is shown depends on the catalog at hand.
    let is_cut =
        [old, new].iter().any(|shown| shown.url.as_ref().is_some_and(|url| url.contains('*')));
    let cut = |url: &str| if is_cut { redact::url(url, Published::Nothing) } else { url.into() };
    let after = new.url.as_deref().map(cut);
    let is_same_url =
        old.url.is_some() && old.url == after.as_deref().and_then(redact::url_as_first_recorded);
    let before = if is_same_url { after.clone() } else { old.url.as_deref().map(cut) };
    let values = |shown: &Shown, url: Option<String>| {
        [
            ("command", json!(shown.command)),
            ("package", json!(shown.package.as_ref().map(ToString::to_string))),
            ("args", json!(shown.args.len())),
            ("env", json!(Vec::from_iter(shown.env.keys()))),
            ("url", json!(url)),
            ("headers", json!(shown.headers.len())),
            ("transport", json!(shown.transport)),
            ("enabled", json!(shown.enabled)),
            ("name", json!(shown.name)),
            ("other_settings", Json::Null),
        ]
    };
    values(old, before)
        .into_iter()
        .zip(values(new, after))
        .map(|((field, before), (_, after))| (field, before, after))
}

impl Difference {
    /// On one line, unescaped.
    pub fn headline(&self) -> String {
        let text = |value: &Json| match value {
            Json::Null => "none".to_owned(),
            Json::String(text) => text.clone(),
            other => other.to_string(),
        };
        match self {
            Self::ServerAdded => "server added".to_owned(),
            Self::ServerRemoved => "server removed".to_owned(),
            Self::Config { field, old, new } if old == new => {
                format!("{} changed in a value that is withheld", field.replace('_', " "))
            }
            Self::Config { field, old: Json::Number(old), new } => {
                format!("the number of {field} changed from {old} to {new}")
            }
            Self::Config { field, old, new } => {
                format!("{field} changed from {} to {}", text(old), text(new))
            }
            Self::FolderWidened { to } => format!("a folder argument was widened to {to}"),
            Self::Version { old, new } => format!("version changed from {old} to {new}"),
            Self::Contract(change) => change.headline(),
        }
    }
}
