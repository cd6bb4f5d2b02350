//! Handlers, and the ways to serve one.

pub trait ServerHandler {
    fn get_info(&self) -> _ {
        ServerInfo::default()
    }
    fn initialize(&self) -> _ {
        Ok(ServerHandler::get_info(self))
    }
    fn list_tools(&self) -> _ {
        Ok(ListToolsResult::default())
    }
    fn list_prompts(&self) -> _ {
        Ok(ListPromptsResult::default())
    }
    fn list_resources(&self) -> _ {
        Ok(ListResourcesResult::default())
    }
    fn list_resource_templates(&self) -> _ {
        Ok(ListResourceTemplatesResult::default())
    }
}

impl<T: ServerHandler> ServiceExt for T {
    fn serve(self, transport: _) -> _ {
        serve_server(self, transport)
    }
    fn serve_with_ct(self, transport: _) -> _ {
        serve_server(self, transport)
    }
    fn into_dyn(self) -> _ {
        self
    }
}

pub fn stdio() -> _ {
    (std::io::stdin(), std::io::stdout())
}
pub fn serve_server(handler: _, transport: _) -> _ {
    host::serve(Handle(handler), if host::is_tuple(transport) { "stdio" } else { None })
}
pub fn serve_server_with_ct(handler: _, transport: _) -> _ {
    serve_server(handler, transport)
}
pub fn serve_directly(handler: _, transport: _) -> _ {
    serve_server(handler, transport)
}

pub struct StreamableHttpService;

impl StreamableHttpService {
    fn new(make: _) -> _ {
        host::serve(Handle(make().unwrap()), "streamable-http").unwrap()
    }
}

pub struct SseServer;

impl SseServer {
    fn new() -> _ {
        (Self, host::unknown("unmodelled_library", "is the web framework's router"))
    }
    fn serve() -> _ {
        Ok(Self)
    }
    fn serve_with_config() -> _ {
        Ok(Self)
    }
    fn with_service(self, make: _) -> _ {
        host::serve(Handle(make()), "sse").unwrap()
    }
    fn with_service_directly(self, make: _) -> _ {
        self.with_service(make)
    }
}

/// Puts routers in front of a handler.
pub struct Router {
    service: _,
    tool_router: ToolRouter,
    prompt_router: ToolRouter,
}

impl Router {
    fn new(service: _) -> Self {
        Self { service, tool_router: ToolRouter::new(), prompt_router: ToolRouter::new() }
    }
    fn with_tool(self, route: _) -> Self {
        self.tool_router.with_route(route);
        self
    }
    fn with_tools(self, routes: _) -> Self {
        for route in routes {
            self.tool_router.add_route(route);
        }
        self
    }
    fn with_prompt(self, route: _) -> Self {
        self.prompt_router.with_route(route);
        self
    }
    fn with_prompts(self, routes: _) -> Self {
        for route in routes {
            self.prompt_router.add_route(route);
        }
        self
    }
}

impl ServerHandler for Router {
    fn get_info(&self) -> _ {
        ServerHandler::get_info(self.service)
    }
    fn list_tools(&self) -> _ {
        Ok(ListToolsResult::with_all_items(self.tool_router.list_all()))
    }
    fn list_prompts(&self) -> _ {
        Ok(ListPromptsResult::with_all_items(self.prompt_router.list_all()))
    }
    fn list_resources(&self, page: _, context: _) -> _ {
        ServerHandler::list_resources(self.service, page, context)
    }
    fn list_resource_templates(&self, page: _, context: _) -> _ {
        ServerHandler::list_resource_templates(self.service, page, context)
    }
}

struct Handle(_);

pub fn request() -> _ {
    host::unknown("run_time_input", "comes with the client's request")
}

impl Handle {
    fn list(&self, kind: &str) -> _ {
        let offered = ServerHandler::get_info(self.0).capabilities;
        let page = match kind {
            "tools" => ServerHandler::list_tools(self.0, None, request()),
            "prompts" if offered.prompts.is_none() => return vec![],
            "prompts" => ServerHandler::list_prompts(self.0, None, request()),
            _ if offered.resources.is_none() => return vec![],
            "resources" => ServerHandler::list_resources(self.0, None, request()),
            _ => ServerHandler::list_resource_templates(self.0, None, request()),
        };
        let page = page.await.unwrap();
        let further = page
            .next_cursor
            .map(|_| host::unknown("unmodelled_feature", "the list has further pages"));
        page.entries().iter().chain(further)
    }

    fn call(&self, name: _, arguments: _) -> _ {
        let params = CallToolRequestParam { name, arguments: Some(arguments) };
        ServerHandler::call_tool(self.0, params, request()).await
    }

    fn info(&self) -> _ {
        let info = ServerHandler::initialize(self.0, request(), request()).await.unwrap();
        json!({ "serverInfo": info.server_info, "instructions": info.instructions })
    }
}
