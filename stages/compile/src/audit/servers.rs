//! Counts a package: how far it was read, and what its latest release is and offers.

use mcp_passport_catalog::words::is_cjk;
use mcp_passport_model::contract::depends_on;
use mcp_passport_model::{HINTS, Passport, Release, Starts, Status, Tool};
use mcp_passport_store::ShortDigest;

use super::blocks::{Span, spaced};
use super::tally::Base;
use super::{Audit, MOST_ROWS, Tally};
use crate::site::address;

pub const NOT_KNOWN: &str = "not known";
pub const NOT_READ: &str = "may be servers, but were not read";
pub const NO_SERVERS: &str = "no servers";
pub const WHOLE: &str = "with the whole toolset known";
pub const STARTS: [&str; 3] = ["starts", "does not start", NOT_KNOWN];
pub const GRADES: [&str; 6] = ["A", "B", "C", "D", "F", "not graded"];
pub const DEFINITIONS: [&str; 2] = ["known in full", "known in part, or not confirmed"];
pub const POISONED: &str = "with a poisoning finding of high risk";
/// The greatest number in each bar but the last.
pub const SIZES: [u64; 6] = [0, 5, 10, 20, 40, 100];
pub const TOKENS: [u64; 4] = [500, 2_000, 10_000, 50_000];
const NO_HINT: &str = "no hint";

impl Audit {
    pub(super) fn add_package(&mut self, passport: &Passport) {
        let unknown = Release::unknown(Status::Pending, "");
        let latest = passport.latest().unwrap_or(&unknown);
        self.note(Tally::Total, Base::Packages.label());
        self.note(Tally::Outcome, &spaced(latest.status));
        passport.info.sources_merged.iter().for_each(|source| self.note(Tally::Source, source));
        blockers(latest).iter().for_each(|cause| self.note(Tally::Blocker, cause));
        match latest.status {
            Status::NotAServer => self.note(Tally::Total, NO_SERVERS),
            status if status.has_lists() => self.add_server(passport, latest),
            _ => self.note(Tally::Total, NOT_READ),
        }
    }

    fn add_server(&mut self, passport: &Passport, latest: &Release) {
        let server = &latest.server;
        self.note(Tally::Total, Base::Servers.label());
        self.note(Tally::Registry, &passport.ecosystem);
        self.note(Tally::Language, server.language.as_deref().unwrap_or(NOT_KNOWN));
        self.note(Tally::Sdk, latest.sdk().map_or("none found", |sdk| &sdk.name));
        self.note(Tally::Script, script(latest));
        server.transports.iter().for_each(|transport| self.note(Tally::Transport, transport));
        let [yes, no, unknown] = STARTS;
        let starts = match server.fresh_install.as_ref().map(|install| install.starts) {
            Some(Starts::Yes) => yes,
            Some(Starts::No) => no,
            Some(Starts::Unknown) | None => unknown,
        };
        self.note(Tally::Start, starts);
        latest.default_tools().for_each(|tool| self.add_tool(tool));
        self.add_toolset(latest);
        self.add_card(passport, latest);
        self.add_risks(passport, latest);
    }

    fn add_tool(&mut self, tool: &Tool) {
        self.note(Tally::Total, Base::Tools.label());
        self.note(Tally::Definition, DEFINITIONS[usize::from(!tool.finding.complete)]);
        let stated = HINTS.iter().filter_map(|(hint, _)| Some(hint_label(hint, tool.hint(hint)?)));
        let stated = Vec::from_iter(stated);
        stated.iter().for_each(|label| self.note(Tally::Hint, label));
        if stated.is_empty() {
            let finding = &tool.finding;
            let has_gap = finding.gaps.iter().any(|gap| gap.overlaps("/annotations"));
            let is_known = finding.evidence.is_strong() && !has_gap;
            self.note(Tally::Hint, if is_known { NO_HINT } else { NOT_KNOWN });
        }
    }

    fn add_toolset(&mut self, latest: &Release) {
        let Some(hash) = &latest.toolset_contract_hash else {
            return self.note(Tally::Size, NOT_KNOWN);
        };
        let size = latest.default_tools().count() as u64;
        self.note(Tally::Headline, WHOLE);
        self.note(Tally::Size, &range_of(size, &SIZES));
        *self.tool_counts.entry(size).or_default() += 1;
        if size > 0 {
            self.toolsets.entry(ShortDigest::of(hash)).or_default().push(self.packages);
        }
    }

    fn add_card(&mut self, passport: &Passport, latest: &Release) {
        let card = latest.report_card.clone().unwrap_or_default();
        let [.., not_graded] = GRADES;
        self.note(Tally::Grade, &card.grade.map_or(not_graded.into(), String::from));
        self.note(Tally::Tokens, &card.tokens.map_or(NOT_KNOWN.into(), |it| range_of(it, &TOKENS)));
        card.tokens.into_iter().for_each(|it| *self.token_counts.entry(it).or_default() += 1);
        for found in &card.poisoning {
            self.note(Tally::Poisoning, &format!("{} ({})", found.message, found.severity));
        }
        let Some(found) = card.poisoning.first().filter(|it| it.severity == "high") else { return };
        self.note(Tally::Headline, POISONED);
        if self.poisoned.len() < MOST_ROWS {
            let package = Span::cut(&passport.package_name).to(address::findings(&passport.purl));
            let rule = format!("{} {}", found.rule, found.message);
            let cells = [&found.name, &rule, &found.evidence].map(|cell| Span::cut(cell));
            self.poisoned.push([package].into_iter().chain(cells).collect());
        }
    }
}

fn hint_label(hint: &str, value: bool) -> String {
    format!("{hint}: {value}")
}

pub fn hint_labels() -> impl Iterator<Item = String> {
    let stated = HINTS.iter().flat_map(|(hint, _)| [true, false].map(|it| hint_label(hint, it)));
    stated.chain([NO_HINT, NOT_KNOWN].map(String::from))
}

/// One label up to each bound, one beyond the last, and one for a number that is not known.
pub fn ranges(bounds: &[u64]) -> impl Iterator<Item = String> {
    let beyond = bounds.last().map(|last| last + 1);
    let labels = bounds.iter().copied().chain(beyond).map(|number| range_of(number, bounds));
    labels.chain([NOT_KNOWN.into()])
}

fn range_of(number: u64, bounds: &[u64]) -> String {
    let (lower, rest) = bounds.split_at(bounds.partition_point(|bound| *bound < number));
    let start = lower.last().map_or(0, |bound| bound + 1);
    match rest.first() {
        None => format!("{start} or more"),
        Some(end) if *end == start => end.to_string(),
        Some(end) => format!("{start} to {end}"),
    }
}

/// What keeps a possible server's toolset from being known.
fn blockers(release: &Release) -> Vec<String> {
    if release.toolset_contract_hash.is_some() || release.status == Status::NotAServer {
        return Vec::new();
    }
    let in_tools = release.default_tools().flat_map(|tool| &tool.finding.gaps);
    let in_tools = in_tools.filter(|gap| depends_on(&gap.path));
    let gaps = release.server.gaps.iter().filter(|gap| gap.overlaps("/tools")).chain(in_tools);
    let causes = Vec::from_iter(gaps.map(|gap| in_words(&gap.cause)));
    match causes.is_empty() {
        true if release.info.imported => vec!["imported, and not read from source".into()],
        true => vec![spaced(release.status)],
        false => causes,
    }
}

fn in_words(cause: &str) -> String {
    let words = match cause {
        "machine_state" => "depends on the machine or the clock",
        "configuration" | "switch" => "depends on the user's settings",
        "run_time_input" | "remote_server" => "depends on another program or the network",
        "unmodelled_library" => "a library that was not followed",
        "unmodelled_feature" => "a language feature that was not followed",
        "syntax" => "source that cannot be parsed",
        "error" => "start-up stops with an error",
        "limit" => "too much work to follow",
        "unreached" => "no start was found that serves it",
        "order" => "depends on the order of tasks",
        other => other,
    };
    spaced(words)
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
