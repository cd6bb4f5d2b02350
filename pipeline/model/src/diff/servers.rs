//! Compares the servers that a package has beside its main one.

use super::{Diff, compare_servers};
use crate::{Release, Server, Status};

pub(super) fn compare_others(old: &Release, new: &Release, diff: &mut Diff) {
    for server in &new.other_servers {
        let none = without_lists(server);
        compare(namesake(server, old).unwrap_or(&none), server, diff);
    }
    for server in &old.other_servers {
        if namesake(server, new).is_none() && new.knows_other_servers() {
            compare(server, &without_lists(server), diff);
        }
    }
    if !(old.knows_other_servers() && new.knows_other_servers()) {
        diff.not_compared.push("further servers: not every entry point was tried".into());
    }
}

fn compare(old: &Release, new: &Release, diff: &mut Diff) {
    let label = new.server_label();
    let mut own = Diff::default();
    compare_servers(old, new, &mut own);
    own.changes.iter_mut().for_each(|change| change.server = Some(label.to_owned()));
    diff.changes.append(&mut own.changes);
    diff.not_compared.extend(own.not_compared.iter().map(|note| format!("in {label}, {note}")));
}

fn namesake<'a>(server: &Release, release: &'a Release) -> Option<&'a Release> {
    release.servers().find(|other| other.server_label() == server.server_label())
}

/// Stands for a server in a release that lacks it.
fn without_lists(server: &Release) -> Release {
    let Server { launch, analyzer_version, .. } = server.server.clone();
    let server = Server { launch, analyzer_version, ..Server::default() };
    Release { status: Status::NoTools, server, ..Release::default() }
}
