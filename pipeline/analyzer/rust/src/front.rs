//! Starts a Rust package's programs.

use std::rc::Rc;

use mcp_passport_analyzer_engine::front_end::{Entry, FrontEnd};
use mcp_passport_analyzer_engine::{Library, Need, Package};

use crate::engine::{Flow, Language, Place, Run, Scenario, Signal, Sources, Value, cause};
use crate::libraries::{catalog, json_rpc, web};
use crate::project::manifest::{Binary, Dependency, is_sdk};
use crate::project::program::Program;
use crate::runtime::values::{Presence, Values};
use crate::runtime::{self, Rust, calls};
use crate::syntax::Snippet;
use crate::{Machine, lower};

/// A program that returns this soon after it handled an error has given up because of it.
const STEPS_TO_GIVE_UP: u64 = 30;

pub fn front_end(
    package: &Package,
    dependencies: &[Package],
    sources: Rc<Sources>,
) -> Box<dyn FrontEnd> {
    let program = Rc::new(Program::new(package, dependencies, sources.clone()));
    Box::new(CargoPackage { binaries: program.manifests[0].binaries(), program, sources })
}

struct CargoPackage {
    program: Rc<Program>,
    binaries: Vec<Binary>,
    sources: Rc<Sources>,
}

impl CargoPackage {
    fn run_binary(&self, binary: &Binary, scenario: &Scenario) -> Run {
        let mut machine =
            runtime::new_machine(self.program.clone(), self.sources.clone(), scenario.clone());
        let result = start(&mut machine, binary);
        let result = answer_request(&mut machine).and(result);
        let result = json_rpc::conclude(&mut machine).and(result);
        if let Some((kind, reason, place)) = self.program.unread.get() {
            machine.place = *place;
            machine.skip(kind, reason.clone());
        }
        if let Some(feature) = &self.program.assumed_feature {
            machine.place = Place::NONE;
            let reason = format!("it is built with the feature `{feature}`");
            machine.seen.assumed.insert(0, machine.cause(cause::CONFIGURATION, reason));
        }
        machine.finish(result)
    }
}

/// Runs the functions that libraries were given and that set out to start a server.
fn answer_request(m: &mut Machine) -> Flow<()> {
    if !m.has_started() {
        web::ask_handlers(m)?;
    }
    let request = m.unknown(cause::RUN_TIME_INPUT, "depends on the request");
    while !m.seen.is_serving()
        && let Some(function) = m.seen.deferred.pop()
    {
        m.to_any_end(&mut |m| Rust::call_back(m, &function, &request))?;
    }
    Ok(())
}

fn start(m: &mut Machine, binary: &Binary) -> Flow {
    let root = m.program().binary(binary).root;
    let main = lower::evaluate(m, &Snippet::generated("main", Place::NONE), root, &Vec::new())?;
    let result =
        calls::call(m, &main, Vec::new()).and_then(|result| Rust::await_value(m, result))?;
    match m.outcome(&result) {
        Presence::Absent(error) => Err(m.throw(error)),
        Presence::Present(code) if m.get(&code, "is_failure").is(&true.into()) => {
            Err(Signal::Exit(false))
        }
        _ if !m.has_started()
            && m.seen
                .last_caught
                .as_ref()
                .is_some_and(|(.., step)| m.steps() - step < STEPS_TO_GIVE_UP) =>
        {
            Err(Signal::Exit(false))
        }
        _ => Ok(Value::Undefined),
    }
}

impl FrontEnd for CargoPackage {
    fn language(&self, _: &Entry) -> &'static str {
        "rust"
    }

    fn entries(&self) -> Vec<Entry> {
        let entry = |binary: &Binary| {
            let command = Some(binary.name.clone());
            let file = binary.file.clone();
            Entry { command, file, function: None, is_declared: true }
        };
        self.binaries.iter().map(entry).collect()
    }

    fn run(&self, entry: &Entry, scenario: &Scenario) -> Run {
        let binary = self
            .binaries
            .iter()
            .find(|binary| binary.file == entry.file)
            .expect("an entry is a binary");
        self.run_binary(binary, scenario)
    }

    fn libraries(&self) -> Vec<Library> {
        self.program.libraries.borrow().values().cloned().collect()
    }

    fn need(&self, dependency: &str) -> Option<Need> {
        let is_supplied =
            self.program.manifests.iter().any(|manifest| manifest.name() == dependency);
        let declared = self.program.declared(dependency).filter(|_| !is_supplied)?;
        let requirement =
            if declared.is_local { "workspace:" } else { &declared.requirement }.to_owned();
        Some(Need { ecosystem: "cargo".to_owned(), name: declared.package.clone(), requirement })
    }

    fn reads_whole_program(&self) -> bool {
        true
    }

    /// A thin binary leaves that to a crate beside it.
    fn declares_sdk(&self) -> bool {
        let program = &self.program;
        let brings_sdk = |other: &Dependency| {
            catalog::sdks().any(|sdk| program.lock.depends_on(&other.package, sdk))
        };
        let mut dependencies = program.manifests[0].dependencies.iter();
        dependencies.any(|dependency| {
            is_sdk(dependency) || program.is_related(dependency) && brings_sdk(dependency)
        })
    }
}
