from typing import Annotated, Any

from pydantic_core import PydanticOmit

from ._serialization import to_json

JsonSchemaValue = dict[str, Any]


class GenerateJsonSchema:
    schema_dialect = "https://json-schema.org/draft/2020-12/schema"
    _finish: Any = None

    def generate(self, schema: Any, mode: str = "validation") -> Any:
        return self._finish()

    def field_title_should_be_set(self, schema: Any) -> bool:
        return True


class WithJsonSchema:
    def __init__(self, json_schema: dict[str, Any] | None, mode: str | None = None) -> None:
        self.json_schema = json_schema
        self.mode = mode

    def __get_pydantic_json_schema__(self, core_schema: Any, handler: Any) -> Any:
        if self.mode not in (None, handler.mode):
            return handler(core_schema)
        if self.json_schema is None:
            raise PydanticOmit
        return dict(self.json_schema)


class Examples:
    def __init__(self, examples: Any, mode: str | None = None) -> None:
        self.examples = examples
        self.mode = mode

    def __get_pydantic_json_schema__(self, core_schema: Any, handler: Any) -> Any:
        schema = handler(core_schema)
        if self.mode in (None, handler.mode):
            examples = to_json(self.examples)
            schema["examples"] = schema["examples"] + examples if "examples" in schema else examples
        return schema


class SkipJsonSchema(WithJsonSchema):
    def __init__(self) -> None:
        super().__init__(None)

    def __class_getitem__(cls, item: Any) -> Any:
        return Annotated[item, cls()]
