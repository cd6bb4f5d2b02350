//! Routers, which hold tools or prompts by name.

#[derive(Clone)]
pub struct ToolRoute {
    attr: _,
    call: _,
}
pub type PromptRoute = ToolRoute;

impl ToolRoute {
    fn new(attr: _, call: _) -> Self {
        Self { attr, call }
    }
    fn new_dyn(attr: _, call: _) -> Self {
        Self { attr, call }
    }
    fn name(&self) -> _ {
        self.attr.name
    }
}

#[derive(Clone, Default)]
pub struct ToolRouter {
    map: HashMap<String, ToolRoute>,
    disabled: HashSet<String>,
    transparent_when_not_found: bool,
}
pub type PromptRouter = ToolRouter;
pub type ToolBox = ToolRouter;

impl ToolRouter {
    fn new() -> Self {
        Self::default()
    }
    fn add_route(&self, route: _) {
        self.map.insert(route.attr.name, route);
    }
    fn add_definition(&self, attr: _) {
        self.add_route(ToolRoute::new(attr, None))
    }
    fn add_tool(&self, attr: _, call: _) {
        self.add_route(ToolRoute::new(attr, call))
    }
    fn call(&self, context: _) -> _ {
        let call = self.map[context.name].call;
        call(context).await
    }
    fn add_unknown(&self) {
        self.add_route(host::unknown(
            "syntax",
            "a macro or broken syntax may change the routes of this block",
        ))
    }
    fn with_route(self, route: _) -> Self {
        if host::is_function(route) {
            return self.with_route(route());
        }
        self.add_route(if host::is_tuple(route) {
            ToolRoute::new(route.0, route.1)
        } else {
            route
        });
        self
    }
    fn with_sync_tool<T>(self) -> Self {
        self.add_definition(T::definition());
        self
    }
    fn with_async_tool<T>(self) -> Self {
        self.with_sync_tool::<T>()
    }
    fn merge(&self, other: _) {
        self.disabled.extend(other.disabled);
        self.map.extend(other.map);
    }
    fn add(self, other: _) -> Self {
        self.merge(other);
        self
    }
    fn into_iter(self) -> _ {
        self.map.values().filter(|route| !self.disabled.contains(route.attr.name))
    }
    fn remove_route(&self, name: _) {
        self.map.remove(name);
    }
    fn has_route(&self, name: _) -> bool {
        self.map.contains_key(name) && !self.disabled.contains(name)
    }
    fn disable_route(&self, name: _) -> bool {
        self.disabled.insert(name)
    }
    fn enable_route(&self, name: _) -> bool {
        self.disabled.remove(name)
    }
    fn is_disabled(&self, name: _) -> bool {
        self.map.contains_key(name) && self.disabled.contains(name)
    }
    fn with_disabled(self, name: _) -> Self {
        self.disable_route(name);
        self
    }
    fn set_notifier(&self) {}
    fn get(&self, name: _) -> _ {
        self.has_route(name).then(|| self.map[name].attr)
    }
    fn list(&self) -> _ {
        self.list_all()
    }
    fn list_all(&self) -> _ {
        self.into_iter().map(|route| route.attr.clone())
    }
}

pub trait ToolBase {
    fn title() -> _ {
        None
    }
    fn description() -> _ {
        None
    }
    fn input_schema() -> _ {
        Some(input_of::<Parameters<Self::Parameter>>())
    }
    fn output_schema() -> _ {
        Some(output_of::<Self::Output>())
    }
    fn annotations() -> _ {
        None
    }
    fn execution() -> _ {
        None
    }
    fn icons() -> _ {
        None
    }
    fn meta() -> _ {
        None
    }
    fn definition() -> Tool {
        Tool {
            name: Self::name(),
            title: Self::title(),
            description: Self::description(),
            input_schema: Self::input_schema().unwrap_or_else(schema_for_empty_input),
            output_schema: Self::output_schema(),
            annotations: Self::annotations(),
            execution: Self::execution(),
            icons: Self::icons(),
            meta: Self::meta(),
        }
    }
}

pub struct CallToolRequestParam {
    name: _,
    arguments: _,
}

pub struct ToolCallContext {
    service: _,
    name: _,
    arguments: _,
}

impl ToolCallContext {
    fn new(service: _, request: _) -> Self {
        Self { service, name: request.name, arguments: request.arguments }
    }
    fn parameters<T>(&self) -> _ {
        serde_json::from_value::<T>(self.arguments.unwrap()).unwrap()
    }
}
