"""An agent that evaluates its input, so that a case can call these functions. It runs on Python 3.9."""

from __future__ import annotations

import asyncio
import datetime
import enum
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from decimal import Decimal


class Status(enum.Enum):
    OPEN = "open"


@dataclass
class Line:
    price: Decimal


@dataclass
class Order:
    status: Status
    day: datetime.date
    lines: list[Line]


class Base:
    def charge(self, amount):
        return amount * 2


class Shop(Base):
    def save(self, order: Order, connection, *tags, note=None, force=True, **more) -> list[Order] | None:
        """Save an order."""
        raise SystemExit("the real body ran")

    def charge(self, amount):
        RAN.append(amount)
        if amount < 0:
            raise ValueError("negative")
        amount = super().charge(amount)
        return {"charged": amount, "id": 1} if amount else {"status": "error", "error_code": "ZERO"}


def build():
    @dataclass
    class Local:
        n: int

    async def fetch(n) -> Local:
        raise SystemExit("the real body ran")

    return fetch


def polite() -> str:
    raise SystemExit("the real body ran")


def lines() -> Iterator[Line]:
    yield "real"


async def stream() -> AsyncIterator[Line]:
    yield "real"


def count(n):
    yield from range(n)


async def ticks(n):
    for tick in range(n):
        yield tick


class ApprovalRequired(Exception):
    pass


async def double(n):
    if n > 100:
        raise ApprovalRequired
    return n * 2


async def collect(items):
    return [item async for item in items]


async def impatient():
    try:
        return await asyncio.wait_for(build()(1), 0.05)
    except asyncio.TimeoutError:  # noqa: UP041 (Python 3.9)
        return "gave up"


RAN = []
ORDER = Order(Status.OPEN, datetime.date(2030, 1, 2), [Line(Decimal("1.5"))])


def run(text):
    try:
        return repr(eval(text))
    except Exception as error:
        return f"{type(error).__name__} {error} {RAN}"
