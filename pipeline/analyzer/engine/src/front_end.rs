//! What the search for a server needs from each language.

use std::rc::Rc;

use crate::evaluator::{Place, Run, Scenario, Sources};
use crate::{FreshInstall, Library, Need, Package};

pub use crate::search::mentions::named_programs;

/// How the packages of one ecosystem are read.
#[derive(Clone, Copy)]
pub struct Reader {
    /// The purl type.
    pub ecosystem: &'static str,
    /// How its source files' names end.
    pub endings: &'static [&'static str],
    pub front_end: Open,
}

/// Makes the front end for a package and the dependencies that were supplied with it.
pub type Open = fn(&Package, &[Package], Rc<Sources>) -> Box<dyn FrontEnd>;

/// A way to start the package.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// The `bin` or console script name.
    pub command: Option<String>,
    pub file: String,
    /// The function to call once the file has loaded, as a dotted path.
    pub function: Option<String>,
    /// Named by the manifest as a program, not guessed.
    pub is_declared: bool,
}

impl Entry {
    /// A file that is run as a script, though no manifest says so.
    pub fn guessed(file: &str) -> Self {
        Entry { command: None, file: file.to_owned(), function: None, is_declared: false }
    }
}

/// A tool registration as it stands in compiled code, whether or not evaluation gets there.
#[derive(Clone, Debug)]
pub struct Registration {
    pub name: String,
    pub description: Option<String>,
    pub place: Place,
}

/// A command that runs when the package is installed.
#[derive(Clone, Debug)]
pub struct InstallHook {
    pub name: String,
    pub command: String,
    /// The file that declares it.
    pub file: String,
    /// The package's scripts that the command runs.
    pub scripts: Vec<Entry>,
    /// The rest of it, one command line at a time.
    pub other_commands: Vec<String>,
}

/// One language's view of one package. Parsed and lowered code is kept between runs.
pub trait FrontEnd {
    fn language(&self, entry: &Entry) -> &'static str;

    /// The likeliest first. Tests and examples are never entries.
    fn entries(&self) -> Vec<Entry>;

    fn run(&self, entry: &Entry, scenario: &Scenario) -> Run;

    /// The models that the runs so far have used.
    fn libraries(&self) -> Vec<Library>;

    /// Why a fresh install does not, or may not, get as far as this run.
    fn install_obstacle(&self, _: &Run) -> Option<FreshInstall> {
        None
    }

    /// How the package declares a dependency, if it does and the analyzer was not given it.
    fn need(&self, dependency: &str) -> Option<Need>;

    /// Starts a file in which the survey found a server, in a language where any file can be run.
    fn entry_at(&self, _file: &str) -> Option<Entry> {
        None
    }

    /// The registrations in class files and assemblies, which the survey cannot read.
    fn compiled_registrations(&self) -> Vec<Registration> {
        Vec::new()
    }

    /// Whether the manifest says that the package cannot be started.
    fn is_library(&self) -> bool {
        false
    }

    /// Whether it reads files whose code no run gets to.
    fn reads_whole_program(&self) -> bool {
        false
    }

    /// Whether the manifest depends on an MCP SDK.
    fn declares_sdk(&self) -> bool;

    fn install_hooks(&self) -> Vec<InstallHook> {
        Vec::new()
    }

    /// Its language's [`STEP_COST`](crate::evaluator::Language::STEP_COST).
    fn step_cost(&self) -> u64 {
        1
    }
}

const NOT_SHIPPED: &[&str] = &[
    "test",
    "tests",
    "__tests__",
    "__mocks__",
    "testing",
    "spec",
    "e2e",
    "fixtures",
    "example",
    "examples",
    "sample",
    "samples",
    "demo",
    "demos",
    "docs",
    "benchmarks",
    "templates",
    "node_modules",
    "site-packages",
];

/// Whether a path belongs to tests, examples or other code that a server does not run.
pub fn is_test_or_example(path: &str) -> bool {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    folders.split('/').any(|folder| NOT_SHIPPED.contains(&folder))
        || file
            .split(['.', '_', '-'])
            .any(|word| matches!(word, "test" | "tests" | "spec" | "example" | "conftest"))
}
