package kitchen

import io.github.smiley4.schemakenerator.core.annotations.Description
import io.github.smiley4.schemakenerator.core.annotations.Example
import io.github.smiley4.schemakenerator.jsonschema.JsonSchemaSteps
import io.github.smiley4.schemakenerator.jsonschema.JsonSchemaSteps.compileInlining
import io.github.smiley4.schemakenerator.jsonschema.JsonSchemaSteps.generateJsonSchema
import io.github.smiley4.schemakenerator.jsonschema.JsonSchemaSteps.handleCoreAnnotations
import io.github.smiley4.schemakenerator.serialization.SerializationSteps.analyzeTypeUsingKotlinxSerialization
import io.github.smiley4.schemakenerator.serialization.SerializationSteps.initial
import io.modelcontextprotocol.kotlin.sdk.types.ToolSchema
import kotlinx.serialization.*
import kotlinx.serialization.descriptors.*
import kotlinx.serialization.json.*

@Serializable
@Description("How hot")
enum class Heat { @SerialName("low") LOW, HIGH }

@Serializable
@Description("One ingredient")
data class Ingredient(val name: String, @Description("In grams") val weight: Double? = null)

@Serializable
@JvmInline
@Description("A place in the oven")
@Example("top")
@Example("bottom")
value class Shelf(val label: String)

@Serializable
data class Bake(
    @Description("What to bake") val dish: String,
    @SerialName("oven_heat") val heat: Heat = Heat.LOW,
    @Description("Afterwards") val rest: Heat? = null,
    val minutes: Int,
    val serial: Long? = null,
    val share: Float = 1f,
    val fan: Boolean?,
    val ingredients: List<Ingredient> = emptyList(),
    @Description("On top") val garnish: Ingredient? = null,
    val tags: Set<String>? = null,
    val notes: Map<String, String> = emptyMap(),
    val shelf: Shelf? = null,
    @Description("To cool on") val rack: Shelf = Shelf("top"),
    @Example("2") val trays: Int = 1,
    @Transient val cache: String = "",
)

fun SerialDescriptor.toSchema(): JsonObject = buildJsonObject {
    when (kind) {
        PrimitiveKind.STRING -> put("type", "string")
        PrimitiveKind.INT, PrimitiveKind.LONG -> put("type", "integer")
        is PrimitiveKind -> put("type", serialName.removePrefix("kotlin.").lowercase())
        SerialKind.ENUM -> putJsonArray("enum") { elementNames.forEach { add(it) } }
        StructureKind.LIST -> put("items", getElementDescriptor(0).toSchema())
        else -> putJsonObject("properties") {
            for (i in 0 until elementsCount) put(getElementName(i), getElementDescriptor(i).toSchema())
        }
    }
}

inline fun <reified T> describedSchema(): ToolSchema {
    val descriptor = serializer<T>().descriptor
    val required = (0..<descriptor.elementsCount).filterNot(descriptor::isElementOptional).map { descriptor.getElementName(it) }
    return ToolSchema(properties = descriptor.toSchema()["properties"]!!.jsonObject, required = required)
}

fun generatedSchema(descriptor: SerialDescriptor): ToolSchema {
    val compiled = initial(descriptor)
        .analyzeTypeUsingKotlinxSerialization()
        .generateJsonSchema { optionals = JsonSchemaSteps.RequiredHandling.NON_REQUIRED }
        .handleCoreAnnotations()
        .compileInlining()
    val schema = Json.parseToJsonElement(compiled.json.prettyPrint()).jsonObject
    return ToolSchema(properties = schema["properties"]?.jsonObject, required = schema["required"]?.jsonArray?.map { it.jsonPrimitive.content })
}
