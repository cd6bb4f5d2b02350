//! Finds a module's programs and runs one until it would answer requests.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mcp_passport_analyzer_engine::front_end::{Entry, FrontEnd, is_test_or_example};
use mcp_passport_analyzer_engine::{Library, Need, Package, Waypoints};

use crate::engine::{Arguments, Flow, Run, Scenario, Sources, Value};
use crate::project::manifest::{folder_of, within};
use crate::project::types::NO_ARGUMENTS;
use crate::project::{Member, Program, constraints};
use crate::runtime::{Go, call, goroutines, packages, values};
use crate::{Machine, libraries};

/// Folders whose code is not the module's own product.
const BORROWED_FOLDERS: &[&str] = &["vendor", "testdata", "third_party"];
/// Words in the path of a program that only helps to develop the module.
const HELPER_WORDS: &[&str] = &[
    "script",
    "scripts",
    "hack",
    "tools",
    "gen",
    "generate",
    "generator",
    "lint",
    "linters",
    "client",
    "eval",
    "evals",
    "bench",
];

pub fn front_end(
    package: &Package,
    dependencies: &[Package],
    sources: Rc<Sources>,
) -> Box<dyn FrontEnd> {
    let program = Rc::new(Program::new(package, dependencies, sources));
    Box::new(Module { program, waypoints: Rc::default() })
}

struct Module {
    program: Rc<Program>,
    waypoints: Rc<Waypoints<Go>>,
}

impl Module {
    /// The path and text of each source file that ships.
    fn shipped(&self) -> impl Iterator<Item = (&str, &str)> {
        let release = &self.program.releases[0];
        let is_borrowed = |path: &str| {
            path.split('/')
                .any(|part| BORROWED_FOLDERS.contains(&part) || part.starts_with(['.', '_']))
        };
        let paths = release.files.keys().filter(move |path| {
            path.ends_with(".go") && !is_test_or_example(path) && !is_borrowed(path)
        });
        paths
            .filter_map(|path| Some((path.as_str(), release.text(path)?)))
            .filter(|(path, text)| constraints::is_built(path, text))
    }
}

impl FrontEnd for Module {
    fn language(&self, _: &Entry) -> &'static str {
        "go"
    }

    fn entries(&self) -> Vec<Entry> {
        let name = self
            .program
            .manifest()
            .module
            .rsplit('/')
            .find(|part| !libraries::is_major_version(part))
            .unwrap_or_default();
        let mut programs = BTreeMap::new();
        for (path, text) in self.shipped() {
            if text.contains("func main()")
                && text.lines().any(|line| line.split_whitespace().take(2).eq(["package", "main"]))
            {
                let folder = folder_of(path);
                let command =
                    folder.rsplit('/').next().filter(|last| !last.is_empty()).unwrap_or(name);
                let has = |words: &[&str]| {
                    folder.split(['/', '-', '_']).any(|word| words.contains(&word))
                };
                let doubts = [
                    !self.program.is_in_main_module(folder),
                    has(HELPER_WORDS) && command != name,
                    !command.contains("mcp"),
                    command != name,
                    !has(&["server", "stdio"]),
                ];
                let entry = Entry {
                    command: Some(command.to_owned()),
                    file: path.to_owned(),
                    function: None,
                    is_declared: true,
                };
                programs.entry((doubts, folder.len(), folder)).or_insert(entry);
            }
        }
        programs.into_values().collect()
    }

    fn run(&self, entry: &Entry, scenario: &Scenario) -> Run {
        let mut machine = Machine::new(
            Go::new(self.program.clone()),
            self.program.sources.clone(),
            scenario.clone(),
        );
        machine.follow(&self.waypoints, entry);
        let result = start(&mut machine, entry);
        let mut built = built_tools(&machine);
        let mut run = machine.finish(result);
        if let Some(listing) = &run.seen.listing {
            built.retain(|name| !listing.tools().iter().any(|tool| tool.identity == *name));
            run.unlisted_tools.append(&mut built);
        }
        run
    }

    fn libraries(&self) -> Vec<Library> {
        self.program.libraries.borrow().values().cloned().collect()
    }

    fn need(&self, dependency: &str) -> Option<Need> {
        let is_at_hand = self.program.releases.iter().any(|release| release.name == dependency)
            || libraries::folder(dependency).is_some();
        let requirement =
            self.program.manifest().required.get(dependency).filter(|_| !is_at_hand)?.clone();
        Some(Need { ecosystem: "golang".to_owned(), name: dependency.to_owned(), requirement })
    }

    fn declares_sdk(&self) -> bool {
        let mut sdks = libraries::LIBRARIES.iter().filter(|model| model.role == "sdk");
        sdks.any(|model| {
            self.program
                .manifest()
                .required
                .keys()
                .any(|module| within(module, model.module).is_some())
        })
    }
}

fn start(m: &mut Machine, entry: &Entry) -> Flow {
    let program = m.runtime.program.clone();
    let Some(package) = program.load((Some(0), folder_of(&entry.file).to_owned())) else {
        return Ok(Value::Null);
    };
    packages::start(m, &package)?;
    let Some(Member::Function(main)) = package.members.get("main") else { return Ok(Value::Null) };
    call::enter(m, main.function(&program), NO_ARGUMENTS, Arguments::default())?;
    goroutines::answer_requests(m)
}

/// The names of all the SDK's `Tool` values that a run has made.
fn built_tools(m: &Machine) -> BTreeSet<String> {
    let mut is_tool = BTreeMap::new();
    let named = m
        .heap
        .iter()
        .filter_map(|(id, object)| Some((id, object.properties.named("Name")?.as_str()?)));
    let tools = named.filter(|(id, name)| {
        let program = &m.runtime.program;
        let ty = values::object_type(m, *id);
        !name.is_empty()
            && *is_tool.entry(ty).or_insert_with(|| {
                program.is_modelled(ty) && program.type_text(ty).as_deref() == Some("mcp.Tool")
            })
    });
    tools.map(|(_, name)| name.to_string()).collect()
}
