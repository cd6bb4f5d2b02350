import json, re, string, textwrap, inspect
from urllib.parse import quote, urlparse, urlencode, unquote
s = "  Héllo, wörld 世界🙂  "
print(s.strip(), s.upper(), s.title(), len(s), s[2:7], s[::-1], s[-3], s.find("世"), s.split(), s.split(",", 1))
print("a_b_c".rsplit("_", 1), "a b  c ".split(None, 1), "a\r\nb\n\nc".splitlines(), "a=b".partition("="), "x".rpartition("="))
print("get_user".replace("_", " ").capitalize(), "ab".center(5, "*"), "7".zfill(3), "a\tb".expandtabs(4), "it's".title())
print("abc".startswith(("x", "a")), "abc".removeprefix("a"), "a1".isalnum(), "_x".isidentifier(), "aaa".count("a", 1))
print("a-b".translate(str.maketrans("-", "_")), repr("it's\n"), repr('"\''), "é".encode(), b"ab".decode(), b"a" + b"b")
n = 1234567.891
print(f"{n:,.2f} {n:e} {n:g} {42:>5} {42:<5}| {42:05d} {255:#x} {0.256:.1%} {'a':^5} {s.strip()!r} {n=} {7:{3}} {{}}")
print(1.0, 1e16, 1.5e-7, 0.1 + 0.2, 10 / 4, -7 // 2, -7 % 3, 2**10, 2**-1, round(2.5), round(2.675, 2), int("0x1f", 16), float("1_0"))
print("{} {name} {0!r:>5} {d[k]} {{x}}".replace("{} ", "").format("a", name="b", d={"k": 1}), "{:.3}".format(3.14159))
print("%s is %d%% %.1f %5s|%-5s|%03d %r" % ("x", 50, 1.25, "a", "b", 7, "q"), "%(a)s" % {"a": 1})
print([1, "a", None, (2,), {"k": {1}}, True, 1.0], (), set(), str(int), type(None), ...)
print(json.dumps({"a": [1, 2.5, None, True], "é": "\n\"", 3: {}}), json.dumps({"b": [1], "a": {}}, indent=2, sort_keys=True))
print(json.loads('{"a": [1, 1.5, "x", null]}'), json.dumps("é🙂", ensure_ascii=False), json.dumps("🙂"))
print(re.sub(r"(?<!^)(?=[A-Z])", "_", "getUserName").lower(), re.findall(r"\{(\w+)\}", "/{a}/{b_é}"), re.split(r"[,\s]+", "a, b c"))
m = re.match(r"(?P<k>\w+)\s*(?:\((.*?)\))?:\s*(.+)$", "name (str): the name\n")
print(m.groups(), m["k"], m.span(2), m.groupdict(), re.fullmatch("a|ab", "ab")[0], re.match("b", "ab"))
print(re.sub(r"(\w)(\d)", r"\2\g<1>", "a1 b2"), re.sub("x*", "-", "axb"), re.findall(r"^\s*- (.*)", "- a\n - b", re.M), re.escape("a.b"))
print(re.search(r"Args:(.*?)(?:Returns:|\Z)", "x\nArgs:\n a\n", re.S | re.I).group(1), re.sub(r"[^\w-]", "", "a-b.c"), re.findall(r"(?x) a \d{,2} # c", "a123"))
print(repr(textwrap.dedent("\n    a\n      b\n  \n    c")), textwrap.indent("a\n\nb", "> "), textwrap.fill("one two three four", 9))
print(repr(inspect.cleandoc("\n    a\n\n      b\n    ")), string.Template("$a ${b} $$").substitute(a=1, b=2))
print(urlparse("https://u:p@Host:80/a?b#c").hostname, urlparse("x").path, quote("a b/é"), unquote("%C3%A9"), urlencode({"a": "b c"}))
