//! The Quarkus MCP server extension, which finds its annotations in every class of the application.

use super::configuration::{Configuration, convert};
use super::victools::{self, Options, has_text};
use super::{by_version, server, uses};
use crate::builtins::reflection::Annotations;
use crate::prelude::*;
use crate::project::build::Version;
use crate::syntax::Parameter;

pub const PACKAGE: &str = "io.quarkiverse.mcp.server";
const NAME: &str = "io.quarkiverse.mcp:quarkus-mcp-server";

struct Argument {
    name: Value,
    description: Value,
    title: Value,
    default: Value,
    is_required: bool,
    ty: Type,
    has_other_annotations: bool,
}

fn element(m: &Machine, annotation: &Value, name: &str, default: &str) -> Value {
    Some(m.get(annotation, name)).filter(|value| !value.is_nullish()).unwrap_or(default.into())
}

fn arguments(
    m: &mut Machine,
    class: &Class,
    parameters: &[Parameter],
    marker: &str,
) -> Flow<Vec<Argument>> {
    let mut found = Vec::new();
    for parameter in parameters {
        let ty = parameter
            .ty
            .as_ref()
            .map_or(Type::library("?"), |ty| m.runtime.program.resolve(&Site::of(class), ty));
        let given = Annotations::of(m, class, &parameter.modifiers)?
            .find(marker)
            .cloned()
            .unwrap_or(Value::Null);
        let default = Some(m.get(&given, "defaultValue"))
            .filter(|value| !value.is(&"".into()))
            .unwrap_or(Value::Null);
        let is_required = if let Value::Bool(flag) = m.get(&given, "required") {
            flag
        } else {
            default.is_nullish() && !ty.short().starts_with("Optional")
        };
        if !ty.name.starts_with(PACKAGE) || ty.class.is_some() {
            let name = element(m, &given, "name", &parameter.name);
            let description = element(m, &given, "description", "");
            let title = m.get(&given, "title");
            found.push(Argument {
                name,
                description,
                title,
                default,
                is_required,
                ty,
                has_other_annotations: parameter.modifiers.annotations.len()
                    > usize::from(!given.is_nullish()),
            });
        }
    }
    Ok(found)
}

fn options(m: &Machine) -> Options {
    Options {
        parameter: None,
        is_recent: false,
        has_other_modules: ["jsonschema-module", "mcp-server-hibernate-validator"]
            .iter()
            .any(|name| m.runtime.program.build.has(name)),
    }
}

fn input_schema(m: &mut Machine, arguments: &[Argument], version: Version) -> Flow {
    let options = options(m);
    let has_annotations =
        version >= [1, 6, 0] && arguments.iter().any(|argument| argument.has_other_annotations);
    let is_simple = |ty: &Type| {
        ty.class.as_ref().map_or(
            ["String", "int", "long", "short", "byte", "double", "float", "boolean", "char"]
                .contains(&crate::runtime::types::basic(ty.short())),
            |class| class.kind == ClassKind::Enum,
        )
    };
    let inner = |ty: &Type| if ty.short() == "Optional" { ty.argument(0) } else { ty.clone() };
    // A class is generated with a field for each argument, and they then share their definitions.
    let has_holder = has_annotations
        || (version[0] >= 2 && !arguments.iter().all(|argument| is_simple(&inner(&argument.ty))));
    let is_plain_optional = |argument: &Argument| {
        argument.ty.short() != "Optional"
            || (inner(&argument.ty).class.is_none() && is_simple(&inner(&argument.ty)))
    };
    let has_optional = arguments.iter().any(|argument| argument.ty.short() == "Optional");
    if (has_holder && options.has_other_modules)
        || (has_optional
            && (has_holder || version < [1, 2, 0] && !arguments.iter().all(is_plain_optional)))
    {
        return Ok(m.unmodelled("the schema of these arguments"));
    }
    let types: Vec<Type> = arguments.iter().map(|argument| inner(&argument.ty)).collect();
    let (schemas, definitions) = match has_holder {
        true => victools::generate_together(m, &types, options, false)?,
        false => {
            (types.iter().map(|ty| victools::generate(m, ty, options)).collect::<Flow<_>>()?, None)
        }
    };
    let properties = m.map("Map", Vec::new());
    let required = m.list("List", Vec::new());
    for ((argument, schema), ty) in arguments.iter().zip(schemas).zip(&types) {
        if has_text(&argument.description) {
            m.put(&schema, "description", argument.description.clone());
        }
        if !argument.default.is_nullish() {
            let default = if ty.class.is_some() && is_simple(ty) {
                argument.default.clone()
            } else {
                convert(m, argument.default.clone(), ty)
            };
            m.put(&schema, "default", default);
        }
        m.put(&properties, argument.name.clone(), schema);
        if argument.is_required {
            m.push(&required, argument.name.clone());
        }
    }
    Ok(m.record(&[
        ("$defs", definitions.unwrap_or(Value::Null)),
        ("type", "object".into()),
        ("properties", properties),
        ("required", required),
    ]))
}

fn tool_fields(
    m: &mut Machine,
    class: &Class,
    method: &Method,
    tool: &Value,
    versions: &[Version],
) -> Flow<Vec<(&'static str, Value)>> {
    let arguments = arguments(m, class, &method.parameters, "ToolArg")?;
    let is_custom = !m.get(tool, "inputSchema").is_nullish()
        || m.runtime.program.files.iter().any(|file| {
            file.mentions("SchemaGeneratorConfigCustomizer")
                || file.mentions("GlobalInputSchemaGenerator")
        });
    let input = if is_custom {
        m.unmodelled("a generator of the program's own")
    } else {
        by_version(m, NAME, versions, &mut |m, version| input_schema(m, &arguments, version))?
    };
    let given = m.get(tool, "annotations");
    let mut hints = Value::Null;
    if !given.is_nullish() {
        let flags = [
            ("readOnlyHint", false),
            ("destructiveHint", true),
            ("idempotentHint", false),
            ("openWorldHint", true),
        ];
        hints = m.record(&flags.map(|(name, default)| {
            (
                name,
                Some(m.get(&given, name))
                    .filter(|value| !value.is_nullish())
                    .unwrap_or(default.into()),
            )
        }));
        if has_text(&m.get(&given, "title")) || versions[0] < [1, 12, 0] {
            m.put(&hints, "title", m.get(&given, "title"));
        }
    }
    let result = method
        .result
        .as_ref()
        .map_or(Type::library("?"), |ty| m.runtime.program.resolve(&Site::of(class), ty));
    let source = m.type_in(&m.get(&m.get(tool, "outputSchema"), "from"));
    let output = match source.or(matches!(m.get(tool, "structuredContent"), Value::Bool(true))
        .then(|| if result.simple() == "Uni" { result.argument(0) } else { result }))
    {
        Some(ty) if ty.class.is_some() && !is_custom => victools::generate(m, &ty, options(m))?,
        None if m.get(tool, "outputSchema").is_nullish() => Value::Null,
        _ => m.unmodelled("the output schema of this type"),
    };
    Ok(vec![("annotations", hints), ("inputSchema", input), ("outputSchema", output)])
}

fn add_method(
    m: &mut Machine,
    server: &Value,
    class: &Class,
    method: &Method,
    versions: &[Version],
) -> Flow {
    let annotations = Annotations::of(m, class, &method.modifiers)?;
    m.place = method.place;
    for (ty, given) in &annotations.0 {
        if ty.name.starts_with("dev.langchain4j.") && ty.simple() == "Tool" {
            m.push(&m.get(server, "tools"), m.unmodelled("a LangChain4j tool"));
        }
        let Some(tag) = super::data::tag_of(ty.simple()).filter(|_| ty.name.starts_with(PACKAGE))
        else {
            continue;
        };
        let mut fields = vec![
            ("name", element(m, given, "name", &method.name)),
            ("description", element(m, given, "description", "")),
            ("title", m.get(given, "title")),
        ];
        fields.extend(match tag {
            "Tool" => tool_fields(m, class, method, given, versions)?,
            "Prompt" => {
                let listed = arguments(m, class, &method.parameters, "PromptArg")?.into_iter();
                let listed = listed
                    .map(|a| {
                        m.record(&[
                            ("name", a.name),
                            ("description", a.description),
                            ("required", a.is_required.into()),
                            ("title", a.title),
                        ])
                    })
                    .collect();
                vec![("arguments", m.list("List", listed))]
            }
            _ => ["uri", "uriTemplate", "mimeType", "size", "annotations"]
                .map(|name| (name, m.get(given, name)))
                .into(),
        });
        if ["MetaField", "Icons"].iter().any(|name| method.modifiers.is_marked(name)) {
            fields.push(("meta", m.unmodelled("metadata from an annotation")));
        }
        let definition = m.library_object(tag, &fields);
        server::kind_of(tag)
            .map_or(Ok(Value::Null), |kind| server::add(m, server, kind, &definition))?;
    }
    Ok(Value::Null)
}

pub fn start(m: &mut Machine) -> Flow {
    let program = m.runtime.program.clone();
    let versions = uses(m, NAME, "sdk", &["io.quarkiverse.mcp:", "quarkus-mcp-server"])
        .map_or(vec![[1, 10, 0], [2, 0, 0]], |version| vec![version]);
    let configuration = Configuration::read(m, &[], &[], Vec::new())?;
    let [name, version, instructions] = ["name", "version", "instructions"].map(|name| {
        configuration
            .get(m, &format!("quarkus.mcp.server.server-info.{name}"))
            .unwrap_or(Value::Null)
    });
    let info = m.record(&[("name", name), ("version", version)]);
    let server = server::new(m, info, instructions);
    let mentions = |text: &str| program.files.iter().any(|file| file.mentions(text));
    let filter = mentions("ToolFilter")
        .then(|| m.cause(cause::UNMODELLED_FEATURE, "a filter decides which tools are listed"));
    for source in program
        .files
        .iter()
        .filter(|file| file.mentions("quarkiverse") || file.mentions("langchain4j.agent"))
    {
        let file = program.read(source);
        m.seen
            .escapes
            .extend(file.damage.map(|place| crate::runtime::unmodelled::damaged(m, place)));
        for (class, method) in file
            .classes
            .iter()
            .flat_map(|class| class.methods.iter().map(move |method| (class, method)))
        {
            let conditions = [
                "McpServer",
                "IfBuildProperty",
                "UnlessBuildProperty",
                "IfBuildProfile",
                "UnlessBuildProfile",
                "LookupIfProperty",
                "Alternative",
            ];
            let condition = conditions
                .iter()
                .find(|name| class.modifiers.is_marked(name) || method.modifiers.is_marked(name));
            let add = &mut |m: &mut Machine| add_method(m, &server, class, method, &versions);
            match condition
                .map(|name| {
                    m.cause(cause::UNMODELLED_FEATURE, format!("`@{name}` is not modelled"))
                })
                .or(filter.clone())
            {
                _ if method.modifiers.annotations.is_empty() => continue,
                Some(guard) => m.perhaps(&guard, add)?,
                None => add(m)?,
            };
        }
    }
    m.seen.escapes.extend(mentions("newTool").then(|| {
        m.cause(cause::UNMODELLED_FEATURE, "tools that a `ToolManager` adds are not modelled")
    }));
    m.seen.escapes.extend(
        program
            .build
            .missing_modules
            .iter()
            .map(|module| crate::runtime::unmodelled::missing_module(m, module))
            .collect::<Vec<_>>(),
    );
    let is_stdio = program.build.has("mcp-server-stdio") || !program.build.has("mcp-server-");
    server::serve(m, &server, if is_stdio { "stdio" } else { "streamable-http" }.into())
}
