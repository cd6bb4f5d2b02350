// Microsoft.Extensions.Configuration. One class is the builder, the root and each section.
class ConfigurationManager(
    List<Delegate> sources = null, string path = "", List<object> added = null)
    : IConfiguration, IConfigurationBuilder, IConfigurationRoot, IConfigurationSection
{
    // Each gives a key's value or null. The latest comes first.
    readonly List<Delegate> readers = sources ?? [];
    // The JSON of each settings file, the latest first.
    readonly List<object> files = added ?? [];
    public string Path => path;
    public string Value => Read(path);
    public List<Delegate> Sources => readers;
    public string this[string key] { get => Read(Join(key)); set => AddInMemoryCollection(new Dictionary<string, string> { [Join(key)] = value }); }

    public ConfigurationManager Build() => this;
    public ConfigurationManager GetSection(string key) => new(readers, Join(key), files);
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
    public ConfigurationManager AddConfiguration(ConfigurationManager config)
    {
        foreach (var file in Enumerable.Reverse(config.files)) files.Insert(0, file);
        return Add(key => config[key]);
    }
    // A path that is not known is taken to lead to the program's own folder.
    public ConfigurationManager AddJsonFile(string path, bool optional = false,
        bool reloadOnChange = false)
    {
        var name = Analyzer.IsUnknown(path) ? "appsettings.json" : path.Split('/', '\\')[^1];
        var file = Analyzer.Settings(name);
        if (file == null) return this;
        files.Insert(0, file);
        return Add(key => Scalar(NodeIn(file, key)));
    }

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

    object[] Nodes() =>
        files.Select(file => NodeIn(file, path)).Where(node => node != null).ToList();

    static object NodeIn(object file, string key)
    {
        var node = file;
        foreach (var part in key.Split(':', StringSplitOptions.RemoveEmptyEntries))
        {
            if (Analyzer.IsUnknown(node)) break;
            if (node is JsonObject)
                node = node.FirstOrDefault(entry => entry.Key.ToLower() == part.ToLower())?.Value;
            else if (node is not (null or string or bool or int or double)
                && int.TryParse(part, out var at) && at < node.Count)
                node = node[at];
            else return null;
        }
        return node;
    }

    static string Scalar(object node) =>
        node is bool ? (node ? "True" : "False") : node is null or string or int or double ? node?.ToString() : null;

    object Read(Type type, object otherwise, int depth = 0)
    {
        if (Analyzer.IsUnknown(type) || Analyzer.IsUnknown(path)) return Analyzer.NotModelled("this use of configuration");
        if (Analyzer.IsOwn(type) && !type.IsEnum)
        {
            var target = otherwise ?? Analyzer.Create(type, []);
            return Fill(target, depth) || Nodes().Count > 0 ? target : otherwise;
        }
        var (text, name) = (Value, Analyzer.NameOf(type));
        if (text == null) return Nodes().Count == 0 ? otherwise : ReadList(type, otherwise, depth);
        if (name == "String") return text;
        if (Analyzer.IsUnknown(text)) return Analyzer.Unknown("configuration", $"depends on the setting {path}");
        if (name == "Boolean") return text.ToLower() == "true";
        if (name is "Int32" or "Int64" or "Double") return Analyzer.ParseNumber(text);
        return (type.IsEnum == true ? Enum.Named(type, text, true) : null) ?? Analyzer.NotModelled("binding this kind of setting");
    }

    // The binder adds to what a list already holds.
    object ReadList(Type type, object held, int depth)
    {
        var isList =
            Analyzer.NameOf(type) is "Array" or "List" or "IList" or "IReadOnlyList"
                or "IEnumerable" or "ICollection";
        if (!isList || Nodes().Any(node => node is JsonObject))
            return Analyzer.NotModelled("binding this collection from settings");
        var count = 0;
        foreach (var node in Nodes()) if (node.Count > count) count = node.Count;
        List<object> items = [.. held ?? []];
        for (var at = 0; at < count; at++)
            items.Add(GetSection($"{at}").Read(type.GetGenericArguments()[0], null, depth + 1));
        return items;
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
