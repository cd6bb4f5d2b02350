package shop;

import java.util.List;
import java.util.function.Function;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.ai.tool.method.MethodToolCallbackProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;

@SpringBootApplication
@EnableConfigurationProperties({Shop.Rates.class, Shop.Desk.class})
public class Shop {
    public static void main(String[] args) {
        SpringApplication.run(Shop.class, args);
    }

    @ConfigurationProperties("shop.rates")
    record Rates(int basePrice, @DefaultValue("kg") String unit, boolean rounded) {}

    @ConfigurationProperties(prefix = "shop.desk")
    public static class Desk {
        public static class Hours {
            private int opens = 9;
            private int closes = 17;

            public void setOpens(int opens) { this.opens = opens; }
        }

        private final Hours hours = new Hours();

        public Hours getHours() { return hours; }
    }

    static class Returns {
        @Tool(description = "Takes a parcel back") public String takeBack(String code) { return ""; }
    }

    static class Admin {
        @Tool(description = "Closes the shop") public String close() { return ""; }
    }

    @Component
    static class NeverRegistered {
        @Tool(description = "No provider lists it") public String idle() { return ""; }
    }

    @Bean
    ToolCallbackProvider parcelTools(Parcels parcels) {
        return MethodToolCallbackProvider.builder().toolObjects(parcels).build();
    }

    @Bean
    @ConditionalOnProperty(prefix = "shop.returns", name = "enabled", havingValue = "true")
    List<ToolCallback> returnTools() {
        return List.of(ToolCallbacks.from(new Returns()));
    }

    @Bean
    @Profile("admin")
    ToolCallbackProvider adminTools() {
        return ToolCallbackProvider.from(ToolCallbacks.from(new Admin()));
    }

    @Bean
    ToolCallback quote(@Value("${shop.currency:EUR}") String currency, Rates rates, Desk desk) {
        Function<Shapes.Line, String> price = line -> "";
        return FunctionToolCallback.builder("quote", price).description("Quotes in " + currency + " at " + rates + " from " + desk.hours.opens + " to " + desk.hours.closes).inputType(Shapes.Line.class).build();
    }
}
