from typing import Any

from ._schema import SchemaBuilder
from ._serialization import Serializer
from ._unknowns import is_a, is_same, unmodelled
from ._validation import convert
from .functional_validators import ValidationInfo
from .json_schema import GenerateJsonSchema


class TypeAdapter:
    def __init__(self, type: Any, *, config: dict[str, Any] | None = None, **options: Any) -> None:
        self._type = type
        self._config = config or {}

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def json_schema(
        self,
        *,
        by_alias: bool = True,
        ref_template: str = "#/$defs/{model}",
        schema_generator: Any = None,
        mode: str = "validation",
        union_format: str = "any_of",
    ) -> Any:
        if union_format != "any_of":
            return unmodelled(f"union_format={union_format}")
        builder = SchemaBuilder(
            mode=mode, by_alias=by_alias, ref_template=ref_template, config=self._config
        )
        if not is_same(schema_generator, None) and not is_same(
            schema_generator, GenerateJsonSchema
        ):
            return _generate_with(schema_generator, builder, self._type)
        return sort_keys(builder.document(self._type))

    def validate_python(self, value: Any, /, **options: Any) -> Any:
        return convert(self._type, value, ValidationInfo({}, None, self._config))

    def validate_json(self, text: str, /, **options: Any) -> Any:
        import json

        return self.validate_python(json.loads(text))

    def dump_python(
        self, value: Any, /, *, mode: str = "python", by_alias: Any = None, **options: Any
    ) -> Any:
        return Serializer(mode, by_alias, options.get("exclude_none", False)).dump(value)


def _generate_with(generator: Any, builder: SchemaBuilder, annotation: Any) -> Any:
    """Follows a subclass that only drops titles or edits the finished schema."""
    if not is_a(generator, type):
        return generator
    bases = generator.__mro__[: generator.__mro__.index(GenerateJsonSchema)]
    overridden = [name for base in bases for name in vars(base) if not name.startswith("__")]
    if not all([name in ("generate", "field_title_should_be_set") for name in overridden]):
        return unmodelled("a custom JSON schema generator")
    instance = generator()
    builder.field_titles = instance.field_title_should_be_set(unmodelled("a core schema"))
    instance._finish = lambda: sort_keys(builder.document(annotation))
    return instance.generate(unmodelled("a core schema"), mode=builder.mode)


def sort_keys(value: Any, parent: Any = None) -> Any:
    """The order shows when a server prints a schema into a description."""
    if is_a(value, list):
        return [sort_keys(item, parent) for item in value]
    if not is_a(value, dict):
        return value
    keys = value if parent in ("properties", "default") else sorted(value)
    return {key: sort_keys(value[key], key) for key in keys}
