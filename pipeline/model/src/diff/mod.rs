//! What changed between two releases, field by field. Only what is known on both sides is compared.

mod contents;
mod definition;
mod effects;
mod history;
mod lists;
mod schema;
mod servers;
mod wording;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::names_a_secret;
use crate::{FileChanges, Json, Release, docstring, version};
use lists::{Lists, prompts, resources, tools};

pub use wording::{Piece, word_diff};

macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($(#[$variant_doc])* $variant),* }

        /// As in JSON.
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(serde_json::json!(self).as_str().unwrap_or_default())
            }
        }
    };
}

named_enum!(Subject { Tool, Prompt, Resource, Instructions, Package, Startup });
named_enum!(
    /// What a change means for callers that worked before.
    Class {
        /// Behind the definitions: effects, code, dependencies and files.
        Internal,
        Textual,
        Additive,
        Breaking,
    }
);
named_enum!(Severity { Low, Medium, High, Critical });
named_enum!(Kind {
    Added,
    Removed,
    Description,
    Title,
    Hint,
    ParameterAdded,
    ParameterRemoved,
    Required,
    Type,
    Enum,
    Default,
    /// Any other keyword of a schema.
    Constraint,
    /// Another spelling of the same schema, as a new SDK gives.
    Spelling,
    /// An item went behind a switch, or came out.
    Guard,
    /// Any other field of a definition.
    Field,
    Variable,
    InstallScript,
    /// The archive's bytes, under one version.
    Content,
    /// Something that a call or the start-up can newly do, or no longer does.
    Effect,
    Finding,
    /// The code that a call can reach.
    Code,
    Dependency,
    Files,
});
named_enum!(
    /// What a supply-chain review should look at.
    Flag {
        GainsInstructions,
        InvisibleCharacters,
        HintFlipped,
        NewParameter,
        NewSecret,
        InstallScript,
        BreakingInPatch,
        SameVersion,
        NewEffect,
        NewHost,
        NewProgram,
        NewAddress,
        SecretSent,
        NewFinding,
        /// The old release may have had the effect in code that was not followed.
        PartlyKnownBefore,
        NoLongerFollowed,
        UrlDependency,
    }
);

impl Flag {
    /// Whether the evidence for it is in the new text itself.
    pub fn is_about_text(self) -> bool {
        matches!(self, Self::GainsInstructions | Self::InvisibleCharacters)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The command or file of the server, if that is not the package's main one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    pub subject: Subject,
    /// The item's name or URI, a variable's name, or an install hook.
    pub name: String,
    /// A JSON pointer into the definition.
    pub path: String,
    pub kind: Kind,
    pub class: Class,
    pub severity: Severity,
    pub flags: Vec<Flag>,
    /// Null if there was nothing.
    pub old: Json,
    pub new: Json,
    /// Where a new effect or finding is, as `FILE:LINE`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Change {
    fn new(
        subject: Subject,
        name: &str,
        kind: Kind,
        class: Class,
        (old, new): (Json, Json),
    ) -> Self {
        let severity = if class == Class::Breaking { Severity::Medium } else { Severity::Low };
        Self {
            server: None,
            subject,
            name: name.into(),
            path: String::new(),
            kind,
            class,
            severity,
            flags: Vec::new(),
            old,
            new,
            source: None,
        }
    }

    /// What changed and where, such as `tool search: description at
    /// /inputSchema/properties/q/description`.
    pub fn headline(&self) -> String {
        let kind = self.kind.to_string().replace('_', " ");
        let is_implied = self.path.is_empty() || self.path[1..] == kind;
        let place = if is_implied { String::new() } else { format!(" at {}", self.path) };
        let kind = match (self.kind, self.old.as_str(), self.new.as_str()) {
            (Kind::Effect | Kind::Finding, _, Some(what)) => format!("new {kind}: {what}"),
            (Kind::Effect | Kind::Finding, Some(what), _) => format!("{kind} gone: {what}"),
            _ => kind,
        };
        let what: String = match self.subject {
            Subject::Instructions => "instructions".into(),
            Subject::Startup => format!("start-up: {kind}"),
            Subject::Package => format!("{kind} {}", self.name).trim_end().into(),
            subject => format!("{subject} {}: {kind}{place}", self.name),
        };
        self.server.iter().fold(what, |what, server| format!("{what} in {server}"))
    }

    /// The old and the new value as text to compare, where the headline does not say it all.
    pub fn texts(&self) -> [String; 2] {
        let is_summary = matches!(self.kind, Kind::Added | Kind::Removed)
            && !self.flags.iter().any(|flag| flag.is_about_text());
        [&self.old, &self.new].map(|value| {
            match (self.kind, if is_summary { &value["description"] } else { value }) {
                (Kind::Effect | Kind::Finding | Kind::Code, _) | (_, Json::Null) => String::new(),
                (Kind::Files, files) => {
                    FileChanges::deserialize(files).unwrap_or_default().in_words()
                }
                (_, Json::String(text)) => text.clone(),
                (_, value) => value.to_string(),
            }
        })
    }

    fn flag(&mut self, flag: Flag, severity: Severity) {
        if !self.flags.contains(&flag) {
            self.flags.push(flag);
        }
        self.severity = self.severity.max(severity);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diff {
    /// The most severe first.
    pub changes: Vec<Change>,
    /// What could not be compared, in words. With nothing here and no changes, the releases serve
    /// the same.
    pub not_compared: Vec<String>,
    /// Where the releases may do something else without a change to show it, in words.
    #[serde(default)]
    pub caveats: Vec<String>,
}

impl Diff {
    /// Whether the releases are known not to differ.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.not_compared.is_empty() && self.caveats.is_empty()
    }

    pub fn severity(&self) -> Option<Severity> {
        self.changes.iter().map(|change| change.severity).max()
    }
}

/// Each release of a package, newest first, between the one that it is compared with and what
/// changed.
pub type History<'a> = Vec<(Option<&'a Release>, &'a Release, Diff)>;

/// Compares two releases of one package. Either may also be a live listing, whose version is empty.
pub fn releases(old: &Release, new: &Release) -> Diff {
    let mut diff = Diff::default();
    compare_manifests(old, new, &mut diff);
    match obstacle(old, new) {
        Some(reason) => diff.not_compared.push(reason),
        None => {
            compare_servers(old, new, &mut diff);
            compare_effects(old, new, &mut diff);
        }
    }
    if was_read(old) && was_read(new) {
        contents::compare_dependencies(old, new, &mut diff);
        contents::compare_files(old, new, &mut diff);
    }
    let is_same_version = !old.version.is_empty()
        && old.version != version::UNVERSIONED
        && old.version == new.version;
    for change in &mut diff.changes {
        if change.class != Class::Internal {
            wording::review(change);
        } else if change.severity < Severity::High {
            // An edited tree keeps its version, and another archive is a change of its own.
            continue;
        }
        if is_same_version {
            change.flag(
                Flag::SameVersion,
                if change.kind == Kind::Content { Severity::High } else { Severity::Critical },
            );
        } else if change.class == Class::Breaking
            && version::is_patch_step(&old.version, &new.version)
        {
            change.flag(Flag::BreakingInPatch, Severity::High);
        }
    }
    diff.changes.sort_by_key(|change| std::cmp::Reverse(change.severity));
    diff
}

/// The changes that a release made to the one before it, and any sign that it was itself replaced.
pub fn history_entry(previous: Option<&Release>, release: &Release) -> Diff {
    let mut diff = previous.map(|previous| releases(previous, release)).unwrap_or_default();
    for digest in &release.info.other_digests {
        let values = (digest.as_str().into(), release.info.artifact_digest.clone().into());
        let mut change = Change::new(Subject::Package, "", Kind::Content, Class::Textual, values);
        change.flag(Flag::SameVersion, Severity::Critical);
        diff.changes.insert(0, change);
    }
    diff
}

/// Whether what two releases serve can be compared at all.
pub fn are_comparable(old: &Release, new: &Release) -> bool {
    obstacle(old, new).is_none()
}

/// Why a difference in what two releases serve might be ours and not theirs.
fn obstacle(old: &Release, new: &Release) -> Option<String> {
    let analyzers = old.server.analyzer_version.zip(new.server.analyzer_version);
    if let Some((side, release)) =
        [("old", old), ("new", new)].into_iter().find(|(_, release)| !release.status.has_lists())
    {
        Some(format!("everything served: the {side} side is {}", release.status))
    } else if old.is_second_hand() != new.is_second_hand() {
        Some("everything served: one side was imported from another tool's passport".into())
    } else if analyzers.is_some_and(|(old, new)| are_different_builds(old, new)) {
        // Where two analyzers agree, neither hides a change.
        let mut trial = Diff::default();
        compare_servers(old, new, &mut trial);
        let first = trial.changes.first()?.headline();
        Some(format!(
            "everything served: the two sides differ ({first}), and were read by different \
             versions of the analyzer"
        ))
    } else {
        None
    }
}

/// Of nine digits, the first names the front end, so one build has several versions. A shorter
/// version stands for all languages.
fn are_different_builds(old: u32, new: u32) -> bool {
    let front_ends = [old, new].map(|version| version / 100_000_000);
    old != new && (front_ends[0] == front_ends[1] || front_ends.contains(&0))
}

/// The dependencies that `new` was worked out with, in the place of others that `old` was. With
/// any, the same archive may serve something else.
pub fn moved_dependencies<'a>(old: &Release, new: &'a Release) -> Vec<&'a str> {
    let before = &old.server.analyzed_with;
    let after = &new.server.analyzed_with;
    let has_left = before.iter().any(|dependency| !after.contains(dependency));
    let arrived = after.iter().filter(|dependency| has_left && !before.contains(dependency));
    arrived.map(String::as_str).collect()
}

fn was_read(release: &Release) -> bool {
    release.info.artifact_digest.is_some() && release.server.analyzer_version.is_some()
}

fn compare_effects(old: &Release, new: &Release, diff: &mut Diff) {
    let Some(analyzers) = old.server.analyzer_version.zip(new.server.analyzer_version) else {
        return;
    };
    match (old.has_effects(), new.has_effects()) {
        (false, false) => diff.caveats.push("the effects of neither side are known".into()),
        (true, true) if !are_different_builds(analyzers.0, analyzers.1) => {
            effects::compare(old, new, diff)
        }
        (true, true) => {
            let mut trial = Diff::default();
            effects::compare(old, new, &mut trial);
            let first = trial.changes.iter().find(|change| change.kind != Kind::Code);
            diff.not_compared.extend(first.map(|change| {
                format!(
                    "effects: the two sides differ ({}), and were read by different versions of \
                     the analyzer",
                    change.headline()
                )
            }));
            diff.caveats.extend(trial.caveats);
        }
        _ => diff.not_compared.push("effects: one side was analysed without them".into()),
    }
}

fn compare_manifests(old: &Release, new: &Release, diff: &mut Diff) {
    let before = &old.info;
    let after = &new.info;
    if was_read(old) && was_read(new) {
        for (hook, command) in
            after.install_scripts.iter().filter(|(k, v)| before.install_scripts.get(*k) != Some(v))
        {
            let values =
                (before.install_scripts.get(hook).cloned().into(), command.as_str().into());
            let mut change =
                Change::new(Subject::Package, hook, Kind::InstallScript, Class::Additive, values);
            change.flag(Flag::InstallScript, Severity::High);
            diff.changes.push(change);
        }
    }
    let is_archive = !matches!(before.artifact_kind.as_deref(), None | Some("tree" | "script"));
    if is_archive
        && (&old.version, &before.artifact_kind) == (&new.version, &after.artifact_kind)
        && before.artifact_digest != after.artifact_digest
    {
        let values = (before.artifact_digest.clone().into(), after.artifact_digest.clone().into());
        diff.changes.push(Change::new(Subject::Package, "", Kind::Content, Class::Textual, values));
    }
}

fn compare_servers(old: &Release, new: &Release, diff: &mut Diff) {
    let are_analysed =
        old.server.analyzer_version.is_some() && new.server.analyzer_version.is_some();
    let lists = Lists { old, new, are_analysed };
    lists.compare(Subject::Tool, &["/tools"], tools, diff);
    if are_analysed && !(old.knows_switches() && new.knows_switches()) {
        diff.not_compared.push("what other settings bring: not all of it is known".into());
    }
    lists.compare(Subject::Prompt, &["/prompts"], prompts, diff);
    lists.compare(Subject::Resource, &["/resources", "/resourceTemplates"], resources, diff);

    let texts = [old, new]
        .map(|release| release.server.instructions.as_deref().filter(|text| !text.is_empty()));
    let [before, after] = texts.map(Option::unwrap_or_default);
    let differ = !docstring::are_the_same(before, after);
    if differ && old.knows("/instructions") && new.knows("/instructions") {
        let values = (texts[0].into(), texts[1].into());
        diff.changes.push(Change::new(
            Subject::Instructions,
            "",
            Kind::Description,
            Class::Textual,
            values,
        ));
    } else if [old, new].iter().any(|release| release.knows("/instructions")) && differ {
        diff.not_compared.push("the instructions: one side does not have them in full".into());
    }
    // Evaluation that stopped short may have missed variables too.
    if are_analysed && old.knows("/tools") {
        compare_variables(old, new, diff);
    }
    if are_analysed {
        servers::compare_others(old, new, diff);
    }
}

fn compare_variables(old: &Release, new: &Release, diff: &mut Diff) {
    let before = old.variables();
    let need = |required: bool| Json::from(if required { "required" } else { "optional" });
    for (name, required) in new.variables() {
        let was_required = before.get(name).copied();
        let is_new_secret = was_required.is_none() && names_a_secret(name);
        if is_new_secret || (required && was_required != Some(true)) {
            let class = if required { Class::Breaking } else { Class::Additive };
            let mut change = Change::new(
                Subject::Package,
                name,
                Kind::Variable,
                class,
                (was_required.map(need).into(), need(required)),
            );
            if is_new_secret {
                change.flag(Flag::NewSecret, Severity::High);
            }
            diff.changes.push(change);
        }
    }
}
