package garden;

import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.server.*;
import io.modelcontextprotocol.server.McpServerFeatures.*;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.*;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

public class Garden {
    private static final McpJsonMapper JSON = McpJsonDefaults.getMapper();

    private static SyncToolSpecification offer(Tool tool) {
        return SyncToolSpecification.builder().tool(tool).callHandler((exchange, request) -> null).build();
    }

    public static void main(String[] args) throws Exception {
        String schema;
        try (InputStream in = Garden.class.getResourceAsStream("/schemas/prune.json")) {
            schema = new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
        Tool prune = Tool.builder().name("prune").title("Prune").description("Cuts %s".formatted("branches"))
                .inputSchema(JSON, schema).outputSchema(JSON, "{\"type\": \"object\"}")
                .annotations(new ToolAnnotations(null, false, true, null, false, null)).build();
        McpSyncServer server = McpServer.sync(new StdioServerTransportProvider(JSON))
                .serverInfo("garden", "1.0.0")
                .instructions("Tend the garden.")
                .capabilities(ServerCapabilities.builder().tools(true).prompts(false).resources(false, false).build())
                .tools(Chore.all().stream().map(Chore::tool).map(Garden::offer).toList())
                .toolCall(prune, (exchange, request) -> null)
                .prompts(new SyncPromptSpecification(
                        new Prompt("plan", "Plans a bed", List.of(new PromptArgument("bed", "Which", true))), (exchange, request) -> null))
                .resources(new SyncResourceSpecification(
                        Resource.builder().uri("garden://map").name("map").mimeType("text/plain").build(), (exchange, request) -> null))
                .resourceTemplates(new SyncResourceTemplateSpecification(
                        ResourceTemplate.builder().uriTemplate("garden://bed/{name}").name("bed").build(), (exchange, request) -> null))
                .build();
        if (Boolean.parseBoolean(System.getenv().getOrDefault("GARDEN_ENABLE_DIGGING", "false"))) {
            server.addTool(offer(Tool.builder().name("dig").inputSchema(JSON, schema).build()));
        }
        Thread.currentThread().join();
    }
}
