//! Holds a report against the survey: a confident status must account for every sign of a server.

use std::collections::BTreeSet;

use mcp_passport_analyzer_survey::{File, Kind, Sign, Survey};
use serde_json::json;

use super::startup::Started;
use super::transports::STDIO;
use super::{SEARCH_STEPS, Search, claims_mcp, readme};
use crate::evaluator::{Listing, Sources, cause, limits};
use crate::front_end::{Entry, is_test_or_example};
use crate::{CONDITIONAL_TOOLS, Evidence, Gap, Item, Outcome, Package, Report};

const TOOLS: &str = "/tools";
/// Signs that become entry points, and files whose signs get a gap each.
const MOST_FILES: usize = 4;
const BORROWED_FOLDERS: &[&str] = &["vendor", "testdata", "third_party"];
/// A file in one of these is often built from its namesake in another.
const BUILD_FOLDERS: &[&str] = &["src", "source", "dist", "build", "lib", "out", "esm", "cjs"];

pub fn survey(package: &Package) -> Survey<'_> {
    let files = package.files.iter().filter(|(path, _)| package.files.len() == 1 || ships(path));
    Survey::new(files.map(|(path, contents)| (path.as_str(), &contents[..])))
}

/// A run may read its input before it reads the file that answers.
pub(super) fn prepare_runs(survey: &Survey, sources: &Sources) {
    if survey.files.iter().any(|file| !file.is_bundle() && file.has_clue(Kind::Protocol)) {
        sources.note_tools_request();
    }
}

fn ships(path: &str) -> bool {
    // Below this folder a path spells a Java package, such as `com/example`.
    let path = path.split_once("src/main/").map_or(path, |(module, _)| module);
    let is_foreign = |part: &str| {
        BORROWED_FOLDERS.contains(&part) || part.starts_with('.') || part.ends_with("Tests")
    };
    !is_test_or_example(&path.to_lowercase()) && !path.split('/').any(is_foreign)
}

fn is_server_sign(sign: &Sign) -> bool {
    matches!(sign.kind, Kind::Constructor | Kind::Protocol)
}

pub(super) fn may_build_server(file: &File) -> bool {
    file.has_clue(Kind::Constructor) || file.has_clue(Kind::Protocol)
}

/// The strongest sign that the package is a server. A registration alone is none: agent frameworks
/// have `tool` decorators too.
pub(super) fn strongest<'s>(survey: &'s Survey) -> Option<(&'s File<'s>, &'s Sign)> {
    let files = survey.files.iter().filter(|it| may_build_server(it) || it.has_clue(Kind::Import));
    let signs = files.flat_map(|file| file.signs().iter().map(move |sign| (file, sign)));
    let signs = signs.filter(|(_, sign)| is_server_sign(sign) || sign.kind == Kind::Import);
    signs.min_by_key(|(file, sign)| (file.is_bundle(), std::cmp::Reverse(sign.kind)))
}

impl Search<'_> {
    /// Tries the files that build a server, when no entry point gave tools.
    pub(super) fn start_at_signs(&mut self, mut best: Option<Started>) -> Option<Started> {
        for entry in further_entries(self) {
            self.step_limit = SEARCH_STEPS / self.front_end.step_cost();
            let Some(started) = self.start(&entry) else { break };
            if started.attempt.is_good() {
                return Some(started);
            }
            if best.as_ref().is_none_or(|best| started.attempt.rank() > best.attempt.rank()) {
                best = Some(started);
            }
        }
        best
    }
}

/// Files that build a server, and that no run has read.
pub(super) fn further_entries(search: &Search) -> Vec<Entry> {
    let read = search.sources.paths();
    let mut files: Vec<&File> = (search.survey.files.iter())
        .filter(|file| !read.contains(file.path))
        .filter(|file| may_build_server(file) && !file.is_bundle() && !is_copy(file, &read))
        .collect();
    files.sort_by_key(|file| file.path.matches('/').count());
    let files = files.into_iter().filter(|file| file.signs().iter().any(is_server_sign));
    files.filter_map(|file| search.front_end.entry_at(file.path)).take(MOST_FILES).collect()
}

/// Whether the file is another form of code that was evaluated, such as a bundle's source.
fn is_copy(file: &File, read: &BTreeSet<String>) -> bool {
    let is_built = |path: &String| ["dist/", "build/"].iter().any(|it| path.starts_with(it));
    let is_source = file.path.starts_with("src/") && file.language() == Some("typescript");
    has_twin(file, read) || (is_source && read.iter().any(is_built))
}

/// Whether a run has read the source of this file, or what is built from it.
fn has_twin(file: &File, read: &BTreeSet<String>) -> bool {
    fn stem(path: &str) -> Vec<&str> {
        let path = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        path.split('/').filter(|part| !BUILD_FOLDERS.contains(part)).collect()
    }
    let own = stem(file.path);
    read.iter().any(|other| other != file.path && stem(other) == own)
}

/// The names of registrations in the files that runs have read, if one of them may be unlisted.
pub(super) fn unlisted_names(search: &Search, listing: &Listing) -> Vec<String> {
    let listed = listing.tools().iter().map(|tool| tool.identity.clone()).collect();
    let read = search.sources.paths();
    let is_telling = |file: &&File| {
        read.contains(file.path) && !file.is_bundle() && file.unexplained_clue(&listed).is_some()
    };
    let files = search.survey.files.iter().filter(|_| !search.front_end.reads_whole_program());
    let signs = files.filter(is_telling).flat_map(File::signs);
    signs.filter(|it| it.kind == Kind::Registration).filter_map(|it| it.name.clone()).collect()
}

/// Middleware is not run, so an answer over HTTP is unknown where some could change it.
pub(super) fn doubt_rewritten_answers(search: &Search, report: &mut Report) {
    if report.transports.first().is_none_or(|transport| transport == STDIO) {
        return;
    }
    let read = search.sources.paths();
    let may_rewrite = |file: &&File| {
        read.contains(file.path) && !file.is_bundle() && file.has_clue(Kind::Rewriter)
    };
    let rewriter = search.survey.files.iter().filter(may_rewrite).find_map(|file| {
        Some((file.path, file.signs().iter().find(|sign| sign.kind == Kind::Rewriter)?.line))
    });
    if let Some((file, line)) = rewriter {
        let reason = format!("middleware in {file} may change the answers");
        report.doubt_all(&gap("", cause::UNMODELLED_FEATURE, reason, file, Some(line)));
    }
}

pub(super) fn gap_for(path: &str, file: &File, sign: &Sign) -> Gap {
    let what = match (sign.kind, &sign.name) {
        (Kind::Import, Some(module)) => format!("imports `{module}`"),
        (Kind::Protocol, _) => "answers `tools/list`".to_owned(),
        (Kind::Constructor | Kind::Import, _) => "builds a server".to_owned(),
        (_, Some(name)) => format!("defines the tool `{name}`"),
        (_, None) => "defines a tool".to_owned(),
    };
    let reason = if file.is_evaluated() {
        format!("{} {what}, but no run served that", file.path)
    } else {
        format!("{} {what}, in a language that is not evaluated", file.path)
    };
    gap(path, cause::UNREACHED, reason, file.path, Some(sign.line))
}

fn gap(path: &str, cause: &str, reason: String, file: &str, line: Option<u32>) -> Gap {
    let file = Some(file.to_owned());
    Gap { path: path.to_owned(), cause: cause.to_owned(), reason, file, line, known_text: None }
}

/// The files that runs have read: for the main server, and for the package's others.
pub(super) struct Coverage {
    pub read: BTreeSet<String>,
    pub elsewhere: BTreeSet<String>,
}

/// Adds what evaluation left unexplained. `withdrawn` names the tools that were built but not
/// listed: those were reached.
pub(super) fn account(
    search: &Search,
    package: &Package,
    withdrawn: BTreeSet<String>,
    Coverage { read, elsewhere }: Coverage,
    report: &mut Report,
) {
    let listed = report.tools.iter().filter_map(|tool| tool.definition["name"].as_str());
    let listed: BTreeSet<String> = listed.map(str::to_owned).collect();
    let is_open = report.outcome == Outcome::NotAServer || has_open_list(report);
    let mut known = listed.clone();
    known.extend(withdrawn.into_iter().filter(|_| !is_open));
    let of_others = report.other_servers.iter().flat_map(|other| &other.tools);
    known.extend(of_others.filter_map(|tool| tool.definition["name"].as_str()).map(str::to_owned));
    let mut account = Account { search, read, elsewhere, listed, known, is_open, report };
    let may_be_server = account.report.outcome != Outcome::NotAServer
        || (claims_mcp(package, search.front_end) && !search.front_end.is_library())
        || package.ecosystem == "generic";
    if !account.listed.is_empty() {
        account.add_beside_listed_tools();
    } else if may_be_server {
        account.add_in_place_of_tools(package);
    }
    if may_be_server {
        account.note_obfuscation();
    }
}

fn has_open_list(report: &Report) -> bool {
    report.gaps.iter().any(|gap| gap.path == TOOLS)
}

struct Account<'a> {
    search: &'a Search<'a>,
    read: BTreeSet<String>,
    elsewhere: BTreeSet<String>,
    /// The names of the tools that evaluation found.
    listed: BTreeSet<String>,
    /// Those, and the other names that are accounted for.
    known: BTreeSet<String>,
    /// Whether the server may list more than evaluation found.
    is_open: bool,
    report: &'a mut Report,
}

impl Account<'_> {
    /// A server may put a prefix before the name that the source gives.
    fn is_new(&self, name: &str) -> bool {
        !self.known.contains(name) && !self.listed.iter().any(|listed| listed.ends_with(name))
    }

    fn add_beside_listed_tools(&mut self) {
        let mut gaps = Vec::new();
        for file in self.search.survey.files.iter().filter(|file| file.language().is_some()) {
            gaps.extend(self.explain(file));
        }
        self.report.gaps.extend(gaps.into_iter().take(MOST_FILES));
    }

    /// Adds the file's tools that the server may have, and gives a gap for what is still left.
    fn explain(&mut self, file: &File) -> Option<Gap> {
        let is_read = self.read.contains(file.path);
        if file.is_bundle() {
            let line = (!is_read).then(|| file.unexplained_clue(&self.known))??;
            let reason = format!("{} may define tools, and no run read it", file.path);
            return Some(gap(CONDITIONAL_TOOLS, cause::UNREACHED, reason, file.path, Some(line)));
        }
        let may_be_another = !is_read && may_build_server(file) && !self.is_covered(file);
        if !may_be_another && file.unexplained_clue(&self.known).is_none() {
            return None;
        }
        // Where a whole program is read at once, reading a file does not mean that it runs.
        let is_reached = is_read && !self.search.front_end.reads_whole_program();
        let mut unexplained = None;
        for sign in file.signs() {
            let is_tool = sign.kind == Kind::Registration
                && sign.name.as_ref().is_some_and(|name| self.is_new(name));
            if is_tool && (is_reached || self.is_open) {
                self.add_tool(file, sign);
            } else if is_tool || (may_be_another && is_server_sign(sign)) {
                unexplained = unexplained.or(Some(sign));
            }
        }
        unexplained.map(|sign| gap_for(CONDITIONAL_TOOLS, file, sign))
    }

    /// Whether the server that the file builds has been evaluated, in some form.
    fn is_covered(&self, file: &File) -> bool {
        is_copy(file, &self.read) || self.elsewhere.contains(file.path)
    }

    fn add_in_place_of_tools(&mut self, package: &Package) {
        let survey = self.search.survey;
        let is_lost = matches!(self.report.outcome, Outcome::Failed | Outcome::Partial);
        // A published program that starts no server has such data for some other use.
        let is_unrelated =
            self.report.outcome == Outcome::NotAServer && package.ecosystem != "generic";
        let mut unexplained = None;
        for (file, sign) in survey.signs() {
            match (sign.kind, &sign.name) {
                (Kind::Definition, _) if is_unrelated => {}
                (Kind::ChatTool, _) if self.search.front_end.declares_sdk() => {
                    self.add_tool(file, sign)
                }
                (Kind::ChatTool | Kind::Rewriter, _) => {}
                (Kind::Registration | Kind::Definition, Some(_)) => self.add_tool(file, sign),
                (Kind::Registration, None) => unexplained = unexplained.or(Some((file, sign))),
                _ if self.read.contains(file.path) || self.is_covered(file) => {}
                (Kind::Import, _) => {}
                _ => unexplained = unexplained.or(Some((file, sign))),
            }
        }
        for found in self.search.front_end.compiled_registrations() {
            let (file, line) = self.search.sources.locate(found.place);
            let evidence = Evidence { method: "unreached".to_owned(), file, line };
            self.add_weak_tool(&found.name, found.description, evidence);
        }
        if self.report.tools.is_empty() && is_lost {
            for row in readme::tool_rows(package) {
                let method = "readme".to_owned();
                let evidence = Evidence { method, file: Some(row.file), line: Some(row.line) };
                self.add_weak_tool(&row.name, row.description, evidence);
            }
        }
        match (self.report.tools.first(), unexplained) {
            (Some(tool), _) => {
                let reason = "it has registrations that evaluation never reached".to_owned();
                self.open_list(Gap { path: TOOLS.to_owned(), reason, ..tool.gaps[0].clone() });
            }
            (None, Some((file, sign))) if self.report.outcome == Outcome::NoTools => {
                self.open_list(gap_for(TOOLS, file, sign));
            }
            (None, _) => {}
        }
    }

    fn open_list(&mut self, gap: Gap) {
        if !has_open_list(self.report) {
            self.report.reason = Some(gap.reason.clone());
            self.report.gaps.push(gap);
        }
        self.report.outcome = Outcome::Partial;
    }

    fn add_tool(&mut self, file: &File, sign: &Sign) {
        let Some(name) = &sign.name else { return };
        let method = "unreached".to_owned();
        let evidence = Evidence { method, file: Some(file.path.to_owned()), line: Some(sign.line) };
        self.add_weak_tool(name, sign.description.clone(), evidence);
    }

    fn add_weak_tool(&mut self, name: &str, description: Option<String>, evidence: Evidence) {
        if !self.is_new(name) || self.report.tools.len() >= limits::LISTED_ITEMS {
            return;
        }
        self.known.insert(name.to_owned());
        let mut definition = json!({ "name": name });
        if let Some(description) = description {
            definition["description"] = description.into();
        }
        let reason = match evidence.method.as_str() {
            "readme" => "only the README names it",
            _ => "evaluation never reached its registration",
        };
        let file = evidence.file.as_deref().unwrap_or_default();
        let gaps = vec![gap("", cause::UNREACHED, reason.to_owned(), file, evidence.line)];
        let is_default = self.is_open && self.listed.is_empty();
        let conditional =
            (!is_default).then(|| "a condition holds that evaluation never met".to_owned());
        self.report.tools.push(Item { definition, gaps, conditional, evidence });
    }

    /// The survey is blind in such code, so only what evaluation found there stands.
    fn note_obfuscation(&mut self) {
        let Some(file) = self.search.survey.obfuscated() else { return };
        let reason = format!("{} is obfuscated", file.path);
        let is_known = !self.listed.is_empty() && !self.is_open;
        let path = if is_known { CONDITIONAL_TOOLS } else { TOOLS };
        self.report.gaps.insert(0, gap(path, cause::OBFUSCATED, reason.clone(), file.path, None));
        if is_known {
            return;
        }
        self.report.outcome = match self.report.outcome {
            Outcome::NotAServer | Outcome::BinaryOnly | Outcome::Failed => Outcome::Failed,
            _ => Outcome::Partial,
        };
        self.report.reason = Some(reason);
    }
}
