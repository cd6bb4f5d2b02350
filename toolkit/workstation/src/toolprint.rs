//! Checking live lists and skills against the hashes in a `toolprint.lock`.

use icu_normalizer::ComposingNormalizerBorrowed;
use mcp_passport_model::json::rfc8785;
use mcp_passport_model::{Json, Object, hash};
use mcp_passport_probe::Kind;
use serde_json::json;

use crate::compare::{NEEDS_A_PROBE, Record};
use crate::discover::file_name;
use crate::finding::{Finding, Severity};
use crate::lock::{Found, Verdict, not_pinned};
use crate::{Entry, TARGET_CLIENT, redact};

/// What the TypeScript SDK's parser keeps of a definition. toolprint hashes what it gets from
/// there.
const KEPT_FIELDS: [&str; 13] = [
    "name",
    "title",
    "description",
    "inputSchema",
    "outputSchema",
    "annotations",
    "execution",
    "icons",
    "arguments",
    "uri",
    "uriTemplate",
    "mimeType",
    "size",
];
const KEPT_ANNOTATIONS: [&str; 8] = [
    "title",
    "readOnlyHint",
    "destructiveHint",
    "idempotentHint",
    "openWorldHint",
    "audience",
    "priority",
    "lastModified",
];

pub fn check(pins: &Object, found: &Found) -> Verdict {
    let mut verdict = Verdict::default();
    let mut unused = Vec::from_iter(pins.keys());
    for (Record { shown, live, .. }, entry) in found.records.iter().zip(&found.entries) {
        let Some((id, pin)) = ids(entry).iter().find_map(|id| pins.get_key_value(id)) else {
            let is_expected = shown.enabled && matches!(shown.scope.as_str(), "project" | "given");
            verdict.findings.extend(is_expected.then(|| not_pinned(&shown.id)));
            continue;
        };
        // Without a client in it, an id is of a project's file, and a user's server of that name is
        // another one.
        if *id == entry.name
            && !matches!(shown.scope.as_str(), "project" | "given")
            && entry.client != TARGET_CLIENT
        {
            continue;
        }
        unused.retain(|other| *other != id);
        match live {
            Some(lists) => {
                let lists =
                    [&lists.tools, &lists.prompts, &lists.resources, &lists.resource_templates];
                for (kind, items) in Kind::ALL.into_iter().zip(lists) {
                    check_list(
                        &shown.id,
                        pin,
                        (kind.key(), kind.identifier()),
                        items,
                        &mut verdict,
                    );
                }
            }
            None if shown.enabled => {
                verdict.not_checked.push(format!("{}: {NEEDS_A_PROBE}", shown.id))
            }
            None => {}
        }
    }
    for (id, manifests) in found.skills.iter().flat_map(|skills| &skills.manifests) {
        let skills = Vec::from_iter(manifests.iter().map(|(path, text)| skill(id, path, text)));
        unused.retain(|other| *other != id);
        match pins.get(id) {
            Some(pin) => check_list(id, pin, ("skills", "name"), &skills, &mut verdict),
            None => verdict.findings.extend((!skills.is_empty()).then(|| not_pinned(id))),
        }
    }
    verdict.out_of_scope.extend(unused.iter().map(|id| redact::name(id).to_owned()));
    verdict
}

/// What toolprint may have called an entry.
fn ids(entry: &Entry) -> Vec<String> {
    let settings = &entry.settings;
    if entry.client != TARGET_CLIENT {
        return vec![format!("{}:{}", entry.client, entry.name), entry.name.clone()];
    }
    let package = settings.args.get(1).filter(|_| settings.command.as_deref() == Some("npx"));
    package.into_iter().chain(&settings.url).chain(&settings.command).cloned().collect()
}

fn check_list(
    server: &str,
    pin: &Json,
    (list, identifier): (&str, &str),
    items: &[Json],
    verdict: &mut Verdict,
) {
    let none = Object::new();
    let pins = pin[list].as_object().unwrap_or(&none);
    let finding = |severity, name: &str, what: &str, item: &Json| {
        let message =
            format!("{} {name} {what} since toolprint pinned it", list.trim_end_matches('s'));
        Finding::new("rug-pull", severity, server, message, item)
    };
    for item in items {
        let name = item[identifier].as_str().unwrap_or_default();
        match pins.get(name) {
            Some(pin) if hashes(item).iter().any(|hash| pin["hash"] == *hash) => {}
            _ if item.to_string().contains(redact::WITHHELD) => {
                verdict
                    .not_checked
                    .push(format!("{server}: {name}, which repeats a value that is withheld"));
            }
            Some(_) => verdict.findings.push(finding(Severity::High, name, "has changed", item)),
            None => verdict.findings.push(finding(Severity::Low, name, "is new", item)),
        }
    }
    for name in pins.keys().filter(|name| !items.iter().any(|item| item[identifier] == **name)) {
        let name = if name.contains("://") {
            redact::url(name, redact::Published::Nothing)
        } else {
            redact::name(name).into()
        };
        verdict.findings.push(finding(Severity::High, &name, "was removed", &Json::Null));
    }
}

/// A `SKILL.md` as the definition that toolprint hashes.
fn skill(root: &str, path: &str, text: &str) -> Json {
    let text = text.replace("\r\n", "\n");
    let parts = text
        .strip_prefix("---")
        .filter(|rest| rest.starts_with('\n'))
        .and_then(|rest| rest.split_once("\n---"));
    let (header, body) = match parts {
        Some((header, body)) => {
            (format!("{header}\n").split_off(1), body.strip_prefix('\n').unwrap_or(body))
        }
        None => (String::new(), text.as_str()),
    };
    let field = |key: &str| {
        let value = header
            .lines()
            .find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix(':'))?
            .trim();
        let unquoted = ['"', '\'']
            .into_iter()
            .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        Some(unquoted.unwrap_or(value).trim()).filter(|value| !value.is_empty())
    };
    let folder = file_name(format!("{root}/{path}").trim_end_matches("SKILL.md"));
    let mut skill = json!({"name": field("name").unwrap_or(&folder), "path": path, "frontmatter": header, "instructions": body});
    if let Some(description) = field("description") {
        skill["description"] = description.into();
    }
    skill
}

/// The hash of the whole definition, and of what the SDK's parser leaves of it.
fn hashes(definition: &Json) -> [String; 2] {
    let mut whole = definition.as_object().cloned().unwrap_or_default();
    whole.remove("_meta");
    let mut kept = whole.clone();
    kept.retain(|key, _| KEPT_FIELDS.contains(&key.as_str()));
    if let Some(annotations) = kept.get_mut("annotations").and_then(Json::as_object_mut) {
        annotations.retain(|key, _| KEPT_ANNOTATIONS.contains(&key.as_str()));
    }
    [whole, kept].map(|fields| hash::sha256(text(&fields.into())))
}

/// JavaScript's compact JSON of the value in NFC with sorted keys. An object there lists array
/// indices first.
fn text(value: &Json) -> String {
    let composed = |text: &str| ComposingNormalizerBorrowed::new_nfc().normalize(text).into_owned();
    match value {
        Json::String(string) => rfc8785(&json!(composed(string))),
        Json::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(text)).join(",")),
        Json::Object(fields) => {
            let mut fields: Vec<_> =
                fields.iter().map(|(key, field)| (composed(key), field)).collect();
            let index = |key: &str| {
                key.parse::<u32>().ok().filter(|index| index.to_string() == key).unwrap_or(u32::MAX)
            };
            fields.sort_by_cached_key(|(key, _)| (index(key), Vec::from_iter(key.encode_utf16())));
            format!(
                "{{{}}}",
                Vec::from_iter(fields.iter().map(|(key, field)| format!(
                    "{}:{}",
                    rfc8785(&json!(key)),
                    text(field)
                )))
                .join(",")
            )
        }
        scalar => rfc8785(scalar),
    }
}
