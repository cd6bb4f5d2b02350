# /// script
# dependencies = ["fastmcp==4.2.10", "pydantic==2.14.4"]
# ///
"""Tools from an OpenAPI description."""

from fastmcp import FastMCP

try:
    import httpx2 as httpx
except ImportError:
    import httpx
try:
    from fastmcp.server.providers.openapi import MCPType, RouteMap
except ImportError:
    from fastmcp.server.openapi import MCPType, RouteMap


def reference(name):
    return {"$ref": f"#/components/schemas/{name}"}


def json_of(schema, **more):
    return {"content": {"application/json": {"schema": schema}}, **more}


def operation(name, returns=None, **more):
    response = json_of(returns, description="Done") if returns else {"description": "Done"}
    return {"operationId": name, "responses": {"200": response, "404": {"description": "Missing"}}, **more}


TEXT = {"type": "string"}
ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "integer", "minimum": 1}, "description": "Which"}
SPEC = {
    "openapi": "3.0.3",
    "info": {"title": "Library", "version": "1"},
    "components": {
        "parameters": {"Limit": {"name": "limit", "in": "query", "schema": {"type": "integer", "default": 10, "maximum": 50}}},
        "schemas": {
            "Author": {"type": "object", "description": "A writer", "properties": {"name": {**TEXT, "example": "Ann", "x-note": 1}}},
            "Genre": {"type": "string", "enum": ["crime", "poetry"]},
            "Book": {"type": "object", "required": ["title"], "properties": {"title": {**TEXT, "title": "Title", "maxLength": 9}, "authors": {"type": "array", "items": reference("Author")}}},
            "Shelf": {"type": "object", "properties": {"below": reference("Shelf")}},
            "Loan": {
                "type": "object",
                "required": ["id", "due"],
                "properties": {
                    "id": {"type": "integer", "readOnly": True},
                    "pin": {**TEXT, "writeOnly": True},
                    "due": {**TEXT, "format": "date", "nullable": True},
                    "fee": {"type": "number", "minimum": 0, "exclusiveMinimum": True, "deprecated": True},
                    "item": {"oneOf": [reference("Book"), TEXT]},
                },
            },
        },
    },
    "paths": {
        "/books": {
            "post": operation("add-book__v1", reference("Book"), summary="Add a book", tags=["books"], requestBody=json_of(reference("Book"), required=True)),
            "get": operation("listBooks", {"type": "array", "items": reference("Book")}, description="Every book", parameters=[{"$ref": "#/components/parameters/Limit"}, {"name": "genre", "in": "query", "schema": reference("Genre")}, {"name": "X-Trace", "in": "header", "schema": TEXT}]),
        },
        "/books/{id}": {
            "parameters": [ID],
            "delete": {"responses": {"204": {"description": "Gone"}}},
            "put": operation("listBooks", requestBody=json_of({"type": "array", "title": "New Tags", "items": TEXT}, required=True, description="Tags")),
            "patch": operation("clash", requestBody=json_of({"type": "object", "required": ["id"], "properties": {"id": TEXT}})),
        },
        "/loans": {"post": operation("lend", reference("Loan"), requestBody=json_of(reference("Loan"), required=True))},
        "/gifts": {"post": operation("give", TEXT, requestBody=json_of({"allOf": [reference("Book"), {"properties": {"to": TEXT}, "required": ["to"]}]}, required=True))},
        "/shelves": {"post": operation("shelve", reference("Shelf"), requestBody=json_of(reference("Shelf")))},
        "/search": {"get": operation("search", parameters=[{"name": "q", "in": "query", "example": "cats", "schema": TEXT}])},
        "/ping": {"get": {"summary": "Is it up?", "responses": {"default": {"description": "Yes"}}}},
        "/admin/reset": {"post": operation("reset")},
    },
}


def annotate(route, component):
    if route.path == "/ping":
        component.description += " (free)"


FastMCP.from_openapi(
    openapi_spec=SPEC,
    client=httpx.AsyncClient(base_url="http://localhost"),
    name="library",
    route_maps=[RouteMap(pattern=r"^/admin/", mcp_type=MCPType.EXCLUDE), RouteMap(methods=["GET"], mcp_type=MCPType.TOOL, mcp_tags={"read"})],
    mcp_names={"lend": "lend_book"},
    mcp_component_fn=annotate,
).run()
