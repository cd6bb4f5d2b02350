"""Protocol types. Fields are written as on the wire, which is how 1.x names them; 2.x respells \
them."""

import sys
from typing import Any, Literal

from pydantic import AnyUrl as _AnyUrl
from pydantic import BaseModel, Field, RootModel
from pydantic._unknowns import unmodelled

from ._versions import V2, missing_name, note_absent

SNAKE_CASE = {
    "destructiveHint": "destructive_hint",
    "idempotentHint": "idempotent_hint",
    "inputSchema": "input_schema",
    "isError": "is_error",
    "lastModified": "last_modified",
    "listChanged": "list_changed",
    "mimeType": "mime_type",
    "nextCursor": "next_cursor",
    "openWorldHint": "open_world_hint",
    "outputSchema": "output_schema",
    "readOnlyHint": "read_only_hint",
    "resourceTemplates": "resource_templates",
    "structuredContent": "structured_content",
    "taskSupport": "task_support",
    "uriTemplate": "uri_template",
    "websiteUrl": "website_url",
}
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR = (
    -32700,
    -32600,
    -32601,
    -32602,
    -32603,
)
Role = Literal["user", "assistant"]
LoggingLevel = Literal[
    "debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"
]
_Uri: Any = str if V2 else _AnyUrl


class _Wire(BaseModel):
    model_config = {"populate_by_name": True} if V2 else {"extra": "allow"}

    def __init_subclass__(cls, **options: Any) -> None:
        if V2 and cls.__module__ == __name__:
            written = vars(cls).get("__annotations__", {})
            for name in written:
                if name in SNAKE_CASE:
                    setattr(cls, SNAKE_CASE[name], Field(vars(cls).get(name, ...), alias=name))
                    if name in vars(cls):
                        delattr(cls, name)
            cls.__annotations__ = {
                SNAKE_CASE.get(name, name): kind for name, kind in written.items()
            }
        super().__init_subclass__(**options)

    def __getattr__(self, name: str) -> Any:
        # FastMCP 4 keeps the old spellings readable.
        if V2 and name in SNAKE_CASE and "fastmcp" in sys.modules:
            return getattr(self, SNAKE_CASE[name])
        if V2 and name in SNAKE_CASE:
            note_absent(name)
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> Any:
        return unmodelled(f"the schema of the protocol type {cls.__name__}")


class Icon(_Wire):
    src: str
    mimeType: str | None = None
    sizes: list[str] | None = None
    theme: str | None = None


class Annotations(_Wire):
    audience: list[str] | None = None
    priority: float | None = None
    lastModified: str | None = None


class ToolAnnotations(_Wire):
    title: str | None = None
    readOnlyHint: bool | None = None
    destructiveHint: bool | None = None
    idempotentHint: bool | None = None
    openWorldHint: bool | None = None


class ToolExecution(_Wire):
    taskSupport: str | None = None


class BaseMetadata(_Wire):
    name: str
    title: str | None = None


class _Listed(BaseMetadata):
    description: str | None = None
    icons: list[Icon] | None = None
    meta: dict[str, Any] | None = Field(None, alias="_meta")


class Tool(_Listed):
    inputSchema: dict[str, Any]
    outputSchema: dict[str, Any] | None = None
    annotations: ToolAnnotations | None = None
    execution: ToolExecution | None = None


class Resource(_Listed):
    uri: _Uri
    mimeType: str | None = None
    size: int | None = None
    annotations: Annotations | None = None


class ResourceTemplate(_Listed):
    uriTemplate: str
    mimeType: str | None = None
    annotations: Annotations | None = None


class PromptArgument(BaseMetadata):
    description: str | None = None
    required: bool | None = None


class Prompt(_Listed):
    arguments: list[PromptArgument] | None = None


class Implementation(BaseMetadata):
    version: str
    description: str | None = None
    websiteUrl: str | None = None
    icons: list[Icon] | None = None


class PaginatedRequestParams(_Wire):
    cursor: str | None = None


class _ListRequest(_Wire):
    method: str | None = None
    params: PaginatedRequestParams | None = None


class ListToolsRequest(_ListRequest):
    pass


class ListPromptsRequest(_ListRequest):
    pass


class ListResourcesRequest(_ListRequest):
    pass


class ListResourceTemplatesRequest(_ListRequest):
    pass


class _Page(_Wire):
    nextCursor: str | None = None


class ListToolsResult(_Page):
    tools: list[Tool]


class ListPromptsResult(_Page):
    prompts: list[Prompt]


class ListResourcesResult(_Page):
    resources: list[Resource]


class ListResourceTemplatesResult(_Page):
    resourceTemplates: list[ResourceTemplate]


class ServerResult(RootModel[Any]):
    pass


class _Unlisted(_Wire):
    """A type that no list holds. It matters as a class, in annotations and as a handler's key."""

    model_config = {"extra": "allow"}


class TextContent(_Unlisted):
    pass


class ImageContent(_Unlisted):
    pass


class AudioContent(_Unlisted):
    pass


class EmbeddedResource(_Unlisted):
    pass


class ResourceLink(_Unlisted):
    pass


class CallToolResult(_Unlisted):
    pass


class InputRequiredResult(_Unlisted):
    pass


CONTENT_TYPES = (TextContent, ImageContent, AudioContent, ResourceLink, EmbeddedResource)
ContentBlock = TextContent | ImageContent | AudioContent | ResourceLink | EmbeddedResource
for _name in (
    "CallToolRequest",
    "CompleteRequest",
    "ErrorData",
    "GetPromptRequest",
    "GetPromptResult",
    "PingRequest",
    "PromptMessage",
    "ReadResourceRequest",
    "SetLevelRequest",
    "SubscribeRequest",
    "UnsubscribeRequest",
):
    setattr(sys.modules[__name__], _name, type(_name, (_Unlisted,), {}))

if not V2:
    AnyUrl = _AnyUrl
    Content = ContentBlock


def __getattr__(name: str) -> Any:
    only_in_1 = (
        "AnyFunction",
        "AnyUrl",
        "BaseModel",
        "Content",
        "Cursor",
        "Field",
        "FileUrl",
        "ResourceReference",
    )
    return missing_name(__name__, name, only_in_1 if V2 else ("CacheableResult", "DiscoverResult"))
