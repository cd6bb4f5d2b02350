//! pmcp's server builder and typed tools.

pub type Result<T> = std::Result<T>;

macro_rules! pmcp_setters {
    ($($method:ident $field:ident),*) => {
        $(fn $method(self, value: _) -> Self { self.$field = Some(value); self })*
    };
}

#[wire]
#[derive(Clone, Default)]
pub struct ToolInfo {
    name: String,
    title: Option<String>,
    description: Option<String>,
    input_schema: Value,
    output_schema: Option<Value>,
    annotations: Option<ToolAnnotations>,
}

impl ToolInfo {
    fn new(name: _, description: _, input_schema: _) -> Self {
        Self { name, description, input_schema, ..Self::default() }
    }
    fn with_annotations(name: _, description: _, input_schema: _, annotations: _) -> Self {
        Self { annotations: Some(annotations), ..Self::new(name, description, input_schema) }
    }
    pmcp_setters!(with_output_schema output_schema);
}

#[wire]
#[derive(Clone, Default)]
pub struct ToolAnnotations {
    title: Option<String>,
    read_only_hint: Option<bool>,
    destructive_hint: Option<bool>,
    idempotent_hint: Option<bool>,
    open_world_hint: Option<bool>,
}

impl ToolAnnotations {
    fn new() -> Self {
        Self::default()
    }
    pmcp_setters!(with_title title, with_read_only read_only_hint, with_destructive destructive_hint);
    pmcp_setters!(with_idempotent idempotent_hint, with_open_world open_world_hint);
}

pub trait ToolHandler {
    fn metadata(&self) -> _ {
        None
    }
}

pub struct TypedTool(ToolInfo);
pub type TypedSyncTool = TypedTool;

impl TypedTool {
    fn new<T, F: Fn(T)>(name: _, _: F) -> Self {
        Self::new_with_schema(name, inlined_schema::<T>())
    }
    fn new_with_schema(name: _, schema: _) -> Self {
        Self(ToolInfo::new(name, None, schema))
    }
    fn with_description(self, description: _) -> Self {
        self.0.description = Some(description);
        self
    }
    fn with_annotations(self, annotations: _) -> Self {
        self.0.annotations = Some(annotations);
        self
    }
    fn hints(&self) -> _ {
        self.0.annotations.get_or_insert_with(ToolAnnotations::new)
    }
    fn read_only(self) -> Self {
        self.hints().with_read_only(true);
        self
    }
    fn destructive(self) -> Self {
        self.hints().with_read_only(false).with_destructive(true);
        self
    }
    fn idempotent(self) -> Self {
        self.hints().with_idempotent(true);
        self
    }
    fn open_world(self) -> Self {
        self.hints().with_open_world(true);
        self
    }
}

impl ToolHandler for TypedTool {
    fn metadata(&self) -> _ {
        Some(self.0)
    }
}

/// pmcp stops replacing references at this depth, and once it has passed this many bytes of schema.
const MOST_DEPTH: usize = 10;
const MOST_BYTES: usize = 100_000;

fn inlined_schema<T>() -> _ {
    let schema = schemars::SchemaGenerator::default().into_root_schema_for::<T>();
    let mut bytes = schema.to_string().len();
    if let Some(definitions) = schema.remove("$defs") {
        inline(schema, definitions, 0, &mut bytes);
    }
    schema.remove("$schema");
    if bytes > MOST_BYTES / 2 {
        host::unknown("unmodelled_feature", "pmcp inlines only part of a large schema")
    } else {
        schema
    }
}

fn inline(value: _, definitions: _, depth: usize, bytes: &mut usize) {
    if depth >= MOST_DEPTH || *bytes > MOST_BYTES {
        return;
    }
    *bytes += host::to_text(value, false).len();
    if let Some(definition) =
        value.get("$ref").and_then(|target| definitions.get(target.rsplit("/").next()?))
    {
        value.remove("$ref");
        for (key, field) in definition {
            value.entry(key).or_insert(field.clone());
        }
    }
    let inner = if value.is_object() { value.values() } else { value.as_array().unwrap_or(vec![]) };
    for inner in inner {
        inline(inner, definitions, depth + 1, bytes);
    }
}

/// It is its own builder.
#[derive(Default)]
pub struct Server {
    name: Option<String>,
    version: Option<String>,
    tools: HashMap<String, _>,
    has_prompts: bool,
    has_resources: bool,
}
pub type ServerBuilder = Server;

impl Server {
    fn new() -> Self {
        Self::default()
    }
    fn builder() -> Self {
        Self::default()
    }
    fn capabilities(self) -> Self {
        self
    }
    fn website_url(self) -> Self {
        self
    }
    fn tool(self, name: _, handler: _) -> Self {
        self.tools.insert(name, handler);
        self
    }
    fn tool_arc(self, name: _, handler: _) -> Self {
        self.tool(name, handler)
    }
    fn tool_typed(self, name: _, handler: _) -> Self {
        self.tool(name, TypedTool::new(name, handler))
    }
    fn tool_typed_sync(self, name: _, handler: _) -> Self {
        self.tool_typed(name, handler)
    }
    fn tool_typed_with_description(self, name: _, description: _, handler: _) -> Self {
        self.tool(name, TypedTool::new(name, handler).with_description(description))
    }
    fn tool_typed_sync_with_description(self, name: _, description: _, handler: _) -> Self {
        self.tool_typed_with_description(name, description, handler)
    }
    fn prompt(self) -> Self {
        self.has_prompts = true;
        self
    }
    fn resources(self) -> Self {
        self.has_resources = true;
        self
    }
    fn build(self) -> _ {
        Ok(self)
    }
    fn run_stdio(self) -> _ {
        host::serve(self, "stdio").unwrap().waiting()
    }
    fn run(self) -> _ {
        host::serve(self, None).unwrap().waiting()
    }
    fn info(&self) -> _ {
        json!({ "serverInfo": { "name": self.name, "version": self.version } })
    }
    pmcp_setters!(name name, version version);

    fn list(&self, kind: &str) -> _ {
        let plain = |name| ToolInfo::new(name, None, json!({ "type": "object", "properties": {} }));
        match kind {
            "tools" => self.tools.iter().map(|(name, handler)| {
                ToolHandler::metadata(handler).unwrap_or_else(|| plain(name))
            }),
            "prompts" if !self.has_prompts => vec![],
            "resources" | "resourceTemplates" if !self.has_resources => vec![],
            _ => {
                host::unknown("unmodelled_feature", "pmcp's prompts and resources are not modelled")
            }
        }
    }
}
