//! Rules for prompts and resources. They stay outside the score.

use std::collections::HashSet;

use serde_json::Value;

use crate::card::{Issue, Subject};
use crate::rules::*;
use crate::text::{description_of, name_of};

pub fn lint(subject: &Subject) -> Vec<Issue> {
    let mut issues = Vec::new();
    prompts(subject.prompts, &mut issues);
    resources(subject.resources, "uri", &mut issues);
    resources(subject.resource_templates, "uriTemplate", &mut issues);
    issues
}

fn prompts(prompts: &[Value], issues: &mut Vec<Issue>) {
    let mut names = HashSet::new();
    for prompt in prompts {
        let name = name_of(prompt).unwrap_or_default();
        if name.is_empty() || !names.insert(name) {
            issues.push(P001.issue(format!("The prompt name `{name}` is empty or already taken.")));
        }
        if description_of(prompt).is_empty() {
            issues.push(P002.issue(format!("Prompt `{name}` is not described.")));
        }
        let mut keys = HashSet::new();
        for argument in prompt["arguments"].as_array().into_iter().flatten() {
            let key = name_of(argument).unwrap_or_default();
            if description_of(argument).is_empty() {
                issues.push(
                    P003.issue(format!("Argument `{key}` of prompt `{name}` is not described.")),
                );
            }
            if key.is_empty() || !keys.insert(key) {
                issues.push(P004.issue(format!(
                    "In prompt `{name}`, the argument name `{key}` is empty or already taken."
                )));
            }
        }
    }
}

fn resources(resources: &[Value], key: &str, issues: &mut Vec<Issue>) {
    let is_template = key == "uriTemplate";
    let mut addresses = HashSet::new();
    for resource in resources {
        let uri = resource[key].as_str().unwrap_or_default();
        if !addresses.insert(uri) {
            issues.push(R001.issue(format!("`{uri}` is listed more than once.")));
        } else if !(has_scheme(uri) || is_template && uri.starts_with('{')) {
            issues.push(R001.issue(format!("`{uri}` has no scheme.")));
        }
        if name_of(resource).is_none() {
            issues.push(R002.issue(format!("`{uri}` has no name.")));
        }
        if description_of(resource).is_empty() {
            issues.push(R003.issue(format!("`{uri}` is not described.")));
        }
        // One template may stand for contents of many types.
        if !is_template && !resource["mimeType"].is_string() {
            issues.push(R004.issue(format!("`{uri}` does not say what type of content it holds.")));
        }
        if is_template && !has_sound_braces(uri) {
            issues.push(R005.issue(format!("`{uri}` has an empty or unbalanced variable.")));
        }
    }
}

fn has_scheme(uri: &str) -> bool {
    uri.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    })
}

fn has_sound_braces(template: &str) -> bool {
    let mut parts = template.split('{');
    parts.next().is_some_and(|literal| !literal.contains('}'))
        && parts.all(|part| {
            part.split_once('}')
                .is_some_and(|(variable, literal)| !variable.is_empty() && !literal.contains('}'))
        })
}
