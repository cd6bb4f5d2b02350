// ModelContextProtocol: how a method becomes a tool, prompt or resource.

// Sent with its members in camel case, less those that are null.
abstract class WireObject;

class Tool : WireObject
{
    public string Name, Title, Description;
    public object InputSchema = new JsonObject { ["type"] = "object" }, OutputSchema;
    public ToolAnnotations Annotations;
    public ToolExecution Execution;
    public List<Icon> Icons;
    public JsonObject Meta;
}

class ToolAnnotations : WireObject
{
    public string Title;
    public bool? DestructiveHint, IdempotentHint, OpenWorldHint, ReadOnlyHint;
}

enum ToolTaskSupport { Forbidden, Optional, Required }
class ToolExecution : WireObject { public ToolTaskSupport? TaskSupport; }
class Icon : WireObject { public string Src; public string Source { get => Src; set => Src = value; } }
class Implementation : WireObject { public string Name, Title, Version; public List<Icon> Icons; }
class PromptArgument : WireObject { public string Name, Title, Description; public bool? Required; }
class Prompt : WireObject { public string Name, Title, Description; public List<PromptArgument> Arguments; public List<Icon> Icons; public JsonObject Meta; }
class Resource : WireObject { public string Name, Title, Uri, Description, MimeType; public List<Icon> Icons; public JsonObject Meta; }
class ResourceTemplate : WireObject { public string Name, Title, UriTemplate, Description, MimeType; public List<Icon> Icons; public JsonObject Meta; }

// The members of all three kinds of attribute and of options.
class PrimitiveSettings
{
    public string Name, Title, Description, IconSource, UriTemplate, MimeType;
    public bool? Destructive, Idempotent, OpenWorld, ReadOnly;
    public bool UseStructuredContent;
    public ToolTaskSupport? TaskSupport;
    public ToolExecution Execution;
    public Type OutputSchemaType;
    public object OutputSchema, SchemaCreateOptions, Services;
    public JsonSerializerOptions SerializerOptions;
    public List<Icon> Icons;
    public JsonObject Meta;
}

class McpServerToolAttribute : PrimitiveSettings;
class McpServerPromptAttribute : PrimitiveSettings;
class McpServerResourceAttribute : PrimitiveSettings;
class McpServerToolCreateOptions : PrimitiveSettings;
class McpServerPromptCreateOptions : PrimitiveSettings;
class McpServerResourceCreateOptions : PrimitiveSettings;

class McpMetaAttribute(string name, object value = null)
{
    public string Name => name;
    public string JsonValue;
    public object Value => JsonValue == null ? value : Analyzer.ParseJson(JsonValue);
}

static class Primitives
{
    public static string DeclaredToolName(MethodInfo method) =>
        method.GetCustomAttribute<McpServerToolAttribute>()?.Name ?? method.GetCustomAttribute<KernelFunctionAttribute>()?.Name ?? DeriveName(method);
    public static string DescriptionOf(object member) => member.GetCustomAttribute<DescriptionAttribute>()?.Description;
    public static bool IsAsync(MethodInfo method) => Analyzer.NameOf(method.ReturnType) is "Task" or "ValueTask" or "IAsyncEnumerable";

    public static string WithoutAsync(MethodInfo method) =>
        method.Name.EndsWith("Async") && method.Name.Length > 5 && IsAsync(method) ? method.Name[..^5] : method.Name;

    static string DeriveName(MethodInfo method)
    {
        if (Analyzer.IsUnknown(method.Name)) return method.Name;
        var name = WithoutAsync(method);
        if (!Analyzer.IsIn(name.Replace("_", ""), "ascii")) return Analyzer.NotModelled("the name of a method with other letters than ASCII's");
        if (!Analyzer.SdkIsAtLeast("0.3.0.2")) return name.Contains("_") && (name.Contains("__") || name != name.Trim('_')) ? Analyzer.NotModelled("this name") : name;
        return Analyzer.ConvertName("SnakeCaseLower", string.Join("_", name.Split('_', StringSplitOptions.RemoveEmptyEntries)));
    }

    // The caller's options, with the gaps filled from the method's attributes.
    public static PrimitiveSettings Settle(MethodInfo method, PrimitiveSettings given, Type attributeType)
    {
        var settings = given == null ? new PrimitiveSettings() : Analyzer.Copy(given);
        if (method.GetCustomAttribute(attributeType) is { } attribute)
        {
            settings.Name ??= attribute.Name;
            settings.Title ??= attribute.Title;
            settings.UriTemplate ??= attribute.UriTemplate;
            settings.MimeType ??= attribute.MimeType;
            settings.Destructive ??= attribute.Destructive;
            settings.Idempotent ??= attribute.Idempotent;
            settings.OpenWorld ??= attribute.OpenWorld;
            settings.ReadOnly ??= attribute.ReadOnly;
            settings.UseStructuredContent = attribute.UseStructuredContent;
            settings.OutputSchemaType = attribute.OutputSchemaType;
            if (attribute.TaskSupport != null) settings.Execution ??= new() { TaskSupport = attribute.TaskSupport };
            if (!string.IsNullOrEmpty(attribute.IconSource)) settings.Icons ??= [new() { Source = attribute.IconSource }];
        }
        settings.Name ??= DeriveName(method);
        settings.Description ??= DescriptionOf(method);
        foreach (var meta in method.GetCustomAttributes<McpMetaAttribute>()) (settings.Meta ??= new()).TryAdd(meta.Name, meta.Value);
        return settings;
    }

    public static SchemaSettings SchemaSettingsOf(PrimitiveSettings settings, string root = "#") =>
        new(settings.SerializerOptions ?? McpJsonUtilities.DefaultOptions, settings.SchemaCreateOptions, root);

    public static JsonObject InputSchema(MethodInfo method, PrimitiveSettings settings)
    {
        var schema = Analyzer.InputSchema(method, parameter => IsInjected(parameter, settings.Services), SchemaSettingsOf(settings));
        if (Analyzer.SchemaLibraryIsAtLeast("9.6.0")) return schema;
        schema["title"] = settings.Name;
        if (!string.IsNullOrWhiteSpace(settings.Description)) schema["description"] = settings.Description;
        bool IsPlain(object parameter) => IsInjected(parameter, settings.Services)
            || (!parameter.HasDefaultValue && (parameter.ParameterType == typeof(string) || parameter.ParameterType == typeof(int) || parameter.ParameterType == typeof(bool)));
        var isKnownPreview = Analyzer.SdkIsAtLeast("0.1.0.7") && !Analyzer.SdkIsAtLeast("0.1.0.12") && method.GetParameters().All(IsPlain) == true;
        return Analyzer.SdkIsAtLeast("0.2.0.2") || isKnownPreview ? schema : Analyzer.DoubtWhole(schema, Analyzer.NotModelled("schema generation in so early a preview"));
    }

    public static object ArgumentFor(object parameter, JsonObject arguments, ServiceProvider services)
    {
        if (!IsInjected(parameter, services)) return arguments[parameter.Name];
        var isService = services != null && services.IsService(parameter.ParameterType);
        return isService ? services.GetService(parameter.ParameterType) : Analyzer.Unknown("run_time_input", "comes with the request");
    }

    static bool IsInjected(object parameter, ServiceProvider services)
    {
        var name = Analyzer.NameOf(parameter.ParameterType);
        if (name is "CancellationToken" or "IServiceProvider" or "AIFunctionArguments" or "RequestContext" or "McpServer" or "IMcpServer" or "IProgress") return true;
        if ((name == "ClaimsPrincipal" && Analyzer.SdkIsAtLeast("0.4.0")) || parameter.IsDefined(typeof(FromKeyedServicesAttribute))) return true;
        return services != null && services.IsService(parameter.ParameterType);
    }

    // The overloads of `Create` take a delegate or a method, then perhaps a target, then options.
    public static MethodInfo MethodOf(object source) => source is Delegate ? source.Method : source;
}

class McpServerTool : IMcpServerPrimitive
{
    public virtual Tool ProtocolTool { get; set; }
    public MethodInfo Method;
    public Delegate Function;
    public object Target;
    public string Id => ProtocolTool.Name;

    public static McpServerTool Create(object method, McpServerToolCreateOptions options = null) => Create(method, null, options);

    public static McpServerTool Create(object method, object target, McpServerToolCreateOptions options = null)
    {
        if (Analyzer.IsUnknown(method)) return new() { ProtocolTool = method };
        if (method is AIFunction) return method.AsTool(options);
        var described = Describe(Primitives.MethodOf(method), options);
        return new() { Method = Primitives.MethodOf(method), Function = method as Delegate, Target = target, ProtocolTool = described };
    }

    public object Call(JsonObject arguments, ServiceProvider services)
    {
        object[] values = [.. Method.GetParameters().Select(parameter => Primitives.ArgumentFor(parameter, arguments, services))];
        if (Function != null) return Analyzer.Apply(Function, values);
        return Method.Invoke(Method.IsStatic ? null : Target ?? services.Make(Method.DeclaringType), values);
    }

    public static Tool Describe(MethodInfo method, PrimitiveSettings options)
    {
        var settings = Primitives.Settle(method, options, typeof(McpServerToolAttribute));
        Analyzer.Locate(method);
        var tool = new Tool { Name = settings.Name, Description = settings.Description ?? "", Icons = settings.Icons, Meta = settings.Meta };
        tool.InputSchema = Primitives.InputSchema(method, settings);
        if (method.GetParameters().Any(parameter => parameter.IsDefined(typeof(McpHeaderAttribute)))) Analyzer.DoubtWhole(tool.InputSchema, Analyzer.NotModelled("McpHeader"));
        if ((settings.Title ?? settings.Destructive ?? settings.Idempotent ?? settings.OpenWorld ?? settings.ReadOnly) != null)
        {
            if (Analyzer.SdkIsAtLeast("0.3.0")) tool.Title = settings.Title;
            tool.Annotations = new()
            {
                Title = settings.Title,
                DestructiveHint = settings.Destructive,
                IdempotentHint = settings.Idempotent,
                OpenWorldHint = settings.OpenWorld,
                ReadOnlyHint = settings.ReadOnly,
            };
        }
        if (Analyzer.SdkIsAtLeast("0.7.0") && !Analyzer.SdkIsAtLeast("2.0.0"))
            tool.Execution = settings.Execution ?? (Primitives.IsAsync(method) ? new ToolExecution { TaskSupport = ToolTaskSupport.Optional } : null);
        if (method.IsDefined(typeof(McpAppUiAttribute))) tool.Meta = Analyzer.NotModelled("McpAppUi");
        if (settings.UseStructuredContent) tool.OutputSchema = OutputSchema(method, settings);
        else if (Analyzer.SdkIsAtLeast("0.5.0") && ResultDescription(method) is var returns && !string.IsNullOrWhiteSpace(returns))
            tool.Description = string.IsNullOrWhiteSpace(tool.Description) ? $"Returns: {returns}" : $"{tool.Description}\nReturns: {returns}";
        return tool;
    }

    static string ResultDescription(MethodInfo method)
    {
        if (Analyzer.IsUnknown(method.ReturnType)) return null;
        var types = Analyzer.NameOf(method.ReturnType) is "Task" or "ValueTask" ? method.ReturnType.GetGenericArguments() : [method.ReturnType];
        if (types.Length == 0 || Analyzer.NameOf(types[0]) == "Void") return null;
        return Primitives.DescriptionOf(method.ReturnParameter) ?? (Analyzer.IsOwn(types[0]) ? types[0].GetCustomAttribute<DescriptionAttribute>(false)?.Description : null);
    }

    static object OutputSchema(MethodInfo method, PrimitiveSettings settings)
    {
        object Generate(string root)
        {
            if (settings.OutputSchema != null) return settings.OutputSchema;
            if (settings.OutputSchemaType != null) return Analyzer.TypeSchema(settings.OutputSchemaType, Primitives.SchemaSettingsOf(settings, root));
            var made = Analyzer.ResultSchema(method, Primitives.SchemaSettingsOf(settings, root));
            var description = Analyzer.SchemaLibraryIsAtLeast("10.0.0") ? Primitives.DescriptionOf(method.ReturnParameter) : null;
            if (made == null || description == null) return made;
            if (made is bool) made = new JsonObject();
            made["description"] = description;
            return made;
        }
        var schema = Generate("#");
        if (schema == null || Analyzer.IsUnknown(schema)) return schema;
        var kind = schema is JsonObject ? schema["type"] : null;
        if (kind == "object") return schema;
        if (kind != null && kind is not string && kind.Contains("object"))
        {
            schema["type"] = "object";
            return schema;
        }
        var result = Analyzer.SdkIsAtLeast("2.0.0") ? Generate("#/properties/result") : schema;
        return new JsonObject { ["type"] = "object", ["properties"] = new JsonObject { ["result"] = result }, ["required"] = new JsonArray("result") };
    }
}

class DelegatingMcpServerTool(McpServerTool innerTool) : McpServerTool
{
    public override Tool ProtocolTool => innerTool.ProtocolTool;
}

class McpServerPrompt : IMcpServerPrimitive
{
    public virtual Prompt ProtocolPrompt { get; set; }
    public MethodInfo Method;
    public string Id => ProtocolPrompt.Name;

    public static McpServerPrompt Create(object method, McpServerPromptCreateOptions options = null) => Create(method, null, options);

    public static McpServerPrompt Create(object method, object target, McpServerPromptCreateOptions options = null)
    {
        if (Analyzer.IsUnknown(method)) return new() { ProtocolPrompt = method };
        method = Primitives.MethodOf(method);
        var settings = Primitives.Settle(method, options, typeof(McpServerPromptAttribute));
        var schema = Primitives.InputSchema(method, settings);
        Analyzer.Locate(method);
        var prompt = new Prompt { Name = settings.Name, Title = settings.Title, Description = settings.Description ?? "", Icons = settings.Icons, Meta = settings.Meta };
        prompt.Arguments = schema["properties"].Select(entry => new PromptArgument
        {
            Name = entry.Key,
            Description = entry.Value is bool ? null : entry.Value["description"],
            Required = schema["required"]?.Contains(entry.Key) ?? false,
        });
        return new() { Method = method, ProtocolPrompt = prompt };
    }
}

class McpServerResource : IMcpServerPrimitive
{
    public virtual ResourceTemplate ProtocolResourceTemplate { get; set; }
    public MethodInfo Method;
    public string Id => ProtocolResourceTemplate.UriTemplate;
    public virtual bool IsTemplated => Id.Contains('{');

    public virtual Resource ProtocolResource
    {
        get
        {
            var template = ProtocolResourceTemplate;
            if (Method != null) Analyzer.Locate(Method);
            return IsTemplated ? null : new Resource
            {
                Name = template.Name, Title = template.Title, Uri = Id, Description = template.Description,
                MimeType = template.MimeType, Icons = template.Icons, Meta = template.Meta,
            };
        }
    }

    public static McpServerResource Create(object method, McpServerResourceCreateOptions options = null) => Create(method, null, options);

    public static McpServerResource Create(object method, object target, McpServerResourceCreateOptions options = null)
    {
        if (Analyzer.IsUnknown(method)) return new() { ProtocolResourceTemplate = method };
        method = Primitives.MethodOf(method);
        var settings = Primitives.Settle(method, options, typeof(McpServerResourceAttribute));
        var uri = settings.UriTemplate ?? DeriveTemplate(method, settings);
        Analyzer.Locate(method);
        var template = new ResourceTemplate
        {
            Name = settings.Name, Title = settings.Title, UriTemplate = uri, Description = settings.Description,
            MimeType = settings.MimeType ?? (Analyzer.SdkIsAtLeast("0.3.0.2") ? "application/octet-stream" : null), Icons = settings.Icons, Meta = settings.Meta,
        };
        return new() { Method = method, ProtocolResourceTemplate = template };
    }

    static string DeriveTemplate(MethodInfo method, PrimitiveSettings settings)
    {
        var name = settings.Name.Replace(" ", "%20");
        if (!Analyzer.IsIn(string.Concat(settings.Name.Split(' ', '_', '-', '.')), "ascii")) return Analyzer.NotModelled("escaping this resource's name");
        var variables = string.Join(",", Primitives.InputSchema(method, settings)["properties"].Keys);
        return (Analyzer.SdkIsAtLeast("0.3.0.2") ? "resource://mcp/" : "resource://") + name + (variables == "" ? "" : "{?" + variables + "}");
    }
}
