// How System.Text.Json writes and reads the package's own classes, and the elements' methods.
enum JsonValueKind { Undefined, Object, Array, String, Number, True, False, Null }

static class JsonObjects
{
    // An object's members under their JSON names. src/builtins/json.rs converts the values.
    public static object Members(object value, string naming, bool omitsNull)
    {
        if (!IsPlain(value.GetType())) return Analyzer.NotModelled("the JSON form of this class");
        var members = new JsonObject();
        foreach (var property in Properties(value.GetType()))
        {
            var ignores = property.GetCustomAttribute<JsonIgnoreAttribute>()?.Condition;
            if (ignores == JsonIgnoreCondition.Always) continue;
            var held = property.GetValue(value);
            var dropsNull = ignores == null ? omitsNull : ignores != JsonIgnoreCondition.Never;
            if (dropsNull && held == null) continue;
            var dropsZero = ignores == JsonIgnoreCondition.WhenWritingDefault;
            if (dropsZero && held == Analyzer.DefaultOf(property.PropertyType)) continue;
            var isPlain = IsPlain(property) && !IsDerived(held, property.PropertyType);
            members[NameOf(property, naming)] =
                isPlain ? held : Analyzer.NotModelled("the JSON form of this property");
        }
        return members;
    }

    public static object Read(object json, Type type, JsonSerializerOptions options)
    {
        if (Analyzer.IsUnknown(json)) return json;
        if (json == null) return Analyzer.DefaultOf(type);
        if (!Analyzer.IsOwn(type))
        {
            var holdsOwn = type.GetGenericArguments().Any(argument => Analyzer.IsOwn(argument));
            var isMisfit = Analyzer.NameOf(type) == "String" && json is not string;
            return holdsOwn || isMisfit ? Analyzer.NotModelled("reading JSON as this type") : json;
        }
        if (json is not JsonObject || type.IsEnum || type.IsAbstract || !IsPlain(type))
            return Analyzer.NotModelled("reading JSON as this type");
        var found = new Dictionary<string, object>(StringComparer.OrdinalIgnoreCase);
        var comparison = options.PropertyNameCaseInsensitive
            ? StringComparison.OrdinalIgnoreCase
            : StringComparison.Ordinal;
        foreach (var property in Properties(type))
        {
            var name = NameOf(property, options.PropertyNamingPolicy?.Name ?? "");
            foreach (var entry in json)
                if (entry.Key.Equals(name, comparison))
                    found[property.Name] = IsPlain(property)
                        ? Read(entry.Value, property.PropertyType, options)
                        : Analyzer.NotModelled("a property's converter");
        }
        return Create(type, found);
    }

    static object Create(Type type, Dictionary<string, object> found)
    {
        var constructors = type.GetConstructors();
        object[] arguments = [];
        if (constructors.Length == 1)
            foreach (var parameter in constructors[0].GetParameters())
            {
                var absent = Analyzer.DefaultOf(parameter.ParameterType);
                arguments.Add(found.TryGetValue(parameter.Name, out var given) ? given : absent);
            }
        var made = Analyzer.Create(type, arguments);
        foreach (var property in Properties(type))
            if (property.CanWrite && found.TryGetValue(property.Name, out var value))
                property.SetValue(made, value);
        return made;
    }

    static object[] Properties(Type type) =>
        type.GetProperties(BindingFlags.Public | BindingFlags.Instance);

    static string NameOf(object property, string naming) =>
        property.GetCustomAttribute<JsonPropertyNameAttribute>()?.Name
        ?? Analyzer.ConvertName(naming, property.Name);

    static bool IsPlain(object member) =>
        !member.IsDefined(typeof(JsonConverterAttribute))
        && !member.IsDefined(typeof(JsonExtensionDataAttribute))
        && !member.IsDefined(typeof(JsonDerivedTypeAttribute));

    // Only the declared type's properties would be written.
    static bool IsDerived(object held, Type declared) =>
        Analyzer.IsOwn(declared) && !Analyzer.IsUnknown(held) && held != null
        && held.GetType() != declared;

    // An element that was never set and JSON's null are both null here.
    public static object KindOf(object element) =>
        Analyzer.IsUnknown(element) ? element : element switch
    {
        null => Analyzer.NotModelled("an empty element's kind")
            ? JsonValueKind.Undefined : JsonValueKind.Null,
        string => JsonValueKind.String,
        bool => element ? JsonValueKind.True : JsonValueKind.False,
        JsonObject => JsonValueKind.Object,
        int or long or double => JsonValueKind.Number,
        _ => JsonValueKind.Array,
    };

    public static string GetRawText(this JsonObject element) => Analyzer.AsJsonText(element);
    public static string GetRawText(this int element) => element.ToString();
    public static int Clone(this int element) => element;
    public static int DeepClone(this int element) => element;
    public static int GetInt32(this int element) => element;
    public static long GetInt64(this int element) => element;
    public static T GetValue<T>(this string node) => Read(node, typeof(T), null);
    public static T GetValue<T>(this int node) => Read(node, typeof(T), null);
    public static bool TryGetInt32(this int element, out int value) => (value = element) == element;
    public static bool TryGetInt64(this int element, out long value) =>
        (value = element) == element;
    public static T Deserialize<T>(this JsonObject element, JsonSerializerOptions options = null) =>
        JsonSerializer.Deserialize<T>(element, options);
}
