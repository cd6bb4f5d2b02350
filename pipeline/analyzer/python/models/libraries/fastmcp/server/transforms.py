"""Changes to the lists of a provider, in FastMCP 3 and later."""

import sys
from typing import Any

from _host import is_unknown
from mcp._versions import alias_modules
from pydantic._unknowns import is_given, unmodelled

from ._common import prefixed_uri


class Transform:
    def _changed(self, component: Any) -> Any:
        return component

    async def list_tools(self, components: Any) -> Any:
        return [
            component if is_unknown(component) else self._changed(component)
            for component in components
        ]

    list_prompts = list_resources = list_resource_templates = list_tools


class Namespace(Transform):
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix

    def _changed(self, component: Any) -> Any:
        field = {"resource": "uri", "template": "uri_template"}.get(component.KEY_PREFIX)
        if field is None:
            return component.model_copy(update={"name": f"{self.prefix}_{component.name}"})
        return component.model_copy(
            update={field: prefixed_uri(getattr(component, field), self.prefix)}
        )


class Visibility(Transform):
    def __init__(self, enabled: bool, *, match_all: bool = False, **criteria: Any) -> None:
        self.enabled = enabled
        self.match_all = match_all
        self.criteria = {name: wanted for name, wanted in criteria.items() if is_given(wanted)}

    def _meets(self, component: Any, criterion: str, wanted: Any) -> Any:
        if criterion == "names":
            return component.name in wanted or component._identity() in wanted
        if criterion == "tags":
            return any([tag in wanted for tag in component.tags])
        if criterion == "version":
            return unmodelled("selecting components by version")
        return (component.key if criterion == "keys" else component.KEY_PREFIX) in wanted

    def _changed(self, component: Any) -> Any:
        met = [
            self._meets(component, criterion, wanted) for criterion, wanted in self.criteria.items()
        ]
        matches = self.match_all or bool(met) and all(met)
        enabled = self.enabled if matches else component.enabled
        if (
            not is_unknown(enabled)
            and not is_unknown(component.enabled)
            and enabled == component.enabled
        ):
            return component
        return component.model_copy(update={"enabled": enabled})


def is_enabled(component: Any) -> Any:
    return is_unknown(component) or component.enabled


class ToolTransform(Transform):
    def __init__(self, transforms: dict[str, Any]) -> None:
        self.transforms = transforms

    def _changed(self, component: Any) -> Any:
        if component.KEY_PREFIX == "tool" and component.name in self.transforms:
            return self.transforms[component.name].apply(component)
        return component


alias_modules(
    __name__,
    {path: sys.modules[__name__] for path in ("namespace", "tool_transform", "visibility")},
)
