//! Finds a JVM package's entry points and runs them.

use crate::runtime::{Context, Jvm, classes, escape, overloads};
use mcp_passport_analyzer_engine::front_end::{Entry, FrontEnd, Registration};
use mcp_passport_analyzer_engine::{Language, Run, Scenario, Sources};
use mcp_passport_analyzer_engine::{Library, Need, Package};

use crate::libraries::quarkus;
use crate::prelude::*;
use crate::project::{Program, SourceFile};
use crate::runtime::overloads::Candidate;
use crate::syntax::{CONSTRUCTOR, registrations};

const MOST_DEFERRED: usize = 200;
/// Files that are parsed in search of a `main`.
const MOST_PROGRAMS: usize = 24;
const BUILDS_SERVER: [&str; 3] = ["McpServer.sync", "McpServer.async", "ServerOptions("];

pub fn front_end(
    package: &Package,
    dependencies: &[Package],
    sources: Rc<Sources>,
) -> Box<dyn FrontEnd> {
    Box::new(JvmPackage(Rc::new(Program::new(package, dependencies, sources))))
}

struct JvmPackage(Rc<Program>);

fn entry(file: &SourceFile, class: &Class, method: &Method, is_declared: bool) -> Entry {
    Entry {
        command: None,
        file: file.path.clone(),
        function: Some(format!("{}.{}", class.name, method.name)),
        is_declared,
    }
}

impl JvmPackage {
    fn own_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.0.files.iter().filter(|file| file.is_own)
    }

    fn is_named_by_build(&self, file: &SourceFile) -> Option<usize> {
        self.0.build.text.find(crate::syntax::qualified(&file.package, file.stem()).as_str())
    }

    /// Each `main`, and the `start` of an Eclipse application.
    fn programs(&self) -> Vec<Entry> {
        let has_main = |file: &&SourceFile| {
            ["void main", "fun main", "\0\x04main", "IApplicationContext"]
                .iter()
                .any(|sign| file.mentions(sign))
        };
        let mut files: Vec<&SourceFile> = self.own_files().filter(has_main).collect();
        files.sort_by_cached_key(|file| {
            (
                self.is_named_by_build(file).unwrap_or(usize::MAX),
                file.stem().contains("Client"),
                !file.mentions("SpringBootApplication"),
                !file.stem().to_lowercase().contains("mcp"),
            )
        });
        let mut entries = Vec::new();
        for file in files.into_iter().take(MOST_PROGRAMS) {
            for class in &self.0.read(file).classes {
                let is_application =
                    class.supertypes.iter().any(|ty| ty.name.ends_with("IApplication"));
                let method = class
                    .methods_named(if is_application { "start" } else { "main" })
                    .find(|method| method.parameters.len() < 2);
                entries.extend(method.map(|method| entry(file, class, method, true)));
            }
        }
        entries
    }

    /// A plug-in has no `main`, so it is started at the methods that build a server.
    fn builders(&self) -> Vec<Entry> {
        let found = self
            .own_files()
            .filter(|file| BUILDS_SERVER.iter().any(|sign| file.mentions(sign)))
            .take(MOST_PROGRAMS)
            .filter_map(|file| {
                let text = String::from_utf8_lossy(&file.contents).replace("\r\n", "\n");
                let offset = BUILDS_SERVER.iter().find_map(|sign| text.find(sign))?;
                let methods = self.0.read(file).classes.iter().flat_map(|class| {
                    class
                        .methods
                        .iter()
                        .chain(&class.initializer)
                        .map(move |method| (class, method))
                });
                let before = methods.filter(|(class, method)| {
                    method.place.offset as usize <= offset
                        && !class.modifiers.has("anonymous")
                        && !method.name.starts_with("<fields")
                });
                before
                    .max_by_key(|(_, method)| {
                        (method.place.offset, method.name.as_str() == CONSTRUCTOR)
                    })
                    .map(|(class, method)| entry(file, class, method, false))
            });
        found.collect()
    }
}

impl FrontEnd for JvmPackage {
    fn language(&self, entry: &Entry) -> &'static str {
        if entry.file.ends_with(".kt") { "kotlin" } else { "java" }
    }

    fn entries(&self) -> Vec<Entry> {
        let is_quarkus = |file: &&SourceFile| {
            file.mentions(quarkus::PACKAGE) || file.mentions(&quarkus::PACKAGE.replace('.', "/"))
        };
        // An application module may hold nothing but its build file.
        let build_file = || {
            self.0.packages[0]
                .files
                .keys()
                .find(|path| path.starts_with("pom.") || path.starts_with("build.gradle"))
                .filter(|_| {
                    self.0.build.has("quarkus-mcp-server") && self.own_files().next().is_none()
                })
        };
        if let Some(file) =
            self.own_files().find(is_quarkus).map(|file| &file.path).or_else(build_file)
        {
            return vec![Entry {
                command: None,
                file: file.clone(),
                function: None,
                is_declared: true,
            }];
        }
        let mut entries = self.programs();
        entries.truncate(4);
        entries.extend(self.builders());
        entries.dedup_by(|later, earlier| later.function == earlier.function);
        entries
    }

    fn run(&self, entry: &Entry, scenario: &Scenario) -> Run {
        let mut machine =
            Machine::new(Jvm::new(self.0.clone()), self.0.sources.clone(), scenario.clone());
        let result = start(&mut machine, entry);
        if !machine.seen.is_serving() {
            machine
                .seen
                .called_dependencies
                .extend(self.0.build.missing_modules.iter().rev().cloned());
        }
        machine.finish(result)
    }

    fn libraries(&self) -> Vec<Library> {
        self.0.libraries.borrow().values().cloned().collect()
    }

    fn need(&self, dependency: &str) -> Option<Need> {
        let name = self.0.build.missing_modules.iter().find(|module| *module == dependency)?;
        Some(Need { ecosystem: "maven".to_owned(), name: name.clone(), requirement: String::new() })
    }

    fn compiled_registrations(&self) -> Vec<Registration> {
        let files = self.own_files().filter(|file| registrations::may_be_in(file));
        files.flat_map(|file| registrations::find(&self.0, self.0.read(file))).collect()
    }

    fn step_cost(&self) -> u64 {
        Jvm::STEP_COST
    }

    fn declares_sdk(&self) -> bool {
        ["modelcontextprotocol", "mcp-server"].iter().any(|name| self.0.build.has(name))
    }
}

fn start(m: &mut Machine, entry: &Entry) -> Flow {
    let Some((class, name)) =
        entry.function.as_ref().and_then(|function| function.rsplit_once('.'))
    else {
        return quarkus::start(m);
    };
    let Some(class) = m.runtime.program.class(class) else { return Ok(Value::Null) };
    let Some(method) = class.methods_named(name).chain(&class.initializer).next() else {
        return Ok(Value::Null);
    };
    m.place = method.place;
    let given = m.unknown(cause::RUN_TIME_INPUT, "comes from the program that hosts it");
    let this = match class.methods_named(CONSTRUCTOR).next() {
        _ if method.modifiers.has("static") => Value::Null,
        _ if class.kind == ClassKind::Singleton => classes::singleton(m, &class)?,
        constructor => classes::new(
            m,
            &Context::outside(),
            &Type::of(&class),
            Args::of(&vec![given.clone(); constructor.map_or(0, |method| method.parameters.len())]),
        )?,
    };
    let mut values = vec![given.clone(); method.parameters.len()];
    if let ("main", [arguments]) = (name, &mut values[..]) {
        let words = m.read_arguments();
        *arguments = m.list("Array", words);
    }
    if !entry.is_declared {
        m.seen.escapes.push(m.cause(
            cause::UNREACHED,
            "no `main` reaches the server, so the code around it may add to it",
        ));
    }
    let result = match name {
        CONSTRUCTOR => Ok(Value::Null),
        "<clinit>" => classes::initialized(m, &class),
        _ => overloads::run(
            m,
            &Candidate::new(&class, method, &this),
            method.receiver.as_ref().map(|_| &given),
            Args::of(&values),
        ),
    };
    if matches!(result, Ok(_) | Err(Signal::Stuck)) && !m.seen.is_serving() {
        run_deferred(m)?;
    }
    result
}

/// Calls what was handed to other threads and to libraries without a model, until a server is
/// served.
fn run_deferred(m: &mut Machine) -> Flow<()> {
    for _ in 0..MOST_DEFERRED {
        if m.seen.deferred.is_empty() || m.seen.is_serving() {
            break;
        }
        let function = m.seen.deferred.remove(0);
        let given = m.unknown(cause::RUN_TIME_INPUT, "comes from a library or a request");
        m.to_any_end(&mut |m| escape::call_with(m, &function, &given))?;
    }
    Ok(())
}
