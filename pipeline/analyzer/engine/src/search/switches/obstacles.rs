//! Why another run may not show all that it serves, where the default run does.

use std::rc::Rc;

use crate::evaluator::{Cause, Ending, Listing, Place, Run, cause};
use crate::search::{Attempt, early_end};

/// Whether a run gets as far as the default one.
pub fn starts_server(default: &Attempt, run: &Run) -> bool {
    let ends_well = run.ending == Ending::Finished || run.ending == default.run.ending;
    run.seen.listing.is_some() && ends_well
}

/// Whether what a run lists can be believed as much as what the default one does.
pub fn is_usable(default: &Attempt, run: &Run) -> bool {
    starts_server(default, run) && new_skip(default, run).is_none()
}

pub fn to_tools(default: &Attempt, run: &Run) -> Option<Rc<Cause>> {
    if !starts_server(default, run) {
        let unreached = || placeless(cause::UNREACHED, "no server is reached".to_owned());
        return Some(in_other_run(&early_end(run).unwrap_or_else(unreached)));
    }
    let [usual, own] = [&default.run, run].map(|run| {
        let listed = run.seen.listing.iter().flat_map(|listing| &listing.doubts[0]);
        listed.chain(&run.seen.escapes).collect::<Vec<_>>()
    });
    new_skip(default, run).or(first_new(&usual, &own)).map(|cause| in_other_run(cause))
}

/// To knowing the prompts, the resources and the instructions.
pub fn to_extras(default: &Attempt, run: &Run) -> Option<Rc<Cause>> {
    let listings = [default.run.seen.listing.as_ref()?, run.seen.listing.as_ref()?];
    let [usual, own] = listings.map(|it| it.doubts[1..].iter().flatten().collect::<Vec<_>>());
    if let Some(cause) = first_new(&usual, &own) {
        return Some(in_other_run(cause));
    }
    let [usual, own] = listings.map(|listing: &Listing| {
        let hole = listing.info_holes.iter().find(|hole| hole.path == "/instructions");
        (&listing.info["instructions"], hole.map(|hole| &hole.known_text))
    });
    (usual != own)
        .then(|| placeless(cause::SWITCH, "other settings may alter the instructions".to_owned()))
}

fn new_skip<'a>(default: &Attempt, run: &'a Run) -> Option<&'a Rc<Cause>> {
    run.seen.skipped_code.as_ref().filter(|_| default.run.seen.skipped_code.is_none())
}

fn first_new<'a>(usual: &[&Rc<Cause>], own: &[&'a Rc<Cause>]) -> Option<&'a Rc<Cause>> {
    let is_usual =
        |cause: &Cause| usual.iter().any(|it| it.place == cause.place && it.reason == cause.reason);
    own.iter().copied().find(|cause| !is_usual(cause))
}

fn in_other_run(cause: &Cause) -> Rc<Cause> {
    Rc::new(Cause { reason: format!("with other settings: {}", cause.reason), ..cause.clone() })
}

pub fn placeless(kind: &str, reason: String) -> Rc<Cause> {
    Rc::new(Cause { kind: kind.into(), reason, place: Place::NONE, dependency: None })
}
