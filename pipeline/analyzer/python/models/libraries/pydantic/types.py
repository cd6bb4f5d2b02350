from typing import Annotated, Any

from annotated_types import Ge, Gt, Le, Lt

from ._unknowns import unmodelled
from .fields import Constraints


class StringConstraints(Constraints):
    pass


class Strict:
    def __init__(self, strict: bool = True) -> None:
        self.strict = strict


class Discriminator:
    __pydantic_discriminator__ = True

    def __init__(self, discriminator: Any, **options: Any) -> None:
        self.discriminator = discriminator


class Tag:
    def __init__(self, tag: str) -> None:
        self.tag = tag


class SecretStr:
    __pydantic_shape__ = ("string", {"type": "string", "format": "password", "writeOnly": True})

    def __init__(self, secret_value: Any) -> None:
        self._secret_value = secret_value

    @classmethod
    def __pydantic_convert__(cls, value: Any) -> "SecretStr":
        if not isinstance(value, (str, bytes, SecretStr)):
            raise ValueError("not a secret")
        return value if isinstance(value, SecretStr) else cls(value)

    def get_secret_value(self) -> Any:
        return self._secret_value

    def __len__(self) -> int:
        return len(self._secret_value)

    def __str__(self) -> str:
        return "*" * 10 if self._secret_value else ""


class SecretBytes(SecretStr):
    pass


def conint(**constraints: Any) -> Any:
    return Annotated[int, Constraints(**constraints)]


def confloat(**constraints: Any) -> Any:
    return Annotated[float, Constraints(**constraints)]


def constr(**constraints: Any) -> Any:
    return Annotated[str, Constraints(**constraints)]


def conbytes(**constraints: Any) -> Any:
    return Annotated[bytes, Constraints(**constraints)]


def conlist(item_type: Any, **constraints: Any) -> Any:
    return Annotated[list[item_type], Constraints(**constraints)]


def conset(item_type: Any, **constraints: Any) -> Any:
    return Annotated[set[item_type], Constraints(**constraints)]


def condecimal(**constraints: Any) -> Any:
    from decimal import Decimal

    return Annotated[Decimal, Constraints(**constraints)]


StrictStr, StrictInt, StrictFloat, StrictBool, StrictBytes, FiniteFloat = (
    str,
    int,
    float,
    bool,
    bytes,
    float,
)
PositiveInt = Annotated[int, Gt(0)]
NegativeInt = Annotated[int, Lt(0)]
NonNegativeInt = Annotated[int, Ge(0)]
NonPositiveInt = Annotated[int, Le(0)]
PositiveFloat = Annotated[float, Gt(0)]
NegativeFloat = Annotated[float, Lt(0)]
NonNegativeFloat = Annotated[float, Ge(0)]
NonPositiveFloat = Annotated[float, Le(0)]


def _formatted(name: str, text_format: str, kind: str = "formatted") -> Any:
    def convert(value: Any) -> Any:
        return unmodelled(f"validating a {name}")

    shape = (kind, {"type": "string", "format": text_format})
    return type(
        name,
        (),
        {
            "__module__": __name__,
            "__pydantic_shape__": shape,
            "__pydantic_convert__": staticmethod(convert),
        },
    )


UUID1 = _formatted("UUID1", "uuid1")
UUID4 = _formatted("UUID4", "uuid4")
UUID5 = _formatted("UUID5", "uuid5")
FilePath = _formatted("FilePath", "file-path")
DirectoryPath = _formatted("DirectoryPath", "directory-path")
NewPath = _formatted("NewPath", "path")
PastDate = FutureDate = _formatted("date", "date", "moment")
AwareDatetime = NaiveDatetime = PastDatetime = FutureDatetime = _formatted(
    "datetime", "date-time", "moment"
)
Base64Str = Base64Bytes = _formatted("Base64", "base64", "function")


class _JsonValue:
    """A named alias of any value."""

    __name__ = __qualname__ = "JsonValue"
    __value__ = Any

    def __or__(self, other: Any) -> Any:
        return Annotated[self, None] | other

    def __ror__(self, other: Any) -> Any:
        return other | Annotated[self, None]

    def __call__(self) -> None:
        """Python takes only callable objects as type arguments."""


JsonValue = _JsonValue()
