package pond

import io.modelcontextprotocol.kotlin.sdk.*
import io.modelcontextprotocol.kotlin.sdk.server.*
import kotlin.reflect.KClass
import kotlinx.coroutines.Job
import kotlinx.coroutines.runBlocking
import kotlinx.io.*
import kotlinx.serialization.json.*

enum class Fish(val depth: Int) { CARP(2), PIKE(1) }

sealed class Chore(val title: String) {
    open val fields: List<Pair<String, KClass<*>>> = emptyList()

    object Skim : Chore("Skims the surface")

    class Feed(grams: Double) : Chore("Feeds ${grams / 2} g to " + Fish.entries.sortedBy { it.depth }.joinToString()) {
        override val fields = listOf("kind" to String::class, "times" to Int::class)
    }
}

private val Chore.id get() = this::class.simpleName!!.replaceFirstChar { it.lowercase() }

private fun typeName(type: KClass<*>): String {
    mapOf(String::class to "string").forEach { (known, name) -> if (known == type) return name }
    return "integer"
}

fun main(): Unit = runBlocking {
    val server = Server(
        serverInfo = Implementation(name = "pond", version = "1.0.0"),
        options = ServerOptions(capabilities = ServerCapabilities(tools = ServerCapabilities.Tools(listChanged = null))),
    )
    for (chore in listOf(Chore.Skim, Chore.Feed(5.0))) {
        val properties = buildJsonObject { for ((name, type) in chore.fields) putJsonObject(name) { put("type", typeName(type)) } }
        server.addTool(chore.id, chore.title, Tool.Input(properties, chore.fields.map { it.first })) { CallToolResult(emptyList()) }
    }
    server.addTool(name = "look", description = buildString { repeat(2) { append("Look $it. ") } }.trim(), toolAnnotations = ToolAnnotations("Look", readOnlyHint = true)) {
        CallToolResult(emptyList())
    }
    server.connect(StdioServerTransport(System.`in`.asSource().buffered(), System.out.asSink().buffered()))
    Job().join()
}
