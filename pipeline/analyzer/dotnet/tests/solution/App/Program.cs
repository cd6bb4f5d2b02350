var host = Host.CreateApplicationBuilder(args);
host.Services.AddMill().WithStdioServerTransport();
host.Build().Run();

[McpServerToolType]
class InAnotherAssembly { [McpServerTool] void Unlisted() { } }
