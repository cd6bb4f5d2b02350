//! Releases that their registry no longer stands behind.

use std::fmt;

use serde::Serialize;

use crate::{Passport, Release};

const REMOVED: &str = "removed";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Withdrawal {
    /// As a release's `withdrawn_as`.
    pub kind: String,
    /// Possibly empty.
    pub reason: String,
}

impl Withdrawal {
    /// Whether it can no longer be installed, and its name may pass to someone else.
    pub fn is_gone(&self) -> bool {
        self.kind == REMOVED
    }

    /// mcp-fingerprints notes among a release's capabilities what became of its package.
    fn imported(release: &Release) -> Option<Self> {
        let noted = |key: &str| release.capabilities.get(key);
        if let Some(status @ (404 | 410)) = noted("http_status").and_then(|it| it.as_u64()) {
            let reason = format!("its registry answered {status}");
            return Some(Self { kind: REMOVED.into(), reason });
        }
        let is_archived = noted("is_archived").is_some_and(|it| *it == true);
        is_archived.then(|| Self { kind: "archived".into(), reason: String::new() })
    }
}

impl fmt::Display for Withdrawal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.reason.is_empty() { "" } else { ": " };
        write!(f, "withdrawn ({}{separator}{})", self.kind, self.reason)
    }
}

impl Passport {
    /// Why one of its releases should not be installed, if that is known.
    pub fn withdrawal(&self, release: &Release) -> Option<Withdrawal> {
        let info = &release.info;
        if info.withdrawn.is_some() || info.withdrawn_as.is_some() {
            return Some(Withdrawal {
                kind: info.withdrawn_as.clone().unwrap_or_else(|| "yanked or deprecated".into()),
                reason: info.withdrawn.clone().unwrap_or_default(),
            });
        }
        let told = [Some(release), self.latest()].into_iter().flatten();
        told.filter(|release| release.is_second_hand()).find_map(Withdrawal::imported)
    }

    /// Whether none of its releases can be installed any more.
    pub fn is_gone(&self) -> bool {
        let is_gone = |release| self.withdrawal(release).is_some_and(|it| it.is_gone());
        self.versions.iter().all(is_gone)
    }
}
