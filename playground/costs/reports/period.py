"""A range of days in the viewer's time zone. A day runs from one local midnight to the next, however long that is."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from msgspec import Struct

# static/js/shell/zone.js sets this cookie.
ZONE_COOKIE = "glm_playground_zone"
DAY = timedelta(days=1)


class Period(Struct, frozen=True):
    first: date
    last: date
    zone: ZoneInfo

    @classmethod
    def ending_on(cls, last: date, days: int, zone: ZoneInfo) -> "Period":
        return cls(last - (days - 1) * DAY, last, zone)

    @property
    def day_count(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def days(self) -> list[date]:
        return [self.first + offset * DAY for offset in range(self.day_count)]

    def bounds_of(self, day: date) -> tuple[datetime, datetime]:
        return midnight(day, self.zone), midnight(day + DAY, self.zone)

    @property
    def bounds(self) -> tuple[datetime, datetime]:
        return midnight(self.first, self.zone), midnight(self.last + DAY, self.zone)


def midnight(day: date, zone: ZoneInfo) -> datetime:
    """Return the moment at which the day starts."""
    return datetime.combine(day, time(), zone)


def zone_named(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name[:64])
    except (LookupError, ValueError, OSError):
        return None
