//! The evaluator that every language shares, and the search for the server in a package.
//!
//! The crate knows nothing of the network, the clock or the disk: equal packages give equal
//! reports.

pub mod front_end;

mod behaviour;
mod evaluator;
mod kept;
mod models;
mod observer;
mod package;
mod report;
mod search;
mod trees;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use front_end::Reader;

pub use behaviour::{Behaviour, CallSite, Effect, EffectGap, EffectKind, Lead, Startup};
pub use evaluator::*;
pub use kept::Kept;
pub use mcp_passport_analyzer_survey::Grammar;
pub use models::Models;
pub use observer::{Event, Observer};
pub use package::{Package, needs_content};
pub use report::{
    CONDITIONAL_EXTRAS, CONDITIONAL_TOOLS, EnvironmentVariable, Evidence, FreshInstall, Gap, Item,
    Launch, Library, Need, OTHER_SERVERS, OTHER_TRANSPORTS, Outcome, Removal, Report, Starts,
    TransportSwitch,
};
pub use trees::{SharedTree, shared_tree};

/// Analyses one package with the reader that suits it.
///
/// Evaluation recurses deeply, so it gets a large stack. It stays on the caller's thread, which keeps
/// the library models and some syntax trees for the next package.
pub fn analyze(readers: &[Reader], package: &Package, dependencies: &[Package]) -> Report {
    analyze_observed(readers, package, dependencies, &|_| {})
}

/// The same, with an observer of the search.
pub fn analyze_observed(
    readers: &[Reader],
    package: &Package,
    dependencies: &[Package],
    observer: Observer<'_>,
) -> Report {
    let evaluate = || {
        let Some(reader) = reader_for(readers, package) else {
            let ecosystem = &package.ecosystem;
            let reason = format!("no front end reads the language of this {ecosystem} package");
            return search::surveyed(package).unwrap_or_else(|| failure(reason));
        };
        trees::make_room(package, dependencies);
        let sources = Rc::new(Sources::default());
        let front_end = (reader.front_end)(package, dependencies, sources.clone());
        let entries = front_end.entries();
        observer(Event::Opened { reader, entries: &entries });
        search::report(package, front_end.as_ref(), &entries, &sources, observer)
    };
    let result = stacker::grow(limits::STACK_BYTES, || catch_unwind(AssertUnwindSafe(evaluate)));
    result.map_err(describe_panic).unwrap_or_else(|reason| {
        let gap = Gap {
            path: "/tools".to_owned(),
            cause: cause::ANALYZER_ERROR.to_owned(),
            reason: reason.clone(),
            file: None,
            line: None,
            known_text: None,
        };
        Report { gaps: vec![gap], ..failure(reason) }
    })
}

fn describe_panic(panic: Box<dyn Any + Send>) -> String {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    format!("the analyzer crashed: {message}")
}

/// Without a manifest, the language with the most files wins, and the earlier reader wins a tie.
pub fn reader_for<'a>(readers: &'a [Reader], package: &Package) -> Option<&'a Reader> {
    if package.ecosystem != "generic" {
        return readers.iter().find(|reader| reader.ecosystem == package.ecosystem);
    }
    let files = |reader: &Reader| {
        package
            .files
            .keys()
            .filter(|path| reader.endings.iter().any(|ending| path.ends_with(ending)))
            .count()
    };
    readers.iter().rev().max_by_key(|reader| files(reader)).filter(|reader| files(reader) > 0)
}

fn failure(reason: String) -> Report {
    Report { outcome: Outcome::Failed, reason: Some(reason), ..Report::default() }
}
