//! Tools, prompts and resources, and the lists of them.

#[wire]
#[derive(Clone, Default)]
pub struct Tool {
    name: String,
    title: Option<String>,
    #[cfg(any(since = "0.2", feature = "unreleased"))]
    description: Option<String>,
    #[cfg(not(any(since = "0.2", feature = "unreleased")))]
    description: String,
    input_schema: Map,
    output_schema: Option<Map>,
    annotations: Option<ToolAnnotations>,
    execution: Option<ToolExecution>,
    icons: Option<Vec<Icon>>,
    #[serde(rename = "_meta")]
    meta: Option<Meta>,
}

impl Tool {
    fn new(name: _, description: _, input_schema: _) -> Self {
        Self { name, description, input_schema, ..Self::default() }
    }
    fn new_with_raw(name: _, description: _, input_schema: _) -> Self {
        Self::new(name, description, input_schema)
    }
    fn with_input_schema<T>(self) -> Self {
        self.input_schema = input_of::<T>();
        self
    }
    fn with_output_schema<T>(self) -> Self {
        self.with_raw_output_schema(output_of::<T>())
    }
    fn schema_as_json_value(&self) -> _ {
        self.input_schema.clone()
    }
    rmcp_setters!(with_title title, with_raw_output_schema output_schema, with_annotations annotations, annotate annotations);
    rmcp_setters!(with_execution execution, with_icons icons, with_meta meta);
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
    fn with_title(title: _) -> Self {
        Self { title: Some(title), ..Self::default() }
    }
    fn from_raw(
        title: _,
        read_only_hint: _,
        destructive_hint: _,
        idempotent_hint: _,
        open_world_hint: _,
    ) -> Self {
        Self { title, read_only_hint, destructive_hint, idempotent_hint, open_world_hint }
    }
    fn is_destructive(&self) -> bool {
        self.destructive_hint.unwrap_or(true)
    }
    fn is_idempotent(&self) -> bool {
        self.idempotent_hint.unwrap_or(false)
    }
    rmcp_setters!(read_only read_only_hint, destructive destructive_hint, idempotent idempotent_hint, open_world open_world_hint);
}

#[wire]
#[derive(Clone, Default)]
pub struct ToolExecution {
    task_support: Option<_>,
}

#[wire]
#[serde(rename_all = "lowercase")]
pub enum TaskSupport {
    Forbidden,
    Optional,
    Required,
}

impl ToolExecution {
    fn new() -> Self {
        Self::default()
    }
    fn named(task_support: _) -> Self {
        Self { task_support }
    }
    fn from_raw(task_support: _) -> Self {
        Self { task_support }
    }
    rmcp_setters!(with_task_support task_support);
}

#[wire]
#[derive(Clone, Default)]
pub struct Icon {
    src: String,
    mime_type: Option<String>,
    sizes: Option<_>,
    theme: Option<_>,
}

impl Icon {
    fn new(src: _) -> Self {
        Self { src, ..Self::default() }
    }
    rmcp_setters!(with_mime_type mime_type, with_sizes sizes, with_theme theme);
}

#[wire]
#[derive(Clone, Default, Deref)]
pub struct Meta(Map);
pub type MetaObject = Meta;

impl Meta {
    fn new() -> Self {
        Self::default()
    }
}

#[wire]
#[derive(Clone, Default)]
pub struct Prompt {
    name: String,
    title: Option<String>,
    description: Option<String>,
    arguments: Option<Vec<PromptArgument>>,
    icons: Option<Vec<Icon>>,
    #[serde(rename = "_meta")]
    meta: Option<Meta>,
}

impl Prompt {
    fn new(name: _, description: _, arguments: _) -> Self {
        Self { name, description, arguments, ..Self::default() }
    }
    fn from_raw(name: _, description: _, arguments: _) -> Self {
        Self::new(name, description, arguments)
    }
    rmcp_setters!(with_title title, with_icons icons, with_meta meta);
}

#[wire]
#[derive(Clone, Default)]
pub struct PromptArgument {
    name: String,
    title: Option<String>,
    description: Option<String>,
    required: Option<bool>,
}

impl PromptArgument {
    fn new(name: _) -> Self {
        Self { name, ..Self::default() }
    }
    rmcp_setters!(with_title title, with_description description, with_required required);
}

macro_rules! rmcp_resource {
    ($raw:ident, $whole:ident, $address:ident) => {
        #[wire] #[derive(Clone, Default)]
        pub struct $raw {
            $address: String,
            name: String,
            title: Option<String>,
            description: Option<String>,
            mime_type: Option<String>,
            size: Option<u64>,
            icons: Option<Vec<Icon>>,
            annotations: Option<_>,
            #[serde(rename = "_meta")]
            meta: Option<Meta>,
        }

        #[cfg(since = "2")]
        pub type $whole = $raw;
        #[cfg(not(since = "2"))]
        pub type $whole = Annotated;

        impl $raw {
            fn new($address: _, name: _) -> Self { Self { $address, name, ..Self::default() } }
            fn no_annotation(self) -> Annotated { Annotated::new(self, None) }
            fn optional_annotate(self, annotations: _) -> Annotated { Annotated::new(self, annotations) }
            rmcp_setters!(with_title title, with_description description, with_mime_type mime_type, with_size size);
            rmcp_setters!(with_icons icons, with_meta meta, with_annotations annotations);
        }
    };
}

rmcp_resource!(RawResource, Resource, uri);
rmcp_resource!(RawResourceTemplate, ResourceTemplate, uri_template);

#[wire]
#[derive(Clone)]
pub struct Annotated {
    #[serde(flatten)]
    raw: _,
    annotations: Option<_>,
}

impl Annotated {
    fn new(raw: _, annotations: _) -> Self {
        Self { raw, annotations }
    }
}

impl Deref for Annotated {
    fn deref(&self) -> _ {
        self.raw
    }
}

macro_rules! rmcp_page {
    ($page:ident, $items:ident, $item:ty) => {
        #[derive(Clone, Default)]
        pub struct $page {
            $items: Vec<$item>,
            next_cursor: Option<String>,
        }

        impl $page {
            fn with_all_items($items: _) -> Self {
                Self { $items, next_cursor: None }
            }
            fn with_ttl_ms(self) -> Self {
                self
            }
            fn with_cache_scope(self) -> Self {
                self
            }
            fn entries(self) -> _ {
                self.$items
            }
        }
    };
}

rmcp_page!(ListToolsResult, tools, Tool);
rmcp_page!(ListPromptsResult, prompts, Prompt);
rmcp_page!(ListResourcesResult, resources, Resource);
rmcp_page!(ListResourceTemplatesResult, resource_templates, ResourceTemplate);
