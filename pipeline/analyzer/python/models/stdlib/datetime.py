"""The classes, as types and as constants. The clock is unknown, and arithmetic on dates is not \
modelled."""

from typing import Any

import _host
import _runtime


def _clock(*args: Any, **options: Any) -> Any:
    return _runtime.derived(
        _host.unknown("machine_state", "depends on the clock or the time zone"), object
    )


class timedelta:
    def __init__(
        self,
        days: Any = 0,
        seconds: Any = 0,
        microseconds: Any = 0,
        milliseconds: Any = 0,
        minutes: Any = 0,
        hours: Any = 0,
        weeks: Any = 0,
    ) -> None:
        seconds += ((weeks * 7 + days) * 24 + hours) * 3600 + minutes * 60
        self.days, rest = divmod(
            round(seconds * 1_000_000 + milliseconds * 1000 + microseconds), 86_400_000_000
        )
        self.seconds, self.microseconds = divmod(rest, 1_000_000)

    def total_seconds(self) -> Any:
        return self.days * 86400 + self.seconds + self.microseconds / 1_000_000


class tzinfo:
    pass


class timezone(tzinfo):
    utc: "timezone"

    def __init__(self, offset: timedelta, name: str | None = None) -> None:
        self._offset = offset


UTC = timezone.utc = timezone(timedelta())


class _Moment:
    def __lt__(self, other: object) -> Any:
        return _runtime.opaque("datetime.compare")()

    __le__ = __gt__ = __ge__ = __lt__

    def __eq__(self, other: object) -> Any:
        return type(other) is type(self) and vars(other) == vars(self)

    def __str__(self: Any) -> str:
        return str(self.isoformat()).replace("T", " ")


class date(_Moment):
    today = now = utcnow = fromtimestamp = staticmethod(_clock)

    def __init__(self, year: int, month: int, day: int) -> None:
        self.year, self.month, self.day = year, month, day

    def isoformat(self) -> str:
        return f"{self.year:04}-{self.month:02}-{self.day:02}"


class time(_Moment):
    def __init__(
        self,
        hour: int = 0,
        minute: int = 0,
        second: int = 0,
        microsecond: int = 0,
        tzinfo: Any = None,
    ) -> None:
        self.hour, self.minute, self.second, self.microsecond, self.tzinfo = (
            hour,
            minute,
            second,
            microsecond,
            tzinfo,
        )

    def isoformat(self) -> str:
        zone = (
            ""
            if self.tzinfo is None
            else "+00:00"
            if self.tzinfo is UTC
            else _runtime.opaque("datetime.tzinfo")()
        )
        fraction = f".{self.microsecond:06}" if self.microsecond else ""
        return f"{self.hour:02}:{self.minute:02}:{self.second:02}{fraction}{zone}"


class datetime(date):
    def __init__(self, year: int, month: int, day: int, *args: Any, **options: Any) -> None:
        vars(self).update(vars(time(*args, **options)), year=year, month=month, day=day)

    def isoformat(self: Any) -> str:
        return f"{date.isoformat(self)}T{time.isoformat(self)}"
