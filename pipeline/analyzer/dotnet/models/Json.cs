// System.Text.Json. Elements, nodes and documents are all plain lists and dictionaries.
enum JsonSerializerDefaults { General, Web, Strict }

class JsonNamingPolicy(string name = null)
{
    public string Name = name ?? Analyzer.NotModelled("a naming policy of the program's own");
    public static JsonNamingPolicy CamelCase => new("CamelCase");
    public static JsonNamingPolicy SnakeCaseLower => new("SnakeCaseLower");
    public static JsonNamingPolicy SnakeCaseUpper => new("SnakeCaseUpper");
    public static JsonNamingPolicy KebabCaseLower => new("KebabCaseLower");
    public static JsonNamingPolicy KebabCaseUpper => new("KebabCaseUpper");
    public virtual string ConvertName(string text) => Analyzer.ConvertName(Name, text);
}

class JsonStringEnumConverter(JsonNamingPolicy namingPolicy = null, bool allowIntegerValues = true)
{
    public string Naming => namingPolicy?.Name ?? "";
}

class JsonSerializerOptions
{
    public JsonNamingPolicy PropertyNamingPolicy { get; set; }
    public JsonIgnoreCondition DefaultIgnoreCondition { get; set; }
    public JsonNamingPolicy DictionaryKeyPolicy { get; set; }
    public bool PropertyNameCaseInsensitive { get; set; }
    public bool IncludeFields { get; set; }
    public List<object> Converters { get; } = [];
    public static JsonSerializerOptions Default => new();
    public static JsonSerializerOptions Web => new(JsonSerializerDefaults.Web);
    public void MakeReadOnly(bool populateMissingResolver = false) { }

    public JsonSerializerOptions(JsonSerializerDefaults defaults = JsonSerializerDefaults.General)
    {
        PropertyNameCaseInsensitive = defaults == JsonSerializerDefaults.Web;
        if (PropertyNameCaseInsensitive) PropertyNamingPolicy = JsonNamingPolicy.CamelCase;
    }

    public JsonSerializerOptions(JsonSerializerOptions options)
    {
        (PropertyNamingPolicy, IncludeFields) = (options.PropertyNamingPolicy, options.IncludeFields);
        DefaultIgnoreCondition = options.DefaultIgnoreCondition;
        DictionaryKeyPolicy = options.DictionaryKeyPolicy;
        PropertyNameCaseInsensitive = options.PropertyNameCaseInsensitive;
        Converters.AddRange(options.Converters);
    }
}

// What src/schema reads of the options.
class SchemaSettings(JsonSerializerOptions options, object creation = null, string root = "#")
{
    public string Root = root;
    public string Naming = options.PropertyNamingPolicy?.Name ?? "";
    public bool IncludesFields = options.IncludeFields;
    public string EnumNaming = options.Converters.FirstOrDefault(converter => converter is JsonStringEnumConverter)?.Naming;
    public object ConverterDoubt = options.Converters.All(IsPlain) == true ? null : Analyzer.NotModelled("a converter in the serializer options");
    public object Doubt = creation == null ? null : Analyzer.NotModelled("AIJsonSchemaCreateOptions");
    static bool IsPlain(object converter) => converter is JsonStringEnumConverter && converter.GetType().IsGenericType == false;
}

static class JsonSerializer
{
    public static object SerializeToElement<T>(T value, JsonSerializerOptions options = null)
    {
        options ??= new();
        var omitsNull = options.DefaultIgnoreCondition == JsonIgnoreCondition.WhenWritingNull;
        var isPlain = (omitsNull || options.DefaultIgnoreCondition == JsonIgnoreCondition.Never)
            && options.DictionaryKeyPolicy == null && !options.IncludeFields
            && options.Converters.All(converter => converter is JsonStringEnumConverter);
        var naming = options.PropertyNamingPolicy?.Name ?? "";
        return Analyzer.ToJson(
            value, isPlain ? naming : Analyzer.NotModelled("an option"), omitsNull);
    }

    public static object SerializeToNode<T>(T value, JsonSerializerOptions options = null) => SerializeToElement(value, options);
    public static object SerializeToDocument<T>(T value, JsonSerializerOptions options = null) => SerializeToElement(value, options);
    public static string Serialize<T>(T value, JsonSerializerOptions options = null) => Analyzer.AsJsonText(SerializeToElement(value, options));

    public static object Deserialize<T>(object json, JsonSerializerOptions options = null) =>
        JsonObjects.Read(
            Analyzer.IsUnknown(json) || json is string or HttpExchange
                ? JsonDocument.Parse(json) : json,
            typeof(T), options ?? new());

    public static object DeserializeAsync<T>(object json, JsonSerializerOptions options = null,
        object cancellationToken = null) =>
        Deserialize<T>(json, options);

    public static string ToJsonString(this JsonObject node, object options = null) => Analyzer.AsJsonText(node.DeepClone());
    public static object GetProperty(this JsonObject element, string propertyName) => element[propertyName];
    public static string GetString(this string element) => element;
}

static class JsonDocument
{
    public static object Parse(object json, object options = null, object documentOptions = null) =>
        Analyzer.ParseJson(!Analyzer.IsUnknown(json) && json is HttpExchange ? json.Text : json);
    public static object ParseAsync(object json, object options = null,
        object cancellationToken = null) => Parse(json);
}

class JsonElement : JsonDocument;
class JsonNode : JsonDocument;

static class JsonValue
{
    public static object Create<T>(T value, object options = null) => value;
}

static class McpJsonUtilities
{
    public static JsonSerializerOptions DefaultOptions => new(JsonSerializerDefaults.Web)
    {
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        Converters = Analyzer.SdkIsAtLeast("0.3.0") ? [new JsonStringEnumConverter()] : [],
    };
}

class AIJsonUtilities : McpJsonUtilities
{
    public static object CreateJsonSchema(Type type, JsonSerializerOptions serializerOptions = null) =>
        Analyzer.TypeSchema(type, new SchemaSettings(serializerOptions ?? DefaultOptions));
}
