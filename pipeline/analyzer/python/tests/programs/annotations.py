import functools, inspect, types, collections.abc as abc
from typing import *
from typing import Annotated, NotRequired
def wrapper(function):
    @functools.wraps(function)
    async def inner(*args, **options): return function(*args, **options)
    return inner
@wrapper
def tool(a: int, b: "Optional[List[Later]]" = None, *, c: Annotated[str | None, "note"] = "x") -> dict[str, Any]:
    """First.

        Indented.
    Last.
    """
class Later: pass
print(tool.__name__, repr(inspect.getdoc(tool)), inspect.iscoroutinefunction(tool), [(p.name, p.kind.name, p.default is p.empty) for p in inspect.signature(tool).parameters.values()])
hints = get_type_hints(tool, include_extras=True)
print(get_args(get_args(hints["b"])[0])[0] is Later, get_origin(hints["b"]) is Union, get_args(hints["c"]), get_type_hints(tool)["c"], hints["return"])
print(Optional[int], Union[int, Union[str, int]], Literal["a", Literal["b", "a"], 1, True], int | None | str, get_origin(int | str) is types.UnionType, List[int] == List[int])
T = TypeVar("T")
print(Dict[str, T][int], list[T][str], get_origin(Sequence[int]) is abc.Sequence, isinstance([], abc.Sequence), isinstance({}, Mapping), isinstance(len, Callable), isinstance(1, abc.Iterable))
made = []
for kind in (int, str):
    def each(x: kind): pass
    made.append(each)
print([f.__annotations__ for f in made])
class Base(TypedDict, total=False):
    a: int
class Full(Base):
    b: str
    c: NotRequired[int]
print(Full.__annotations__, sorted(Full.__required_keys__), is_typeddict(Full), Full(b="x"))
class Service:
    def first(self, x: list[int], y=1): "Own."
    def list(self): pass
class Child(Service):
    def first(self, x, y=1): pass
print(inspect.signature(Service().first), inspect.signature(functools.partial(Service.first, None, y=2)), inspect.getdoc(Child().first))
print([name for name, _ in inspect.getmembers(Service(), inspect.ismethod)], Service.first.__defaults__, Service.first.__code__.co_argcount)
