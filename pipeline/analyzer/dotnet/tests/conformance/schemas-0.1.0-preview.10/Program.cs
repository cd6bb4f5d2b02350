using System.ComponentModel;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using ModelContextProtocol.Server;

var builder = Host.CreateEmptyApplicationBuilder(null);
builder.Services.AddSingleton<Ledger>().AddMcpServer().WithStdioServerTransport().WithToolsFromAssembly();
await builder.Build().RunAsync();

public class Ledger;

[McpServerToolType]
public static class GardenTools
{
    [McpServerTool(Title = "Water", ReadOnly = false), Description("Waters a bed.")]
    public static Task WaterAsync([Description("Its name")] string bed, string? note, int litres, bool twice, Ledger ledger, CancellationToken token) =>
        Task.CompletedTask;

    [McpServerTool]
    public static string Rest() => "";
}
