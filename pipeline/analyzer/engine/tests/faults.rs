//! A fault of the analyzer is reported as its own.

use std::collections::BTreeSet;
use std::rc::Rc;

use mcp_passport_analyzer_engine::front_end::{Entry, FrontEnd, Reader};
use mcp_passport_analyzer_engine::{
    CONDITIONAL_TOOLS, Cause, Ending, Library, Listing, Need, Observations, Outcome, Package,
    Place, Report, Run, Scenario, analyze, cause,
};

/// Fails in the way that the package's name says.
struct Faulty(String);

impl FrontEnd for Faulty {
    fn language(&self, _: &Entry) -> &'static str {
        "none"
    }

    fn entries(&self) -> Vec<Entry> {
        vec![Entry { command: None, file: "main".into(), function: None, is_declared: true }]
    }

    fn run(&self, _: &Entry, scenario: &Scenario) -> Run {
        let mut seen = Observations::default();
        let mut ending = Ending::Finished;
        match self.0.as_str() {
            "model" => {
                let kind = cause::ANALYZER_ERROR.into();
                let reason = "a model fails".to_owned();
                let fault = Cause { kind, reason, place: Place::NONE, dependency: None };
                seen.model_fault = Some(Rc::new(fault));
                ending = Ending::Failed("TypeError".to_owned(), Place::NONE);
            }
            "switch" if scenario.arguments.is_empty() => {
                seen.listing = Some(Listing { is_served: true, ..Listing::default() });
                seen.reads_arguments = true;
            }
            _ => panic!("a front end breaks"),
        }
        Run {
            ending,
            seen,
            unlisted_tools: BTreeSet::new(),
            steps: 1,
            skipped_steps: 0,
            server: None,
        }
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

fn report(fault: &str) -> Report {
    let reader = Reader {
        ecosystem: "npm",
        endings: &[],
        front_end: |package, _, _| Box::new(Faulty(package.name.clone())),
    };
    let package = Package { ecosystem: "npm".into(), name: fault.into(), ..Package::default() };
    analyze(&[reader], &package, &[])
}

#[test]
fn a_fault_is_never_put_down_to_the_server() {
    for (fault, outcome, path, reason) in [
        ("model", Outcome::Failed, "/tools", "a model fails"),
        ("panic", Outcome::Failed, "/tools", "the analyzer crashed: a front end breaks"),
        ("switch", Outcome::NoTools, CONDITIONAL_TOOLS, "the analyzer crashed: a front end breaks"),
    ] {
        let report = report(fault);
        assert_eq!(report.outcome, outcome, "{fault}");
        let [gap] = &report.gaps[..] else { panic!("{fault}: {:?}", report.gaps) };
        assert_eq!([&*gap.path, &gap.cause, &gap.reason], [path, cause::ANALYZER_ERROR, reason]);
    }
}
