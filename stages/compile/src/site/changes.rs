//! What a release's page says of its changes.

use std::cmp::Reverse;

use mcp_passport_model::Json;
use mcp_passport_model::diff::{Change, Diff, Kind, word_diff};
use serde_json::json;

use super::fnv;

/// The worst first: the most severe, and of those the breaking ones.
pub fn of(diff: &Diff) -> Json {
    let mut changes = Vec::from_iter(&diff.changes);
    changes.sort_by_key(|change| Reverse((change.severity, change.class)));
    changes.into_iter().map(shown).collect()
}

/// Names a change among those of its release, also in a later dataset.
pub fn id_of(change: &Change) -> String {
    let facts = format!("{} {} {}", change.headline(), change.old, change.new);
    format!("{:08x}", fnv(&facts) as u32)
}

fn shown(change: &Change) -> Json {
    let Change { server, subject, name, path, kind, class, severity, flags, source, .. } = change;
    let [old, new] = match kind {
        Kind::Effect | Kind::Finding => {
            [&change.old, &change.new].map(|value| value.as_str().unwrap_or_default().to_owned())
        }
        _ => change.texts(),
    };
    json!({
        "id": id_of(change),
        "server": server,
        "subject": subject,
        "name": name,
        "path": path,
        "kind": kind,
        "class": class,
        "severity": severity,
        "flags": flags,
        "source": source,
        "sides": [!change.old.is_null(), !change.new.is_null()],
        "words": word_diff(&old, &new),
    })
}
