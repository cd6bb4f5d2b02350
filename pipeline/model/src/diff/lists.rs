//! Pairs the tools, prompts and resources of two releases by name.

use std::collections::BTreeMap;

use super::definition::Comparison;
use super::{Change, Class, Diff, Kind, Subject};
use crate::{Finding, Json, Release, Tool};

pub struct Item<'a> {
    name: &'a str,
    /// Absent in a folded release.
    definition: Option<std::borrow::Cow<'a, Json>>,
    contract_hash: Option<&'a str>,
    finding: &'a Finding,
}

impl Item<'_> {
    fn is_certain(&self) -> bool {
        let evidence = &self.finding.evidence;
        (evidence.is_strong() || evidence.method == "imported")
            && !self.finding.gaps.iter().any(|gap| gap.path.is_empty())
    }

    fn shown(&self) -> Json {
        self.definition
            .as_deref()
            .cloned()
            .unwrap_or_else(|| serde_json::json!({ "name": self.name }))
    }
}

pub fn tools(release: &Release) -> Vec<Item<'_>> {
    let definitions =
        release.tools.iter().map(|tool: &Tool| Some(std::borrow::Cow::Borrowed(&*tool.definition)));
    let items = release.tool_summaries().zip(definitions.chain(std::iter::repeat(None)));
    items
        .map(|((name, _, contract_hash, finding), definition)| Item {
            name,
            definition,
            contract_hash,
            finding,
        })
        .collect()
}

fn whole_item<'a>(name: &'a str, definition: Json, finding: &'a Finding) -> Item<'a> {
    Item {
        name,
        definition: Some(std::borrow::Cow::Owned(definition)),
        contract_hash: None,
        finding,
    }
}

pub fn prompts(release: &Release) -> Vec<Item<'_>> {
    release
        .prompts
        .iter()
        .map(|prompt| whole_item(&prompt.name, prompt.whole(), &prompt.finding))
        .collect()
}

pub fn resources(release: &Release) -> Vec<Item<'_>> {
    release
        .resources
        .iter()
        .map(|item| whole_item(&item.uri_template, item.whole(), &item.finding))
        .collect()
}

pub struct Lists<'a> {
    pub old: &'a Release,
    pub new: &'a Release,
    /// Both come from source, so both can tell of items behind a switch.
    pub are_analysed: bool,
}

impl<'a> Lists<'a> {
    pub fn compare(
        &self,
        subject: Subject,
        paths: &[&str],
        items: fn(&'a Release) -> Vec<Item<'a>>,
        diff: &mut Diff,
    ) {
        let mut by_name: BTreeMap<&str, [Vec<Item>; 2]> = BTreeMap::new();
        for (side, release) in [self.old, self.new].into_iter().enumerate() {
            items(release)
                .into_iter()
                .for_each(|item| by_name.entry(item.name).or_default()[side].push(item));
        }
        let knows =
            [self.old, self.new].map(|release| paths.iter().all(|path| release.knows(path)));
        if knows != [true; 2] && (subject == Subject::Tool || !by_name.is_empty()) {
            diff.not_compared
                .push(format!("which {subject}s there are: a list is not known in full"));
        }
        for (name, sides) in by_name {
            let [(old, old_others), (mut new, new_others)] = sides.map(main_and_others);
            if self.are_analysed && (knows[0] || !old.is_empty()) {
                for other in &new_others {
                    compare_other(subject, other, [&old, &old_others], diff);
                }
            }
            // Where a name is listed twice, equal definitions pair up first.
            for (at, item) in old.iter().enumerate().take(new.len()) {
                if let Some(offset) =
                    new[at..].iter().position(|other| item.definition == other.definition)
                {
                    new.swap(at, at + offset);
                }
            }
            for at in 0..old.len().max(new.len()) {
                let pair = [old.get(at), new.get(at)];
                if pair.iter().flatten().all(|item| item.is_certain()) {
                    self.compare_pair(subject, pair, knows, diff);
                } else {
                    diff.not_compared.push(weak_evidence(subject, name));
                }
            }
        }
    }

    fn compare_pair(
        &self,
        subject: Subject,
        pair: [Option<&Item>; 2],
        [old_knows, new_knows]: [bool; 2],
        diff: &mut Diff,
    ) {
        let counts = |item: &Item| self.are_analysed || item.finding.conditional.is_none();
        let mut note = |item: &Item, kind, class, values| {
            diff.changes.push(Change::new(subject, item.name, kind, class, values))
        };
        match pair {
            [None, Some(new)] if old_knows && counts(new) => {
                note(new, Kind::Added, Class::Additive, (Json::Null, new.shown()))
            }
            [Some(old), None] if new_knows && counts(old) => {
                note(old, Kind::Removed, Class::Breaking, (old.shown(), Json::Null))
            }
            [Some(old), Some(new)] => {
                let guards = (old.finding.conditional.clone(), new.finding.conditional.clone());
                if self.are_analysed && guards.0.is_some() != guards.1.is_some() {
                    let class = if guards.1.is_some() { Class::Breaking } else { Class::Additive };
                    note(new, Kind::Guard, class, (guards.0.into(), guards.1.into()));
                }
                compare_definitions(subject, old, new, diff);
            }
            _ => {}
        }
    }
}

/// Of the items of one name, the default ones count first. Failing those, the first behind a switch
/// stands for the name.
fn main_and_others(items: Vec<Item>) -> (Vec<Item>, Vec<Item>) {
    let (mut main, mut others): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| item.finding.conditional.is_none());
    if main.is_empty() && !others.is_empty() {
        main.push(others.remove(0));
    }
    (main, others)
}

/// Compares a further definition behind a switch with the old one that it most likely comes from.
fn compare_other(subject: Subject, new: &Item, [main, others]: [&[Item]; 2], diff: &mut Diff) {
    let is_equal = |old: &&Item| match old.definition.as_ref().zip(new.definition.as_ref()) {
        Some((before, after)) => before == after,
        None => old.contract_hash == new.contract_hash,
    };
    let has_its_guard = |old: &&Item| old.finding.conditional == new.finding.conditional;
    let all = || main.iter().chain(others);
    match all().find(is_equal).or_else(|| all().find(has_its_guard)).or(main.first()) {
        Some(old) if old.is_certain() && new.is_certain() => {
            compare_definitions(subject, old, new, diff)
        }
        None if new.is_certain() => {
            let values = (Json::Null, new.shown());
            diff.changes.push(Change::new(subject, new.name, Kind::Added, Class::Additive, values));
        }
        _ => diff.not_compared.push(weak_evidence(subject, new.name)),
    }
}

fn weak_evidence(subject: Subject, name: &str) -> String {
    format!("the {subject} {name}: the evidence for it is weak")
}

fn compare_definitions(subject: Subject, old: &Item, new: &Item, diff: &mut Diff) {
    let gaps: Vec<_> = old.finding.gaps.iter().chain(&new.finding.gaps).collect();
    if let Some((before, after)) = old.definition.as_deref().zip(new.definition.as_deref()) {
        diff.changes.extend(Comparison::run(subject, new.name, [before, after], &gaps));
    } else if let Some((before, after)) =
        old.contract_hash.zip(new.contract_hash).filter(|(a, b)| a != b)
    {
        let values = (before.into(), after.into());
        diff.changes.push(Change::new(subject, new.name, Kind::Field, Class::Textual, values));
        diff.not_compared
            .push(format!("the fields of the tool {}: only its hash is at hand", new.name));
    }
    if let Some(gap) = gaps.first() {
        diff.not_compared
            .push(format!("{} of the {subject} {}: {}", gap.path, new.name, gap.reason));
    }
}
