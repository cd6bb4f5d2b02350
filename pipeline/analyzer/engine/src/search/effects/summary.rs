//! Sums up a trace as the report gives it.

use std::collections::BTreeMap;

use super::super::has_word;
use crate::evaluator::{ALL_VARIABLES, Occurrence, Origin, Place, Sources, Trace};
use crate::front_end::InstallHook;
use crate::{Behaviour, Effect, EffectGap, EffectKind};

pub(super) const SECRET_WORDS: &[&str] = &[
    "token",
    "key",
    "apikey",
    "secret",
    "password",
    "passwd",
    "pass",
    "pat",
    "credential",
    "credentials",
    "cookie",
    "mnemonic",
];
/// A name with one of these speaks of a secret, and does not hold it.
const ABOUT_WORDS: &[&str] =
    &["ttl", "url", "uri", "path", "file", "dir", "limit", "max", "header", "name", "id", "public"];

/// The secret that an origin is, if it is one.
pub(super) fn secret(origin: &Origin) -> Option<&str> {
    match origin {
        Origin::Variable(name) if name.as_str() == ALL_VARIABLES => Some(name),
        Origin::Variable(name) if has_word(name, SECRET_WORDS) && !has_word(name, ABOUT_WORDS) => {
            Some(name)
        }
        Origin::File(path) => Some(path),
        _ => None,
    }
}

/// Occurrences that differ only in their place are one effect.
pub(super) fn of(trace: &Trace, sources: &Sources) -> Behaviour {
    let mut effects = BTreeMap::new();
    for occurrence in &trace.occurrences {
        let Occurrence { kind, target, operation, origins, calls, .. } = occurrence;
        let effect = effects.entry((kind, target, operation)).or_insert_with(|| {
            let (file, line) = sources.locate(calls.last().copied().unwrap_or(Place::NONE));
            Effect { file, line, ..bare(*kind, target.clone(), operation.clone()) }
        });
        let leaves = matches!(kind, EffectKind::Network | EffectKind::Process);
        for origin in origins {
            match origin {
                Origin::Parameter(_, name, _) => effect.parameters.push(name.to_string()),
                Origin::Address(address) if leaves => effect.addresses.push(address.to_string()),
                _ => effect.secrets.extend(secret(origin).map(str::to_owned)),
            }
        }
    }
    let mut effects: Vec<Effect> = effects.into_values().collect();
    for effect in &mut effects {
        for names in [&mut effect.parameters, &mut effect.secrets, &mut effect.addresses] {
            names.sort();
            names.dedup();
        }
    }
    let gaps = trace.gaps.iter().map(|(cause, library)| {
        let (file, line) = sources.locate(cause.place);
        let library = library.as_ref().map(ToString::to_string);
        EffectGap {
            cause: cause.kind.to_string(),
            reason: cause.reason.clone(),
            library,
            file,
            line,
        }
    });
    Behaviour {
        effects,
        effects_complete: trace.gaps.is_empty(),
        effect_gaps: gaps.collect(),
        ..Behaviour::default()
    }
}

/// The program that the installer starts.
pub(super) fn of_hook(hook: &InstallHook) -> Effect {
    let program = hook.command.split_whitespace().next().map(str::to_owned);
    let addresses = crate::evaluator::addresses_in(&hook.command).map(|it| it.to_string());
    Effect {
        file: Some(hook.file.clone()),
        addresses: addresses.collect(),
        ..bare(EffectKind::Process, program, Some(hook.name.clone()))
    }
}

fn bare(kind: EffectKind, target: Option<String>, operation: Option<String>) -> Effect {
    Effect {
        kind,
        target,
        parameters: Vec::new(),
        file: None,
        line: None,
        operation,
        secrets: Vec::new(),
        addresses: Vec::new(),
    }
}
