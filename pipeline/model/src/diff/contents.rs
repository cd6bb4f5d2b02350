//! What a release is made of: its dependencies and its files.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Change, Class, Diff, Flag, Kind, Severity, Subject};
use crate::{Json, Release};

const REPOSITORY_MARKS: [&str; 6] = ["://", "git@", "github:", "gitlab:", "bitbucket:", "gist:"];

pub fn compare_dependencies(old: &Release, new: &Release, diff: &mut Diff) {
    let [before, after] = [old, new].map(|release| &release.info.dependencies);
    for name in BTreeSet::from_iter(before.keys().chain(after.keys())) {
        let [old, new] = [before, after].map(|side| side.get(name).map(|range| range.trim()));
        if old == new {
            continue;
        }
        let shown =
            |range: Option<&str>| json!(range.map(|it| if it.is_empty() { "*" } else { it }));
        let values = (shown(old), shown(new));
        let mut change =
            Change::new(Subject::Package, name, Kind::Dependency, Class::Internal, values);
        if new.is_some_and(is_an_address) {
            change.flag(Flag::UrlDependency, Severity::High);
        }
        diff.changes.push(change);
    }
}

/// npm takes `owner/repository` from GitHub.
fn is_an_address(range: &str) -> bool {
    let is_shorthand = range.starts_with(|c: char| c.is_ascii_alphanumeric())
        && range.split('#').next().is_some_and(|it| it.contains('/') && !it.contains([':', ' ']));
    is_shorthand || REPOSITORY_MARKS.iter().any(|mark| range.contains(mark))
}

/// Adds the files that differ, less those that hold an item whose change is already in `diff`.
pub fn compare_files(old: &Release, new: &Release, diff: &mut Diff) {
    let [before, after] = [old, new].map(|release| &release.info);
    if before.files.is_empty() || after.files.is_empty() {
        if before.artifact_digest != after.artifact_digest {
            diff.caveats.push("the files of one side are not recorded".into());
        }
        return;
    }
    let mut files = before.files.changes_to(&after.files);
    if files.is_empty() && old.server.analyzed_with == new.server.analyzed_with {
        // What could not be followed is the same on both sides.
        diff.caveats.clear();
    }
    let changed = BTreeSet::from_iter(diff.changes.iter().map(|it| (it.subject, &*it.name)));
    let tools = new.tool_summaries().map(|(name, .., finding)| (Subject::Tool, name, finding));
    let prompts = new.prompts.iter().map(|it| (Subject::Prompt, &*it.name, &it.finding));
    let resources =
        new.resources.iter().map(|it| (Subject::Resource, &*it.uri_template, &it.finding));
    let items = tools.chain(prompts).chain(resources);
    let explained = items.filter(|(subject, name, _)| changed.contains(&(*subject, name)));
    let explained = BTreeSet::from_iter(explained.filter_map(|(.., it)| it.evidence.file.as_ref()));
    files.changed.retain(|path| !explained.contains(path));
    if !files.is_empty() {
        let values = (Json::Null, json!(files));
        diff.changes.push(Change::new(Subject::Package, "", Kind::Files, Class::Internal, values));
    }
}
