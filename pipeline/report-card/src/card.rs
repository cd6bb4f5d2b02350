//! The card and its score.

use std::cmp::Reverse;

use mcp_passport_model::Deduction;
use serde::Serialize;
use serde_json::Value;

use crate::poisoning::{Finding, find_poisoning};
use crate::rules::{RULES, Rule, Severity};
use crate::text::name_of;
use crate::{CodeFinding, Effects, Vulnerability, extras, fuzz, lint, overlap, tokens};

const MOST_TOOL_PENALTY: usize = 100;
const MOST_SERVER_PENALTY: usize = 40;
/// What an issue costs, by its severity.
const TOOL_PENALTIES: [usize; 3] = [3, 10, 25];
const SERVER_PENALTIES: [usize; 3] = [1, 5, 10];
const MOST_EXAMPLES: usize = 3;

/// What is graded: definitions as a server sends them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Subject<'a> {
    pub server: &'a str,
    pub tools: &'a [Value],
    pub prompts: &'a [Value],
    pub resources: &'a [Value],
    pub resource_templates: &'a [Value],
    pub instructions: Option<&'a str>,
    pub fuzz: Option<&'a fuzz::Run>,
    /// Why `tools` may not be the whole list. With any reason, findings are given but no score.
    pub unknown: &'a [String],
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Issue {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub fix: &'static str,
    pub tool: Option<String>,
}

impl Rule {
    pub(crate) fn issue(&self, message: impl Into<String>) -> Issue {
        Issue {
            rule: self.id,
            severity: self.severity,
            message: message.into(),
            fix: self.fix,
            tool: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolCard {
    pub name: String,
    pub score: u8,
    pub tokens: usize,
    pub issues: Vec<Issue>,
}

/// The scored issues, by severity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub error: usize,
    pub warning: usize,
    pub info: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Card {
    pub server: String,
    /// From 0 to 100; absent when the tool list is not wholly known.
    pub score: Option<u8>,
    pub grade: Option<char>,
    /// Why there is no score.
    pub unknown: Vec<String>,
    pub counts: Counts,
    pub total_tokens: usize,
    pub token_method: &'static str,
    pub server_issues: Vec<Issue>,
    pub tools: Vec<ToolCard>,
    pub fuzz: fuzz::Run,
    /// Issues of prompts and resources. Not part of the score.
    pub advisories: Vec<Issue>,
    /// The gravest first. Not part of the score.
    pub poisoning: Vec<Finding>,
    /// Leads in the source, the gravest first. Not part of the score.
    pub findings: Vec<CodeFinding>,
    /// Empty unless the source was analysed for them.
    pub effects: Vec<Effects>,
    /// Null if advisories were not checked.
    pub vulnerabilities: Option<Vec<Vulnerability>>,
}

impl Card {
    /// The issues behind the score.
    pub fn scored_issues(&self) -> impl Iterator<Item = &Issue> {
        self.server_issues.iter().chain(self.tools.iter().flat_map(|tool| &tool.issues))
    }

    /// What each rule took off the score, the most first.
    pub(crate) fn deductions(&self) -> Vec<Deduction> {
        let mut deductions = Vec::from_iter(RULES.iter().filter_map(|rule| self.deduction(rule)));
        deductions.sort_by_key(|deduction| Reverse(deduction.points));
        deductions
    }

    fn deduction(&self, rule: &Rule) -> Option<Deduction> {
        let cost =
            |tool: &ToolCard| share_of(rule, &tool.issues, TOOL_PENALTIES, MOST_TOOL_PENALTY);
        let costs = self.tools.iter().map(|tool| (&tool.name, cost(tool)));
        let (names, costs): (Vec<_>, Vec<_>) = costs.filter(|(_, cost)| *cost > 0.0).unzip();
        let of_tools = costs.iter().sum::<f64>() / self.tools.len().max(1) as f64;
        let of_server = share_of(rule, &self.server_issues, SERVER_PENALTIES, MOST_SERVER_PENALTY);
        (of_tools + of_server > 0.0).then(|| Deduction {
            rule: rule.id,
            title: rule.title,
            fix: rule.fix,
            points: (of_tools + of_server).round() as usize,
            tools: names.len(),
            examples: names.into_iter().take(MOST_EXAMPLES).cloned().collect(),
        })
    }
}

/// Runs every rule.
pub fn grade(subject: &Subject) -> Card {
    Card { poisoning: find_poisoning(subject), ..score(subject) }
}

/// Runs every rule but those for poisoning.
pub(crate) fn score(subject: &Subject) -> Card {
    let overlap = overlap::compare(subject.tools);
    let fuzz = subject.fuzz.cloned().unwrap_or_default();
    let tools: Vec<ToolCard> = (subject.tools.iter().enumerate())
        .map(|(index, tool)| tool_card(tool, index, overlap.guidance_issue(index), &fuzz))
        .collect();
    let total_tokens = tools.iter().map(|tool| tool.tokens).sum();
    let is_whole = subject.unknown.is_empty();
    let mut server_issues = if is_whole || !tools.is_empty() {
        lint::server(subject.tools, total_tokens)
    } else {
        Vec::new()
    };
    server_issues.extend(overlap.near_duplicates);
    let score = is_whole.then(|| server_score(&tools, &server_issues));
    let mut card = Card {
        server: subject.server.to_owned(),
        score,
        grade: score.map(letter),
        unknown: subject.unknown.to_vec(),
        counts: Counts::default(),
        total_tokens,
        token_method: tokens::TOKEN_METHOD,
        server_issues,
        tools,
        fuzz,
        advisories: extras::lint(subject),
        poisoning: Vec::new(),
        findings: Vec::new(),
        effects: Vec::new(),
        vulnerabilities: None,
    };
    let count = |severity| card.scored_issues().filter(|issue| issue.severity == severity).count();
    card.counts = Counts {
        error: count(Severity::Error),
        warning: count(Severity::Warning),
        info: count(Severity::Info),
    };
    card
}

fn tool_card(tool: &Value, index: usize, guidance: Option<Issue>, fuzz: &fuzz::Run) -> ToolCard {
    let name = name_of(tool);
    let tokens = tokens::tool_tokens(tool);
    let mut issues = lint::tool(tool, tokens);
    issues.extend(guidance);
    issues.extend(name.into_iter().flat_map(|name| fuzz.issues(name)));
    for issue in &mut issues {
        issue.tool = name.map(str::to_owned);
    }
    ToolCard {
        name: name.map_or_else(|| format!("<unnamed #{}>", index + 1), str::to_owned),
        score: 100 - penalty(&issues, TOOL_PENALTIES).min(MOST_TOOL_PENALTY) as u8,
        tokens,
        issues,
    }
}

fn penalty<'a>(issues: impl IntoIterator<Item = &'a Issue>, by_severity: [usize; 3]) -> usize {
    issues.into_iter().map(|issue| by_severity[issue.severity as usize]).sum()
}

/// One rule's part of a penalty that stops at `most`.
fn share_of(rule: &Rule, issues: &[Issue], by_severity: [usize; 3], most: usize) -> f64 {
    let own = penalty(issues.iter().filter(|issue| issue.rule == rule.id), by_severity);
    let all = penalty(issues, by_severity);
    (own * all.min(most)) as f64 / all.max(1) as f64
}

fn server_score(tools: &[ToolCard], issues: &[Issue]) -> u8 {
    if tools.is_empty() {
        return 0;
    }
    let mean = tools.iter().map(|tool| f64::from(tool.score)).sum::<f64>() / tools.len() as f64;
    (mean - penalty(issues, SERVER_PENALTIES).min(MOST_SERVER_PENALTY) as f64)
        .round_ties_even()
        .max(0.0) as u8
}

fn letter(score: u8) -> char {
    match score {
        90.. => 'A',
        80.. => 'B',
        70.. => 'C',
        60.. => 'D',
        _ => 'F',
    }
}
