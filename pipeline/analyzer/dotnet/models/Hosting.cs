// The generic host and ASP.NET Core's. One class is every kind of builder, and one every kind of application.
static class Host
{
    public static HostApplicationBuilder CreateApplicationBuilder(object args = null, object settings = null) => new(args);
    public static HostApplicationBuilder CreateDefaultBuilder(string[] args = null) => new(args);
    public static HostApplicationBuilder CreateEmptyApplicationBuilder(object settings) => new HostBuilder();
}

class HostEnvironment : IHostEnvironment, IWebHostEnvironment
{
    public string EnvironmentName =>
        Environment.GetEnvironmentVariable("DOTNET_ENVIRONMENT") ?? Environment.GetEnvironmentVariable("ASPNETCORE_ENVIRONMENT") ?? "Production";
    public bool IsEnvironment(string name) => EnvironmentName.Equals(name, StringComparison.OrdinalIgnoreCase);
    public bool IsDevelopment() => IsEnvironment("Development");
    public bool IsProduction() => IsEnvironment("Production");
}

class HostApplicationBuilder : WebApplicationBuilder, IHostApplicationBuilder, IHostBuilder, IWebHostBuilder, ConfigureHostBuilder, ConfigureWebHostBuilder, HostBuilderContext
{
    public ServiceCollection Services { get; } = new();
    public ConfigurationManager Configuration { get; } = new();
    public HostEnvironment Environment { get; } = new();
    public HostEnvironment HostingEnvironment => Environment;
    public HostApplicationBuilder Host => this;
    public HostApplicationBuilder WebHost => this;
    readonly List<Delegate> pending = [];

    public HostApplicationBuilder(object args = null, bool hasDefaults = true)
    {
        Services.Register(typeof(IConfiguration), Configuration).Register(typeof(IHostEnvironment), Environment);
        if (!hasDefaults) return;
        Configuration.AddJsonFile("appsettings.json");
        if (Analyzer.Settings("appsettings.Production.json") != null && Environment.IsProduction())
            Configuration.AddJsonFile("appsettings.Production.json");
        Configuration.AddEnvironmentVariables();
        if (!Analyzer.IsUnknown(args)) Configuration.AddCommandLine(args);
    }

    public HostApplicationBuilder ConfigureServices(Delegate configure) => Then(() => pending.Add(() => Pass(configure, Services)));
    public HostApplicationBuilder ConfigureAppConfiguration(Delegate configure) => Then(() => Pass(configure, Configuration));
    public HostApplicationBuilder ConfigureWebHostDefaults(Delegate configure) => Then(() => configure(this));
    public HostApplicationBuilder ConfigureWebHost(Delegate configure) => Then(() => configure(this));
    public HostApplicationBuilder UseStartup<T>() => ConfigureServices(services => Services.Provider.Make(typeof(T)).ConfigureServices(services));
    public void RunConsoleAsync(object cancellationToken = null) => Build().Run();

    public WebApplication Build()
    {
        foreach (var step in pending) step();
        return new(this);
    }

    void Pass(Delegate callback, object subject) => _ = callback.Method.GetParameters().Length == 1 ? callback(subject) : callback(this, subject);

    HostApplicationBuilder Then(Delegate action)
    {
        action();
        return this;
    }

    object Unmodelled(string name, Type[] types, object[] arguments, object result)
    {
        if (name.Contains("Mcp")) Analyzer.Escape(result);
        Services.IsScanned |= name == "UseServiceProviderFactory";
        return this;
    }
}

class HostBuilder() : HostApplicationBuilder(null, false);

class WebApplication(HostApplicationBuilder builder) : IHost, IApplicationBuilder, IEndpointRouteBuilder
{
    public static HostApplicationBuilder CreateBuilder(object args = null) => new(args);
    public static WebApplication Create(object args = null) => CreateBuilder(args).Build();
    public static HostApplicationBuilder CreateSlimBuilder(object args = null) => new(args);
    public static HostApplicationBuilder CreateEmptyBuilder(object options) => new HostBuilder();

    public ServiceProvider Services => builder.Services.Provider;
    public ServiceProvider ServiceProvider => Services;
    public ServiceProvider ApplicationServices => Services;
    public ConfigurationManager Configuration => builder.Configuration;
    public HostEnvironment Environment => builder.Environment;

    public void Run(object urlOrToken = null)
    {
        if (Start()) Analyzer.Block();
    }

    readonly List<Delegate> routes = [];

    public object MapPost(object pattern, Delegate handler)
    {
        routes.Add(handler);
        Analyzer.Defer(handler);
        return this;
    }

    public void RunAsync(object urlOrToken = null) => Run();
    public void StartAsync(object cancellationToken = null) => Start();
    public void WaitForShutdownAsync(object cancellationToken = null) => Run();

    // Code that changes what a running server lists, or what its handlers read, has to name one of these.
    static readonly string[] WaysToLists = ["ListTools", "ListPrompts", "ListResource", "ToolCollection", "PromptCollection", "ResourceCollection",
        "McpServerPrimitiveCollection", "ProtocolTool", "ProtocolPrompt", "ProtocolResource", "ServerInstructions", "McpServerOptions"];

    // Whether a server now runs. Hosted services are started only where they could start or change it, or what its handlers read.
    public bool Start()
    {
        var mcp = builder.Services.Mcp;
        var isServing = mcp?.Transport != null;
        if (isServing) Analyzer.Serve(mcp.Server(Services), mcp.Transport);
        foreach (var service in builder.Services.HostedServices)
            {
            void StartService() => service.Get(Services).StartAsync(Analyzer.NotModelled("a cancellation token"));
            if (!isServing || TakesServer(service.Type)) StartService();
            else if (WaysToLists.Any(name => Analyzer.Mentions(name))) Analyzer.CallAnyTime(StartService, "depends on when a hosted service runs");
        }
        return isServing || (mcp == null && HttpExchange.Ask(routes, Services));
    }

    static bool TakesServer(Type type) => !Analyzer.IsUnknown(type) && Analyzer.IsOwn(type) && type.GetConstructors().Any(
        constructor => constructor.GetParameters().Any(parameter => IsServerPart(parameter.ParameterType)));
    static bool IsServerPart(Type type) => !Analyzer.IsUnknown(type) && (Analyzer.NameOf(type).Contains("McpServer") || type.GetGenericArguments().Any(IsServerPart)
        || ((Analyzer.IsOwn(type) || Analyzer.NameOf(type) == "IServiceProvider") && Analyzer.Mentions("ToolCollection")));

    object Unmodelled(string name, Type[] types, object[] arguments, object result) => name.StartsWith("Use") ? this : result;
}

abstract class BackgroundService : IHostedService
{
    public virtual void StartAsync(object cancellationToken) => this.ExecuteAsync(cancellationToken);
}
