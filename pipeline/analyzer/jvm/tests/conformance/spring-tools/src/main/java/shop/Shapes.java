package shop;

import com.fasterxml.jackson.annotation.*;
import java.math.BigDecimal;
import java.time.*;
import java.util.*;

public final class Shapes {
    public enum Size { SMALL, LARGE }

    public enum Only { ONE }

    @JsonClassDescription("Where it goes")
    public record Address(
            @JsonPropertyDescription("Street and number") String street,
            @JsonProperty("zip_code") String zip,
            @JsonProperty(required = true) int floor) {}

    public record Line(String sku, Size size, Size spare, List<String> notes, double weight) {}

    public record Route(@JsonPropertyDescription("Start") Address from, Address to, List<Address> stops) {}

    public record Tree(String label, List<Tree> children) {}

    public record Page<T>(List<T> entries, T first, Optional<String> cursor, Optional<Size> size) {}

    public record Empty() {}

    public record Scalars(long a, Float b, BigDecimal c, UUID d, LocalDate e, Instant f, LocalDateTime g, char h, byte i,
            short j, Object k, Map<String, Integer> l, byte[] m, java.net.URI n, java.math.BigInteger o, Duration p,
            OffsetDateTime q, ZonedDateTime r, LocalTime s, Date t, Set<Long> u, Map<String, Object> v, Number w) {}

    public static class Base {
        private String id;

        public String getId() { return id; }
    }

    public static class Customer extends Base {
        static final int LIMIT = 3;
        public String name;
        private boolean active;
        private String hidden;
        private transient String cache;
        @JsonIgnore public String secret;
        @JsonPropertyDescription("Known aliases") private String[] aliases;

        public boolean isActive() { return active; }

        public String[] getAliases() { return aliases; }

        @JsonPropertyDescription("Worked out") public String getDerived() { return name; }
    }
}
