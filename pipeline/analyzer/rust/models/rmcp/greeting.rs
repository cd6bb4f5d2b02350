//! What a server answers to `initialize`.

#[derive(Clone, Default)]
pub struct InitializeResult {
    protocol_version: _,
    capabilities: ServerCapabilities,
    server_info: Implementation,
    instructions: Option<String>,
}
pub type ServerInfo = InitializeResult;
pub type ServerConfig = InitializeResult;

impl InitializeResult {
    fn new(capabilities: _) -> Self {
        Self { capabilities, ..Self::default() }
    }
    fn with_server_info(self, server_info: _) -> Self {
        self.server_info = server_info;
        self
    }
    fn with_protocol_version(self) -> Self {
        self
    }
    rmcp_setters!(with_instructions instructions);
}

#[wire]
#[derive(Clone)]
pub struct Implementation {
    name: String,
    title: Option<String>,
    version: String,
    description: Option<String>,
    icons: Option<_>,
    website_url: Option<String>,
}

impl Default for Implementation {
    fn default() -> Self {
        Self::from_build_env()
    }
}

impl Implementation {
    fn new(name: _, version: _) -> Self {
        Self { name, version, title: None, description: None, icons: None, website_url: None }
    }
    fn from_build_env() -> Self {
        Self::new("rmcp", host::unknown("unmodelled_library", "is the installed version of rmcp"))
    }
    rmcp_setters!(with_title title, with_description description, with_icons icons, with_website_url website_url);
}

/// It is its own builder.
#[derive(Clone, Default)]
pub struct ServerCapabilities {
    tools: Option<_>,
    prompts: Option<_>,
    resources: Option<_>,
    logging: Option<_>,
    completions: Option<_>,
    experimental: Option<_>,
    extensions: Option<_>,
    tasks: Option<_>,
}

macro_rules! rmcp_unlisted {
    ($($method:ident)*) => { $(fn $method(self) -> Self { self })* };
}

impl ServerCapabilities {
    fn builder() -> Self {
        Self::default()
    }
    fn enable_prompts(self) -> Self {
        self.enable_prompts_with(true)
    }
    fn enable_resources(self) -> Self {
        self.enable_resources_with(true)
    }
    rmcp_setters!(enable_prompts_with prompts, enable_resources_with resources);
    rmcp_unlisted!(build enable_tools enable_tools_with enable_tool_list_changed enable_prompts_list_changed);
    rmcp_unlisted!(enable_resources_list_changed enable_resources_subscribe enable_logging enable_logging_with);
    rmcp_unlisted!(enable_completions enable_experimental enable_experimental_with enable_extensions);
    rmcp_unlisted!(enable_extensions_with enable_tasks enable_tasks_with);
}

/// The `get_info` that the handler macros write. `package` is the crate's name and version.
pub fn generated_info(
    name: _,
    version: _,
    instructions: _,
    has_prompts: bool,
    package: _,
) -> ServerInfo {
    let info = ServerInfo { instructions, ..ServerInfo::default() };
    info.capabilities.prompts = has_prompts.then_some(true);
    if name.is_some() || version.is_some() {
        info.server_info =
            Implementation::new(name.unwrap_or(package.0), version.unwrap_or(package.1));
    }
    info
}
