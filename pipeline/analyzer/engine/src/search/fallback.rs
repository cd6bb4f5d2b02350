//! The status of a package in which evaluation found no server.

use std::collections::BTreeSet;
use std::rc::Rc;

use mcp_passport_analyzer_survey::Kind;

use super::assemble::{environment, gap_at, gap_of, launch};
use super::{Attempt, Search, claims_mcp, early_end, signs};
use crate::evaluator::{Cause, Place, cause};
use crate::{Gap, Need, Outcome, Package, Report};

/// Dependencies asked for at once, when nothing says which of them holds the server.
const MOST_NEEDS: usize = 4;

enum Verdict {
    Sure(Outcome, &'static str),
    Unknown(Gap),
}

pub(super) fn without_server(
    search: &Search,
    package: &Package,
    attempt: Option<&Attempt>,
) -> Report {
    let mut report = Report::default();
    let sign = signs::strongest(search.survey);
    let is_program = attempt.is_some_and(|attempt| attempt.entry.is_declared);
    let mut imports = attempt.iter().flat_map(|attempt| &attempt.run.seen.imported_dependencies);
    let is_likely = sign.is_some()
        || (is_program && claims_mcp(package, search.front_end))
        || imports.any(|name| name.contains("mcp"));
    if let Some(attempt) = attempt.filter(|_| is_likely && is_program) {
        report.environment = environment(attempt, &BTreeSet::new());
        report.launch = Some(launch(attempt));
    }
    if is_likely {
        report.needs = likely_homes(search, attempt);
    }
    if let Some((file, _)) = sign.filter(|(file, _)| !file.is_evaluated()) {
        report.language = file.language().map(str::to_owned);
    }
    match verdict(search, package, attempt, &report.needs) {
        Verdict::Sure(outcome, reason) => {
            Report { outcome, reason: Some(reason.to_owned()), needs: Vec::new(), ..report }
        }
        Verdict::Unknown(gap) => {
            let reason = Some(gap.reason.clone());
            Report { outcome: Outcome::Failed, reason, gaps: vec![gap], ..report }
        }
    }
}

fn verdict(
    search: &Search,
    package: &Package,
    attempt: Option<&Attempt>,
    needs: &[Need],
) -> Verdict {
    let unknown = |cause: &str, reason: &str| {
        Verdict::Unknown(gap_at(search, "/tools", cause, reason.to_owned(), Place::NONE))
    };
    let seen = attempt.map(|attempt| &attempt.run.seen);
    let is_program = attempt.is_some_and(|attempt| attempt.entry.is_declared);
    let declares_sdk = search.front_end.declares_sdk();
    let claims_mcp = claims_mcp(package, search.front_end);
    let sign = signs::strongest(search.survey);
    let stop = attempt.and_then(|attempt| early_end(&attempt.run));
    let blind_spot = blind_spot(search, stop.as_ref(), sign.is_some() || declares_sdk);

    if let Some((file, sign)) = sign.filter(|(file, _)| !file.is_evaluated()) {
        return Verdict::Unknown(signs::gap_for("/tools", file, sign));
    }
    let starts_process = seen.is_some_and(|seen| seen.starts_process);
    let has_source = || sign.is_some() || declares_sdk || has_tools(search);
    if claims_mcp && (starts_process || has_binary(package)) && !has_source() {
        let reason = "it starts a program whose source is not in the package";
        return Verdict::Sure(Outcome::BinaryOnly, reason);
    }
    let builds_server = sign.is_some_and(|(_, sign)| sign.kind != Kind::Import);
    if search.front_end.is_library() && !builds_server {
        return Verdict::Sure(Outcome::NotAServer, "it is a library that builds no server");
    }
    if seen.is_some_and(|seen| seen.connects_as_client) && blind_spot.is_none() && !builds_server {
        return Verdict::Sure(Outcome::NotAServer, "it connects as a client and starts no server");
    }
    if let Some(stop) = blind_spot.or(stop.filter(|_| claims_mcp || sign.is_some())) {
        return Verdict::Unknown(gap_of(search, "/tools", &stop));
    }
    if let Some(need) = needs.first() {
        let reason = format!("no server was reached; it may be in the dependency {}", need.name);
        return unknown(cause::UNMODELLED_LIBRARY, &reason);
    }
    match sign {
        Some((_, sign)) if sign.kind == Kind::Protocol && is_sdk(search, package, attempt) => {
            Verdict::Sure(Outcome::NotAServer, "it is a library that has no tools of its own")
        }
        Some((file, sign)) => Verdict::Unknown(signs::gap_for("/tools", file, sign)),
        // A framework that the survey does not know leaves no sign in the package itself.
        None if (is_program && claims_mcp) || reads_framework(search, attempt) => {
            unknown(cause::UNREACHED, "no server was reached from its entry points")
        }
        None if attempt.is_none() && claims_mcp => {
            unknown(cause::UNREACHED, "it has no entry point that the analyzer can read")
        }
        None => Verdict::Sure(Outcome::NotAServer, "none of its entry points builds a server"),
    }
}

/// Where evaluation lost sight, so that a server may have gone unseen. The order of tasks can hide
/// a server only in code that has a sign of one.
fn blind_spot(search: &Search, stop: Option<&Rc<Cause>>, has_sign: bool) -> Option<Rc<Cause>> {
    let is_ours = |stop: &&Rc<Cause>| [cause::LIMIT, cause::ANALYZER_ERROR].contains(&&*stop.kind);
    let hides = |spot: &&Rc<Cause>| has_sign || &*spot.kind != cause::ORDER;
    stop.filter(is_ours).or(search.blind_spot.as_ref().filter(hides)).cloned()
}

/// A published library that speaks the protocol, and has neither a program nor tools.
fn is_sdk(search: &Search, package: &Package, attempt: Option<&Attempt>) -> bool {
    package.ecosystem != "generic"
        && attempt.is_some_and(|attempt| !attempt.entry.is_declared)
        && !has_tools(search)
}

fn has_tools(search: &Search) -> bool {
    let mut signs = search.survey.signs();
    signs.any(|(_, sign)| sign.kind != Kind::Import && sign.name.is_some())
        || !search.front_end.compiled_registrations().is_empty()
}

/// Whether a program has read a dependency that speaks the protocol.
fn reads_framework(search: &Search, attempt: Option<&Attempt>) -> bool {
    let has_own_clue = search.survey.files.iter().any(|file| file.has_clue(Kind::Protocol));
    attempt.is_some() && search.sources.names_tools_request() && !has_own_clue
}

/// The dependencies that may hold the server: the frameworks that the source imports, then those
/// that a program used, with "mcp" in their names first.
fn likely_homes(search: &Search, attempt: Option<&Attempt>) -> Vec<Need> {
    let imports = search.survey.signs().filter(|(_, sign)| sign.kind == Kind::Import);
    let imports = imports.filter_map(|(_, sign)| sign.name.as_ref());
    let mut names: indexmap::IndexSet<&String> = imports.collect();
    if let Some(attempt) = attempt {
        let seen = &attempt.run.seen;
        names.extend(seen.imported_dependencies.iter().filter(|name| name.contains("mcp")));
        let used = if seen.called_dependencies.is_empty() {
            &seen.imported_dependencies
        } else {
            &seen.called_dependencies
        };
        names.extend(used.iter().rev().filter(|_| attempt.entry.is_declared));
    }
    let is_modelled = |name: &str| search.front_end.libraries().iter().any(|it| it.name == name);
    let needs = names.into_iter().filter_map(|name| search.front_end.need(name));
    needs.filter(|need| !is_modelled(&need.name)).take(MOST_NEEDS).collect()
}

fn has_binary(package: &Package) -> bool {
    const MAGIC: [&[u8]; 4] = [b"\x7fELF", b"MZ\x90", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    package.files.iter().any(|(path, contents)| {
        let is_installed_program = path.contains(".data/scripts/") && !contents.starts_with(b"#!");
        path.ends_with(".exe")
            || is_installed_program
            || MAGIC.iter().any(|magic| contents.starts_with(magic))
    })
}
