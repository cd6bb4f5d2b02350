import abc, dataclasses, enum, functools, collections
from typing import ClassVar, Generic, NamedTuple, Protocol, TypeVar, runtime_checkable
class Meta(type):
    seen = []
    def __new__(mcs, name, bases, namespace, **options):
        mcs.seen.append(name)
        return super().__new__(mcs, name, bases, namespace, **options)
    def __call__(cls, *args):
        return super().__call__(*args)
class Named:
    def __set_name__(self, owner, name): self.name = name
    def __get__(self, instance, owner): return self.name if instance else self
class A(metaclass=Meta):
    label = Named()
    def __init_subclass__(cls, tag="none", **options):
        super().__init_subclass__(**options)
        cls.tag = tag
    def __init__(self): self.__secret = 1
    def who(self): return ["A"]
    @classmethod
    def make(cls): return cls()
    @staticmethod
    def fixed(): return "fixed"
    @property
    def size(self): return self._size
    @size.setter
    def size(self, value): self._size = value * 2
    def __getattr__(self, name): return "missing " + name
class B(A, tag="b"):
    def who(self): return ["B", *super().who()]
class C(A):
    def who(self): return ["C"] + super().who()
class D(B, C):
    @functools.cached_property
    def once(self): print("computed"); return 1
d = D.make()
d.size = 2
print(d.who(), [c.__name__ for c in D.__mro__], Meta.seen, B.tag, D.tag, d.label, d.size, d.other, d.fixed(), d.once + d.once, vars(d))
print(isinstance(d, (int, C)), issubclass(B, C), A.__subclasses__() == [B, C], type("X", (A,), {"k": 1}).k, D.who.__qualname__, [n for n in dir(B) if n[0] != "_"])
class Color(str, enum.Enum):
    "Doc."
    RED = "red"
    ALSO = "red"
    BLUE = "blue"
    def shout(self): return self.value.upper()
class Level(enum.IntEnum):
    LOW = enum.auto()
    HIGH = enum.auto()
class Mode(enum.StrEnum):
    FAST = enum.auto()
class Pair(enum.Enum):
    ONE = (1, "a")
    def __init__(self, number, letter): self.letter = letter
print(list(Color), Color("red") is Color.ALSO, Color["BLUE"].shout(), f"{Color.RED} {Level.HIGH} {Mode.FAST}", Color.RED == "red", {"red": 1}[Color.RED])
print(", ".join(Color), Level.LOW + 1, Pair.ONE.letter, list(Color.__members__), enum.Enum("E", "a b").b.value, enum.Enum("F", {"x": "y"}, type=str).x == "y", Mode.__doc__)
@dataclasses.dataclass(frozen=True)
class Point:
    x: int
    y: int = 0
    tags: tuple = dataclasses.field(default_factory=tuple)
    count: ClassVar[int] = 0
@dataclasses.dataclass
class Line:
    start: Point
    scale: dataclasses.InitVar[int] = 1
    def __post_init__(self, scale): self.length = scale
print(Point(1), Point(1) == Point(1, 0), {Point(1): 2}[Point(1)], dataclasses.asdict(Line(Point(2), 3)), dataclasses.replace(Point(1), y=5), Line(Point(0), 4).length)
class Row(NamedTuple):
    name: str
    size: int = 1
    def double(self): return self.size * 2
print(Row("a"), Row("a", 2).double(), Row("a")._asdict(), tuple(collections.namedtuple("P", "x y")(1, y=2)), Row("a") == ("a", 1))
T = TypeVar("T")
class Box(abc.ABC, Generic[T]):
    @abc.abstractmethod
    def get(self): ...
class IntBox(Box[int]):
    def get(self): return 1
@runtime_checkable
class Gets(Protocol):
    def get(self): ...
class Failure(ValueError):
    def __init__(self, code): super().__init__(f"code {code}")
class Registry(dict):
    def __setitem__(self, key, value): super().__setitem__(key.lower(), value)
registry = Registry(); registry["A"] = 1
print(IntBox().get(), isinstance(IntBox(), Gets), isinstance(1, Gets), str(Failure(2)), registry, len(registry), "a" in registry, bool(Registry()))
import types
def plain(self, x=1): "Plain."
try:
    Box()
except TypeError:
    print("abstract", types.MethodType(plain, d).__self__ is d, callable(vars(A)["make"]), types.FunctionType(plain.__code__, globals(), "copy", plain.__defaults__).__name__)
