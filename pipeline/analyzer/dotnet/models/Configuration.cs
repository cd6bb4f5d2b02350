// Microsoft.Extensions.Configuration. One class is the builder, the root and each section.
class ConfigurationManager(List<Delegate> sources = null, string path = "") : IConfiguration, IConfigurationBuilder, IConfigurationRoot, IConfigurationSection
{
    // Each gives a key's value or null. The latest comes first.
    readonly List<Delegate> readers = sources ?? [];
    public string Path => path;
    public string Value => Read(path);
    public List<Delegate> Sources => readers;
    public string this[string key] { get => Read(Join(key)); set => AddInMemoryCollection(new Dictionary<string, string> { [Join(key)] = value }); }

    public ConfigurationManager Build() => this;
    public ConfigurationManager GetSection(string key) => new(readers, Join(key));
    public ConfigurationManager GetRequiredSection(string key) => GetSection(key);
    public string GetConnectionString(string name) => this[$"ConnectionStrings:{name}"];
    public T GetValue<T>(string key) => GetSection(key).Read(typeof(T), Analyzer.DefaultOf(typeof(T)));
    public T GetValue<T>(string key, T defaultValue) => GetSection(key).Read(typeof(T), defaultValue);
    public T Get<T>() => Read(typeof(T), Analyzer.DefaultOf(typeof(T)));
    public void Bind(object instance) => Fill(instance, 0);
    public void Bind(string key, object instance) => GetSection(key).Bind(instance);

    public ConfigurationManager AddEnvironmentVariables(string prefix = "") =>
        Add(key => Environment.GetEnvironmentVariable(prefix + key.Replace(":", "__")));
    public ConfigurationManager AddCommandLine(string[] args, object switchMappings = null) => Add(key => FromArguments(args ?? [], key));
    public ConfigurationManager AddConfiguration(ConfigurationManager config) => Add(key => config[key]);
    public ConfigurationManager AddJsonFile(string path, bool optional = false, bool reloadOnChange = false) =>
        Analyzer.IsUnknown(path) || path.EndsWith("appsettings.json") ? Add(FromSettings) : this;

    public ConfigurationManager AddInMemoryCollection(object initialData)
    {
        var values = new Dictionary<string, string>(initialData, StringComparer.OrdinalIgnoreCase);
        return Add(key => values.GetValueOrDefault(key));
    }

    object Unmodelled(string name, Type[] types, object[] arguments, object result) => name.StartsWith("Add") || name == "SetBasePath" ? this : result;

    string Join(string key) => path == "" ? key : $"{path}:{key}";

    ConfigurationManager Add(Delegate reader)
    {
        readers.Insert(0, reader);
        return this;
    }

    object Read(string key)
    {
        if (Analyzer.IsUnknown(key)) return key;
        foreach (var reader in readers) if (reader(key) is { } value) return value;
        return null;
    }

    static string FromArguments(string[] args, string key)
    {
        for (var at = 0; at < args.Length; at++)
        {
            if (Analyzer.IsUnknown(args[at])) continue;
            var parts = args[at].TrimStart('-', '/').Split('=', 2);
            if (parts[0].ToLower() == key.ToLower()) return parts.Length > 1 ? parts[1] : at + 1 < args.Length ? args[at + 1] : null;
        }
        return null;
    }

    static readonly object Settings = Analyzer.Settings();

    static object Node(string key)
    {
        var node = Settings;
        foreach (var part in key.Split(':', StringSplitOptions.RemoveEmptyEntries))
        {
            if (Analyzer.IsUnknown(node)) break;
            node = node is JsonObject ? node.FirstOrDefault(entry => entry.Key.ToLower() == part.ToLower())?.Value : null;
        }
        return node;
    }

    static string FromSettings(string key) => Node(key) is var node && (node is null or string or bool or int or double) ? node?.ToString() : null;

    object Read(Type type, object otherwise, int depth = 0)
    {
        if (Analyzer.IsUnknown(type) || Analyzer.IsUnknown(path)) return Analyzer.NotModelled("this use of configuration");
        if (Analyzer.IsOwn(type) && !type.IsEnum)
        {
            var target = otherwise ?? Analyzer.Create(type, []);
            return Fill(target, depth) || Node(path) != null ? target : otherwise;
        }
        var (text, name) = (Value, Analyzer.NameOf(type));
        if (text == null) return Node(path) == null ? otherwise : Analyzer.NotModelled("binding a collection from settings");
        if (name == "String") return text;
        if (Analyzer.IsUnknown(text)) return Analyzer.Unknown("configuration", $"depends on the setting {path}");
        if (name == "Boolean") return text.ToLower() == "true";
        if (name is "Int32" or "Int64" or "Double") return Analyzer.ParseNumber(text);
        return (type.IsEnum == true ? Enum.Named(type, text, true) : null) ?? Analyzer.NotModelled("binding this kind of setting");
    }

    // Whether any setting was found.
    bool Fill(object target, int depth)
    {
        var isFound = false;
        if (Analyzer.IsUnknown(target) || depth > 4) return false;
        foreach (var property in target.GetType().GetProperties(BindingFlags.Public | BindingFlags.Instance))
        {
            if (!property.CanWrite) continue;
            var old = property.GetValue(target);
            var value = GetSection(property.Name).Read(property.PropertyType, old, depth + 1);
            if (value == old) continue;
            property.SetValue(target, value);
            isFound = true;
        }
        return isFound;
    }
}

class ConfigurationBuilder : ConfigurationManager;
