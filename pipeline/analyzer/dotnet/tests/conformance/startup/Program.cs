using System.ComponentModel;
using System.Reflection;
using System.Text.Json;
using System.Text.Json.Serialization;
using Harbour.Tools;
using Microsoft.Extensions.Configuration;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using ModelContextProtocol.Server;

namespace Harbour;

public sealed class Settings
{
    public bool AllowWrites { get; set; }
    public string Port { get; set; } = "Oban";
}

public interface IModule
{
    void Register(IMcpServerBuilder server);
}

public sealed class TideModule : IModule
{
    public void Register(IMcpServerBuilder server) => server.WithTools<TideTools>();
}

internal static class Program
{
    static readonly Dictionary<string, Type> Groups = new(StringComparer.OrdinalIgnoreCase)
    {
        ["berths"] = typeof(BerthTools),
        ["fuel"] = typeof(FuelTools),
    };

    static async Task<int> Main(string[] args)
    {
        var chosen = (Environment.GetEnvironmentVariable("HARBOUR_GROUPS") ?? "Berths, ").Split(',', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries);
        for (var at = 0; at < args.Length; at++)
        {
            switch (args[at])
            {
                case "--version": return 0;
                default: throw new ArgumentException("no such flag");
            }
        }
        try
        {
            var builder = Host.CreateEmptyApplicationBuilder(null);
            builder.Configuration.AddEnvironmentVariables("HARBOUR_");
            var settings = builder.Configuration.GetSection("Harbour").Get<Settings>() ?? new();
            builder.Services.AddSingleton(settings);
            builder.Services.AddHarbour(settings, chosen.Where(Groups.ContainsKey).Select(name => Groups[name]));
            await builder.Build().RunAsync();
            return 0;
        }
        catch (IOException error)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }
    }

    static void AddHarbour(this IServiceCollection services, Settings settings, IEnumerable<Type> groups)
    {
        var server = services.AddMcpServer(options =>
        {
            options.ServerInfo = new() { Name = "harbour", Version = "1.0" };
            options.ServerInstructions = $"Serves {settings.Port.ToUpperInvariant()}: {string.Join(", ", Groups.Keys)}.";
        }).WithStdioServerTransport().WithTools(groups);
        if (settings is { AllowWrites: true }) server.WithTools<FuelTools>();
        foreach (var type in Assembly.GetExecutingAssembly().GetTypes())
        {
            if (typeof(IModule).IsAssignableFrom(type) && !type.IsAbstract) ((IModule)Activator.CreateInstance(type)!).Register(server);
        }
        var json = new JsonSerializerOptions(JsonSerializerOptions.Default) { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };
        json.Converters.Add(new JsonStringEnumConverter(JsonNamingPolicy.KebabCaseLower));
        server.WithTools<CargoTools>(json).WithTools<ManifestTools>(JsonSerializerOptions.Default);
        foreach (var (name, depth) in new[] { ("north", 4), ("south", 9) })
        {
            services.AddSingleton(McpServerTool.Create(([Description("In metres")] double draught) => draught < depth,
                new() { Name = $"fits_{name}", Description = $"Whether a ship fits in {depth} m.", ReadOnly = true }));
        }
        var signals = typeof(Signals).GetMethods(BindingFlags.Public | BindingFlags.Static).Where(method => method.Name.StartsWith("Hoist"));
        foreach (var method in signals) services.AddSingleton(provider => McpServerTool.Create(method, target: null, new() { Services = provider }));
    }
}
