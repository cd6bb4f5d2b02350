//! Grading a release from its passport, without starting it.

use mcp_passport_model::{Gap, Grades, Passport, Poisoning, Release};
use serde_json::{Value, json};

use crate::{Card, Finding, Lists, Subject, card, conduct, find_poisoning};

/// The card of a release's default configuration. Poisoning is also sought where the score cannot
/// look: in tools behind a switch, in texts that are known only in part, and in further servers.
pub fn grade_release(server: &str, release: &Release) -> Card {
    let poisoning = release.servers().flat_map(poisoning_of).collect();
    let findings = conduct::findings(release);
    let effects = conduct::effects(release);
    Card {
        poisoning,
        findings,
        effects,
        ..card::score(&Lists::of_release(release).subject(server))
    }
}

fn poisoning_of(release: &Release) -> Vec<Finding> {
    let tools: Vec<_> = release
        .tools
        .iter()
        .map(|tool| with_known_text(Value::clone(&tool.definition), &tool.finding.gaps))
        .collect();
    let prompts: Vec<_> = release
        .prompts
        .iter()
        .map(|item| with_known_text(item.whole(), &item.finding.gaps))
        .collect();
    let resources: Vec<_> = release
        .resources
        .iter()
        .map(|item| with_known_text(item.whole(), &item.finding.gaps))
        .collect();
    let partly_known = release
        .server
        .gaps
        .iter()
        .find(|gap| gap.path == "/instructions")
        .and_then(|gap| gap.known_text.as_deref());
    let instructions = release.server.instructions.as_deref().or(partly_known);
    find_poisoning(&Subject {
        tools: &tools,
        prompts: &prompts,
        resources: &resources,
        instructions,
        ..Subject::default()
    })
}

fn with_known_text(mut definition: Value, gaps: &[Gap]) -> Value {
    for gap in gaps {
        let (Some(text), Some((parent, key))) = (&gap.known_text, gap.path.rsplit_once('/')) else {
            continue;
        };
        if let Some(fields) = definition.pointer_mut(parent).and_then(Value::as_object_mut) {
            fields.insert(key.to_owned(), json!(text));
        }
    }
    definition
}

/// Sets `report_card` on each release that has lists. One that serves what its neighbour does costs
/// nothing.
pub fn grade_passport(passport: &mut Passport) {
    let mut previous: Option<&Release> = None;
    for release in &mut passport.versions {
        release.report_card = match previous.filter(|previous| serve_the_same(previous, release)) {
            Some(previous) => previous.report_card.clone(),
            None => release.status.has_lists().then(|| grade_release("", release).into()),
        };
        previous = Some(release);
    }
}

fn serve_the_same(a: &Release, b: &Release) -> bool {
    (a.status, a.info.imported, &a.server.instructions, &a.server.gaps)
        == (b.status, b.info.imported, &b.server.instructions, &b.server.gaps)
        && (&a.tools, &a.tool_refs, &a.prompts, &a.resources)
            == (&b.tools, &b.tool_refs, &b.prompts, &b.resources)
        && a.other_servers == b.other_servers
}

impl From<Card> for Grades {
    fn from(card: Card) -> Self {
        let kept = |finding: Finding| Poisoning {
            rule: finding.rule.into(),
            severity: finding.severity.name().into(),
            message: finding.message.into(),
            kind: finding.kind.into(),
            name: finding.name,
            path: finding.path,
            evidence: finding.evidence,
        };
        let tokens = card.score.map(|_| card.total_tokens as u64);
        Self {
            score: card.score,
            grade: card.grade,
            tokens,
            deductions: card.score.map(|_| card.deductions()).unwrap_or_default(),
            poisoning: card.poisoning.into_iter().map(kept).collect(),
        }
    }
}
