"""The keywords that some release of FastMCP takes. `_versions` refuses those that were removed."""

_COMPONENT = (
    "name",
    "version",
    "title",
    "description",
    "icons",
    "tags",
    "meta",
    "enabled",
    "task",
    "auth",
)
TOOL = (
    *_COMPONENT,
    "output_schema",
    "annotations",
    "exclude_args",
    "app",
    "timeout",
    "run_in_thread",
)
PROMPT = _COMPONENT
RESOURCE = (
    *_COMPONENT,
    "mime_type",
    "annotations",
    "app",
    "security",
)
SERVER = (
    "auth",
    "cache_scope",
    "cache_ttl",
    "client_log_level",
    "dereference_schemas",
    "description",
    "experimental_capabilities",
    "icons",
    "lifespan",
    "list_page_size",
    "mask_error_details",
    "middleware",
    "on_duplicate",
    "providers",
    "request_state_security",
    "resource_prefix_format",
    "resource_security",
    "session_state_store",
    "strict_input_validation",
    "tasks",
    "tools",
    "transforms",
    "version",
    "website_url",
)
