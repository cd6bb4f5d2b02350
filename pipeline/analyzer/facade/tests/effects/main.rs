//! What tools and start-up are found to do.

mod code_hash;
mod compiled;
mod javascript;
mod python;

use mcp_passport_analyzer::{Behaviour, Effect, Lead, Outcome, Package, Report, analyze};

fn package(ecosystem: &str, files: &[(&str, &str)]) -> Package {
    let files = files.iter().map(|(path, text)| ((*path).to_owned(), text.as_bytes().into()));
    Package {
        ecosystem: ecosystem.to_owned(),
        name: "notes-mcp".to_owned(),
        version: "1.0.0".to_owned(),
        files: files.collect(),
    }
}

fn report(ecosystem: &str, files: &[(&str, &str)]) -> Report {
    let report = analyze(&package(ecosystem, files), &[]);
    assert_eq!(report.outcome, Outcome::Complete, "{:?}", report.reason);
    report
}

/// Each effect as a line: kind, target, operation, then what reaches it.
fn lines(effects: &[Effect]) -> Vec<String> {
    let line = |effect: &Effect| {
        let kind = serde_json::to_value(effect.kind).unwrap();
        let words = [kind.as_str().unwrap(), effect.target.as_deref().unwrap_or("?")].into_iter();
        let reaching = effect.parameters.iter().chain(&effect.secrets).chain(&effect.addresses);
        let words = words.chain(effect.operation.as_deref()).chain(reaching.map(String::as_str));
        words.collect::<Vec<_>>().join(" ")
    };
    effects.iter().map(line).collect()
}

fn rules(leads: &[Lead]) -> Vec<String> {
    leads.iter().map(|lead| format!("{} {}", lead.severity, lead.rule)).collect()
}

/// The tool does this and nothing else, and has these findings.
#[track_caller]
fn assert_does(report: &Report, tool: &str, effects: &[&str], findings: &[&str]) {
    let behaviour: &Behaviour = &report.behaviours[tool];
    assert_eq!(lines(&behaviour.effects), effects, "{tool}");
    assert_eq!(rules(&behaviour.findings), findings, "{tool}");
    assert!(behaviour.effects_complete, "{tool}: {:?}", behaviour.effect_gaps);
}

/// No tool is said to be known to do nothing.
#[track_caller]
fn assert_none_is_clean(report: &Report) {
    assert_eq!(report.behaviours.len(), report.tools.len());
    for (tool, behaviour) in &report.behaviours {
        assert!(!behaviour.effects.is_empty() || !behaviour.effects_complete, "{tool}");
    }
}
