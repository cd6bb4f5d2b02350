[McpServerToolType]
public static class Mill
{
    public static IMcpServerBuilder AddMill(this IServiceCollection services) => services.AddMcpServer().WithToolsFromAssembly();

    [McpServerTool] static void Grind() { }
}
