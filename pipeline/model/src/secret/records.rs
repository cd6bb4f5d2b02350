//! Which fields of a record may hold a credential. Redacting twice changes nothing.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{WITHHELD, is_secret_value, redact, redact_tokens};
use crate::{
    Behaviour, Effect, EffectGap, Finding, Gap, Json, Lead, PackageInfo, Release, ReleaseInfo,
};

fn in_text(text: &mut String) {
    if let Cow::Owned(redacted) = redact(text) {
        *text = redacted;
    }
}

fn in_named(name: &str, value: &mut String) {
    if is_secret_value(name, value) && !value.contains(' ') {
        *value = WITHHELD.into();
    }
    in_text(value);
}

fn in_pairs(pairs: &mut BTreeMap<String, String>) {
    pairs.iter_mut().for_each(|(name, value)| in_named(name, value));
}

fn in_arguments<'a>(words: impl IntoIterator<Item = &'a mut String>) {
    let mut option = "";
    for word in words {
        in_named(if word.starts_with('-') { "" } else { option }, word);
        option = if word.starts_with('-') && !word.contains('=') { word.as_str() } else { "" };
    }
}

fn in_json(name: &str, value: &mut Json) {
    match value {
        Json::String(text) => in_named(name, text),
        Json::Object(fields) => fields.iter_mut().for_each(|(name, value)| in_json(name, value)),
        Json::Array(items) => {
            in_arguments(items.iter_mut().filter_map(|item| match item {
                Json::String(word) => Some(word),
                _ => None,
            }));
            items.iter_mut().for_each(|item| in_json("", item));
        }
        _ => {}
    }
}

fn in_gaps(gaps: &mut [Gap]) {
    for gap in gaps {
        in_text(&mut gap.reason);
        if let Some(Cow::Owned(redacted)) = gap.known_text.as_deref().map(redact_tokens) {
            gap.known_text = Some(redacted);
        }
    }
}

fn in_finding(finding: &mut Finding) {
    in_gaps(&mut finding.gaps);
    finding.conditional.iter_mut().for_each(in_text);
}

fn in_effects(effects: &mut [Effect], gaps: &mut [EffectGap], leads: &mut [Lead]) {
    for effect in effects {
        let texts = effect.target.iter_mut().chain(&mut effect.operation);
        texts.chain(&mut effect.secrets).chain(&mut effect.addresses).for_each(in_text);
    }
    for gap in gaps {
        gap.library.iter_mut().chain([&mut gap.reason]).for_each(in_text);
    }
    leads.iter_mut().for_each(|lead| in_text(&mut lead.message));
}

fn in_tool(finding: &mut Finding, behaviour: &mut Behaviour) {
    in_finding(finding);
    in_effects(&mut behaviour.effects, &mut behaviour.effect_gaps, &mut behaviour.findings);
}

/// Takes tokens out of what a server lists. Each place gets a gap, since it is no longer as listed.
pub fn redact_definition(value: &mut Json, pointer: &mut String, gaps: &mut Vec<Gap>) {
    let mut descend = |step: &str, value: &mut Json| {
        let length = pointer.len();
        pointer.push('/');
        pointer.push_str(&step.replace('~', "~0").replace('/', "~1"));
        redact_definition(value, pointer, gaps);
        pointer.truncate(length);
    };
    match value {
        Json::Object(fields) => fields.iter_mut().for_each(|(key, value)| descend(key, value)),
        Json::Array(items) => {
            items.iter_mut().enumerate().for_each(|(at, item)| descend(&at.to_string(), item));
        }
        Json::String(text) => {
            if let Cow::Owned(redacted) = redact_tokens(text) {
                *text = redacted;
                gaps.push(Gap::new(pointer, "secret", "it holds a credential, which is withheld"));
            }
        }
        _ => {}
    }
}

impl PackageInfo {
    pub fn redact(&mut self) {
        let texts = [
            &mut self.display_name,
            &mut self.description,
            &mut self.author,
            &mut self.repository_url,
            &mut self.homepage_url,
            &mut self.license,
        ];
        texts.into_iter().flatten().chain(&mut self.keywords).for_each(in_text);
    }
}

impl ReleaseInfo {
    pub fn redact(&mut self) {
        self.dependencies.values_mut().for_each(in_text);
        self.install_scripts.values_mut().for_each(in_text);
        self.headers_schema.values_mut().for_each(in_text);
        self.stated_variables.iter_mut().flat_map(|it| &mut it.description).for_each(in_text);
        self.withdrawn.iter_mut().chain(&mut self.remote_endpoint).for_each(in_text);
        self.remotes.iter_mut().for_each(|remote| in_text(&mut remote.url));
        self.source_code.iter_mut().for_each(|code| in_text(&mut code.repository));
        self.provenance.iter_mut().flat_map(|built| &mut built.repository).for_each(in_text);
        if let Some(image) = &mut self.image {
            in_arguments(image.entrypoint.iter_mut().chain(&mut image.command));
            in_pairs(&mut image.labels);
        }
    }
}

impl Release {
    /// Everything but the definitions, which are redacted before they are hashed.
    pub fn redact(&mut self) {
        self.info.redact();
        let server = &mut self.server;
        self.status_reason.iter_mut().chain(&mut server.assumptions).for_each(in_text);
        in_gaps(&mut server.gaps);
        let startup = &mut server.startup;
        in_effects(&mut startup.effects, &mut startup.effect_gaps, &mut startup.findings);
        for removal in &mut server.removals {
            removal.tools.iter_mut().chain([&mut removal.guard]).for_each(in_text);
        }
        for library in &mut server.libraries {
            library.version.iter_mut().chain([&mut library.chosen_by]).for_each(in_text);
        }
        if let Some(launch) = &mut server.launch {
            in_arguments(&mut launch.args);
            in_pairs(&mut launch.env);
            launch.files.iter_mut().chain(&mut launch.placeholders).for_each(in_text);
        }
        for switch in &mut server.transport_switches {
            in_arguments(&mut switch.args);
            in_pairs(&mut switch.env);
        }
        server.fresh_install.iter_mut().flat_map(|it| &mut it.cause).for_each(in_text);
        self.other_servers.iter_mut().for_each(Release::redact);
        let stated = self.connections.iter_mut().chain(&mut server.server_info);
        stated.for_each(|value| in_json("", value));
        self.tools.iter_mut().for_each(|it| in_tool(&mut it.finding, &mut it.behaviour));
        self.tool_refs.iter_mut().for_each(|it| in_tool(&mut it.finding, &mut it.behaviour));
        self.prompts.iter_mut().for_each(|prompt| in_finding(&mut prompt.finding));
        self.resources.iter_mut().for_each(|resource| in_finding(&mut resource.finding));
    }
}
