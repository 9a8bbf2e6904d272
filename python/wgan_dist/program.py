"""Runs the program, and turns what it prints into progress, warnings and exceptions."""

import json
import os
import signal
import subprocess
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

BUNDLED = Path(__file__).with_name("bin")
STOPPED_EARLY = 75
ERROR_START, WARNING_START = "wgan_dist: error: ", "warning: "
# Open MPI prints its own remarks between two such lines.
LAUNCHER_RULE = "-" * 20
# Lines that are meant for someone at a shell.
SHELL_ADVICE = ("next  ", "The launcher may call", "mpirun: Forwarding signal")
SECONDS_TO_END = 5


class WganError(RuntimeError):
    """The program has failed. `status` is its exit status, which is 2 for a wrong option."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class WganWarning(UserWarning):
    """A warning of the program."""


def local_launcher(ranks: int) -> list[str]:
    """The words in front of a command that run it on ranks of this machine."""
    if ranks < 1:
        raise ValueError(f"ranks must be at least 1, not {ranks}")
    return [] if ranks == 1 else [str(BUNDLED / "launch"), str(ranks)]


def environment() -> dict[str, str]:
    defaults = {
        # Another mpirun on the PATH, such as conda's, could not start this program's ranks.
        "MPIRUN": (BUNDLED / "mpirun.txt").read_text().strip(),
        # Open MPI 4 and 5 would hold each of a few ranks to one core, and leave the others idle.
        "OMPI_MCA_hwloc_base_binding_policy": "none",
        "PRTE_MCA_hwloc_default_binding_policy": "none",
    }
    return defaults | dict(os.environ)


class Job:
    """One run of the program. `shows` says whether its lines are printed as they come."""

    def __init__(self, words: Sequence[str], launcher: Sequence[str], shows: bool) -> None:
        self.command = [*launcher, str(BUNDLED / "wgan_dist"), *words]
        self.trains = words[0] == "train"
        self.shows = shows
        self.lines: list[str] = []
        self.status: int | None = None
        self._is_launchers_remark = False

    def run(self) -> None:
        # In a session of its own, the job does not get the terminal's Ctrl-C, on which mpirun
        # would kill the ranks before they have written a checkpoint.
        with subprocess.Popen(
            self.command,
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                self._follow(process)
            except KeyboardInterrupt:
                if self.trains:
                    process.send_signal(signal.SIGUSR1)
                    self._follow(process)  # a second Ctrl-C ends this wait
                raise
            finally:
                end(process)
        if self.status not in (0, STOPPED_EARLY):
            raise self._error()

    def _follow(self, process: subprocess.Popen[str]) -> None:
        assert process.stdout
        for line in process.stdout:
            self._take(line.rstrip("\n"))
        self.status = process.wait()

    def _take(self, line: str) -> None:
        previous = self.lines[-1] if self.lines else ""
        continues_advice = line.startswith(" ") and previous.startswith(SHELL_ADVICE)
        self.lines.append(line)
        if line.startswith(LAUNCHER_RULE):
            self._is_launchers_remark = not self._is_launchers_remark
        elif line.startswith(ERROR_START):
            self.shows = False  # the exception says the rest
        elif line.startswith(WARNING_START):
            warnings.warn(line.removeprefix(WARNING_START), WganWarning, stacklevel=2)
        elif self.shows and not self._is_launchers_remark:
            if not line.startswith(SHELL_ADVICE) and not continues_advice:
                print(line, flush=True)

    def _error(self) -> WganError:
        assert self.status is not None
        output = "\n".join(self.lines)
        _, found, message = output.partition(ERROR_START)
        if found:
            return WganError(message.split(f"\n{LAUNCHER_RULE}")[0].strip(), self.status)
        return WganError(f"wgan_dist ended with status {self.status}:\n{output}", self.status)


def end(process: subprocess.Popen[str]) -> None:
    """Leaves no rank behind: a launcher that is asked to end takes its ranks with it."""
    process.terminate()
    try:
        process.wait(SECONDS_TO_END)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)


def run(words: Sequence[str], launcher: Sequence[str] = ()) -> list[str]:
    """Runs a command quietly, and gives the lines that it printed."""
    job = Job(words, launcher, shows=False)
    job.run()
    return job.lines


def ask(words: Sequence[str], launcher: Sequence[str] = ()) -> dict[str, Any]:
    """The answer of a command that takes --json."""
    lines = run([*words, "--json"], launcher)
    answer: dict[str, Any] = json.loads(next(line for line in lines if line.startswith("{")))
    return answer
