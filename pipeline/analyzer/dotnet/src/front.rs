//! The front end: entry points, runs and the choice of models.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use mcp_passport_analyzer_engine::front_end::{Entry, FrontEnd, Registration};
use mcp_passport_analyzer_engine::{Kept, Library, Need, Package, Waypoints};
use mcp_passport_manifest::versions::ChosenBy;

use crate::engine::{Arguments, Flow, Language, Run, Scenario, Signal, Sources, Value};
use crate::project::manifest::{SDK, Version, add_package};
use crate::project::types::{Method, Ty};
use crate::project::{MODELS, Program, manifest};
use crate::runtime::{self, Machine, Net};
use crate::syntax;
use crate::syntax::assembly;

const NEWEST_SDK: &str = "2.2.0";
const SCHEMA_LIBRARY: &str = "Microsoft.Extensions.AI";
/// The release of the schema library that the SDK depends on, from each of its versions on.
const SCHEMA_VERSIONS: [(&str, &str); 13] = [
    ("2.0.0", "10.8.3"),
    ("1.3.0", "10.5.2"),
    ("1.2.0", "10.4.1"),
    ("0.9.0", "10.3.0"),
    ("0.7.0", "10.2.0"),
    ("0.6.0", "10.1.1"),
    ("0.4.1", "10.0.0"),
    ("0.4.0.3", "9.10.0"),
    ("0.4.0", "9.9.1"),
    ("0.3.0.3", "9.7.1"),
    ("0.3.0", "9.6.0"),
    ("0.1.0.14", "9.5.0"),
    ("0", "9.4.0"),
];
const MAIN: usize = MODELS + 1;

/// What every run of one package shares.
pub struct Context {
    pub program: Rc<Program>,
    pub sdk: Version,
    pub schema_library: Version,
    /// Referenced projects that were not supplied.
    pub missing: Vec<String>,
    names_json_nodes: OnceCell<bool>,
}

impl Context {
    pub fn names_json_nodes(&self) -> bool {
        let names = ["JsonNode", "JsonObject", "JsonArray", "JsonValue"];
        *self.names_json_nodes.get_or_init(|| names.iter().any(|it| self.program.is_mentioned(it)))
    }
}

struct Front {
    context: Rc<Context>,
    libraries: Vec<Library>,
    declares_sdk: bool,
    /// By their files. Each is lowered once, so that its waypoints fit every run.
    mains: Kept<Option<Rc<Method>>>,
    waypoints: Rc<Waypoints<Net>>,
}

pub fn open(
    package: &Package,
    dependencies: &[Package],
    sources: Rc<Sources>,
) -> Box<dyn FrontEnd> {
    let mut projects = manifest::read(package);
    for dependency in dependencies {
        for mut project in manifest::read(dependency) {
            project
                .sources
                .iter_mut()
                .for_each(|(path, _)| *path = format!("{}/{path}", dependency.name));
            projects.push(project);
        }
    }
    let mut packages = BTreeMap::new();
    for (name, version) in projects.iter().flat_map(|project| project.packages.clone()) {
        add_package(&mut packages, name, version);
    }
    let is_missing =
        |name: &&String| !projects.iter().any(|project| project.id.eq_ignore_ascii_case(name));
    let missing: indexmap::IndexSet<_> =
        projects.iter().flat_map(|project| &project.references).filter(is_missing).collect();
    let missing = missing.into_iter().cloned().collect();

    let declared = |names: &[&str]| {
        let versions = packages
            .iter()
            .filter(|(name, _)| names.iter().any(|known| known.eq_ignore_ascii_case(name)));
        versions.filter_map(|(_, text)| Some((Version::parse(text)?, text.as_str()))).max()
    };
    let pinned = |text: &'static str| (Version::parse(text).expect("a version"), text);
    let declared_sdk = declared(&[SDK, &format!("{SDK}.Core"), &format!("{SDK}.AspNetCore")]);
    let sdk = declared_sdk.unwrap_or(pinned(NEWEST_SDK));
    let implied = SCHEMA_VERSIONS
        .iter()
        .find(|(from, _)| sdk.0.is_at_least(from))
        .map_or("0", |(_, version)| version);
    let names = [
        SCHEMA_LIBRARY,
        &format!("{SCHEMA_LIBRARY}.Abstractions"),
        &format!("{SCHEMA_LIBRARY}.OpenAI"),
    ];
    let schema_library = pinned(implied).max(declared(&names).unwrap_or(pinned(implied)));
    let chosen_by = ChosenBy::declared(declared_sdk.is_some());
    let library = |name: &str, version: &str, role: &str| {
        Library::modelled(name, role, Some(version.to_owned()), chosen_by)
    };
    let declares_sdk = packages.keys().any(|name| name.starts_with(SDK));
    let libraries =
        vec![library(SDK, sdk.1, "sdk"), library(SCHEMA_LIBRARY, schema_library.1, "schema")];
    let context = Context {
        program: Program::new(projects, sources),
        sdk: sdk.0,
        schema_library: schema_library.0,
        missing,
        names_json_nodes: OnceCell::new(),
    };
    if !declares_sdk && context.program.is_mentioned("tools/list") {
        context.program.sources.note_tools_request();
    }
    Box::new(Front {
        mains: Kept::default(),
        waypoints: Rc::default(),
        context: Rc::new(context),
        libraries,
        declares_sdk,
    })
}

impl Front {
    /// Only a program that can reach the SDK's server, or speaks the protocol, can serve.
    fn is_worth_running(&self) -> bool {
        let Context { program, missing, .. } = &*self.context;
        let uses_sdk = |file: usize| match program.files[file].unit {
            MODELS => false,
            MAIN if program.mentions(file, "McpServerTool") => true,
            unit if unit != MAIN && program.units[unit].project.is_program => false,
            _ => ["AddMcpServer", "McpServer.Create", "McpServerFactory", "\"tools/list\""]
                .iter()
                .any(|text| program.mentions(file, text)),
        };
        program.units.get(MAIN).is_some_and(|unit| {
            let is_unread = unit.assembly.is_some()
                || unit.project.unseen_code.is_some()
                || !missing.is_empty();
            let may_use_sdk =
                is_unread && (self.declares_sdk || unit.project.id.to_lowercase().contains("mcp"));
            let is_compiled_by_hand =
                unit.assembly.is_some() && program.sources.names_tools_request();
            unit.project.is_program
                && (may_use_sdk || is_compiled_by_hand || (0..program.files.len()).any(uses_sdk))
        })
    }

    fn main_in(&self, file: usize) -> Option<Rc<Method>> {
        let program = &self.context.program;
        let parsed = program.parse(file)?;
        let wanted = &program.units[MAIN].project.startup_object;
        let types = parsed.types.iter().filter(|_| program.mentions(file, "Main"));
        let types = types.filter(|&&id| {
            wanted.as_ref().is_none_or(|name| *name == program.definition(id).full_name)
        });
        let mut methods = types.flat_map(|&id| program.members(id).methods.clone());
        syntax::top_level(program, &parsed).or_else(|| {
            methods.find(|method| *method.name == *"Main" && method.modifiers.is_static)
        })
    }

    fn find_main(&self, entry: &Entry) -> Option<Rc<Method>> {
        let program = &self.context.program;
        match &program.units[MAIN].assembly {
            Some(assembly) => assembly::entry_point(program, assembly),
            None => program
                .files_of(MAIN)
                .find(|&file| program.files[file].path == entry.file)
                .and_then(|file| self.main_in(file)),
        }
    }

    fn start(&self, m: &mut Machine, entry: &Entry) -> Flow {
        let unit = &self.context.program.units[MAIN];
        let Some(main) = self.mains.get_or_make(&entry.file, || self.find_main(entry)) else {
            let reason =
                unit.project.unseen_code.as_deref().unwrap_or("its entry point cannot be read");
            return Err(runtime::throw(m, "BadImageFormatException", reason));
        };
        let arguments = (!main.parameters.is_empty()).then(|| runtime::command_line(m));
        let main = runtime::delegate(m, vec![main], Value::Null, Vec::new(), None);
        let status = runtime::call_delegate(m, &main, Arguments::new(Value::Null, arguments))?;
        if !m.seen.is_serving() {
            runtime::run_deferred(m)?;
        }
        // A program that lacks a setting often says so and returns, as if it had succeeded.
        let gave_up = m.seen.servers.is_empty()
            && m.seen.last_caught.is_some()
            && !m.seen.variables.is_empty();
        if gave_up || (matches!(status, Value::Int(code) if code != 0) && !m.seen.is_serving()) {
            Err(Signal::Exit(false))
        } else {
            Ok(status)
        }
    }

    fn machine(&self, scenario: &Scenario) -> Machine {
        Net::machine(self.context.clone(), scenario.clone())
    }
}

impl FrontEnd for Front {
    fn language(&self, _: &Entry) -> &'static str {
        "csharp"
    }

    fn entries(&self) -> Vec<Entry> {
        let program = &self.context.program;
        let Some(unit) = program.units.get(MAIN) else { return Vec::new() };
        let is_declared = self.is_worth_running();
        let entry = |file: String| Entry { command: None, file, function: None, is_declared };
        let mut files: Vec<usize> = program.files_of(MAIN).collect();
        if files.is_empty() || !self.is_worth_running() {
            return vec![entry(format!("{}.dll", unit.project.assembly_name))];
        }
        files.sort_by_key(|&file| {
            (program.files[file].path != "Program.cs", !program.mentions(file, " Main("))
        });
        let found = files.into_iter().find(|&file| self.main_in(file).is_some());
        found.map(|file| entry(program.files[file].path.clone())).into_iter().collect()
    }

    fn run(&self, entry: &Entry, scenario: &Scenario) -> Run {
        let mut m = self.machine(scenario);
        m.follow(&self.waypoints, entry);
        let result =
            if self.is_worth_running() { self.start(&mut m, entry) } else { Ok(Value::Null) };
        m.seen.imported_dependencies.extend(self.context.missing.iter().cloned());
        m.finish(result)
    }

    fn libraries(&self) -> Vec<Library> {
        if self.declares_sdk { self.libraries.clone() } else { Vec::new() }
    }

    fn need(&self, dependency: &str) -> Option<Need> {
        let name = self.context.missing.iter().find(|name| *name == dependency)?.clone();
        Some(Need { ecosystem: "nuget".to_owned(), name, requirement: String::new() })
    }

    fn is_library(&self) -> bool {
        !self.context.program.units.get(MAIN).is_some_and(|unit| unit.project.is_program)
    }

    fn reads_whole_program(&self) -> bool {
        true
    }

    fn compiled_registrations(&self) -> Vec<Registration> {
        let program = &self.context.program;
        if self.is_library() {
            return Vec::new();
        }
        let assemblies = program.units.iter().filter_map(|unit| unit.assembly.as_ref());
        let types = assemblies.flat_map(|assembly| assembly.types());
        let mut m = self.machine(&Scenario::default());
        let methods = types.flat_map(|id| program.members(id).methods.clone());
        let is_tool = |ty: &Ty| ty.is_any(&["McpServerToolAttribute", "KernelFunctionAttribute"]);
        let tools = methods
            .filter(|method| method.attributes.iter().any(|attribute| is_tool(&attribute.ty)));
        tools.filter_map(|method| registration(&mut m, method).ok().flatten()).collect()
    }

    fn step_cost(&self) -> u64 {
        Net::STEP_COST
    }

    fn declares_sdk(&self) -> bool {
        self.declares_sdk && !self.is_library()
    }
}

fn registration(m: &mut Machine, method: Rc<Method>) -> Flow<Option<Registration>> {
    let place = method.place;
    let method = runtime::method_info(m, method);
    let primitives = m.runtime.program().library_type("Primitives", Vec::new());
    let mut ask = |name: &str| -> Flow<Option<String>> {
        let answer = runtime::call_static(
            m,
            &primitives,
            runtime::Invocation::new(name, Value::Null, [method.clone()]),
        )?;
        Ok(answer.as_str().map(ToString::to_string))
    };
    let name = ask("DeclaredToolName")?;
    let description = ask("DescriptionOf")?;
    Ok(name.map(|name| Registration { name, description, place }))
}
