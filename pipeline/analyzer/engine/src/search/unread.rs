//! A package in a language without a front end. Only the survey speaks for it.

use super::{report, signs};
use crate::evaluator::{Run, Scenario, Sources};
use crate::front_end::{Entry, FrontEnd};
use crate::{Library, Need, Package, Report};

struct NoFrontEnd;

impl FrontEnd for NoFrontEnd {
    fn language(&self, _: &Entry) -> &'static str {
        unreachable!("there is no entry")
    }

    fn entries(&self) -> Vec<Entry> {
        Vec::new()
    }

    fn run(&self, _: &Entry, _: &Scenario) -> Run {
        unreachable!("there is no entry")
    }

    fn libraries(&self) -> Vec<Library> {
        Vec::new()
    }

    fn need(&self, _: &str) -> Option<Need> {
        None
    }

    fn declares_sdk(&self) -> bool {
        false
    }
}

/// None if it has no sign of a server.
pub fn surveyed(package: &Package) -> Option<Report> {
    let has_sign = signs::survey(package).signs().next().is_some();
    has_sign.then(|| report(package, &NoFrontEnd, &[], &Sources::default(), &|_| {}))
}
