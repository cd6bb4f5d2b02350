// Functions that are made outside the SDK and then served: Microsoft.Extensions.AI's and Semantic Kernel's.
class AIFunction(MethodInfo method, string name, string description) : AITool
{
    public virtual string Name => name;
    public string Description => description ?? Primitives.DescriptionOf(method) ?? "";
    public MethodInfo UnderlyingMethod => method;

    // Only the name and description are the function's; its own schema generator is not modelled.
    public McpServerTool AsTool(PrimitiveSettings options)
    {
        var settings = options == null ? new PrimitiveSettings() : Analyzer.Copy(options);
        settings.Name ??= Name;
        settings.Description ??= Description;
        var tool = McpServerTool.Describe(method, settings);
        Analyzer.DoubtWhole(tool, Analyzer.NotModelled("how a function from outside the SDK is described"));
        return new() { ProtocolTool = tool };
    }
}

static class AIFunctionFactory
{
    public static AIFunction Create(Delegate method, string name = null, string description = null, object serializerOptions = null) =>
        new(method.Method, name ?? Primitives.WithoutAsync(method.Method), description);
}

record KernelFunctionAttribute(string Name = null);

class KernelFunction(MethodInfo method, string pluginName, string name) : AIFunction(method, name, null)
{
    public string PluginName => pluginName;
    public AIFunction AsAIFunction(object kernel = null) => new(UnderlyingMethod, $"{pluginName}_{Name}", null);
}

class KernelPlugin : List<KernelFunction> { public string Name; }

static class KernelPluginFactory
{
    public static KernelPlugin CreateFromType<T>(string pluginName = null, object serviceProvider = null) => Read(typeof(T), pluginName);
    public static KernelPlugin CreateFromObject(object target, string pluginName = null) => Read(target.GetType(), pluginName);

    public static KernelPlugin Read(Type type, string name)
    {
        var plugin = new KernelPlugin { Name = name ?? type.Name };
        foreach (var method in type.GetMethods(BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance))
            if (method.GetCustomAttribute<KernelFunctionAttribute>() is { } attribute)
                plugin.Add(new KernelFunction(method, plugin.Name, attribute.Name ?? Primitives.WithoutAsync(method)));
        return plugin;
    }
}

class KernelPluginCollection : List<KernelPlugin>, IKernelBuilderPlugins
{
    public object AddFromType<T>(string pluginName = null, object serviceProvider = null) => With(KernelPluginFactory.Read(typeof(T), pluginName));
    public object AddFromObject(object target, string pluginName = null) => With(KernelPluginFactory.Read(target.GetType(), pluginName));

    object With(KernelPlugin plugin)
    {
        this.Add(plugin);
        return this;
    }
}

// The kernel is its own builder.
class Kernel : IKernelBuilder
{
    public KernelPluginCollection Plugins { get; } = new();
    public static Kernel CreateBuilder() => new();
    public Kernel Build() => this;
    public object ImportPluginFromType<T>(string pluginName = null) => Plugins.AddFromType<T>(pluginName).Last();
    public object ImportPluginFromObject(object target, string pluginName = null) => Plugins.AddFromObject(target, pluginName).Last();
    object Unmodelled(string name, Type[] types, object[] arguments, object result) => name.StartsWith("Add") ? this : result;

    public static Kernel AddKernel(this ServiceCollection services)
    {
        var kernel = new Kernel();
        services.Register(typeof(Kernel), kernel).Register(typeof(KernelPluginCollection), kernel.Plugins);
        return kernel;
    }
}
