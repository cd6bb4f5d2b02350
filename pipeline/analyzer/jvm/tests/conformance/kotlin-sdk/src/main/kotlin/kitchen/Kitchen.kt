package kitchen

import io.modelcontextprotocol.kotlin.sdk.server.*
import io.modelcontextprotocol.kotlin.sdk.types.*
import kotlinx.coroutines.Job
import kotlinx.coroutines.runBlocking
import kotlinx.io.*
import kotlinx.serialization.json.*
import org.koin.dsl.koinApplication
import org.koin.dsl.module

private const val MOST_GUESTS = 12

class Fields {
    private val types = linkedMapOf<String, String>()
    val required = mutableListOf<String>()

    fun text(name: String, optional: Boolean = false) {
        types[name] = "string"
        if (!optional) required += name
    }

    fun build() = ToolSchema(
        properties = JsonObject(types.mapValues { (_, type) -> buildJsonObject { put("type", JsonPrimitive(type)) } }),
        required = required.takeIf { it.isNotEmpty() },
    )
}

fun Server.tool(name: String, about: String = "Does ${name.replace('_', ' ')}", fields: Fields.() -> Unit = {}) =
    addTool(name, about, Fields().apply(fields).build()) { CallToolResult(emptyList()) }

interface Station {
    fun install(server: Server)
}

object Pantry {
    val shelves by lazy { listOf("top", "bottom").mapIndexed { index, shelf -> "${index + 1}. $shelf" } }
}

class Oven(private val pantry: Pantry) : Station {
    override fun install(server: Server) = with(server) {
        tool("wash_up")
        tool("fetch", """
            Fetches for up to $MOST_GUESTS guests from:
              ${pantry.shelves.joinToString(" or ") { it.uppercase() }}
        """.trimIndent()) {
            text("item")
            text("brand", optional = true)
        }
        addTool(
            name = "bake",
            description = """|Bakes.
                |Costs ${'$'}2.""".trimMargin(),
            inputSchema = describedSchema<Bake>(),
            toolAnnotations = ToolAnnotations(title = "Bake", readOnlyHint = false),
        ) { CallToolResult(emptyList()) }
        addTool(Tool(name = "roast", inputSchema = generatedSchema(Bake.serializer().descriptor))) { CallToolResult(emptyList()) }
    }
}

fun main() {
    val koin = koinApplication {
        modules(module {
            single { Pantry }
            single<Station> { Oven(get()) }
        })
    }.koin
    val capabilities = ServerCapabilities(
        tools = ServerCapabilities.Tools(listChanged = true),
        prompts = ServerCapabilities.Prompts(listChanged = false),
        resources = ServerCapabilities.Resources(subscribe = false, listChanged = false),
    )
    val server = Server(Implementation("kitchen", "1.0.0"), ServerOptions(capabilities), "Cook.") {
        addPrompt("menu", "Plans a menu", listOf(PromptArgument("guests", required = true))) { GetPromptResult(emptyList()) }
        addResource("kitchen://stock", "stock", "What is in") { ReadResourceResult(emptyList()) }
        addResourceTemplate("kitchen://recipe/{name}", "recipe") { _, _ -> ReadResourceResult(emptyList()) }
    }
    koin.get<Station>().install(server)
    runBlocking {
        server.createSession(StdioServerTransport(System.`in`.asSource().buffered(), System.out.asSink().buffered()) {})
        Job().join()
    }
}
