package shop;

import io.modelcontextprotocol.server.McpSyncServerExchange;
import java.time.LocalDate;
import java.util.*;
import shop.Shapes.*;
import org.springframework.ai.mcp.annotation.*;
import org.springframework.stereotype.Service;
import reactor.core.publisher.Mono;

@Service
public class Parcels {
    private static final String UNIT = "parcel";

    @McpTool(description = "Weighs a " + UNIT + ", up to " + 2 * 15 + " kg")
    public String weigh(@McpToolParam(description = "Its code") String code, @McpToolParam(required = false) Integer grams,
            double tare, boolean wet, long serial) { return ""; }

    @McpTool(name = "ship_order", description = """
            Ships an order.
              Indented, with a \"quote\" and a joined \
            line.
            """)
    public String ship(@McpToolParam(description = "Target") Address address, List<Line> lines, Size size, Only only) { return ""; }

    @McpTool
    public String undescribedTool() { return ""; }

    @McpTool(description = "Shared and recursive types")
    public String plan(Route route, Tree tree) { return ""; }

    @McpTool(description = "Scalars")
    public String scalars(Scalars all, LocalDate day, UUID id, Map<String, String> labels, int[] counts, Object any) { return ""; }

    @McpTool(description = "Classes and generics")
    public String page(Page<Customer> page, Customer customer, Empty empty, List<Size> sizes) { return ""; }

    @McpTool(description = "An optional value")
    public String find(Optional<String> text, @McpToolParam(description = "How many") Optional<Integer> most) { return ""; }

    @McpTool(description = "Has hints", generateOutputSchema = true,
            annotations = @McpTool.McpAnnotations(title = "Track it", readOnlyHint = true))
    public Line track(McpSyncServerExchange exchange, @McpProgressToken String token, String code) { return null; }

    @McpTool(description = "A synchronous server leaves it out")
    public Mono<String> later() { return Mono.just(""); }

    @McpPrompt(name = "complain", description = "Drafts a complaint")
    public String complain(@McpArg(name = "about", description = "The parcel", required = true) String code, String tone) { return ""; }

    @McpResource(uri = "shop://hours", description = "Opening hours")
    public String hours() { return ""; }

    @McpResource(uri = "shop://parcel/{code}", name = "parcel", title = "A parcel", mimeType = "application/json")
    public String parcel(String code) { return ""; }
}
