package shop;

import com.fasterxml.jackson.annotation.*;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.annotation.Nullable;
import java.time.LocalDate;
import java.util.*;
import shop.Shapes.*;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.annotation.*;
import org.springframework.stereotype.Service;

@Service
public class Parcels {
    private static final String UNIT = "parcel";

    @Tool(description = "Weighs a " + UNIT + ", up to " + 2 * 15 + " kg")
    public String weigh(@ToolParam(description = "Its code") String code, @ToolParam(required = false) Integer grams,
            double tare, boolean wet, long serial) { return ""; }

    @Tool(name = "ship_order", description = """
            Ships an order.
              Indented, with a \"quote\" and a joined \
            line.
            """)
    public String ship(@ToolParam(description = "Target") Address address, List<Line> lines, Size size, Only only) { return ""; }

    @Tool
    public String undescribedTool() { return ""; }

    @Tool(description = "Shared and recursive types")
    public String plan(Route route, Tree tree) { return ""; }

    @Tool(description = "Scalars")
    public String scalars(Scalars all, LocalDate day, UUID id, Map<String, String> labels, int[] counts, Object any) { return ""; }

    @Tool(description = "Classes and generics")
    public String page(Page<Customer> page, Customer customer, Empty empty, List<Size> sizes) { return ""; }

    @Tool(description = "An optional value")
    public String find(Optional<String> text, @ToolParam(description = "How many") Optional<Integer> most) { return ""; }

    public record Query(@ToolParam(description = "Words") String text, @ToolParam(required = false) Integer most) {}

    @Tool(description = "Takes a context")
    String search(Query query, ToolContext context) { return ""; }

    public enum Speed { @JsonProperty("slow") SLOW, @JsonProperty("fast") FAST }

    @JsonIgnoreProperties(ignoreUnknown = true)
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Label(@JsonPropertyDescription("Overrides the class's") Address address,
            @ToolParam(description = "Lines of text") List<String> lines, Map<String, Object> front, Map<String, Object> back,
            @Schema(description = "Ink", example = "blue") String ink, @Schema(description = "Font", requiredMode = Schema.RequiredMode.NOT_REQUIRED) String font,
            @Nullable String note, @org.springframework.lang.Nullable String remark, Speed speed,
            HashMap<String, String> tags) {}

    @Tool(description = "Annotations of other libraries")
    String label(Label label, @Schema(description = "Copies") int copies, @Nullable String printer,
            @org.springframework.lang.Nullable String tray, @JsonProperty("ignored") @JsonPropertyDescription("Paper") String paper) { return ""; }
}
