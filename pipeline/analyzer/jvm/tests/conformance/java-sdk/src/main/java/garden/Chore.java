package garden;

import io.modelcontextprotocol.spec.McpSchema;
import java.util.*;
import java.util.stream.Collectors;

abstract class Chore {
    enum Season {
        SPRING("sow"), AUTUMN("reap");

        final String work;

        Season(String work) { this.work = work; }
    }

    record Field(String name, String type, boolean required) {}

    private static final List<Chore> ALL = new ArrayList<>();

    static {
        ALL.add(new Water(2.5));
        for (Season season : Season.values()) {
            ALL.add(new Chore() {
                @Override String name() { return season.work + "_" + season.name().toLowerCase(Locale.ROOT); }

                @Override String describe() {
                    return switch (season) {
                        case SPRING -> "Starts the year";
                        default -> String.format("Ends it after %d months, %5.1f%% done", 9, 99.55);
                    };
                }
            });
        }
    }

    static List<Chore> all() { return Collections.unmodifiableList(ALL); }

    String name() { return getClass().getSimpleName().replaceAll("([a-z])([A-Z])", "$1_$2").toLowerCase(); }

    abstract String describe();

    List<Field> fields() { return List.of(new Field("bed", "string", true)); }

    McpSchema.Tool tool() {
        Map<String, Object> properties = new LinkedHashMap<>();
        fields().forEach(field -> properties.put(field.name(), Map.of("type", field.type())));
        List<String> required = fields().stream().filter(Field::required).map(Field::name).toList();
        return McpSchema.Tool.builder().name(name()).description(describe())
                .inputSchema(new McpSchema.JsonSchema("object", properties, required, null, null, null)).build();
    }

    static final class Water extends Chore {
        private final double litres;

        Water(double litres) { this.litres = litres; }

        @Override String describe() {
            Map<String, Integer> beds = new HashMap<>();
            for (String bed : "roses, herbs, beans, kale".split(",\\s*")) {
                beds.put(bed, bed.length());
            }
            StringBuilder text = new StringBuilder("Pours ").append(litres * 2).append(' ');
            for (int i = 0; i < 3; i++) {
                if (i == 1) continue;
                text.append((char) ('a' + i));
            }
            return text + " on " + beds + " in " + Arrays.stream(Season.values()).map(Enum::name).sorted().collect(Collectors.joining("/"));
        }

        @Override List<Field> fields() {
            var fields = new ArrayList<>(super.fields());
            fields.add(new Field("litres", "number", false));
            return fields;
        }
    }
}
