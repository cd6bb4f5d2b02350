// ModelContextProtocol: the server, its options and its builder.
class McpServerPrimitiveCollection<T> : List<T>
{
    public string[] PrimitiveNames => this.Select(primitive => primitive.Id);
    public T this[string name] => this.First(primitive => primitive.Id == name);
    public void Add(T primitive) => _ = TryAdd(primitive) ? 0 : throw new ArgumentException($"{primitive.Id} is added twice");
    public bool TryGetPrimitive(string name, out T primitive) => (primitive = this.FirstOrDefault(other => other.Id == name)) != null;

    // An entry with an unknown name is taken not to hide a known one.
    public bool TryAdd(T primitive)
    {
        var id = primitive.Id;
        if (!Analyzer.IsUnknown(id) && this.Any(other => !Analyzer.IsUnknown(other.Id) && other.Id == id)) return false;
        base.Add(primitive);
        return true;
    }
}

class McpServerResourceCollection : McpServerPrimitiveCollection<McpServerResource>;

// Early previews keep the collections and handlers in the capabilities.
class McpServerHandlers
{
    public Delegate CallToolHandler, ListToolsHandler, ListPromptsHandler, ListResourcesHandler, ListResourceTemplatesHandler;
    public McpServerPrimitiveCollection<McpServerTool> ToolCollection;
    public McpServerPrimitiveCollection<McpServerPrompt> PromptCollection;
    public McpServerResourceCollection ResourceCollection;
}

class ToolsCapability : McpServerHandlers;
class PromptsCapability : McpServerHandlers;
class ResourcesCapability : McpServerHandlers;
class ServerCapabilities { public ToolsCapability Tools; public PromptsCapability Prompts; public ResourcesCapability Resources; }

class McpServerFilters
{
    public List<Delegate> ListToolsFilters = [], ListPromptsFilters = [], ListResourcesFilters = [], ListResourceTemplatesFilters = [];
    public bool FiltersCalls;
    public McpServerFilters Request => this;
}

class McpServerOptions : McpServerHandlers
{
    public Implementation ServerInfo;
    public string ServerInstructions;
    public ServerCapabilities Capabilities;
    public McpServerHandlers Handlers = new();
    public McpServerFilters Filters = new();
    public bool ChecksAuthorization;
}

class ListResult { public string NextCursor; }
class ListToolsResult : ListResult { public List<Tool> Tools = []; }
class ListPromptsResult : ListResult { public List<Prompt> Prompts = []; }
class ListResourcesResult : ListResult { public List<Resource> Resources = []; }
class ListResourceTemplatesResult : ListResult { public List<ResourceTemplate> ResourceTemplates = []; }
record CallToolRequestParams(string Name, JsonObject Arguments);
record CallContext(McpServer Server, object Services, CallToolRequestParams Params);
record ListRequestParams(string Cursor);
record RequestContext(McpServer Server, object Services, ListRequestParams Params);

class StdioServerTransport(object serverOptions = null, object loggerFactory = null) : ITransport;
class HttpServerTransportOptions { public Delegate ConfigureSessionOptions; public bool Stateless; }

static class McpClient
{
    public static object CreateAsync(params object[] details)
    {
        Analyzer.NoteClient();
        return Analyzer.Unknown("run_time_input", "comes from another server");
    }
}

class McpClientFactory : McpClient;
class McpServerFactory : McpServer;

class McpServer(Delegate makeOptions, object services, string transport) : IMcpServer
{
    const int MostPages = 100;
    McpServerOptions made;
    public McpServerOptions ServerOptions => made ??= makeOptions();
    public object Services => services;

    public static McpServer Create(object transport, McpServerOptions serverOptions, object loggerFactory = null, object serviceProvider = null)
    {
        var server = new McpServer(() => serverOptions, serviceProvider, Analyzer.IsUnknown(transport) ? null : "stdio");
        Analyzer.RegisterServer(server);
        Analyzer.NoteMissingProjects();
        return server;
    }

    public void RunAsync(object cancellationToken = null)
    {
        Analyzer.Serve(this, transport);
        Analyzer.Block();
    }

    JsonObject info() => new() { ["serverInfo"] = ServerOptions.ServerInfo, ["instructions"] = ServerOptions.ServerInstructions };

    object call(string name, JsonObject arguments)
    {
        var (options, tools) = (ServerOptions, ServerOptions.Capabilities?.Tools);
        if (options.Filters.FiltersCalls) return Analyzer.NotModelled("a filter of calls").Invoke();
        foreach (var tool in Visible(options.ToolCollection, tools?.ToolCollection))
            if (tool.Id == name) return tool.Call(arguments, services);
        var handler = options.Handlers.CallToolHandler ?? tools?.CallToolHandler;
        var token = Analyzer.Unknown("run_time_input", "comes with the request");
        return handler(new CallContext(this, services, new(name, arguments)), token);
    }

    object[] list(string kind)
    {
        var (options, handlers, filters) = (ServerOptions, ServerOptions.Handlers, ServerOptions.Filters);
        var (tools, prompts, resources) = (options.Capabilities?.Tools, options.Capabilities?.Prompts, options.Capabilities?.Resources);
        object[] Resources() => Visible(options.ResourceCollection, resources?.ResourceCollection);
        return kind switch
        {
            "tools" => Pages<ListToolsResult>(handlers.ListToolsHandler ?? tools?.ListToolsHandler, filters.ListToolsFilters, page => page.Tools,
                Visible(options.ToolCollection, tools?.ToolCollection).Select(tool => tool.ProtocolTool)),
            "prompts" => Pages<ListPromptsResult>(handlers.ListPromptsHandler ?? prompts?.ListPromptsHandler, filters.ListPromptsFilters, page => page.Prompts,
                Visible(options.PromptCollection, prompts?.PromptCollection).Select(prompt => prompt.ProtocolPrompt)),
            "resources" => Pages<ListResourcesResult>(handlers.ListResourcesHandler ?? resources?.ListResourcesHandler, filters.ListResourcesFilters, page => page.Resources,
                Resources().Where(resource => !resource.IsTemplated).Select(resource => resource.ProtocolResource)),
            _ => Pages<ListResourceTemplatesResult>(handlers.ListResourceTemplatesHandler ?? resources?.ListResourceTemplatesHandler, filters.ListResourceTemplatesFilters,
                page => page.ResourceTemplates, Resources().Where(resource => resource.IsTemplated).Select(resource => resource.ProtocolResourceTemplate)),
        };
    }

    object[] Visible(object collection, object inCapabilities)
    {
        foreach (var primitive in (collection ?? []).Concat(inCapabilities ?? []))
        {
            var isGuarded = ServerOptions.ChecksAuthorization && primitive.Method is { } method && !method.IsDefined(typeof(AllowAnonymousAttribute))
                && (method.IsDefined(typeof(AuthorizeAttribute)) || method.DeclaringType.IsDefined(typeof(AuthorizeAttribute)));
            if (!isGuarded || Analyzer.Unknown("run_time_input", "depends on who the client is signed in as")) yield return primitive;
        }
    }

    object[] Pages<T>(Delegate handler, List<Delegate> filters, Delegate entriesOf, object[] registered)
    {
        Delegate answer = (request, token) =>
        {
            T page = handler == null ? new T() : handler(request, token);
            if (Analyzer.IsUnknown(page) || request.Params.Cursor != null) return page;
            foreach (var entry in registered) entriesOf(page).Add(entry);
            return page;
        };
        List<Delegate> innermostFirst = [];
        foreach (var filter in filters) innermostFirst.Insert(0, filter);
        foreach (var filter in innermostFirst) answer = filter(answer);
        string cursor = null;
        for (var count = 0; count < MostPages; count++)
        {
            T page = answer(new RequestContext(this, services, new(cursor)), Analyzer.NotModelled("a cancellation token"));
            var entries = entriesOf(page);
            foreach (var entry in entries) yield return entry;
            // What an unknown answer holds is open, but it is likely to keep what was registered.
            if (Analyzer.IsUnknown(entries))
                foreach (var entry in registered) if (filters.Count == 0 || entries) yield return entry;
            if ((cursor = page.NextCursor) == null) yield break;
            if (Analyzer.IsUnknown(cursor)) break;
        }
        yield return Analyzer.NotModelled("a list with an unknown or endless number of pages");
    }
}

static class McpServerServiceCollectionExtensions
{
    public static McpServerBuilder AddMcpServer(this IServiceCollection services, Delegate configureOptions = null)
    {
        // A host without a model keeps services that cannot be seen.
        var collection = Analyzer.IsUnknown(services) ? new ServiceCollection { IsScanned = true } : services;
        collection.Mcp ??= new McpServerBuilder(collection);
        if (configureOptions != null) collection.Configure<McpServerOptions>(configureOptions);
        return collection.Mcp;
    }
}

class McpServerBuilder : IMcpServerBuilder, IMcpRequestFilterBuilder
{
    const BindingFlags Everything = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;
    public ServiceCollection Services { get; }
    public string Transport;
    readonly HttpServerTransportOptions http = new();
    readonly McpServer server;
    ServiceProvider provider;

    public McpServerBuilder(ServiceCollection services)
    {
        Services = services;
        services.Configure<McpServerOptions>(Collect);
        server = new McpServer(MakeOptions, services.Provider, "stdio");
        Analyzer.RegisterServer(server);
        Analyzer.NoteMissingProjects();
    }

    public McpServer Server(ServiceProvider from)
    {
        provider = from;
        return server;
    }

    McpServerOptions MakeOptions()
    {
        var options = (provider ?? Services.Provider).Options(typeof(McpServerOptions));
        if (Transport != "stdio") http.ConfigureSessionOptions?.Invoke(Analyzer.Unknown("run_time_input", "depends on the HTTP request"), options, null);
        return options;
    }

    void Collect(McpServerOptions options, ServiceProvider from)
    {
        var (tools, prompts, resources) = (options.ToolCollection ?? new McpServerPrimitiveCollection<McpServerTool>(),
            options.PromptCollection ?? new McpServerPrimitiveCollection<McpServerPrompt>(), options.ResourceCollection ?? new McpServerResourceCollection());
        foreach (var service in Services.Services)
        {
            var type = service.Type ?? from.TypeMadeBy(service);
            if (Analyzer.IsUnknown(type)) continue;
            if (type == typeof(McpServerTool)) tools.TryAdd(service.Get(from));
            if (type == typeof(McpServerPrompt)) prompts.TryAdd(service.Get(from));
            if (type == typeof(McpServerResource)) resources.TryAdd(service.Get(from));
        }
        (options.ToolCollection, options.PromptCollection, options.ResourceCollection) = (tools, prompts, resources);
    }

    public McpServerBuilder WithTools<T>(JsonSerializerOptions serializerOptions = null) => AddTools([typeof(T)], serializerOptions);
    public McpServerBuilder WithTools<T>(T target, JsonSerializerOptions serializerOptions = null) => AddTools(Sources(target, typeof(T)), serializerOptions);
    public McpServerBuilder WithTools(IEnumerable<object> tools, JsonSerializerOptions serializerOptions = null) => AddTools(tools, serializerOptions);
    public McpServerBuilder WithTools(IEnumerable<Type> toolTypes, JsonSerializerOptions serializerOptions = null) => AddTools(toolTypes, serializerOptions);
    public McpServerBuilder WithToolsFromAssembly(Assembly toolAssembly = null, JsonSerializerOptions serializerOptions = null) =>
        AddTools(Marked(toolAssembly, typeof(McpServerToolTypeAttribute)), serializerOptions);

    public McpServerBuilder WithPrompts<T>(JsonSerializerOptions serializerOptions = null) => AddPrompts([typeof(T)], serializerOptions);
    public McpServerBuilder WithPrompts<T>(T target, JsonSerializerOptions serializerOptions = null) => AddPrompts(Sources(target, typeof(T)), serializerOptions);
    public McpServerBuilder WithPrompts(IEnumerable<object> prompts, JsonSerializerOptions serializerOptions = null) => AddPrompts(prompts, serializerOptions);
    public McpServerBuilder WithPromptsFromAssembly(Assembly promptAssembly = null, JsonSerializerOptions serializerOptions = null) =>
        AddPrompts(Marked(promptAssembly, typeof(McpServerPromptTypeAttribute)), serializerOptions);

    public McpServerBuilder WithResources<T>() => WithResources([typeof(T)]);
    public McpServerBuilder WithResources<T>(T target) => WithResources(Sources(target, typeof(T)));
    public McpServerBuilder WithResourcesFromAssembly(Assembly resourceAssembly = null) => WithResources(Marked(resourceAssembly, typeof(McpServerResourceTypeAttribute)));

    public McpServerBuilder WithResources(IEnumerable<object> resources) => Add(resources, typeof(McpServerResource), typeof(McpServerResourceAttribute),
        (method, from) => McpServerResource.Create(method, null, new() { Services = from }));
    McpServerBuilder AddTools(object sources, JsonSerializerOptions json) => Add(sources, typeof(McpServerTool), typeof(McpServerToolAttribute),
        (method, from) => McpServerTool.Create(method, null, new() { Services = from, SerializerOptions = json }));
    McpServerBuilder AddPrompts(object sources, JsonSerializerOptions json) => Add(sources, typeof(McpServerPrompt), typeof(McpServerPromptAttribute),
        (method, from) => McpServerPrompt.Create(method, null, new() { Services = from, SerializerOptions = json }));

    static object[] Sources(object target, Type type) => Analyzer.IsUnknown(type) ? target : Analyzer.IsOwn(type) ? [type] : target;
    static Type[] Marked(Assembly assembly, Type marker) => (assembly ?? Analyzer.CallingAssembly()).GetTypes().Where(type => type.IsDefined(marker));

    // Each source is a finished primitive, or a type whose marked methods become primitives.
    McpServerBuilder Add(object sources, Type kind, Type marker, Delegate create)
    {
        foreach (var source in sources)
        {
            if (Analyzer.IsUnknown(source) || source is not Type) Services.Register(kind, source);
            else foreach (var method in source.GetMethods(Everything))
                if (method.IsDefined(marker)) Services.Register(kind, from => create(method, from));
        }
        return this;
    }

    public McpServerBuilder WithCallToolHandler(Delegate handler) => Configure(options => options.Handlers.CallToolHandler = handler);
    public McpServerBuilder AddCallToolFilter(Delegate filter) => Configure(options => options.Filters.FiltersCalls = true);
    public McpServerBuilder WithListToolsHandler(Delegate handler) => Configure(options => options.Handlers.ListToolsHandler = handler);
    public McpServerBuilder WithListPromptsHandler(Delegate handler) => Configure(options => options.Handlers.ListPromptsHandler = handler);
    public McpServerBuilder WithListResourcesHandler(Delegate handler) => Configure(options => options.Handlers.ListResourcesHandler = handler);
    public McpServerBuilder WithListResourceTemplatesHandler(Delegate handler) => Configure(options => options.Handlers.ListResourceTemplatesHandler = handler);
    public McpServerBuilder AddListToolsFilter(Delegate filter) => Configure(options => options.Filters.ListToolsFilters.Add(filter));
    public McpServerBuilder AddListPromptsFilter(Delegate filter) => Configure(options => options.Filters.ListPromptsFilters.Add(filter));
    public McpServerBuilder AddListResourcesFilter(Delegate filter) => Configure(options => options.Filters.ListResourcesFilters.Add(filter));
    public McpServerBuilder AddListResourceTemplatesFilter(Delegate filter) => Configure(options => options.Filters.ListResourceTemplatesFilters.Add(filter));
    public McpServerBuilder AddAuthorizationFilters() => Configure(options => options.ChecksAuthorization = true);

    public McpServerBuilder WithRequestFilters(Delegate configure)
    {
        configure(this);
        return this;
    }

    public McpServerBuilder WithStreamServerTransport(object inputStream, object outputStream) => WithStdioServerTransport();

    public McpServerBuilder WithStdioServerTransport()
    {
        Transport = "stdio";
        Analyzer.NoteTransport(Transport);
        return this;
    }

    public McpServerBuilder WithHttpTransport(Delegate configureOptions = null)
    {
        configureOptions?.Invoke(http);
        Transport ??= "streamable-http";
        Analyzer.NoteTransport("streamable-http");
        return this;
    }

    McpServerBuilder Configure(Delegate action)
    {
        Services.Configure<McpServerOptions>(action);
        return this;
    }

    // Handlers and filters of other requests leave the lists alone. Anything else may not.
    object Unmodelled(string name, Type[] types, object[] arguments, object result)
    {
        if (name.Contains("List") || !(name.EndsWith("Handler") || name.EndsWith("Filter") || name.EndsWith("Filters") || name.EndsWith("Store") || name is "WithTasks" or "WithMcpApps")) Analyzer.Escape(result);
        return this;
    }
}
