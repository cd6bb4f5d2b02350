//! Starts a Spring Boot application, and answers what its code asks of the context.

use super::configuration::{Configuration, suggest_profile};
use super::container::Container;
use super::{server, spring_starters, spring_web};
use crate::builtins::{Answer, Miss, maps};
use crate::prelude::*;
use crate::project::SourceFile;

pub fn construct(m: &mut Machine, class: &str, a: &Args) -> Answer {
    matches!(class, "SpringApplication" | "SpringApplicationBuilder")
        .then_some(())
        .ok_or(Miss::Absent)?;
    let source =
        a.types.first().map_or(a.spread(m, 0)?.into_iter().next().unwrap_or(Value::Null), |ty| {
            m.special(Special::Type(ty.clone()))
        });
    let defaults = m.map("Map", Vec::new());
    let profiles = m.list("List", Vec::new());
    Ok(m.library_object(
        "SpringApplication",
        &[("source", source), ("defaults", defaults), ("profiles", profiles)],
    ))
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let skipped = match name {
        "SpringApplication.run" => 1,
        "runApplication" => 0,
        _ => return Err(Miss::Absent),
    };
    let application = construct(
        m,
        "SpringApplication",
        &Args { values: a.values.iter().take(skipped).cloned().collect(), ..a.clone() },
    )?;
    if a.has_trailing_lambda {
        crate::builtins::with_receiver(m, &a.last(), &application)?;
    }
    let arguments = a.spread(m, skipped)?;
    run(m, &application, &arguments)
}

fn run(m: &mut Machine, application: &Value, arguments: &[Value]) -> Answer {
    let class =
        m.type_in(&m.get(application, "source")).and_then(|ty| ty.class).ok_or(Miss::Unknown)?;
    let text = |value: &Value| value.as_str().map(ToString::to_string);
    let defaults = m.items(&m.get(application, "defaults"))?;
    let profiles = m.items(&m.get(application, "profiles"))?;
    let defaults: Vec<_> = defaults
        .iter()
        .map(|entry| maps::halves(m, entry))
        .filter_map(|[name, value]| text(&name).zip(text(&value)))
        .collect();
    let mut configuration =
        Configuration::read(m, arguments, &defaults, profiles.iter().filter_map(text).collect())?;
    configuration.doubt =
        configuration.doubt.or_else(|| profiles.iter().find_map(Value::doubt).cloned());
    let program = m.runtime.program.clone();
    let files = program.packages[0].files.keys().filter(|path| !path.contains("test"));
    files
        .filter_map(|path| path.rsplit_once("application-")?.1.split('.').next())
        .for_each(|profile| suggest_profile(m, profile));
    let server = server::new(m, Value::Null, Value::Null);
    let container = Rc::new(Container::scan(m, &class, configuration, server)?);
    m.runtime.container = Some(container.clone());
    for bean in &container.beans {
        container.value(m, bean)?;
    }
    spring_starters::configure(m, &container)?;
    run_hooks(m, &container)?;
    spring_web::ask_controllers(m, &container)?;
    Ok(m.singleton("ApplicationContext"))
}

/// Runners and listeners do a program's own work, so they are run only where they could start
/// or change a server.
fn run_hooks(m: &mut Machine, container: &Container) -> Flow<()> {
    let program = m.runtime.program.clone();
    let changes = ["addTool", "removeTool", "addPrompt", "addResource"];
    let starts = ["McpServer", "McpSyncServer", "System.in", "kotlin.sdk"];
    let has = |file: &SourceFile, signs: &[&str]| signs.iter().any(|sign| file.mentions(sign));
    let may_change = program.files.iter().any(|file| has(file, &changes));
    let files =
        program.files.iter().filter(|file| file.is_read() && (may_change || has(file, &starts)));
    let names: Vec<Str> = files
        .flat_map(|file| &program.read(file).classes)
        .map(|class| class.name.clone())
        .collect();
    for bean in container.beans.iter().filter(|bean| names.contains(&bean.class.name)) {
        let value = container.value(m, bean)?;
        let arguments = m.list("Array", Vec::new());
        let is_runner =
            |ty: &Type| matches!(ty.simple(), "CommandLineRunner" | "ApplicationRunner");
        if is_runner(&bean.ty)
            || bean.factory.is_none() && program.lineage(&bean.class).1.iter().any(is_runner)
        {
            m.send(&value, "run", &[arguments])?;
        }
        let is_hook = |method: &&Rc<Method>| {
            method.modifiers.is_marked("EventListener")
                || matches!(
                    method.name.as_str(),
                    "afterSingletonsInstantiated" | "onApplicationEvent"
                )
        };
        for method in bean.class.methods.iter().filter(is_hook).filter(|_| bean.factory.is_none()) {
            let cause = m.cause(cause::RUN_TIME_INPUT, "depends on an event");
            let is_at_start = method.name.starts_with("after")
                || ["ApplicationReady", "ApplicationStarted", "ContextRefreshed"]
                    .iter()
                    .any(|event| m.sources.excerpt(method.place, 200).contains(event));
            let run = &mut |m: &mut Machine| container.run(m, bean, &bean.class, method, &value);
            if is_at_start {
                run(m)?
            } else {
                m.perhaps(&cause, run)?
            };
        }
    }
    Ok(())
}

fn configure(m: &mut Machine, application: &Value, name: &str, a: &Args) -> Answer {
    let defaults = m.get(application, "defaults");
    let values = a.spread(m, 0)?;
    match name {
        "run" => return run(m, application, &values),
        "sources" => m.set(application, "source", a.get(0)),
        "profiles" | "setAdditionalProfiles" => {
            values.into_iter().for_each(|profile| m.push(&m.get(application, "profiles"), profile))
        }
        "properties" | "setDefaultProperties" if m.is_map(&a.get(0)) => {
            maps::put_all(m, &defaults, &a.get(0))?;
        }
        "properties" => values
            .iter()
            .filter_map(|setting| setting.as_str()?.split_once('='))
            .for_each(|(name, value)| m.put(&defaults, name, value.into())),
        _ if name.starts_with("set")
            || name.starts_with("add")
            || [
                "web",
                "bannerMode",
                "logStartupInfo",
                "headless",
                "listeners",
                "initializers",
                "build",
                "application",
                "registerShutdownHook",
            ]
            .contains(&name) => {}
        _ => return Err(Miss::Absent),
    }
    Ok(application.clone())
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    if m.tag(this) == "SpringApplication" {
        return configure(m, this, name, a);
    }
    let container = m.runtime.container.clone().ok_or(Miss::Unknown)?;
    let ty = a.types.first().cloned().or(m.type_in(&a.last())).ok_or(Miss::Unknown);
    let everything = Type::library("Object");
    Ok(match name {
        "getEnvironment" => m.singleton("SpringEnvironment"),
        "getBeanFactory" => this.clone(),
        "getProperty" if ty.is_err() => Some(container.configuration.get(m, &a.text(0)?)?)
            .filter(|value| !value.is_nullish())
            .unwrap_or(a.get(1)),
        "getActiveProfiles" => m.list(
            "Array",
            container
                .configuration
                .profiles
                .iter()
                .filter(|name| *name != "default")
                .map(|name| name.as_str().into())
                .collect(),
        ),
        "getBean" if ty.is_ok() => container.find(m, None, &ty?, &a.get(0))?,
        "getBean" | "getType" => {
            let wanted = a.text(0)?;
            let found = container
                .select(m, None, &|_, bean| Ok(bean.name == wanted))?
                .pop()
                .ok_or(Miss::Unknown)?
                .1;
            let value = if let Value::Maybe(maybe) = found { maybe.value.clone() } else { found };
            if name == "getType" { crate::builtins::reflection::class_of(m, &value) } else { value }
        }
        "getBeansOfType" => {
            container.of_type(m, None, &ty?).map(|found| container.by_name(m, found))?
        }
        "getBeanDefinitionNames" => {
            let beans =
                container.of_type(m, None, &everything).map(|found| container.by_name(m, found))?;
            m.send(&beans, "keySet", &[])?
        }
        "getBeansWithAnnotation" => {
            let ty = ty?;
            let is_marked = |class: &Class| {
                class.modifiers.is_marked(ty.simple())
                    || (ty.simple() == "Component"
                        && [
                            "Service",
                            "Configuration",
                            "Repository",
                            "RestController",
                            "Controller",
                            "SpringBootApplication",
                        ]
                        .iter()
                        .any(|name| class.modifiers.is_marked(name)))
            };
            container
                .select(m, None, &|_, bean| Ok(bean.ty.class.as_deref().is_some_and(is_marked)))
                .map(|found| container.by_name(m, found))?
        }
        _ => return Err(Miss::Absent),
    })
}
