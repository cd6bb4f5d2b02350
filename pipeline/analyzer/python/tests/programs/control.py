import asyncio, contextlib, functools, itertools, operator, copy, collections
def f(a, b=2, /, c=3, *rest, d, e=5, **more):
    return a, b, c, rest, d, e, more
print(f(1, d=4), f(*[1, 2, 3, 4], **{"d": 0, "a": 9}))
for call in (lambda: f(), lambda: f(1), lambda: {}["k"], lambda: [][0], lambda: int("x"), lambda: None.x, lambda: 1 / 0, lambda: missing, lambda: "a" + 1):
    try:
        call()
    except Exception as error:
        print(type(error).__name__)
def counter():
    n = 0
    def step():
        nonlocal n
        n += 1
        return n
    return step
step = counter()
print(step(), step(), [g() for g in [lambda: i for i in range(3)]], [g() for g in [lambda i=i: i for i in range(3)]])
a, (b, *c), *d = 1, "xyz", 2, 3
print(a, b, c, d, [y for x in range(4) if (y := x * x) > 1], y, {k: v for k, v in zip("ab", (1, 2))}, 1 < 2 < 3 > 4, None or 0 or "z")
def flow():
    for x in range(5):
        try:
            if x == 1:
                continue
            if x == 3:
                break
        finally:
            print("finally", x)
    else:
        print("never")
    while x:
        x -= 1
    else:
        print("done")
    try:
        raise KeyError("k")
    except (ValueError, LookupError) as error:
        return str(error)
    else:
        return "no"
print(flow())
def numbers():
    yield 1
    yield from (2, 3)
    raise ValueError
it = numbers()
print(next(it), next(it), next(iter([]), "end"), any(1 / x for x in (1, 0)), list(itertools.islice(itertools.count(5), 2)))
for subject in (1, "s", [1, 2, 3], {"k": 1, "z": 2}, None, 2.5):
    match subject:
        case 1 | 2: print("small")
        case str(text): print(text)
        case [first, *rest]: print(first, rest)
        case {"k": value, **others} if value: print(value, others)
        case None: print("none")
        case _: print("other")
@contextlib.asynccontextmanager
async def resource():
    yield "open"
async def main():
    async with resource() as value:
        return value, await asyncio.gather(asyncio.sleep(0, 1), asyncio.create_task(asyncio.sleep(0, 2)))
with contextlib.suppress(KeyError):
    print(asyncio.run(main()))
    {}["x"]
items = [3, 1, 2]
items += [0]
items[1:2] = [7, 8]
items.remove(8); items.insert(0, 9); del items[-1]
print(items, sorted(items, reverse=True), sorted(["bb", "a", "cc"], key=len, reverse=True), max(items), min([], default=0), sum(items), items.index(7), items.pop(0))
table = {"a": 1, **{"b": 2}} | {"c": 3}
print(table.setdefault("d", []), table.pop("a"), table, list(table.items()), dict(table, e=1).get("e"), table.keys() & {"b"}, {1: 2}[1.0])
print({"a": 1}.keys() == {"a"}, {"a": 1}.keys() != {"a": 2}.keys(), sorted({1, 2, 3} - {2}), {1} <= {1, 2}, frozenset("ab") == {"b", "a"}, (1, [2]) == (1, [2]), [1] == (1,), (1, 2) < (1, 3), list(enumerate("ab", 1)))
groups = collections.defaultdict(list); groups["k"].append(1)
nested = copy.deepcopy({"x": groups}); nested["x"]["k"].append(2)
print(dict(groups), dict(nested["x"]), collections.Counter("aab").most_common(1), functools.reduce(operator.or_, [1, 2]), list(itertools.chain([1], "a")))
scope = {}
exec("def made(x: int = 1):\n    'doc'\n    return x + 1", scope)
print(scope["made"](), scope["made"].__doc__, eval("a + 1"), list(map(str, filter(None, [0, 1]))), list(reversed(range(1, 10, 4))))
