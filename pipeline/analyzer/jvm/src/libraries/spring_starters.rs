//! The server that Spring AI's starters configure from an application's beans.

use super::container::Container;
use super::spring_ai::*;
use super::spring_annotations::add_annotated;
use super::victools::has_text;
use super::{server, uses};
use crate::prelude::*;

const SETTINGS: &str = "spring.ai.mcp.server";

/// Adds what a bean offers, going by its declared type or, failing that, by its value.
fn add_offered(
    m: &mut Machine,
    server: &Value,
    value: &Value,
    declared: &Type,
    is_listed: bool,
    converts: bool,
) -> Flow {
    let implements = |m: &Machine, name: &str| {
        declared.simple().ends_with(name)
            || m.tag(value) == name
            || m.class_of(value).is_some_and(|class| {
                m.runtime.program.lineage(&class).1.iter().any(|ty| ty.simple() == name)
            })
    };
    if converts && implements(m, "ToolCallbackProvider") {
        let callbacks = m.send(value, "getToolCallbacks", &[])?;
        m.for_each(&callbacks, &mut |m, callback| {
            add_offered(m, server, &callback, &Type::library("ToolCallback"), true, true)
        })?;
    } else if converts && implements(m, "ToolCallback") {
        tool_of(m, value).and_then(|tool| server::add(m, server, "tools", &tool))?;
    } else if is_listed && implements(m, "Specification") {
        let own = m.tag(&m.get(value, "definition"));
        let kind = ["Tool", "Prompt", "ResourceTemplate", "Resource"]
            .into_iter()
            .find(|noun| own == *noun || declared.simple().contains(noun))
            .and_then(server::kind_of);
        kind.map_or(Ok(Value::Null), |kind| server::add(m, server, kind, value))?;
    } else if !is_listed
        && (declared.simple() == "List" || (declared.simple() == "?" && m.tag(value) == "List"))
    {
        m.for_each(value, &mut |m, item| {
            add_offered(m, server, &item, &declared.argument(0), true, converts)
        })?;
    }
    Ok(Value::Null)
}

/// What the starter's auto-configuration does.
pub fn configure(m: &mut Machine, container: &Container) -> Flow<()> {
    let program = m.runtime.program.clone();
    let server = &container.server;
    let setting =
        |m: &mut Machine, name: &str| container.configuration.get(m, &format!("{SETTINGS}.{name}"));
    let says = |m: &mut Machine, name: &str, word: &str| {
        setting(m, name)
            .map(|value| value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(word)))
    };
    let has_starter = program.build.has("spring-ai-starter-mcp-server")
        || program.build.has("spring-ai-mcp-server")
        || program.build.has("spring-ai-autoconfigure-mcp-server")
        || container.configuration.has_prefix(SETTINGS);
    m.seen.connects_as_client |= !has_starter && program.build.has("starter-mcp-client");
    if !has_starter || m.seen.is_serving() || says(m, "enabled", "false")? {
        return Ok(());
    }
    uses(
        m,
        NAME,
        "sdk",
        &["org.springframework.ai:spring-ai-bom", "org.springframework.ai:", ":spring-ai-"],
    );
    let [name, version] = [("name", "mcp-server"), ("version", "1.0.0")]
        .map(|(name, default)| setting(m, name).ok().filter(has_text).unwrap_or(default.into()));
    let info = m.library_object("Implementation", &[("name", name), ("version", version)]);
    let instructions = setting(m, "instructions")?;
    m.set(server, "serverInfo", info);
    m.set(server, "instructions", instructions);
    let capabilities = m.library_object("ServerCapabilities", &[]);
    for kind in ["tool", "prompt", "resource"] {
        let is_offered = !says(m, &format!("capabilities.{kind}"), "false")?;
        m.set(
            &capabilities,
            &format!("{kind}s"),
            if is_offered { true.into() } else { Value::Null },
        );
    }
    m.set(server, "capabilities", capabilities);
    let is_async = says(m, "type", "async")?;
    let is_stateless = says(m, "protocol", "stateless")?;
    let scans = !says(m, "annotation-scanner.enabled", "false")?;
    let converts = !says(m, "tool-callback-converter", "false")?;
    // Before version 1.1 nothing looks for the annotations.
    let scans = scans
        && program
            .build
            .version(&["org.springframework.ai:"])
            .is_none_or(|(_, version)| version >= [1, 1, 0]);
    for bean in container.beans.iter().rev() {
        let value = container.value(m, bean)?;
        let add = &mut |m: &mut Machine| {
            if let Some(class) = m.class_of(&value).or(bean.ty.class.clone()).filter(|_| scans) {
                add_annotated(m, server, &value, &class, is_async, is_stateless)?;
            }
            add_offered(m, server, &value, &bean.ty, false, converts)
        };
        match &bean.guard {
            Some(guard) => m.perhaps(guard, add)?,
            None => add(m)?,
        };
    }
    let relays = program.build.has("starter-mcp-client")
        && ["stdio", "sse", "streamable"].iter().any(|kind| {
            container.configuration.has_prefix(&format!("spring.ai.mcp.client.{kind}"))
        });
    let relays = relays.then(|| {
        m.cause(
            cause::RUN_TIME_INPUT,
            "it may pass on the tools of the servers that it connects to",
        )
    });
    m.seen.escapes.extend(
        container.doubts.iter().cloned().chain(relays).chain(container.configuration.doubt.clone()),
    );
    let is_web = program.build.has("mcp-server-web") && !says(m, "stdio", "true")?;
    let is_streamable = is_stateless || says(m, "protocol", "streamable")?;
    server::serve(
        m,
        server,
        if !is_web {
            "stdio"
        } else if is_streamable {
            "streamable-http"
        } else {
            "sse"
        }
        .into(),
    )
    .map(drop)
}
