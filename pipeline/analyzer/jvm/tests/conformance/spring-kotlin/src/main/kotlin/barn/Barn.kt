package barn

import com.fasterxml.jackson.annotation.JsonPropertyDescription
import org.springframework.ai.tool.annotation.Tool
import org.springframework.ai.tool.annotation.ToolParam
import org.springframework.ai.tool.method.MethodToolCallbackProvider
import org.springframework.boot.autoconfigure.SpringBootApplication
import org.springframework.boot.runApplication
import org.springframework.context.annotation.Bean
import org.springframework.stereotype.Service

const val CROP = "hay"

data class Bale(@field:JsonPropertyDescription("In kilograms") val weight: Int, val field: String?, val dry: Boolean = true, val marks: List<String>)

@Service
class Loft {
    @Tool(description = "Counts the $CROP")
    fun count(@ToolParam(description = "Which loft") loft: String, year: Int?, most: Long = 5, @ToolParam(description = "Given") note: String?) = ""

    @Tool(description = "Stores a bale")
    fun store(bale: Bale, spares: List<String>, labels: Map<String, Any>) = ""
}

@SpringBootApplication(proxyBeanMethods = false)
class Barn {
    @Bean
    fun tools(loft: Loft) = MethodToolCallbackProvider.builder().toolObjects(loft).build()
}

fun main(args: Array<String>) {
    runApplication<Barn>(*args)
}
