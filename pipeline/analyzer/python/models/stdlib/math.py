from typing import Any

pi, e, tau = 3.141592653589793, 2.718281828459045, 6.283185307179586
inf, nan = float("inf"), float("nan")


def floor(x: Any) -> int:
    return int(x // 1)


def ceil(x: Any) -> int:
    return -floor(-x)


def sqrt(x: Any) -> Any:
    return x**0.5


def isnan(x: Any) -> Any:
    return x != x


def isinf(x: Any) -> bool:
    return x in (inf, -inf)


def isfinite(x: Any) -> bool:
    return not isnan(x) and not isinf(x)
