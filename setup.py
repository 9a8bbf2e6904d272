"""Builds the C program with make, and puts it into the Python package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

BUILD = os.environ.get("BUILD", "build")


def build_program() -> None:
    jobs = len(os.sched_getaffinity(0))
    make = shutil.which("make")
    if make and subprocess.run([make, f"-j{jobs}", "python-package"]).returncode == 0:
        return
    advice = subprocess.run(
        ["scripts/install-packages", "--print", "build"], capture_output=True, text=True
    )
    raise SystemExit(f"The program wgan_dist could not be built.\n{advice.stdout}")


class BuildWithProgram(build_py):  # type: ignore[misc]
    def run(self) -> None:
        build_program()
        super().run()
        packages = "python" if self.editable_mode else self.build_lib
        programs = Path("wgan_dist/bin")
        shutil.copytree(Path(BUILD, "python", programs), packages / programs, dirs_exist_ok=True)


class DistributionWithProgram(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


class WheelForAnyPython(bdist_wheel):  # type: ignore[misc]
    """The wheel is tied to this machine's libraries, but not to a version of Python."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    version=re.findall(r"^VERSION := (\S+)", Path("Makefile").read_text(), re.MULTILINE)[0],
    distclass=DistributionWithProgram,
    cmdclass={"build_py": BuildWithProgram, "bdist_wheel": WheelForAnyPython},
    data_files=[("bin", [f"{BUILD}/wgan_dist"])],  # so that the command is on the PATH too
)
