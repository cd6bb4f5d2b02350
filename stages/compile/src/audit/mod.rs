//! The ecosystem audit: figures gathered a package at a time, then written as Markdown and as one
//! HTML page.

mod render;
mod risks;
mod sections;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use mcp_passport_catalog::words::is_cjk;
use mcp_passport_model::diff::{Class, History, Severity};
use mcp_passport_model::text::{excerpt, names_a_secret};
use mcp_passport_model::{HINTS, Passport, Release, Status};
use mcp_passport_store::snapshot::Manifest;
use mcp_passport_store::{Layout, ShortDigest, Timestamp};
use serde::{Deserialize, Serialize};

use crate::reports;

const MARKDOWN: &str = "ecosystem-audit.md";
const HTML: &str = "ecosystem-audit.html";
const SEVERE_CHANGES: usize = 25;
const NAMES_PER_TOOLSET: usize = 6;

/// What is counted, by label.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Tally {
    Ecosystem,
    Source,
    Outcome,
    Blocker,
    Language,
    Sdk,
    Script,
    Transport,
    Hint,
    Grade,
    Poisoning,
    Secret,
    Drift,
    Flag,
    EffectKnowledge,
    Effect,
    StartupEffect,
    Host,
    Finding,
    AdvisoryCheck,
    Advisory,
}

/// Ordered from the most worth showing: the most severe, then the most recent.
type SevereChange = (Reverse<(Severity, Option<Timestamp>)>, [String; 4]);

#[derive(Default, Serialize, Deserialize)]
pub struct Audit {
    tallies: BTreeMap<Tally, BTreeMap<String, u64>>,
    packages: u64,
    servers: u64,
    hashed_servers: u64,
    servers_with_secrets: u64,
    tools: u64,
    complete_tools: u64,
    /// Of the servers whose whole toolset is known: how many have each number of tools, and of
    /// tokens.
    tool_counts: BTreeMap<u64, u64>,
    token_counts: BTreeMap<u64, u64>,
    /// The first few findings of high risk.
    poisoned: Vec<Vec<String>>,
    release_pairs: u64,
    severe_changes: BTreeSet<SevereChange>,
    /// For each toolset: how many packages have it, its size, and the first names.
    toolsets: HashMap<ShortDigest, (u64, usize, Vec<String>)>,
}

impl Audit {
    fn note(&mut self, tally: Tally, label: &str) {
        *self.tallies.entry(tally).or_default().entry(label.into()).or_default() += 1;
    }

    /// Takes in the figures of the packages that come next.
    pub fn join(&mut self, later: Self) {
        fn add_up<K: Ord>(totals: &mut BTreeMap<K, u64>, counts: BTreeMap<K, u64>) {
            counts.into_iter().for_each(|(key, count)| *totals.entry(key).or_default() += count);
        }
        let Self {
            tallies,
            packages,
            servers,
            hashed_servers,
            servers_with_secrets,
            tools,
            complete_tools,
            tool_counts,
            token_counts,
            poisoned,
            release_pairs,
            severe_changes,
            toolsets,
        } = later;
        for (tally, counts) in tallies {
            add_up(self.tallies.entry(tally).or_default(), counts);
        }
        self.packages += packages;
        self.servers += servers;
        self.hashed_servers += hashed_servers;
        self.servers_with_secrets += servers_with_secrets;
        self.tools += tools;
        self.complete_tools += complete_tools;
        self.release_pairs += release_pairs;
        add_up(&mut self.tool_counts, tool_counts);
        add_up(&mut self.token_counts, token_counts);
        self.poisoned.extend(poisoned);
        self.poisoned.truncate(SEVERE_CHANGES);
        self.severe_changes.extend(severe_changes);
        while self.severe_changes.len() > SEVERE_CHANGES {
            self.severe_changes.pop_last();
        }
        for (hash, (packages, size, names)) in toolsets {
            let known = self.toolsets.entry(hash).or_insert((0, size, Vec::new()));
            known.0 += packages;
            known.2.extend(names);
            known.2.truncate(NAMES_PER_TOOLSET);
        }
    }

    pub fn add(&mut self, passport: &Passport, history: &History) {
        let Some(latest) = passport.latest() else { return };
        self.packages += 1;
        self.note(Tally::Outcome, latest.status.as_str());
        passport.info.sources_merged.iter().for_each(|source| self.note(Tally::Source, source));
        blockers(latest).iter().for_each(|cause| self.note(Tally::Blocker, cause));
        if latest.status.has_lists() {
            self.add_server(passport, latest);
        }
        self.add_history(passport, history);
    }

    fn add_server(&mut self, passport: &Passport, latest: &Release) {
        self.servers += 1;
        self.note(Tally::Ecosystem, &passport.ecosystem);
        self.note(Tally::Language, latest.server.language.as_deref().unwrap_or("not known"));
        self.note(Tally::Sdk, latest.sdk().map_or("none found", |sdk| &sdk.name));
        self.note(Tally::Script, script(latest));
        latest
            .server
            .transports
            .iter()
            .for_each(|transport| self.note(Tally::Transport, transport));
        let secrets: Vec<_> =
            latest.variables().into_keys().filter(|name| names_a_secret(name)).collect();
        self.servers_with_secrets += u64::from(!secrets.is_empty());
        secrets.iter().for_each(|name| self.note(Tally::Secret, name));
        for tool in latest.default_tools() {
            self.tools += 1;
            if tool.finding.complete {
                self.complete_tools += 1;
                let stated: Vec<_> =
                    HINTS.iter().filter(|(hint, _)| tool.hint(hint).is_some()).collect();
                stated.iter().for_each(|(hint, _)| self.note(Tally::Hint, hint));
                if stated.is_empty() {
                    self.note(Tally::Hint, "no hint");
                }
            }
        }
        self.add_grades(passport, latest);
        self.add_risks(passport, latest);
        let Some(hash) = &latest.toolset_contract_hash else { return };
        let size = latest.default_tools().count();
        self.hashed_servers += 1;
        *self.tool_counts.entry(size as u64).or_default() += 1;
        if size > 0 {
            let (packages, _, names) =
                self.toolsets.entry(ShortDigest::of(hash)).or_insert((0, size, Vec::new()));
            *packages += 1;
            names.extend((names.len() < NAMES_PER_TOOLSET).then(|| passport.package_name.clone()));
        }
    }

    fn add_grades(&mut self, passport: &Passport, latest: &Release) {
        let Some(card) = &latest.report_card else { return };
        self.note(Tally::Grade, &card.grade.map_or("not graded".into(), String::from));
        if let Some(tokens) = card.tokens {
            *self.token_counts.entry(tokens).or_default() += 1;
        }
        let rules: BTreeSet<_> = card
            .poisoning
            .iter()
            .map(|found| format!("{} ({})", found.message, found.severity))
            .collect();
        rules.iter().for_each(|rule| self.note(Tally::Poisoning, rule));
        if let Some(found) = card
            .poisoning
            .first()
            .filter(|found| found.severity == "high" && self.poisoned.len() < SEVERE_CHANGES)
        {
            let cells = [
                &passport.package_name,
                &latest.version,
                &found.name,
                &found.rule,
                &found.evidence,
            ];
            self.poisoned.push(cells.map(|cell| excerpt(cell, 120)).into());
        }
    }

    fn add_history(&mut self, passport: &Passport, history: &History) {
        for (previous, release, diff) in history {
            if previous.is_some() {
                self.release_pairs += 1;
                let outcome = match diff.changes.iter().map(|change| change.class).max() {
                    Some(Class::Breaking) => "a breaking change",
                    Some(Class::Additive) => "additive changes at most",
                    Some(Class::Textual) => "textual changes only",
                    Some(Class::Internal) => "internal changes only",
                    None if diff.is_empty() => "no change",
                    None => "no known change, but not fully compared",
                };
                self.note(Tally::Drift, outcome);
            }
            let flags: BTreeSet<_> = diff.changes.iter().flat_map(|change| &change.flags).collect();
            flags
                .into_iter()
                .for_each(|flag| self.note(Tally::Flag, &flag.to_string().replace('_', " ")));
            // Two from each release, so that one rewrite cannot fill the list.
            for change in diff.changes.iter().take(2) {
                let date = release.info.release_date.as_deref().and_then(Timestamp::parse);
                let step = previous
                    .map_or(String::new(), |previous| format!("{} → ", previous.version))
                    + &release.version;
                let flags: Vec<_> =
                    change.flags.iter().map(|flag| flag.to_string().replace('_', " ")).collect();
                let cells = [
                    passport.package_name.clone(),
                    step,
                    excerpt(&change.headline(), 120),
                    flags.join(", "),
                ];
                self.severe_changes.insert((Reverse((change.severity, date)), cells));
                if self.severe_changes.len() > SEVERE_CHANGES {
                    self.severe_changes.pop_last();
                }
            }
        }
    }

    pub fn write(self, layout: &Layout, manifest: &Manifest) -> Result<()> {
        let blocks = self.blocks(manifest);
        let write =
            |name, text: String| reports::write(&layout.reports().join(name), &text, render::TITLE);
        write(MARKDOWN, render::markdown(&blocks))?;
        write(HTML, render::html(&blocks))
    }
}

/// Each distinct cause that keeps a possible server's toolset from being known.
fn blockers(release: &Release) -> BTreeSet<String> {
    if release.toolset_contract_hash.is_some() || release.status == Status::NotAServer {
        return BTreeSet::new();
    }
    let in_tools = release
        .default_tools()
        .flat_map(|tool| &tool.finding.gaps)
        .filter(|gap| mcp_passport_model::contract::depends_on(&gap.path));
    let gaps = release.server.gaps.iter().filter(|gap| gap.overlaps("/tools")).chain(in_tools);
    let mut causes: BTreeSet<_> = gaps.map(|gap| gap.cause.replace('_', " ")).collect();
    if causes.is_empty() {
        causes.insert(if release.info.imported {
            "imported".into()
        } else {
            release.status.as_str().replace('_', " ")
        });
    }
    causes
}

/// The writing system of the tools' descriptions. It tells Chinese, Japanese and Korean apart, but
/// not English from Spanish.
fn script(release: &Release) -> &'static str {
    let letters = || {
        release
            .tools
            .iter()
            .flat_map(|tool| tool.description().chars())
            .filter(|c| c.is_alphabetic())
    };
    let total = letters().count();
    let is_common = |test: fn(char) -> bool, one_in: usize| {
        letters().filter(|c| test(*c)).count() * one_in > total
    };
    match total {
        0 => "no text",
        _ if !is_common(|c| c >= '\u{370}', 10) => "Latin script (English and others)",
        _ if is_common(|c| ('\u{3040}'..='\u{30ff}').contains(&c), 25) => "Japanese",
        _ if is_common(|c| ('\u{ac00}'..='\u{d7af}').contains(&c), 20) => "Korean",
        _ if is_common(is_cjk, 20) => "Chinese",
        _ if is_common(|c| ('\u{400}'..='\u{4ff}').contains(&c), 20) => "Cyrillic script",
        _ => "another script",
    }
}
