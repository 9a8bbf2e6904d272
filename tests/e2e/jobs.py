"""Jobs in the background, for tests that do something to them while they run."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

from program import ENVIRONMENT, PROGRAM, command

TINY = "--width 16 --batch 32 --critic-warmup 0 --threads 1".split()
ENDLESS = ["--steps", 10**8]
# mpirun would give the other ranks two seconds after the first has gone.
HASTY = ENVIRONMENT | {"OMPI_MCA_odls_base_sigkill_timeout": "0"}


def wait_until(condition, describe=str, seconds=60, pause=0.005):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain\n{describe()}"
        time.sleep(pause)
    return result


def descendants(pid):
    with contextlib.suppress(OSError):
        for children in list(Path(f"/proc/{pid}/task").glob("*/children")):
            for child in children.read_text().split():
                yield int(child)
                yield from descendants(child)


class Job(subprocess.Popen):
    """Whatever is left of it is killed at the end of its `with` block."""

    def __init__(self, *words, ranks=None, **variables):
        """`variables` are set for the program, but not for its launcher."""
        settings = (f"{name}={value}" for name, value in variables.items())
        line = command(*settings, PROGRAM, *words, ranks=ranks, program="env")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        super().__init__(line, env=HASTY, text=True, **pipes)

    def __exit__(self, *details):
        self.kill_all()
        super().__exit__(*details)

    def kill_all(self):
        if self.poll() is None:
            for pid in [*descendants(self.pid), self.pid]:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

    def wait_for_training(self):
        """Gives the last line of the start-up summary."""
        for line in self.stdout:
            if line.startswith("run "):
                return line
        raise AssertionError(self.stderr.read())

    def wait_until(self, condition, **pace):
        """Fails at once, with the job's own words, if it ends first."""
        wait_until(lambda: condition() or self.poll() is not None, self.describe_processes, **pace)
        assert self.poll() is None, self.stderr.read()

    def describe_processes(self):
        """The state of each thread, and the system call that it is blocked in."""
        return "\n".join(
            " ".join((thread / name).read_text().strip() for name in ("wchan", "syscall", "stat"))
            for pid in [self.pid, *descendants(self.pid)]
            for thread in Path(f"/proc/{pid}/task").iterdir()
        )

    def pid_of(self, rank):
        """The process of a rank, or None before it has started."""
        names = {f"{name}={rank}".encode() for name in ("PMIX_RANK", "PMI_RANK")}
        for pid in descendants(self.pid):
            with contextlib.suppress(OSError):
                if names & set(Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")):
                    return pid
        return None

    def has_open(self, rank, path):
        with contextlib.suppress(OSError):
            if pid := self.pid_of(rank):
                return any(file.samefile(path) for file in Path(f"/proc/{pid}/fd").iterdir())
        return False

    def finish(self, *statuses):
        """Checks the exit status, and gives stdout and stderr."""
        stdout, stderr = self.communicate(timeout=60)
        assert self.returncode in statuses, f"{stdout}\n{stderr}"
        return stdout, stderr

    def error(self, statuses=(1,)):
        """The one error message of a job that must fail."""
        _, stderr = self.finish(*statuses)
        assert stderr.count("wgan_dist: error: ") == 1, stderr
        return stderr.split("wgan_dist: error: ")[1].splitlines()[0]
