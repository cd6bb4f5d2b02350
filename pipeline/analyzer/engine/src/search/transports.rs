//! Finds the arguments and variables that make a server speak another transport. Each that is
//! reported was seen to work.

use indexmap::IndexSet;

use super::assemble::{gap_at, launch};
use super::clues::{around, literals};
use super::{Attempt, Search, has_word, open_start_steps};
use crate::evaluator::{Ending, Place, Scenario, Setting, cause};
use crate::{OTHER_TRANSPORTS, Package, Report, TransportSwitch};

pub(super) const STDIO: &str = "stdio";
const HTTP: &str = "streamable-http";
/// Tried where the source does not spell out the values of a switch.
const USUAL_VALUES: [&str; 4] = [STDIO, HTTP, "http", "sse"];
const TRANSPORT_FLAG: &str = "--transport";
/// Larger files are bundles, and spell out their libraries' flags too.
const LARGEST_OWN_FILE: usize = 256 << 10;
/// Steps for all of these runs, beyond those of two start-ups.
const SEARCH_STEPS: u64 = 1_000_000;
/// How far from the reading of a variable its values are looked for.
const VALUE_BYTES: u32 = 2_000;
/// A name with one of these sets up a transport, and does not choose it.
const DETAIL_WORDS: &[&str] = &[
    "host", "hosts", "port", "path", "proxy", "timeout", "url", "header", "headers", "token",
    "origins", "endpoint", "max", "log", "no", "disable", "skip",
];

/// A scenario, and the transport that its words suggest.
type Candidate = (&'static str, Scenario);

pub(super) fn add(search: &mut Search, package: &Package, default: &Attempt, report: &mut Report) {
    let Some(own) = transport_of(default) else { return };
    let mut found = vec![own.to_owned()];
    let mut candidates = of_arguments(search, package, default, own);
    candidates.extend(of_variables(search, default));
    candidates.sort_by_key(|(transport, _)| *transport != STDIO);
    let start_up = default.run.steps;
    let limit = search.steps + SEARCH_STEPS + 2 * start_up;
    let mut unfinished = Vec::new();
    for (suggested, scenario) in candidates {
        if found.iter().any(|known| known == suggested) {
            continue;
        }
        // Without stdio no client can start the server, so that is tried at any cost.
        let is_affordable = suggested == STDIO || search.steps + start_up <= limit;
        let step_limit = Some(open_start_steps(start_up));
        let scenario = Scenario { step_limit, skips_lists: true, ..scenario };
        let attempt = is_affordable.then(|| search.run(&default.entry, scenario)).flatten();
        // Over stdio a server may need a credential that each request brings otherwise.
        let attempt = attempt.map(|it| if suggested == STDIO { search.start_from(it) } else { it });
        let Some(attempt) = attempt.filter(|it| !is_cut_short(it, default)) else {
            unfinished.push(suggested);
            continue;
        };
        let Some(served) = transport_of(&attempt) else { continue };
        // A web server may set up two and mount only one, so then only the one asked for counts.
        let set_up = &attempt.run.seen.transports;
        let transport = if served != STDIO && set_up.len() > 1 { suggested } else { served };
        if set_up.contains(transport) && !found.iter().any(|known| known == transport) {
            found.push(transport.to_owned());
            note(report, transport, &attempt);
        }
    }
    if let Some(open) =
        unfinished.iter().find(|it| !report.transports.iter().any(|known| known == *it))
    {
        let reason =
            format!("a switch may offer {open}, but its start-up was not followed to the end");
        report.gaps.push(gap_at(search, OTHER_TRANSPORTS, cause::LIMIT, reason, Place::NONE));
    }
}

/// Whether the run may have missed a server. An argument that fails may be a wrong guess, but a
/// variable that fails has been read, and wants further settings.
fn is_cut_short(attempt: &Attempt, default: &Attempt) -> bool {
    match attempt.run.ending {
        Ending::Limit(_) => !attempt.is_served(),
        Ending::Failed(..) => {
            let settings = attempt.scenario.environment.iter();
            let mut added =
                settings.filter(|(name, _)| !default.scenario.environment.contains_key(*name));
            added.any(|(name, _)| hinted(name).is_some())
        }
        _ => false,
    }
}

/// The transport of a run that served.
pub(super) fn transport_of(attempt: &Attempt) -> Option<&str> {
    let listing = attempt.run.seen.listing.as_ref()?;
    let has_served = listing.is_served && !matches!(attempt.run.ending, Ending::Failed(..));
    // A transport that the program has wrapped is known only from its having been made.
    let made = &attempt.run.seen.transports;
    let only = made.first().filter(|_| made.len() == 1);
    listing.transport.as_ref().or(only).map(String::as_str).filter(|_| has_served)
}

/// Records that the server speaks a transport when it is started as in this attempt.
pub(super) fn note(report: &mut Report, transport: &str, attempt: &Attempt) {
    let is_default = report.transports.first().is_some_and(|own| own == transport);
    if is_default || report.transport_switches.iter().any(|known| known.transport == transport) {
        return;
    }
    if !report.transports.iter().any(|known| known == transport) {
        report.transports.push(transport.to_owned());
    }
    let mut started = launch(attempt);
    let is_required =
        |name: &str| report.environment.iter().any(|it| it.required && it.name == name);
    for name in attempt.scenario.environment.keys().filter(|name| !is_required(name)) {
        started.env.entry(name.clone()).or_insert_with(|| format!("<{name}>"));
    }
    let is_same_entry = report.launch.as_ref().is_some_and(|own| own.command == started.command);
    report.transport_switches.push(TransportSwitch {
        transport: transport.to_owned(),
        command: started.command.filter(|_| !is_same_entry),
        args: started.args,
        env: started.env,
    });
}

/// The transport that a word such as `--sse` or `streamableHttp` names.
fn named(word: &str) -> Option<&'static str> {
    let letters = word.replace(['-', '_'], "").to_ascii_lowercase();
    Some(match letters.as_str() {
        "stdio" => STDIO,
        "sse" => "sse",
        "http" | "streamable" | "streamablehttp" | "httpstream" | "httpstreamable" => HTTP,
        "ws" | "websocket" => "websocket",
        _ => return None,
    })
}

/// The same for a variable's value, which may say only where the server runs.
fn chosen_by(value: &str) -> Option<&'static str> {
    named(value).or((value == "remote").then_some(HTTP))
}

/// The transport that one of the words of a flag or variable names.
fn hinted(name: &str) -> Option<&'static str> {
    name.split(['-', '_', '=']).find_map(named).filter(|_| !has_word(name, DETAIL_WORDS))
}

fn values_in(source: &str) -> IndexSet<&str> {
    literals(source).filter(|word| chosen_by(word).is_some()).collect()
}

fn of_arguments(
    search: &Search,
    package: &Package,
    default: &Attempt,
    own: &str,
) -> Vec<Candidate> {
    let seen = &default.run.seen;
    let given: Vec<&str> = default.scenario.arguments.iter().map(Setting::as_str).collect();
    let placeholder = Setting::UserValue.as_str();
    let mut additions: IndexSet<Vec<&str>> = IndexSet::new();
    for words in &seen.suggested_arguments {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words.strip_prefix(&given[..]).unwrap_or(&words) {
            [flag, value] if *value == placeholder && has_word(flag, &["transport", "mode"]) => {
                additions.extend(USUAL_VALUES.map(|value| vec![*flag, value]));
            }
            words => {
                additions.insert(words.to_vec());
            }
        }
    }
    // A parser may suggest only one value of a flag, and a program that reads by hand none.
    if seen.reads_arguments {
        let read = search.sources.paths();
        let sources = read.iter().filter_map(|path| package.text(path));
        let sources: Vec<&str> = sources.filter(|it| it.len() < LARGEST_OWN_FILE).collect();
        let is_spelt = |flag: &str| sources.iter().any(|source| source.contains(flag));
        let is_parsed = seen.suggested_arguments.iter().flatten().any(|it| hinted(it).is_some());
        let entry = package.text(&default.entry.file).unwrap_or_default();
        let is_bundle = entry.len() >= LARGEST_OWN_FILE;
        let in_entry = if is_bundle { IndexSet::new() } else { values_in(entry) };
        if is_spelt(TRANSPORT_FLAG)
            || entry.contains(TRANSPORT_FLAG)
            || seen.suggested_arguments.iter().flatten().any(|it| it == TRANSPORT_FLAG)
        {
            let values = in_entry.iter().copied().chain(USUAL_VALUES);
            additions.extend(values.map(|value| vec![TRANSPORT_FLAG, value]));
        } else if !is_parsed {
            additions.extend(in_entry.iter().map(|word| vec![*word]));
        }
        let flags = ["--http", "--sse"].into_iter().filter(|flag| !is_parsed && is_spelt(flag));
        additions.extend(flags.map(|flag| vec![flag]));
        additions.extend([vec!["--stdio"], vec![STDIO]].into_iter().filter(|_| own != STDIO));
    }
    let candidate = |words: Vec<&str>| {
        let by_port = matches!(words[..], ["--port", _]).then_some(HTTP);
        let transport = words.iter().rev().find_map(|word| hinted(word)).or(by_port)?;
        let chooses = |word: &&str| hinted(word).is_some() || has_word(word, &["transport"]);
        let kept = given.iter().copied().filter(|word| !chooses(word) && !words.contains(word));
        let arguments = kept.chain(words.iter().copied()).map(Setting::parse).collect();
        let scenario = Scenario { arguments, ..default.scenario.clone() };
        Some((by_port.is_some(), (transport, scenario)))
    };
    let mut candidates: Vec<_> = additions.into_iter().filter_map(candidate).collect();
    // Beside a switch, a port only belongs to it.
    if candidates.iter().any(|(is_by_port, _)| !is_by_port) {
        candidates.retain(|(is_by_port, _)| !is_by_port);
    }
    candidates.into_iter().map(|(_, candidate)| candidate).collect()
}

fn of_variables(search: &Search, default: &Attempt) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (name, read) in &default.run.seen.variables {
        let mut suggest = |transport, value: &str| {
            let mut scenario = default.scenario.clone();
            scenario.environment.insert(name.clone(), Setting::Literal(value.to_owned()));
            candidates.push((transport, scenario));
        };
        if let Some(transport) = hinted(name) {
            suggest(transport, "true");
        } else if !has_word(name, DETAIL_WORDS) {
            let is_switch = has_word(name, &["transport"]);
            let bytes = if is_switch { VALUE_BYTES } else { VALUE_BYTES / 20 };
            let source = around(search.sources, read.place, bytes);
            let mut values = values_in(&source);
            values.extend(USUAL_VALUES.into_iter().filter(|_| is_switch));
            for value in values.into_iter().filter(|value| !value.starts_with('-')) {
                chosen_by(value).into_iter().for_each(|transport| suggest(transport, value));
            }
        }
    }
    candidates
}
