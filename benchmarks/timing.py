"""Timing against a peer, and the Markdown table that reports it."""

from collections.abc import Callable, Iterable, Sequence
from statistics import median
from time import perf_counter

Job = Callable[[], object]

_LEAST_SAMPLE = 0.02  # seconds: a quicker job is repeated within each sample


def _seconds(job: Job, repeats: int) -> float:
    start = perf_counter()
    for _ in range(repeats):
        job()
    return (perf_counter() - start) / repeats


def interleaved(*jobs: Job, rounds: int = 7) -> list[float]:
    """Return the median seconds of each job. They take turns, so a busy machine slows them alike."""
    for job in jobs:
        job()  # pays for imports
    repeats = [max(1, round(_LEAST_SAMPLE / _seconds(job, 1))) for job in jobs]
    samples = [[_seconds(job, count) for job, count in zip(jobs, repeats, strict=True)] for _ in range(rounds)]
    return [median(times) for times in zip(*samples, strict=True)]


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def race(name: str, peer_name: str, ours: Job, peer: Job, rounds: int = 7) -> list[str]:
    """Return a row for `RACE_HEADER`."""
    our_time, peer_time = interleaved(ours, peer, rounds=rounds)
    return [name, duration(our_time), peer_name, duration(peer_time), f"{peer_time / our_time:,.1f}×"]


RACE_HEADER = ("job", "regproof", "peer", "peer's time", "speed-up")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print("|", " | ".join(header), "|")
    print("|", " | ".join("---" for _ in header), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
