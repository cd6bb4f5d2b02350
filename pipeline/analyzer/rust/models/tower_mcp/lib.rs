//! tower-mcp's builder of tools, its router and its transports.

/// Methods that give their receiver back, and change no listing.
macro_rules! tower_passes {
    ($($method:ident),*) => {
        $(fn $method(self) -> Self { self })*
    };
}

macro_rules! tower_setters {
    ($($field:ident),*) => {
        $(fn $field(self, value: _) -> Self { self.$field = Some(value); self })*
    };
}

pub struct Json<T>(T);
pub struct State<T>(T);
pub struct Extension<T>(T);
pub struct Context;
pub struct RawArgs(Value);

#[derive(Clone)]
pub struct ToolAnnotations {
    title: Option<String>,
    read_only_hint: bool,
    destructive_hint: bool,
    idempotent_hint: bool,
    open_world_hint: bool,
}

impl Default for ToolAnnotations {
    fn default() -> Self {
        Self {
            title: None,
            read_only_hint: false,
            destructive_hint: true,
            idempotent_hint: false,
            open_world_hint: true,
        }
    }
}

/// Only the hints that differ from the protocol's defaults are listed.
#[wire]
struct ListedHints {
    title: Option<String>,
    read_only_hint: Option<bool>,
    destructive_hint: Option<bool>,
    idempotent_hint: Option<bool>,
    open_world_hint: Option<bool>,
}

impl ToolAnnotations {
    fn listed(&self) -> ListedHints {
        ListedHints {
            title: self.title,
            read_only_hint: self.read_only_hint.then_some(true),
            destructive_hint: (!self.destructive_hint).then_some(false),
            idempotent_hint: self.idempotent_hint.then_some(true),
            open_world_hint: (!self.open_world_hint).then_some(false),
        }
    }
}

#[wire]
struct ListedTool {
    name: String,
    title: Option<String>,
    description: Option<String>,
    input_schema: Value,
    output_schema: Option<Value>,
    icons: Option<Vec<Value>>,
    annotations: Option<ListedHints>,
}

/// It is its own builder.
#[derive(Clone, Default)]
pub struct Tool {
    name: String,
    title: Option<String>,
    description: Option<String>,
    input_schema: Option<Value>,
    output_schema: Option<Value>,
    icons: Option<Vec<Value>>,
    annotations: Option<ToolAnnotations>,
}
pub type ToolBuilder = Tool;

impl Tool {
    fn new(name: _) -> Self {
        Self { name, ..Self::default() }
    }
    fn builder(name: _) -> Self {
        Self::new(name)
    }
    tower_setters!(title, description, input_schema, output_schema, annotations);
    tower_passes!(build, layer, guard, with_guard, skip_input_validation, skip_output_validation);

    fn output_schema_for<T>(self) -> Self {
        let settings = schemars::SchemaSettings::draft2020_12().for_serialize();
        self.output_schema(settings.into_generator().into_root_schema_for::<T>())
    }
    fn icon(self, src: _) -> Self {
        self.icons.get_or_insert_with(Vec::new).push(json!({ "src": src }));
        self
    }
    fn hints(&self) -> ToolAnnotations {
        self.annotations.clone().unwrap_or_else(ToolAnnotations::default)
    }
    fn read_only(self) -> Self {
        self.annotations(ToolAnnotations { read_only_hint: true, ..self.hints() })
    }
    fn idempotent(self) -> Self {
        self.annotations(ToolAnnotations { idempotent_hint: true, ..self.hints() })
    }
    fn destructive(self) -> Self {
        self.annotations(ToolAnnotations { destructive_hint: true, ..self.hints() })
    }
    fn non_destructive(self) -> Self {
        self.annotations(ToolAnnotations { destructive_hint: false, ..self.hints() })
    }
    fn read_only_safe(self) -> Self {
        self.read_only().idempotent().non_destructive()
    }

    fn handler<T, F: Fn(T)>(self, _: F) -> Self {
        self.taking(schemars::SchemaGenerator::default().into_root_schema_for::<T>())
    }
    fn no_params_handler(self) -> Self {
        self.taking(json!({ "type": "object" }))
    }
    fn extractor_handler(self, _: _, handler: _) -> Self {
        let schema = host::payload_schema(schemars::SchemaGenerator::default(), handler);
        self.taking(schema.unwrap_or(json!({ "type": "object", "additionalProperties": true })))
    }
    /// A schema that was set by hand goes before the handler's.
    fn taking(self, own: _) -> Self {
        let schema = self.input_schema.clone().unwrap_or(own);
        if !schema.contains_key("type") {
            schema.insert("type", "object");
        }
        self.input_schema(schema)
    }

    fn listed(&self) -> ListedTool {
        ListedTool {
            name: self.name,
            title: self.title,
            description: self.description,
            input_schema: self.input_schema.unwrap(),
            output_schema: self.output_schema.map(object_schema),
            icons: self.icons,
            annotations: self.annotations.map(|hints| hints.listed()),
        }
    }
}

fn object_schema(schema: _) -> _ {
    if schema["type"] == "object" {
        schema
    } else {
        host::unknown("unmodelled_feature", "an output schema that is no object is not modelled")
    }
}

#[derive(Clone, Default)]
pub struct McpRouter {
    info: Option<Value>,
    instructions: Option<String>,
    tools: HashMap<String, Tool>,
    has_prompts: bool,
    has_resources: bool,
}

impl McpRouter {
    fn new() -> Self {
        Self::default()
    }
    tower_setters!(instructions);
    tower_passes!(server_title, server_description, server_icons, server_website_url, page_size);
    tower_passes!(list_ttl, read_ttl, cache_scope, logging_deprecated, catch_panics, with_state);
    tower_passes!(completion_handler, with_extension);

    fn server_info(self, name: _, version: _) -> Self {
        self.info = Some(json!({ "name": name, "version": version }));
        self
    }
    fn auto_instructions(self) -> Self {
        self.instructions(host::unknown("unmodelled_feature", "made instructions are not modelled"))
    }
    fn tool(self, tool: _) -> Self {
        self.tools.insert(tool.name, tool);
        self
    }
    fn tool_if(self, is_wanted: bool, tool: _) -> Self {
        if is_wanted { self.tool(tool) } else { self }
    }
    fn tools(self, tools: _) -> Self {
        tools.into_iter().fold(self, |router, tool| router.tool(tool))
    }
    fn tools_if(self, is_wanted: bool, tools: _) -> Self {
        if is_wanted { self.tools(tools) } else { self }
    }
    fn merge(self, other: _) -> Self {
        self.has_prompts = self.has_prompts || other.has_prompts;
        self.has_resources = self.has_resources || other.has_resources;
        self.tools(other.tools.values())
    }
    fn prompt(self) -> Self {
        self.has_prompts = true;
        self
    }
    fn resource(self) -> Self {
        self.has_resources = true;
        self
    }
    fn resource_template(self) -> Self {
        self.resource()
    }

    fn info(&self) -> _ {
        json!({ "serverInfo": self.info, "instructions": self.instructions })
    }
    fn list(&self, kind: &str) -> _ {
        match kind {
            "tools" => self.tools.values().map(|tool| tool.listed()),
            "prompts" if !self.has_prompts => vec![],
            "resources" | "resourceTemplates" if !self.has_resources => vec![],
            _ => host::unknown("unmodelled_feature", "tower-mcp's other lists are not modelled"),
        }
    }
}

pub struct StdioTransport(McpRouter);

impl StdioTransport {
    fn new(router: _) -> Self {
        Self(router)
    }
    tower_passes!(layer);

    fn run(&self) -> _ {
        host::serve(self.0, "stdio").unwrap().waiting()
    }
}

pub struct HttpTransport(McpRouter);

impl HttpTransport {
    fn new(router: _) -> Self {
        Self(router)
    }
    tower_passes!(layer, disable_origin_validation, allowed_origins);

    fn serve(self) -> _ {
        self.into_router().waiting()
    }
    fn into_router(self) -> _ {
        host::serve(self.0, "streamable-http").unwrap()
    }
}
