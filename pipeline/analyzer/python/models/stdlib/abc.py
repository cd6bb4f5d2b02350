from typing import Any

from _host import is_a, is_unknown, surely


class ABCMeta(type):
    def register(cls, subclass: type) -> type:
        _registered.append((cls, subclass))
        return subclass

    def __call__(cls, /, *args: Any, **options: Any) -> Any:
        if "_is_concrete" not in vars(cls):
            if not any([is_unknown(base) for base in cls.__mro__]) and cls.__abstractmethods__:
                raise TypeError(f"Can't instantiate abstract class {cls.__name__}")
            cls._is_concrete = True
        return super().__call__(*args, **options)

    def __instancecheck__(cls, value: object) -> bool:
        return issubclass(type(value), cls)

    def __subclasscheck__(cls, subclass: type) -> bool:
        recognises = vars(cls).get("_recognises")
        if recognises is not None and recognises(subclass):
            return True
        return any(
            [cls in parent.__mro__ and issubclass(subclass, child) for parent, child in _registered]
        )

    @property
    def __abstractmethods__(cls) -> frozenset[str]:
        members = {
            name: value
            for base in reversed(cls.__mro__)
            if not is_unknown(base)
            for name, value in vars(base).items()
        }
        functions = {name: it.fget if is_a(it, property) else it for name, it in members.items()}
        return frozenset(
            [
                name
                for name, it in functions.items()
                if surely(getattr(it, "__isabstractmethod__", False))
            ]
        )


_registered: list[tuple[type, type]] = []


class ABC(metaclass=ABCMeta):
    pass


def abstractmethod(function: Any) -> Any:
    function.__isabstractmethod__ = True
    return function


def abstractproperty(function: Any) -> Any:
    return property(abstractmethod(function))
