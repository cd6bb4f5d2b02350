//! Starts a Python package and drives it until it would answer requests.

use std::cell::Cell;
use std::rc::Rc;

use crate::engine::front_end::{Entry, FrontEnd, InstallHook};
use crate::engine::{
    Ending, Flow, FreshInstall, Kind, Language, Library, Need, Package, Run, Scenario, Signal,
    Sources, Type, Unknown, Value, Waypoints, cause,
};
use crate::project::{Absence, Project, entries};
use crate::runtime::objects::{COROUTINE, SEARCH_PATH};
use crate::runtime::{Python, attributes, calls, errors, imports, objects, tasks};
use crate::{M, builtins, runtime};

/// Functions handed to unknown code that are tried as the program's real start.
const MOST_DEFERRED: usize = 8;

pub fn front_end(
    package: &Package,
    dependencies: &[Package],
    sources: Rc<Sources>,
) -> Box<dyn FrontEnd> {
    Box::new(PythonFrontEnd {
        project: Rc::new(Project::new(package, dependencies, sources)),
        waypoints: Rc::default(),
        has_served: Cell::new(false),
    })
}

struct PythonFrontEnd {
    project: Rc<Project>,
    waypoints: Rc<Waypoints<Python>>,
    /// From then on, the libraries' versions stay as they are.
    has_served: Cell<bool>,
}

impl PythonFrontEnd {
    fn choose_with(&self, absences: Vec<Absence>) {
        self.project.choose_with(absences);
        self.waypoints.forget();
    }

    /// Many packages set no upper bound on a library, yet only start with an older version of it.
    fn with_fitting_version(
        &self,
        failed: Run,
        absence: Absence,
        entry: &Entry,
        scenario: &Scenario,
    ) -> Run {
        let earlier = self.project.absences();
        let version = self.project.model_version(&absence.distribution);
        self.choose_with([&earlier[..], std::slice::from_ref(&absence)].concat());
        let mut steps = failed.steps;
        if self.project.model_version(&absence.distribution) != version {
            let again = self.run(entry, scenario);
            steps += again.steps;
            let was_fatal = matches!(&failed.ending, Ending::Failed(message, _) if message.contains(&absence.name));
            if was_fatal || again.seen.is_serving() {
                return Run { steps, ..again };
            }
        }
        self.choose_with(earlier);
        Run { steps, ..failed }
    }
}

impl FrontEnd for PythonFrontEnd {
    fn language(&self, _: &Entry) -> &'static str {
        "python"
    }

    fn entries(&self) -> Vec<Entry> {
        entries::find(&self.project)
    }

    fn run(&self, entry: &Entry, scenario: &Scenario) -> Run {
        let mut m = builtins::new_machine(self.project.clone(), scenario.clone());
        m.follow(&self.waypoints, entry);
        let result = match start(&mut m, entry).and_then(|_| run_deferred(&mut m)) {
            Err(Signal::Throw(error)) if errors::is_a(&m, &error, "SystemExit") => {
                Err(errors::exit_for(&m, &error))
            }
            Err(Signal::Throw(error)) => report_uncaught(&mut m, error),
            result => result,
        };
        m.runtime.is_in_model = true;
        let absence = m.runtime.absence.take();
        let run = m.finish(result);
        self.has_served.set(self.has_served.get() || run.seen.is_serving());
        match absence {
            Some(absence) if !self.has_served.get() => {
                self.with_fitting_version(run, absence, entry, scenario)
            }
            _ => run,
        }
    }

    fn libraries(&self) -> Vec<Library> {
        self.project.libraries()
    }

    fn install_obstacle(&self, run: &Run) -> Option<FreshInstall> {
        self.project.install_obstacle(run)
    }

    fn need(&self, dependency: &str) -> Option<Need> {
        self.project.need(dependency)
    }

    fn entry_at(&self, file: &str) -> Option<Entry> {
        file.ends_with(".py").then(|| Entry::guessed(file))
    }

    fn install_hooks(&self) -> Vec<InstallHook> {
        let file = "setup.py".to_owned();
        let entry = Entry { command: None, file: file.clone(), function: None, is_declared: false };
        let command = "python setup.py".to_owned();
        let name = "build".to_owned();
        let hook =
            InstallHook { name, command, file, scripts: vec![entry], other_commands: Vec::new() };
        let files = &self.project.package().files;
        // A wheel is only unpacked.
        let is_built = files.keys().any(|path| path.ends_with(".dist-info/METADATA"));
        (files.contains_key(&hook.file) && !is_built).then_some(hook).into_iter().collect()
    }

    fn declares_sdk(&self) -> bool {
        self.project.declares_sdk()
    }
}

/// Does what a console script, `python -m` or `python FILE` would.
fn start(m: &mut M, entry: &Entry) -> Flow {
    let project = m.runtime.project.clone();
    let launch = project.launch(&entry.file);
    let folders = launch.search_path.into_iter().map(Value::from).collect();
    m.heap.edit(SEARCH_PATH).kind = Kind::List(folders);
    let Some(function) = &entry.function else {
        if !launch.package.is_empty() {
            imports::import(m, &launch.package.as_str().into(), false)?;
        }
        return imports::run_main(m, &launch.package, &launch.found);
    };
    let mut target = imports::import(m, &launch.module.as_str().into(), false)?;
    for name in function.split('.') {
        target = attributes::get(m, target, &name.into())?;
    }
    match runtime::as_model(m, false, |m| calls::apply(m, target, []))? {
        result if objects::class_of(m, &result) == COROUTINE => tasks::await_value(m, result),
        status @ Value::Int(1..) => Err(errors::exit(&status)),
        result => Ok(result),
    }
}

/// Runs the program's own `sys.excepthook`, which may yet start a server.
fn report_uncaught(m: &mut M, error: Value) -> Flow {
    let throw_place = m.throw_place;
    let sys = imports::import(m, &"sys".into(), false)?;
    let report = attributes::get(m, sys, &"_report_uncaught".into())?;
    match calls::apply(m, report, [error.clone()]) {
        Ok(_) | Err(Signal::Throw(_) | Signal::Exit(_)) => {
            m.throw_place = throw_place;
            Err(Signal::Throw(error))
        }
        ending => ending,
    }
}

/// A program that ended without serving may have left its start to code that has no model.
fn run_deferred(m: &mut M) -> Flow {
    if m.seen.servers.is_empty() && m.expects_conversation() {
        let web = imports::import(m, &"_web".into(), false)?;
        let ask = attributes::get(m, web, &"ask".into())?;
        let handlers = Python::new_list(m, m.seen.deferred.clone());
        calls::apply(m, ask, [handlers])?;
    }
    let cause =
        m.cause(cause::UNMODELLED_LIBRARY, "a library calls the function that it was given");
    let argument = Value::from(Unknown::new(cause.clone(), Type::Any));
    for _ in 0..MOST_DEFERRED {
        let Some(function) = (!m.seen.is_serving()).then(|| m.seen.deferred.pop()).flatten() else {
            break;
        };
        m.seen.deferred.retain(|other| !other.is(&function));
        m.perhaps(&cause, &mut |m| {
            m.to_any_end(&mut |m| runtime::escape::launch(m, &function, &argument))
        })?;
    }
    Ok(Value::Null)
}
