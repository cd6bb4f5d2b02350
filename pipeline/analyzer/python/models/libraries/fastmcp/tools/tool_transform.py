"""Tools made by changing another tool."""

from typing import Any

from pydantic._unknowns import is_a, is_given, is_same, unmodelled

from .._versions import V3
from ..utilities.types import NotSet
from .base import Tool


class ArgTransform:
    def __init__(self, **changes: Any) -> None:
        self.changes = {
            name: value for name, value in changes.items() if not is_same(value, NotSet)
        }


ArgTransformConfig = ArgTransform


def _changed_argument(schema: Any, changes: dict[str, Any]) -> Any:
    if "type" in changes:
        return unmodelled("changing the type of an argument")
    schema = {
        **schema,
        **{
            word: changes[word]
            for word in ("description", "default", "examples")
            if word in changes
        },
    }
    if "description" in changes and not is_given(changes["description"]):
        del schema["description"]
    if changes.get("required"):
        schema.pop("default", None)
    return schema


def _changed_parameters(parent: Any, transforms: dict[str, Any]) -> Any:
    properties, required = {}, []
    for name, schema in parent.get("properties", {}).items():
        changes = transforms[name].changes if name in transforms else {}
        if not changes.get("hide"):
            new_name = changes.get("name") or name
            properties[new_name] = _changed_argument(schema, changes)
            if (
                changes.get("required")
                or name in parent.get("required", [])
                and "default" not in changes
            ):
                required.append(new_name)
    changed: dict[str, Any] = {"type": "object", "properties": properties, "required": required}
    if V3:
        changed["additionalProperties"] = False
    if "$defs" in parent:
        changed["$defs"] = parent["$defs"]
    return changed


class TransformedTool(Tool):
    _parent: Any

    @classmethod
    def from_tool(cls, tool: Any, **options: Any) -> Any:
        if not is_a(tool, Tool):
            tool = Tool.from_function(tool)
        kept = (
            "name",
            "version",
            "title",
            "description",
            "icons",
            "tags",
            "annotations",
            "output_schema",
            "meta",
        )
        fields = {name: options.get(name, getattr(tool, name)) for name in kept}
        fields.update(
            {name: fields[name] or getattr(tool, name) for name in ("name", "tags", "annotations")}
        )
        fields["parameters"] = _changed_parameters(
            tool.parameters, options.get("transform_args") or {}
        )
        if is_given(options.get("transform_fn")):
            fields["parameters"] = unmodelled("the arguments of a transforming function")
            fields["output_schema"] = options.get("output_schema", fields["parameters"])
            tool = unmodelled("a transforming function")
        return cls(enabled=options.get("enabled", True), _parent=tool, **fields)

    async def run(self, arguments: dict[str, Any]) -> Any:
        return await self._parent.run(arguments)


class ToolTransformConfig:
    def __init__(self, *, arguments: dict[str, Any] | None = None, **changes: Any) -> None:
        self.changes = changes
        given = (arguments or {}).items()
        self.arguments = {
            name: ArgTransform(**value) if is_a(value, dict) else value for name, value in given
        }

    def apply(self, tool: Any) -> Any:
        changed = TransformedTool.from_tool(tool, transform_args=self.arguments, **self.changes)
        changed.enabled = self.changes.get("enabled", tool.enabled)
        return changed
