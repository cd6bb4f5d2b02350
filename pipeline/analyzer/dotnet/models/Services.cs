// Microsoft.Extensions.DependencyInjection and Options.
class Service(Type type, object source)
{
    // Null when it is that of the instance, or of what the factory returns.
    public Type Type = type ?? (!Analyzer.IsUnknown(source) && source is Delegate && !Analyzer.IsUnknown(source.Method.ReturnType) ? source.Method.ReturnType : null);
    object instance;
    bool isMade;
    public bool IsBeingMade;


    public object Get(ServiceProvider provider)
    {
        if (isMade) return instance;
        if (IsBeingMade) return Analyzer.NotModelled("a service that depends on itself");
        IsBeingMade = true;
        try { return instance = Analyzer.IsUnknown(source) ? source : source is Delegate ? source(provider) : source is Type ? provider.Make(source) : source; }
        finally { (IsBeingMade, isMade) = (false, Analyzer.IsUnknown(instance) || instance != null); }
    }
}

class ServiceCollection : IServiceCollection
{
    // These register none of the package's types but those that they are given. Any other method may look for more.
    const string KnownNotToScan = " AddLogging AddSerilog AddHttpClient ConfigureHttpClientDefaults AddHttpContextAccessor AddHttpLogging AddMemoryCache "
        + "AddDistributedMemoryCache AddHybridCache AddCors AddRouting AddControllers AddEndpointsApiExplorer AddOpenApi AddSwaggerGen "
        + "AddProblemDetails AddHealthChecks AddAuthentication AddAuthorization AddAuthorizationBuilder AddRateLimiter AddDataProtection "
        + "AddResponseCompression AddOpenTelemetry AddApplicationInsightsTelemetry AddServiceDiscovery AddDbContext AddDbContextPool "
        + "AddDbContextFactory AddRefitClient AddOptions Configure ConfigureOptions ConfigureHttpJsonOptions AddKeyedSingleton AddKeyedScoped "
        + "AddKeyedTransient AddJwtBearer AddCookie AddMcp AddHttpMessageHandler ConfigurePrimaryHttpMessageHandler AddStandardResilienceHandler "
        + "SetHandlerLifetime WithTracing WithMetrics WithLogging ConfigureResource UseOtlpExporter AddCheck AddJsonOptions "
        + "Any Where FirstOrDefault Contains ";
    public List<Service> Services = [];
    public Dictionary<Type, Service> Latest = [];
    // Those whose type shows only once they are made. They are taken not to replace another.
    public List<Service> Untyped = [];
    public List<Service> HostedServices = [];
    public List<(Type Type, Delegate Action)> Configurations = [];
    public List<(Type Type, Delegate Action)> LateConfigurations = [];
    public List<string> LibraryCalls = [];
    public McpServerBuilder Mcp;
    public bool IsScanned;
    ServiceProvider provider;

    public ServiceProvider Provider => provider ??= new(this);
    public ServiceProvider BuildServiceProvider(object options = null) => new(this);

    public ServiceCollection AddHostedService<T>(Func<object, T> factory = null)
    {
        HostedServices.Add(new Service(typeof(T), factory ?? typeof(T)));
        return this;
    }

    public ServiceCollection Configure<T>(Delegate configureOptions) => Defer(Configurations, typeof(T), configureOptions);
    public ServiceCollection Configure<T>(ConfigurationManager config) => Configure<T>(options => config.Bind(options));
    public ServiceCollection PostConfigure<T>(Delegate configureOptions) => Defer(LateConfigurations, typeof(T), configureOptions);
    public OptionsBuilder<T> AddOptions<T>() => new(this);
    public OptionsBuilder<T> AddOptionsWithValidateOnStart<T>() => new(this);

    public ServiceCollection Defer(List<object> actions, Type type, Delegate action)
    {
        actions.Add((Type: type, Action: action));
        return this;
    }

    public ServiceCollection Register(object type, object source)
    {
        var isInferred = Analyzer.IsUnknown(type);
        var service = new Service(isInferred ? null : type, source);
        Services.Add(service);
        if (service.Type == null) Untyped.Add(service);
        else Latest[service.Type] = service;
        return this;
    }

    // An instance is registered as the type that it is declared with, which may be any that it has.
    ServiceCollection RegisterInstance(Type declared, object instance)
    {
        if (declared != null) return Register(declared, instance);
        var own = instance.GetType();
        List<Type> bases = [];
        if (Analyzer.IsOwn(own))
        {
            bases.AddRange(own.GetInterfaces().Where(contract => Analyzer.IsOwn(contract)));
            for (var type = own.BaseType; type != null && type != typeof(object); type = type.BaseType) bases.Add(type);
        }
        foreach (var type in bases)
            if (Analyzer.NotModelled("the declared type of a service's instance")) return Register(type, instance);
        return Register(own, instance);
    }

    // Every lifetime registers alike. Other methods are libraries' own.
    object Unmodelled(string name, Type[] types, object[] arguments, object result)
    {
        var written = Analyzer.FirstArgumentType();
        if (name.Replace("Try", "") is "AddScoped" or "AddTransient" or "AddSingleton")
        {
            if (types.Length > 0 && name.StartsWith("Try") && Latest.ContainsKey(types[0])) return this;
            if (types.Length > 0) return Register(types[0], arguments.Length > 0 ? arguments[0] : types[^1]);
            if (Analyzer.IsUnknown(arguments[0])) return Register(null, arguments[0]);
            if (arguments[0] is Type) return Register(arguments[0], arguments[^1]);
            return arguments[0] is Delegate ? Register(null, arguments[0]) : RegisterInstance(written, arguments[0]);
        }
        LibraryCalls.Add(name);
        if (name is "AddHttpClient" or "AddDbContext" or "AddDbContextPool" or "AddDbContextFactory" or "AddRefitClient" && types.Length > 0) Register(types[0], result);
        IsScanned |= !KnownNotToScan.Contains($" {name} ") && !name.StartsWith("Get");
        var configuresServer = name is "ConfigureOptions" && types.Any(ServiceProvider.ConfiguresServer);
        if (configuresServer || (name.Contains("Mcp") && name != "AddMcp")) Analyzer.Escape(result);
        return name.StartsWith("Get") || name is "Any" or "Where" or "FirstOrDefault" or "Contains" ? result : this;
    }
}

class OptionsBuilder<T>(ServiceCollection services)
{
    public ServiceCollection Services => services;
    public OptionsBuilder<T> Bind(ConfigurationManager config) => Add(services.Configurations, options => config.Bind(options));
    public OptionsBuilder<T> BindConfiguration(string path) => Bind(services.Provider.GetService(typeof(IConfiguration)).GetSection(path));

    OptionsBuilder<T> Add(List<object> actions, Delegate action)
    {
        services.Defer(actions, typeof(T), action);
        return this;
    }

    object Unmodelled(string name, Type[] types, object[] arguments, object result)
    {
        if (name is not ("Configure" or "PostConfigure")) return this;
        object Needed(int at) => at < types.Length ? services.Provider.GetRequiredService(types[at]) : null;
        return Add(name == "Configure" ? services.Configurations : services.LateConfigurations, options => arguments[0](options, Needed(0), Needed(1), Needed(2)));
    }
}

class OptionsWrapper(ServiceProvider provider, Type type) : IOptions, IOptionsMonitor, IOptionsSnapshot
{
    public object Value => provider.Options(type);
    public object CurrentValue => Value;
}

static class Options
{
    public static object Create<T>(T options) => new { Value = options };
}

static class ActivatorUtilities
{
    public static object CreateInstance<T>(ServiceProvider provider) => provider.Make(typeof(T));
    public static object CreateInstance(ServiceProvider provider, Type instanceType) => provider.Make(instanceType);
}

class ServiceProvider(ServiceCollection collection) : IServiceProvider, IServiceScope, IServiceScopeFactory
{
    // What a host registers unasked.
    const string HostServices = " ILogger ILoggerFactory IConfiguration IHostEnvironment IWebHostEnvironment IHostApplicationLifetime "
        + "IOptions IOptionsMonitor IOptionsSnapshot IServiceProvider IServiceScopeFactory IEnumerable ";
    readonly Dictionary<Type, object> options = new();
    public ServiceCollection Collection => collection;
    public ServiceProvider ServiceProvider => this;
    public ServiceProvider CreateScope() => this;
    public ServiceProvider CreateAsyncScope() => this;

    public T GetService<T>() => GetService(typeof(T));
    public T GetRequiredService<T>() => GetRequiredService(typeof(T));
    public object GetRequiredService(Type serviceType) => GetService(serviceType);
    public object[] GetServices<T>() => GetServices(typeof(T));
    public object[] GetServices(Type serviceType) => collection.Services.Where(service => service.Type == serviceType).Select(service => service.Get(this));

    public object GetService(Type serviceType)
    {
        if (Analyzer.IsUnknown(serviceType)) return serviceType;
        if (collection.Latest.TryGetValue(serviceType, out var found)) return found.Get(this);
        return Analyzer.NameOf(serviceType) switch
        {
            "IOptions" or "IOptionsMonitor" or "IOptionsSnapshot" => new OptionsWrapper(this, serviceType.GetGenericArguments()[0]),
            "IServiceProvider" or "IServiceScopeFactory" => this,
            "IEnumerable" => GetServices(serviceType.GetGenericArguments()[0]),
            "McpServer" or "IMcpServer" when collection.Mcp != null => collection.Mcp.Server(this),
            _ => collection.Untyped.FirstOrDefault(service => Analyzer.IsOwn(serviceType) && TypeMadeBy(service) is var made && !Analyzer.IsUnknown(made) && made == serviceType)?.Get(this)
                ?? Analyzer.Unknown("unmodelled_library", $"comes from the service {serviceType.Name}, which has no model"),
        };
    }

    public object Make(Type type)
    {
        if (!Analyzer.IsOwn(type) || type.ContainsGenericParameters) return Analyzer.Unknown("unmodelled_library", $"comes from the service {type.Name}, which has no model");
        object[] longest = [];
        foreach (var constructor in type.GetConstructors())
            if (constructor.GetParameters().Length > longest.Length) longest = constructor.GetParameters();
        return Analyzer.Create(type, longest.Select(parameter => GetService(parameter.ParameterType)));
    }

    public object Options(Type type)
    {
        if (options.TryGetValue(type, out var value)) return value;
        options[type] = value = Analyzer.Create(type, []);
        void Apply(List<object> actions, string contract, Delegate call)
        {
            foreach (var entry in actions) if (entry.Type == type) entry.Action(value, this);
            foreach (var service in collection.Services)
                if (service.Type != null && Analyzer.NameOf(service.Type) == contract && service.Type.GetGenericArguments()[0] == type) call(service.Get(this));
        }
        Apply(collection.Configurations, "IConfigureOptions", setup => setup.Configure(value));
        Apply(collection.LateConfigurations, "IPostConfigureOptions", setup => setup.PostConfigure("", value));
        return value;
    }

    public static bool ConfiguresServer(Type type) => type.GetInterfaces().Any(contract => contract.GetGenericArguments().Contains(typeof(McpServerOptions)));

    // As in the real container, every IEnumerable<T> counts as a service.
    public bool IsService(Type type)
    {
        if (Analyzer.IsUnknown(type)) return type;
        var name = Analyzer.NameOf(type);
        if (name != "" && HostServices.Contains($" {name} ")) return true;
        if (name is "HttpClient" or "IHttpClientFactory" && collection.LibraryCalls.Contains("AddHttpClient")) return true;
        if (name is "IHttpContextAccessor" or "IMemoryCache" && collection.LibraryCalls.Contains("Add" + name.Substring(1))) return true;
        if (collection.Latest.ContainsKey(type)) return true;
        if (Analyzer.IsData(type)) return false;
        if (collection.Latest.ContainsKey(type.GetGenericTypeDefinition())) return true;
        object doubt = null;
        foreach (var service in collection.Untyped)
        {
            var found = TypeMadeBy(service);
            if (!Analyzer.IsUnknown(found) && found == type) return true;
            // A library cannot make a type of the package's that it was never told of.
            if (Analyzer.IsUnknown(found) && (!Analyzer.IsFromLibrary(found) || Analyzer.IsConstructed(type))) doubt = found;
        }
        var mayBeService = !Analyzer.IsOwn(type) || type.IsAbstract || Analyzer.IsExposed(type) || collection.IsScanned;
        return doubt != null || mayBeService ? Analyzer.Unknown("unmodelled_library", $"depends on whether {type.Name} is a registered service") : false;
    }

    // A factory that is running asks about its own parameters, and is not one of them.
    public object TypeMadeBy(Service service)
    {
        if (service.IsBeingMade == true) return typeof(object);
        return Analyzer.UnlessFailing(() => service.Get(this).GetType(), Analyzer.NotModelled("the type of a service whose factory fails"));
    }
}
