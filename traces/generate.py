#!/usr/bin/env python3
"""Writes the synthetic sample traces beside this file. The same seeds give the same loads."""

import gzip
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
START = datetime(2025, 3, 3, tzinfo=timezone.utc)  # a Monday
MINUTE, HOUR, DAY = 60, 3600, 86400
LABEL = "Synthetic load from traces/generate.py; not a measurement."


@dataclass(frozen=True)
class Burst:
    """Extra load that climbs for `rise` seconds from `start`, then dies away over `decay`."""

    start: float
    rise: float
    decay: float
    height: float

    def at(self, time: float) -> float:
        age = time - self.start
        if age < self.rise:
            return self.height * max(0, age) / self.rise
        return self.height * math.exp((self.rise - age) / self.decay)


def daily_cycle(time: float) -> float:
    """From 0 before dawn to about 1 through the afternoon and evening."""
    angle = 2 * math.pi * (time - 4 * HOUR) / DAY
    return (1.3 - math.cos(angle) - 0.3 * math.cos(2 * angle) - 0.15 * math.sin(angle)) / 2.2


def wander(chance: random.Random, spread: float) -> Iterator[float]:
    """Factors near 1, each close to the one before."""
    memory, level = 0.9, 0.0
    while True:
        level = memory * level + chance.gauss(0, spread * math.sqrt(1 - memory**2))
        yield math.exp(level)


def group(name: str, count: int, mean_us: int) -> str:
    return (
        f"[{name}: Count={count}, Max={40 * mean_us}, Min={mean_us // 8}, Avg={mean_us}, "
        f"90={2 * mean_us}, 99={5 * mean_us}, 99.9={12 * mean_us}, 99.99={30 * mean_us}] "
    )


def status_log(days: int) -> Iterator[str]:
    """A daily cycle with two bursts a day, as a YCSB client reports it every minute."""
    chance = random.Random(1)
    bursts = [
        Burst(
            start=day * DAY + chance.uniform(half, half + 1) * DAY / 2,
            rise=chance.uniform(5, 20) * MINUTE,
            decay=chance.uniform(20, 60) * MINUTE,
            height=chance.uniform(4000, 9000),
        )
        for day in range(days)
        for half in range(2)
    ]
    noise = wander(chance, 0.02)
    reads = updates = 0
    yield LABEL
    yield f"{START:%F %T}:000 0 sec: 0 operations; "
    for time in range(MINUTE, days * DAY + 1, MINUTE):
        rate = 9000 + 19000 * daily_cycle(time) + sum(burst.at(time) for burst in bursts)
        count = round(rate * next(noise)) * MINUTE
        written = count // 20
        reads, updates = reads + count - written, updates + written
        yield (
            f"{START + timedelta(seconds=time):%F %T}:000 {time} sec: {reads + updates} "
            f"operations; {count // MINUTE} current ops/sec; "
            f"{group('READ', count - written, 4000)}{group('UPDATE', written, 2400)}"
        )
    yield f"[OVERALL], RunTime(ms), {days * DAY * 1000}"
    yield f"[OVERALL], Throughput(ops/sec), {(reads + updates) / (days * DAY)}"
    yield f"[READ], Operations, {reads}"
    yield f"[UPDATE], Operations, {updates}"


def weekly_counts(weeks: int) -> Iterator[str]:
    """Requests in each quarter of an hour, with quiet weekends and slow growth."""
    noise, step = wander(random.Random(2), 0.03), 15 * MINUTE
    yield f"# {LABEL}"
    yield "timestamp,count"
    for time in range(0, weeks * 7 * DAY, step):
        swing = 11000 if (time - 4 * HOUR) // DAY % 7 >= 5 else 24000
        rate = (8000 + swing * daily_cycle(time)) * (1 + 0.005 * time / DAY) * next(noise)
        yield f"{START + timedelta(seconds=time):%FT%TZ},{round(rate * step)}"


def flash_crowd() -> Iterator[str]:
    """Twelve steady hours in which the load twice rises faster than a VM can join."""
    noise = wander(random.Random(3), 0.02)
    bursts = [
        Burst(start=3 * HOUR, rise=2 * MINUTE, decay=30 * MINUTE, height=12000),
        Burst(start=7 * HOUR, rise=4 * MINUTE, decay=70 * MINUTE, height=24000),
    ]
    yield f"# {LABEL}"
    yield "time_s,ops_per_s"
    for time in range(0, 12 * HOUR, 30):
        yield f"{time},{(11000 + sum(burst.at(time) for burst in bursts)) * next(noise):.0f}"


def write(name: str, lines: Iterator[str]) -> None:
    content = "".join(f"{line}\n" for line in lines).encode()
    packed = gzip.compress(content, mtime=0) if name.endswith(".gz") else content
    (FOLDER / name).write_bytes(packed)


if __name__ == "__main__":
    write("synthetic-daily.log.gz", status_log(days=5))
    write("synthetic-weekly.csv", weekly_counts(weeks=2))
    write("synthetic-flash-crowd.csv", flash_crowd())
