"""The README's commands work as written, and the links in the docs lead somewhere."""

import os
import re
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pandas as pd
from PIL import Image
from program import BUILD, ENVIRONMENT, ROOT, run

README = (ROOT / "README.md").read_text()
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```", README, re.M | re.S)
SHELL = "".join(text for language, text in BLOCKS if language != "python")
LINES = [line.split(" #")[0].strip() for line in SHELL.replace("\\\n", "").splitlines()]
# `make test` is what runs this file, and the other two have tests of their own below.
RUN_APART = ("make test", "make demo", "slurm/submit ")
FEW_STEPS = """
import functools, wgan_dist
wgan_dist.train = functools.partial(wgan_dist.train, steps=2)
"""
TRAINS = re.compile(r"wgan_dist( train| -|$)")


def write_inputs(folder):
    rng = np.random.default_rng(0)
    table = {"species": rng.choice(["oak", "ash"], 300), "length": rng.normal(9, 2, 300).round(2)}
    table |= {"mass": rng.lognormal(size=300).round(3), "count": rng.integers(0, 50, 300)}
    pd.DataFrame(table).to_csv(folder / "measurements.csv", index=False)
    np.save(folder / "maps.npy", rng.normal(size=(40, 16, 16)))
    for kind in ("cats", "dogs"):
        (folder / "photos" / kind).mkdir(parents=True)
        for i in range(20):
            pixels = rng.integers(0, 256, (40 + i, 48, 3), dtype=np.uint8)
            Image.fromarray(pixels).save(folder / "photos" / kind / f"{i}.jpg")


def stand_in_for_mpirun(folder):
    """`mpirun -np N ...` goes through scripts/launch, which suits any user and core count."""
    launcher = shutil.which(os.environ.get("MPIRUN", "mpirun"))
    script = f'#!/bin/sh\nshift\nMPIRUN="{launcher}" exec "{ROOT}/scripts/launch" "$@"\n'
    (folder / "mpirun").write_text(script)
    (folder / "mpirun").chmod(0o755)


def test_the_commands_run_and_write_what_they_name(tmp_path):
    write_inputs(tmp_path)
    stand_in_for_mpirun(tmp_path)
    (tmp_path / "build").symlink_to(BUILD)
    for name in ("data", "examples", "scripts"):
        (tmp_path / name).symlink_to(ROOT / name)
    environment = ENVIRONMENT | {"PATH": f"{tmp_path}:{BUILD}:{os.environ['PATH']}"}
    outputs = []
    for line in LINES:
        if line.startswith(RUN_APART):
            continue
        shortened = f"{line} --steps 2" if TRAINS.search(line) else line
        subprocess.run(
            shortened, shell=True, cwd=tmp_path, env=environment, check=True, timeout=600
        )
        outputs += re.findall(r" (?:-o|--out) (\S+)", line)
    assert outputs
    assert [name for name in outputs if not (tmp_path / name).exists()] == []


def test_the_python_blocks_run_and_write_what_they_name(tmp_path):
    write_inputs(tmp_path)
    source = "".join(text for language, text in BLOCKS if language == "python")
    environment = ENVIRONMENT | {"PYTHONPATH": str(BUILD / "python")}
    line = [sys.executable, "-c", FEW_STEPS + source]
    subprocess.run(line, cwd=tmp_path, env=environment, check=True, timeout=600)
    named = re.findall(r'"([\w/]+\.csv|runs/\w+)"', source)
    assert len(named) > 1 and [name for name in named if not (tmp_path / name).exists()] == []


def test_make_demo_says_where_its_picture_is(tmp_path):
    assert {"make demo", "make test"} <= set(LINES)
    for name in ("Makefile", "mk", "scripts", "src"):
        (tmp_path / name).symlink_to(ROOT / name)
    # Other tests are using the program, so it is neither built again nor given new packages.
    (tmp_path / "quick").write_text(f'#!/bin/sh\nexec "{BUILD}/wgan_dist" "$@" --steps 2\n')
    (tmp_path / "quick").chmod(0o755)
    line = ["make", "demo", "MAKE=true", "PROGRAM=./quick"]
    environment = ENVIRONMENT | {"WGAN_OWN_LIBRARIES": "1"}
    said = subprocess.check_output(line, cwd=tmp_path, env=environment, text=True, timeout=600)
    (picture,) = re.findall(r"^picture +(\S+)", said, re.M)
    assert Image.open(tmp_path / picture).width > 0


def test_the_slurm_line_submits_a_script_with_options_that_train(tmp_path):
    (line,) = re.findall(r"^slurm/submit .*", README, re.M)
    (tmp_path / "sbatch").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "sbatch").chmod(0o755)
    environment = ENVIRONMENT | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    words = subprocess.check_output(line, shell=True, cwd=ROOT, env=environment, text=True).split()
    (script,) = (word for word in words if word.endswith(".sbatch"))
    assert (ROOT / script).is_file()
    with h5py.File(tmp_path / "sim.h5", "w") as file:
        file["field"] = np.random.default_rng(0).normal(size=(20, 8, 8))
    run(*words[words.index(script) + 1 :], "--steps", 0, cwd=tmp_path)
    assert list(tmp_path.glob("runs/sim/checkpoint-*.h5"))


def test_links_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("results/**/*.md")]
    links = [
        (page, target)
        for page in [*pages, ROOT / "data/README.md"]
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    ]
    assert (ROOT / "README.md", "docs/install.md") in links
    assert [(page, target) for page, target in links if not (page.parent / target).exists()] == []
