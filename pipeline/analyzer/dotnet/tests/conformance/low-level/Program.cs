using System.Text.Json;
using System.Text.Json.Nodes;
using ModelContextProtocol.Protocol;
using ModelContextProtocol.Server;

var options = new McpServerOptions
{
    ServerInfo = new Implementation { Name = "kiln", Version = "1.0" },
    ToolCollection = [new Thermometer("top"), McpServerTool.Create(Kiln.CoolDown)],
    Handlers = new()
    {
        ListToolsHandler = (request, _) => ValueTask.FromResult(request.Params?.Cursor is null
            ? new ListToolsResult { Tools = [Fire()], NextCursor = "more" }
            : new ListToolsResult { Tools = [.. Kiln.Glazes.Select(Glaze)] }),
        ListPromptsHandler = async (_, _) =>
        {
            await Task.CompletedTask;
            return new() { Prompts = { new Prompt { Name = "schedule", Arguments = [new() { Name = "cone", Required = true }] } } };
        },
    },
};
await using var server = McpServer.Create(new StdioServerTransport("kiln"), options);
await server.RunAsync();

static Tool Fire() => new()
{
    Name = "fire",
    Description = "Starts a firing.",
    InputSchema = JsonSerializer.Deserialize<JsonElement>($$$"""
        {"type": "object", "properties": {"cone": {"type": "integer", "maximum": {{{Kiln.HottestCone}}} } }}
        """),
    Annotations = new() { DestructiveHint = true },
};

static Tool Glaze(string name) => new()
{
    Name = "glaze_" + name,
    InputSchema = JsonSerializer.SerializeToElement(new { type = "object", properties = new { coats = new { type = "number", @default = 2 } }, required = new[] { "coats" } }),
};

static class Kiln
{
    public const int HottestCone = 10;
    public static readonly List<string> Glazes = ["celadon", "tenmoku"];
    public static string CoolDown(int hours = 12) => "";
}

sealed class Thermometer(string place) : McpServerTool
{
    public override Tool ProtocolTool { get; } = new()
    {
        Name = $"read_{place}",
        InputSchema = JsonSerializer.SerializeToElement(new JsonObject { ["type"] = "object", ["required"] = new JsonArray("unit") }),
    };

    public override IReadOnlyList<object> Metadata => [];

    public override ValueTask<CallToolResult> InvokeAsync(RequestContext<CallToolRequestParams> request, CancellationToken cancellationToken = default) =>
        throw new NotSupportedException();
}
