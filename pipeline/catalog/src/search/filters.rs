//! The filters of search. Each is about a package's latest release.

use std::collections::BTreeSet;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command};
use mcp_passport_model::advisory::Advisory;
use mcp_passport_model::diff::Severity;
use mcp_passport_model::{Passport, Release, Starts};

const UNKNOWN: &str = "unknown";
const ANY: &str = "any";
const NONE: &str = "none";

/// Its name is a flag of `search`, and a key in the web catalog's address.
pub struct Filter {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    /// Separated by spaces. Empty if packages bring their own.
    pub values: &'static str,
}

pub const FILTERS: [Filter; 11] = [
    Filter {
        name: "effect",
        label: "Effect",
        help: "What a tool or start-up was found to do. Those under unknown may do more than was \
               found",
        values: "network process file_read file_write environment sql code none unknown",
    },
    Filter {
        name: "grade",
        label: "Grade",
        help: "How well the tools are described. It says nothing of safety",
        values: "A B C D F unknown",
    },
    Filter {
        name: "finding",
        label: "Finding",
        help: "A lead in the source, by severity or rule. It is no proof",
        values: "any high medium low command_injection sql_injection code_injection \
                 path_traversal request_forgery hint_contradicted secret_exfiltration",
    },
    Filter {
        name: "advisory",
        label: "Advisory",
        help: "A published advisory that applies to the latest release",
        values: "any malware critical high medium low not_rated none not_checked",
    },
    Filter {
        name: "starts",
        label: "Starts",
        help: "Whether a fresh install starts",
        values: "yes no unknown",
    },
    Filter { name: "sdk", label: "SDK", help: "The MCP library that it is built on", values: "" },
    Filter {
        name: "variable",
        label: "Variable",
        help: "An environment variable that it reads",
        values: "",
    },
    Filter { name: "registry", label: "Registry", help: "Such as npm or pypi", values: "" },
    Filter {
        name: "status",
        label: "Status",
        help: "How much of its tool list is known",
        values: "complete partial no_tools not_a_server remote_only binary_only unavailable \
                 refused failed pending",
    },
    Filter { name: "language", label: "Language", help: "Such as python or go", values: "" },
    Filter { name: "transport", label: "Transport", help: "Its default transport", values: "" },
];

/// The values that a package has, each after its filter's name.
pub type Facets = BTreeSet<(&'static str, String)>;

pub fn facets(passport: &Passport) -> Facets {
    let nothing = Release::default();
    let latest = passport.latest().unwrap_or(&nothing);
    let grade = latest.report_card.as_ref().and_then(|card| card.grade).map(String::from);
    let starts = match latest.server.fresh_install.as_ref().map(|install| install.starts) {
        Some(Starts::Yes) => "yes",
        Some(Starts::No) => "no",
        Some(Starts::Unknown) | None => UNKNOWN,
    };
    let remote = latest.info.remote_endpoint.as_ref().map(|_| &latest.transport);
    let transport = latest.server.transports.first().or(remote);
    let lists = [
        ("effect", effects(latest)),
        ("grade", vec![grade.as_deref().unwrap_or(UNKNOWN)]),
        ("finding", findings(latest)),
        ("advisory", advisories(passport, latest)),
        ("starts", vec![starts]),
        ("sdk", vec![latest.sdk().map_or(UNKNOWN, |sdk| &sdk.name)]),
        ("variable", latest.variables().into_keys().collect()),
        ("registry", vec![&passport.ecosystem]),
        ("status", vec![latest.status.as_str()]),
        ("language", vec![latest.server.language.as_deref().unwrap_or(UNKNOWN)]),
        ("transport", vec![transport.map_or(UNKNOWN, String::as_str)]),
    ];
    let each = |(filter, values): (&'static str, Vec<&str>)| {
        Vec::from_iter(values.into_iter().map(|value| (filter, value.to_owned())))
    };
    lists.into_iter().flat_map(each).collect()
}

fn effects(release: &Release) -> Vec<&'static str> {
    let effects = release.actors().into_iter().flat_map(|actor| actor.effects);
    let mut kinds = Vec::from_iter(effects.map(|effect| effect.kind.as_str()));
    if !release.knows_effects() {
        kinds.push(UNKNOWN);
    }
    if kinds.is_empty() { vec![NONE] } else { kinds }
}

fn findings(release: &Release) -> Vec<&str> {
    release.leads().into_iter().flat_map(|(_, lead)| [ANY, &lead.severity, &lead.rule]).collect()
}

fn advisories(passport: &Passport, release: &Release) -> Vec<&'static str> {
    if passport.advisories.is_none() {
        return vec!["not_checked"];
    }
    let rating = |advisory: &Advisory| match advisory.severity {
        _ if advisory.malicious => "malware",
        Some(Severity::Critical) => "critical",
        Some(Severity::High) => "high",
        Some(Severity::Medium) => "medium",
        Some(Severity::Low) => "low",
        None => "not_rated",
    };
    let advisories = passport.advisories_of(&release.version);
    let ratings = Vec::from_iter(advisories.flat_map(|advisory| [ANY, rating(advisory)]));
    if ratings.is_empty() { vec![NONE] } else { ratings }
}

pub(super) fn filter_term(filter: &str, value: &str) -> String {
    format!("{filter}={}", value.trim().to_lowercase())
}

/// The filters that were chosen. A package passes if it has one of the values of each.
#[derive(Clone, Debug, Default)]
pub struct Filters(pub Vec<(&'static str, Vec<String>)>);

impl clap::Args for Filters {
    fn augment_args(command: Command) -> Command {
        command.args(FILTERS.iter().map(|Filter { name, help, values, .. }| {
            let flag = Arg::new(name).long(name).help(help).help_heading("Filters");
            let flag = flag.value_name("VALUE").value_delimiter(',').action(ArgAction::Append);
            if values.is_empty() {
                return flag;
            }
            flag.value_parser(PossibleValuesParser::new(values.split(' '))).ignore_case(true)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Filters {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let chosen = |filter: &Filter| {
            Some((filter.name, matches.get_many(filter.name)?.cloned().collect()))
        };
        Ok(Self(FILTERS.iter().filter_map(chosen).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|filters| *self = filters)
    }
}
