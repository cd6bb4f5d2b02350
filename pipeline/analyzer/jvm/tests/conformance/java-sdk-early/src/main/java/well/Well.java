package well;

import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.*;
import java.text.MessageFormat;
import java.util.*;

public class Well {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Action {
        String value();

        int depth() default 10;
    }

    @Action("Draws water") void draw() {}

    @Action(value = "Digs deeper", depth = 25) void dig() {}

    record Bucket(int litres, List<String> marks, Double[] leaks, Map<String, Object> notes) {
        static final int MOST = 9;
    }

    static Map<String, Object> schemaOf(Type type) {
        if (type instanceof ParameterizedType generic && Collection.class.isAssignableFrom((Class<?>) generic.getRawType())) {
            return Map.of("type", "array", "items", schemaOf(generic.getActualTypeArguments()[0]));
        }
        if (!(type instanceof Class<?> plain)) return Map.of("type", "object");
        if (plain.isArray()) return Map.of("type", "array", "items", schemaOf(plain.getComponentType()));
        return Map.of("type", plain.isPrimitive() ? "integer" : Number.class.isAssignableFrom(plain) ? "number" : "string");
    }

    public static void main(String[] args) throws InterruptedException {
        var builder = McpServer.sync(new StdioServerTransportProvider()).serverInfo("well", "1.0.0");
        for (Method method : Well.class.getDeclaredMethods()) {
            Action action = method.getAnnotation(Action.class);
            if (action != null) {
                String schema = """
                        {"$schema": "urn:dropped", "type": "object", "properties": {"metres": {"type": "integer", "maximum": %d}}}
                        """.formatted(action.depth());
                String description = MessageFormat.format("{0}, at the well''s '{edge}'", action.value());
                builder.tool(new McpSchema.Tool(method.getName(), description, schema), (exchange, arguments) -> null);
            }
        }
        Map<String, Object> properties = new HashMap<>();
        for (Field field : Bucket.class.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers())) properties.put(field.getName(), schemaOf(field.getGenericType()));
        }
        builder.tool(new McpSchema.Tool("fill", "Fills", new McpSchema.JsonSchema("object", properties, null, false, null, null)), (exchange, arguments) -> null);
        builder.build();
        Thread.currentThread().join();
    }
}
