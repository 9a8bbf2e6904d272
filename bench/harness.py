"""What the benchmarks share: the program, inputs, and timing rivals in turn."""

import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("WGAN_BUILD", ROOT / "build"))
PROGRAM = BUILD / "wgan_dist"
CORES = len(os.sched_getaffinity(0))
ROUNDS = int(os.environ.get("ROUNDS", 3))
ONLY = os.environ.get("ONLY", "")

_folder = tempfile.TemporaryDirectory(dir=BUILD)
SCRATCH = Path(_folder.name)

Job = Callable[[], object]


def output_of(*words: object) -> str:
    line = [str(word) for word in words]
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(line)}\n{done.stderr}")
    return done.stdout


def command(*words: object) -> Job:
    return lambda: output_of(PROGRAM, *words)


def milliseconds(job: Job) -> float:
    """The median of the runs in a fifth of a second, and of three at least unless they are slow.

    The first run pays for fresh memory, which in a virtual machine can cost ten times the job.
    """
    time.sleep(0.05)  # until the threads of the job before have stopped spinning
    times: list[float] = []
    while sum(times) < (1.5 if len(times) < 3 else 0.2):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return 1e3 * statistics.median(times)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(title: str, *columns: str) -> None:
    columns = columns or ("Job", "wgan_dist, ms", "Fastest peer", "Its ms", "Times as fast")
    print(f"\n## {title}\n")
    print_row(*columns)
    print("|" + "---|" * len(columns))


def in_turn(timers: dict[str, Callable[[], float]]) -> list[dict[str, float]]:
    """A machine's speed drifts, so every round times every rival."""
    return [{name: timer() for name, timer in timers.items()} for _ in range(ROUNDS)]


def best_of(rounds: list[dict[str, float]], names: list[str]) -> tuple[str, float]:
    medians = {name: statistics.median(times[name] for times in rounds) for name in names}
    return min(medians.items(), key=lambda item: item[1])


def ratio(rounds: list[dict[str, float]], theirs: list[str], ours: list[str]) -> float:
    return statistics.median(
        min(times[name] for name in theirs) / min(times[name] for name in ours) for times in rounds
    )


def compare_timers(
    title: str, ours: dict[str, Callable[[], float]], peers: dict[str, Callable[[], float]]
) -> None:
    if ONLY not in title:
        return
    rounds = in_turn(ours | peers)
    peer, peer_ms = best_of(rounds, [*peers])
    our_ms = best_of(rounds, [*ours])[1]
    print_row(
        title, figure(our_ms), peer, figure(peer_ms), figure(ratio(rounds, [*peers], [*ours]))
    )


def compare(title: str, ours: Job, peers: dict[str, Job]) -> None:
    timers: dict[str, Callable[[], float]] = {
        name: functools.partial(milliseconds, job) for name, job in peers.items()
    }
    compare_timers(title, {"ours": lambda: milliseconds(ours)}, timers)


def script(source: str) -> Job:
    """A whole Python process: the fair rival of a command that has little to do."""
    return lambda: output_of(sys.executable, "-c", source)


def flush_to_disk(path: Path) -> None:
    """As wgan_dist does with every file that it writes."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


def saved(name: str, array: NDArray[np.generic]) -> Path:
    np.save(SCRATCH / name, array)
    return SCRATCH / f"{name}.npy"


def images(count: int, height: int, width: int, channels: int) -> NDArray[np.uint8]:
    """Waves with some grain, which compress about as photographs do."""
    random = np.random.default_rng(0)
    y, x, phase = random.random((3, count, 1, 1, channels), np.float32)
    rows, columns = np.mgrid[:height, :width].astype(np.float32)[..., None] / 4
    waves = (120 + 100 * np.sin(y * rows + x * columns + 6 * phase)).astype(np.uint8)
    grainy: NDArray[np.uint8] = waves + random.integers(0, 12, waves.shape, np.uint8)
    return grainy if channels > 1 else grainy[..., 0]


def table(rows: int, numbers: int, categories: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    columns = {f"x{i}": random.lognormal(i % 4, 1, rows).round(i % 5) for i in range(numbers)}
    for i in range(categories):
        names = np.array([f"kind-{letter * 3}" for letter in "abcdefghijkl"[: 3 + i]])
        columns[f"c{i}"] = random.choice(names, rows)
    return pd.DataFrame(columns)


def saved_table(name: str, frame: pd.DataFrame, copies: int = 1) -> Path:
    header, rows = frame.to_csv(index=False).split("\n", 1)
    (SCRATCH / name).write_text(f"{header}\n{rows * copies}")
    return SCRATCH / name
