package clock;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.*;
import java.util.*;

public class Clock {
    private final ObjectMapper mapper = new ObjectMapper();

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Definition(String name, String description, @JsonProperty("inputSchema") JsonNode schema) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    static class Reply {
        public final String jsonrpc = "2.0";
        public JsonNode id;
        private Object result;

        public Object getResult() { return result; }
    }

    private List<Definition> tools() {
        ObjectNode schema = mapper.createObjectNode().put("type", "object");
        schema.putObject("properties").putObject("minutes").put("type", "integer").put("minimum", 1);
        schema.putArray("required").add("minutes");
        return Arrays.asList(new Definition("set_timer", "Rings later", schema),
                new Definition("now", null, mapper.valueToTree(Map.of("type", "object"))));
    }

    private Object answer(String method) {
        switch (method) {
            case "initialize":
                return Map.of("protocolVersion", "2025-06-18", "capabilities", Map.of("tools", Map.of()),
                        "serverInfo", Map.of("name", "clock", "version", "1"), "instructions", "Keeps time.");
            case "tools/list":
                return Collections.singletonMap("tools", tools());
            default:
                return Map.of();
        }
    }

    public static void main(String[] args) throws IOException {
        Clock clock = new Clock();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        String line;
        while ((line = in.readLine()) != null) {
            JsonNode request = clock.mapper.readTree(line);
            if (!request.has("id")) continue;
            Reply reply = new Reply();
            reply.id = request.get("id");
            reply.result = clock.answer(request.path("method").asText());
            System.out.println(clock.mapper.writeValueAsString(reply));
        }
    }
}
