package shop;

import io.quarkiverse.mcp.server.*;
import java.time.LocalDate;
import java.util.*;
import shop.Shapes.*;

public class Parcels {
    private static final String UNIT = "parcel";

    @Tool(description = "Weighs a " + UNIT + ", up to " + 2 * 15 + " kg")
    public String weigh(@ToolArg(description = "Its code") String code, @ToolArg(required = false) Integer grams,
            double tare, boolean wet, long serial) { return ""; }

    @Tool(name = "ship_order", description = """
            Ships an order.
              Indented, with a \"quote\" and a joined \
            line.
            """)
    public String ship(@ToolArg(description = "Target") Address address, List<Line> lines, Size size, Only only) { return ""; }

    @Tool
    public String undescribedTool() { return ""; }

    @Tool(description = "Shared and recursive types")
    public String plan(Route route, Tree tree) { return ""; }

    @Tool(description = "Scalars")
    public String scalars(Scalars all, LocalDate day, UUID id, Map<String, String> labels, int[] counts, Object any) { return ""; }

    @Tool(description = "Classes and generics")
    public String page(Page<Customer> page, Customer customer, Empty empty, List<Size> sizes) { return ""; }

    @Tool(description = "An optional value")
    public String find(Optional<String> text, @ToolArg(description = "How many") Optional<Integer> most) { return ""; }

    @Tool(title = "Track", description = "Has hints", structuredContent = true, annotations = @Tool.Annotations(readOnlyHint = true))
    Line track(McpLog log, @ToolArg(name = "parcel_code") String code, @ToolArg(defaultValue = "3") int tries,
            @ToolArg(defaultValue = "SMALL") Size size, @ToolArg(defaultValue = "true") boolean fast) { return null; }

    @Prompt(description = "Drafts a complaint")
    PromptMessage complain(@PromptArg(description = "The parcel") String code, @PromptArg(defaultValue = "calm") String tone) { return null; }

    @Resource(uri = "shop://hours", mimeType = "text/plain")
    TextResourceContents hours() { return null; }

    @ResourceTemplate(uriTemplate = "shop://parcel/{code}", description = "A parcel")
    TextResourceContents parcel(String code) { return null; }
}
