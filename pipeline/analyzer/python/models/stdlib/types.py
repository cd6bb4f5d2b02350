from typing import Any

import _runtime

_classes = _runtime.classes
NoneType = type(None)
EllipsisType = type(...)
NotImplementedType = type(NotImplemented)
FunctionType = LambdaType = _classes["function"]
BuiltinFunctionType = BuiltinMethodType = _classes["builtin_function_or_method"]
MethodType = _classes["method"]
ModuleType = _classes["module"]
GeneratorType = AsyncGeneratorType = _classes["generator"]
CoroutineType = _classes["coroutine"]
GenericAlias = _classes["GenericAlias"]
UnionType = _classes["UnionType"]
DynamicClassAttribute = property


def __getattr__(name: str) -> Any:
    if name == "MappingProxyType":
        return _runtime.import_module("collections._chain").MappingProxyType
    return _runtime.opaque("types." + name)


class SimpleNamespace:
    def __init__(self, /, **fields: Any) -> None:
        vars(self).update(fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SimpleNamespace) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return (
            f"namespace({', '.join([f'{name}={value!r}' for name, value in vars(self).items()])})"
        )


def new_class(name: str, bases: Any = (), kwds: Any = None, exec_body: Any = None) -> Any:
    options, namespace = dict(kwds or {}), {"__module__": "types"}
    if exec_body is not None:
        exec_body(namespace)
    return options.pop("metaclass", type)(name, tuple(bases), namespace, **options)
