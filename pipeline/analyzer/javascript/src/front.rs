//! Starts a JavaScript package and drives it until it would answer requests.

use std::rc::Rc;

use crate::engine::front_end::{Entry, FrontEnd, InstallHook, is_test_or_example, named_programs};
use crate::engine::{
    Arguments, Flow, FreshInstall, Library, Need, Package, Run, Scenario, Signal, Sources, Value,
    Waypoints,
};
use crate::project::{Program, conventions};
use crate::runtime::{JavaScript, call, microtasks, modules, promise};
use crate::{Machine, builtins, libraries};

/// Where servers without a manifest entry usually start.
const USUAL_FILES: &[&str] = &[
    "index",
    "server",
    "src/index",
    "src/server",
    "src/main",
    "main",
    "dist/index",
    "build/index",
];
const SCRIPT_ENDINGS: &[&str] = &[".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"];

pub fn front_end(
    package: &Package,
    dependencies: &[Package],
    sources: Rc<Sources>,
) -> Box<dyn FrontEnd> {
    let program = Rc::new(Program::new(package, dependencies, sources));
    Box::new(NodePackage { program, waypoints: Rc::default() })
}

struct NodePackage {
    program: Rc<Program>,
    waypoints: Rc<Waypoints<JavaScript>>,
}

impl NodePackage {
    fn scripts(&self) -> impl Iterator<Item = &String> {
        let is_script = |path: &&String| {
            SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending)) && !path.contains(".d.")
        };
        self.program
            .main()
            .package
            .files
            .keys()
            .filter(is_script)
            .filter(|path| !is_test_or_example(path))
    }
}

impl FrontEnd for NodePackage {
    fn language(&self, entry: &Entry) -> &'static str {
        if entry.file.ends_with("ts") || entry.file.ends_with("tsx") {
            "typescript"
        } else {
            "javascript"
        }
    }

    fn entries(&self) -> Vec<Entry> {
        let main = self.program.main();
        let programs = main.programs().into_iter().map(|(name, file)| (Some(name), vec![file]));
        let lone_script = self.scripts().take(2).cloned().collect::<Vec<_>>();
        let mut guesses = vec![main.targets(""), main.targets("mcp"), main.targets("server")];
        guesses.splice(..0, conventions::entries(&main.package));
        let mut named = named_programs(&main.package);
        named.retain(|word| SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending)));
        named.retain(|word| !is_test_or_example(word));
        guesses.extend(named.iter().map(|path| tails(path)));
        guesses.extend(USUAL_FILES.iter().map(|file| vec![(*file).to_owned()]));
        guesses.extend(Some(lone_script).filter(|scripts| scripts.len() == 1));

        let mut entries: Vec<Entry> = Vec::new();
        for (command, targets) in programs.chain(guesses.into_iter().map(|targets| (None, targets)))
        {
            let Some(path) = self.program.first_file(main, targets) else { continue };
            let file = path[main.root.len() + 1..].to_owned();
            let is_code = !file.ends_with(".json")
                && self.program.contents(&path).is_some_and(|code| is_node_script(code));
            if is_code && !entries.iter().any(|entry| entry.file == file) {
                entries.push(Entry {
                    is_declared: command.is_some(),
                    command,
                    file,
                    function: None,
                });
            }
        }
        entries
    }

    fn run(&self, entry: &Entry, scenario: &Scenario) -> Run {
        let path = format!("{}/{}", self.program.main().root, entry.file);
        let mut machine = builtins::new_machine(self.program.clone(), scenario.clone());
        machine.follow(&self.waypoints, entry);
        let result = start(&mut machine, &path);
        machine.finish(result)
    }

    fn libraries(&self) -> Vec<Library> {
        self.program
            .libraries
            .borrow()
            .values()
            .chain(self.program.bundled.borrow().values())
            .cloned()
            .collect()
    }

    fn install_obstacle(&self, run: &Run) -> Option<FreshInstall> {
        let packages = &self.program.installed;
        let used = self.program.libraries.borrow();
        let misfit = used.values().find_map(|library| {
            let model = libraries::find(&library.name)?;
            let user = packages.iter().find(|it| it.declared(&library.name).is_some())?;
            let fresh = model
                .choose_afresh(user)
                .version
                .filter(|it| Some(it) != library.version.as_ref())?;
            Some(format!(
                "{} {fresh} may be installed, which does not fit its other libraries",
                library.name
            ))
        });
        let undeclared = || {
            let mut imported = run.seen.imported_dependencies.iter();
            let name = imported.find(|name| packages.iter().all(|it| !it.has_at_hand(name)))?;
            Some(format!("it may import {name}, which it does not require"))
        };
        let cause = misfit.or_else(undeclared)?;
        Some(FreshInstall { cause: Some(cause), ..FreshInstall::default() })
    }

    fn need(&self, dependency: &str) -> Option<Need> {
        let declared = self.program.installed.iter().find_map(|it| it.declared(dependency))?;
        let name = declared.package().to_owned();
        let is_supplied =
            self.program.installed.iter().any(|installed| installed.package.name == name);
        let requirement = match &declared.place {
            Some(place) if !place.starts_with("workspace:") => place.clone(),
            _ => declared.range.clone(),
        };
        (!is_supplied).then(|| Need { ecosystem: "npm".to_owned(), name, requirement })
    }

    fn entry_at(&self, file: &str) -> Option<Entry> {
        SCRIPT_ENDINGS.iter().any(|ending| file.ends_with(ending)).then(|| Entry::guessed(file))
    }

    fn install_hooks(&self) -> Vec<InstallHook> {
        let main = self.program.main();
        crate::project::install::hooks(&main.manifest, &main.package)
    }

    fn declares_sdk(&self) -> bool {
        libraries::all().iter().any(|model| {
            model.role == "sdk" && self.program.main().declared(&model.package).is_some()
        })
    }
}

/// A path as it may lie in the package, for one that begins with where the package is.
fn tails(path: &str) -> Vec<String> {
    let parts: Vec<&str> = path.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    (0..parts.len()).map(|start| parts[start..].join("/")).collect()
}

/// A `bin` may be a shell script or a native program.
fn is_node_script(code: &[u8]) -> bool {
    let first_line = code.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let is_shell = first_line.starts_with(b"#!") && first_line.trim_ascii_end().ends_with(b"sh");
    !is_shell && !code[..code.len().min(256)].contains(&0)
}

fn start(m: &mut Machine, path: &str) -> Flow {
    m.runtime.entry = path.into();
    m.runtime.is_loading = true;
    let mut load = |m: &mut Machine| modules::load(m, path, true);
    let (loaded, _) = m.pausable(&mut |m| microtasks::with_own_line(m, &mut load));
    m.runtime.is_loading = false;
    let (exports, ending) = match loaded {
        Err(Signal::Stuck) => (Value::Undefined, Err(Signal::Stuck)),
        result => (result?, Ok(Value::Undefined)),
    };
    microtasks::run_deferred(m)?;
    promise::report_unhandled(m)?;
    let drive = modules::runtime_export(m, "drivers/drive.ts", "drive")?;
    call::call(m, &drive, Arguments::new(Value::Undefined, [exports]))?;
    ending
}
