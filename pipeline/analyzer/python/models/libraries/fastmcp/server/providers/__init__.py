"""Sources of components, in FastMCP 3 and later."""

import sys
from typing import Any, Self

import _host
from _host import is_unknown
from mcp._serving import Scope, doubted, key_for
from mcp._versions import alias_modules
from pydantic._unknowns import is_a

from ...prompts import Prompt
from ...resources import Resource, ResourceTemplate, resource_from_function
from ...tools import Tool
from ...utilities.components import as_decorator, declare, declared_options, with_app
from ..transforms import Namespace, Visibility

# The name that each list has in methods.
NAMES = {
    "tool": "tools",
    "prompt": "prompts",
    "resource": "resources",
    "template": "resource_templates",
}


class Provider:
    def __init__(self) -> None:
        self._transforms: list[Any] = []

    @property
    def transforms(self) -> list[Any]:
        return list(self._transforms)

    def add_transform(self, transform: Any) -> None:
        self._transforms.append(transform)

    def wrap_transform(self, transform: Any) -> "Provider":
        wrapper = FastMCPProvider(self)
        wrapper.add_transform(transform)
        return wrapper

    def enable(self, *, only: bool = False, **criteria: Any) -> Self:
        if only:
            self._transforms.append(Visibility(False, match_all=True))
        return self._show(True, criteria)

    def disable(self, **criteria: Any) -> Self:
        return self._show(False, criteria)

    def _show(self, enabled: bool, criteria: dict[str, Any]) -> Self:
        given: dict[str, Any] = {
            name: (wanted or None) if name in ("tags", "components") else wanted
            for name, wanted in criteria.items()
        }
        self._transforms.append(Visibility(enabled, **given))
        return self

    def lifespan(self) -> Any:
        return Scope()

    def _start(self) -> Any:
        self._scope = self.lifespan()
        return _host.run(self._scope.__aenter__())

    async def _gather(self, name: str) -> Any:
        return []

    async def _list_tools(self) -> Any:
        return await self._gather("tools")

    async def _list_prompts(self) -> Any:
        return await self._gather("prompts")

    async def _list_resources(self) -> Any:
        return await self._gather("resources")

    async def _list_resource_templates(self) -> Any:
        return await self._gather("resource_templates")

    async def _transformed(self, name: str) -> Any:
        components = list(await getattr(self, f"_list_{name}")())
        for transform in self._transforms:
            if is_unknown(transform):
                components = doubted(components, transform)
            else:
                components = await getattr(transform, f"list_{name}")(components)
        return components

    async def list_tools(self) -> Any:
        return await self._transformed("tools")

    async def list_prompts(self) -> Any:
        return await self._transformed("prompts")

    async def list_resources(self) -> Any:
        return await self._transformed("resources")

    async def list_resource_templates(self) -> Any:
        return await self._transformed("resource_templates")


async def ask(provider: Any, name: str) -> list[Any]:
    components = provider if is_unknown(provider) else await getattr(provider, f"list_{name}")()
    return [components] if is_unknown(components) else list(components)


class FastMCPProvider(Provider):
    def __init__(self, server: Any) -> None:
        super().__init__()
        self.server = server

    def _start(self) -> Any:
        return self.server._start()

    async def _gather(self, name: str) -> Any:
        return await ask(self.server, name)


class LocalProvider(Provider):
    def __init__(self, on_duplicate: str = "error") -> None:
        super().__init__()
        self._on_duplicate = on_duplicate
        self._components: dict[Any, Any] = {}

    def _add_component(self, component: Any) -> Any:
        key = key_for(component.key)
        if self._on_duplicate == "ignore":
            return self._components.setdefault(key, component)
        if self._on_duplicate == "error" and key in self._components:
            raise ValueError(f"Component already exists: {key}")
        self._components[key] = component
        return component

    def add_tool(self, tool: Any) -> Any:
        return self._add_component(tool if is_a(tool, Tool) else Tool.from_function(tool))

    def add_prompt(self, prompt: Any) -> Any:
        if not is_a(prompt, Prompt):
            prompt = Prompt.from_function(prompt, **declared_options(prompt, "prompt"))
        return self._add_component(prompt)

    def add_resource(self, resource: Any) -> Any:
        if not is_a(resource, (Resource, ResourceTemplate)):
            options = {"uri": resource, **with_app(declared_options(resource, "resource"))}
            resource = resource_from_function(resource, **options)
        return self._add_component(resource)

    add_template = add_resource

    def _declare_and_add(self, kind: str, function: Any, options: dict[str, Any]) -> Any:
        getattr(self, f"add_{kind}")(declare(function, kind, options))
        return function

    def tool(self, name_or_fn: Any = None, **options: Any) -> Any:
        return as_decorator(
            name_or_fn, options, lambda fn, options: self._declare_and_add("tool", fn, options)
        )

    def prompt(self, name_or_fn: Any = None, **options: Any) -> Any:
        return as_decorator(
            name_or_fn, options, lambda fn, options: self._declare_and_add("prompt", fn, options)
        )

    def resource(self, uri: str, **options: Any) -> Any:
        return lambda function: self._declare_and_add("resource", function, {"uri": uri, **options})

    def _remove(self, kind: str, identity: str, version: str | None) -> None:
        prefix = f"{kind}:{identity}@"
        keys = [key for key in self._components if isinstance(key, str) and key.startswith(prefix)]
        keys = [key for key in keys if version is None or key == prefix + version]
        if not keys:
            raise KeyError(f"{kind} {identity!r} not found")
        for key in keys:
            del self._components[key]

    def remove_tool(self, name: str, version: str | None = None) -> None:
        self._remove("tool", name, version)

    def remove_prompt(self, name: str, version: str | None = None) -> None:
        self._remove("prompt", name, version)

    def remove_resource(self, uri: str, version: str | None = None) -> None:
        self._remove("resource", uri, version)

    def remove_template(self, uri_template: str, version: str | None = None) -> None:
        self._remove("template", uri_template, version)

    async def _gather(self, name: str) -> Any:
        return [
            component
            for component in self._components.values()
            if NAMES[component.KEY_PREFIX] == name
        ]


class AggregateProvider(Provider):
    def __init__(self, providers: Any = None) -> None:
        super().__init__()
        self.providers = list(providers or [])

    def add_provider(self, provider: Any, *, namespace: str = "") -> None:
        wrapper = FastMCPProvider(provider)
        if namespace:
            wrapper.add_transform(Namespace(namespace))
        self.providers.append(wrapper if namespace else provider)

    def _start_children(self) -> None:
        for provider in self.providers:
            provider._start()

    async def _gather(self, name: str) -> Any:
        found = []
        for provider in self.providers:
            found.extend(await ask(provider, name))
        return found


alias_modules(
    __name__,
    {
        path: sys.modules[__name__]
        for path in ("aggregate", "base", "fastmcp_provider", "local_provider")
    },
)
