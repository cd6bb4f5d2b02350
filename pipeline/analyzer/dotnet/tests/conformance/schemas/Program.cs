using System.ComponentModel;
using System.ComponentModel.DataAnnotations;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;
using ModelContextProtocol;
using ModelContextProtocol.Server;

var builder = Host.CreateEmptyApplicationBuilder(null);
builder.Services.AddSingleton<Ledger>().AddScoped<IClock, Clock>().AddSingleton(_ => new Till(3));
builder.Services.AddMcpServer().WithStdioServerTransport().WithToolsFromAssembly().WithPromptsFromAssembly().WithResourcesFromAssembly();
await builder.Build().RunAsync();

public class Ledger;
public interface IClock;
public class Clock : IClock;
public record Till(int Drawers);

public enum Ripeness { Green = 2, Ripe = 1, [JsonStringEnumMemberName("too-late")] Over = 5 }
[Flags] public enum Days { None = 0, Weekday = 1, Weekend = 2 }
[Description("A unit of weight")] public enum Unit { Gram, Ounce }

[Description("Where it grows")]
public record Plot([Description("Its row")] int Row, string Name, string? Note = null, [property: JsonPropertyName("is_shaded")] bool Shaded = true, Unit Unit = Unit.Ounce);

public class Plant
{
    [Description("Its Latin name"), StringLength(40, MinimumLength = 3)] public required string Species { get; init; }
    [Range(1, 9)] public int? Zone { get; set; }
    [Required] public string ID { get; set; } = "";
    public string? HTMLLabel { get; set; }
    public Plot? Plot { get; set; }
    public List<Plot> Earlier { get; set; } = [];
    public Ripeness? Ripeness { get; set; }
    public Unit Unit { get; set; }
    public Dictionary<string, double> Yields { get; set; } = [];
    public List<Plant> Cuttings { get; set; } = [];
    public bool IsLarge => Zone > 5;
    [JsonIgnore] public int Hidden { get; set; }
    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingNull)] public string? Sparse { get; set; }
    [JsonRequired] public object? Extra { get; set; }
    public int Field;
    private int Secret { get; set; }
    public static int Count { get; set; }
}

public class Tree : Plant { public float Height { get; set; } }
public record Crop(string Name);
public record Harvest(string Name, decimal Weight) : Crop(Name);
public struct Point { public int X { get; set; } public int Y { get; set; } }
public class Page<T> { public List<T> Items { get; set; } = []; public T? First { get; set; } public required T Last { get; set; } }
public class Marker;
#nullable disable
public class Legacy { public string Text { get; set; } public int[] Numbers { get; set; } }
#nullable restore

static class Texts
{
    public const string Noun = "garden";
    public const int Limit = 4 * 5;
}

[McpServerToolType]
public class GardenTools
{
    [McpServerTool, Description($"Waters the {Texts.Noun}.\tSee " + nameof(Plant) + ".\u00e9")]
    public static Task<string> WaterAllBedsAsync(string bed, int litres, CancellationToken token) => Task.FromResult("");

    [McpServerTool(Name = "prune", Title = "Prune a tree", ReadOnly = false, Destructive = true, OpenWorld = false)]
    [Description("""
        Cuts branches.
          "Indented" \n line

        # Heading
        #if not a directive
        """)]
    private string Prune([Description(@"The ""tree""")] Tree tree, Ledger ledger, IClock clock, Till till, ILogger<GardenTools> log) => "";

    [McpServerTool(Idempotent = true)]
    public void GetHTTPStatus2Now(IServiceProvider services, IProgress<ProgressNotificationValue> progress, IEnumerable<string> swallowed) { }

    [McpServerTool]
    public static string Defaults(int count = Texts.Limit, string? label = null, string mode = "slow", bool wet = false, double share = 0.5, float rate = 0.1f,
        long? offset = null, int? depth = -3, decimal price = 1.25m, Ripeness ripeness = Ripeness.Over, Ripeness? maybe = null, Unit unit = default,
        Days days = Days.Weekend, char mark = 'x', bool? flag = true, DateTime? since = null) => "";

    [McpServerTool]
    public static string Scalars(Guid id, DateTime at, DateTimeOffset stamp, DateOnly day, TimeOnly time, TimeSpan span, Uri link, byte[] data,
        object anything, JsonElement element, JsonNode? node, JsonObject fields, ulong big, string? required, [Description("Free")] object described) => "";

    [McpServerTool]
    public static string Collections(string[] names, List<int>? numbers, IReadOnlyList<Plot> plots, Dictionary<string, object> bag, HashSet<Unit> units,
        Dictionary<string, string[]>? groups, object[] mixed, int?[] sparse, string[]? tags = null, params string[] rest) => "";

    [McpServerTool]
    public static string Shapes(Harvest harvest, Point point, Point? other, Page<Plot> page, Page<int> counts, Marker marker, Legacy legacy, Plot? plot = null) => "";

    [McpServerTool]
    public static string Limits([Range(1, 100)] int size, [Range(0.5, 2.5, MinimumIsExclusive = true)] double scale, [MinLength(1), MaxLength(5)] string[] ids,
        [RegularExpression("^a+$"), MaxLength(8)] string code, [EmailAddress] string mail, [Url] string site, [AllowedValues("a", "b")] string pick,
        [DefaultValue(7)] int seven, [Required] string? note = null) => "";

    [McpServerTool]
    [return: Description("How many")]
    public static int CountAsync() => 0;

    [McpServerTool, Description("Finds a plot.")]
    public static ValueTask<Plot> Find_Plot() => default;

#if !EARLY
    [McpServerTool(UseStructuredContent = true)] public static Task<Plant?> Structured() => Task.FromResult<Plant?>(null);
    [McpServerTool(UseStructuredContent = true)] public static List<Plant> Wrapped() => [];
    [McpServerTool(UseStructuredContent = true)] public static string Plain() => "";
    [McpServerTool(UseStructuredContent = true)] public static void Nothing() { }
#endif

    public static string NotATool() => "";
}

public class Unmarked
{
    [McpServerTool] public static string NeverListed() => "";
}

[McpServerPromptType]
public static class GardenPrompts
{
    [McpServerPrompt, Description("Plans a season.")]
    public static string PlanSeason([Description("The year")] int year, Ledger ledger, string? theme = null) => "";

    [McpServerPrompt(Name = "bare")]
    public static string Bare() => "";
}

[McpServerResourceType]
public static class GardenResources
{
    [McpServerResource(UriTemplate = "garden://map", Name = "Map", MimeType = "text/plain"), Description("The map")]
    public static string Map() => "";

    [McpServerResource(UriTemplate = "garden://beds/{id}")]
    public static string Bed(string id) => "";

    [McpServerResource]
    public static string SeedList(string kind, int year) => "";

    [McpServerResource]
    public static string Almanac() => "";
}
