"""The report command, and the program that runs the experiments."""

import base64
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from program import BUILD, error_of, run

SMALL = ["--steps", 40, "--width", 16, "--batch", 32, "--critic-warmup", 0, "--threads", 1]


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    out = tmp_path_factory.mktemp("report") / "toy"
    run("--out", out, *SMALL)
    return out


def report(folder, *runs, ranks=None):
    run("report", *runs, "-o", folder / "report.html", "--samples", 200, ranks=ranks)
    page = (folder / "report.html").read_text()
    charts = re.findall(r"<svg xmlns.*?</svg></svg>", page, re.DOTALL)
    assert charts
    for chart in charts:
        ElementTree.fromstring(chart)
        assert not re.search(r"\b(nan|inf)\b", chart)
    return page


def test_the_page_is_whole_and_needs_nothing_else(tmp_path, toy):
    page = report(tmp_path, toy, ranks=2)
    for part in ["running median", "s surface", "Wasserstein-1", "the time went", "critic-steps"]:
        assert part in page
    assert not re.search("<script|<link|href=|url\\(", page)
    sources = re.findall("src='([^']*)'", page)
    assert all(source.startswith("data:image/png;base64,") for source in sources)
    assert base64.b64decode(sources[-1].split(",")[1]) == (toy / "real.png").read_bytes()


def test_a_run_before_its_first_checkpoint_has_its_curves(tmp_path, toy):
    young = shutil.copytree(toy, tmp_path / "young", ignore=shutil.ignore_patterns("*.h5"))
    lines = (young / "metrics.csv").read_text().splitlines(keepends=True)
    (young / "metrics.csv").write_text("".join(lines[:3]) + lines[3][:7])
    page = report(tmp_path, young)
    assert "unfinished" in page
    assert "no checkpoint yet" in page
    assert "running median" in page


def test_runs_are_compared(tmp_path, toy):
    run("--out", tmp_path / "other", "--loss", "wgan-gp", *SMALL)
    comparison = report(tmp_path, toy, tmp_path / "other").split("<h1>")[1]
    assert "Sliced W1" in comparison
    assert "<td>wgan-gp</td>" in comparison
    assert "critic-steps" not in comparison


def test_names_stay_text(tmp_path):
    random = np.random.default_rng(0)
    rows = [f"{random.normal():.3f},<i>{random.integers(3)}" for _ in range(100)]
    data = tmp_path / "<u>.csv"
    data.write_text("\n".join(["<s>size,<q>kind", *rows]))
    run("--data", data, "--out", tmp_path / "<em>", *SMALL)
    run("--data", data, "--out", tmp_path / "told", "--condition", "<q>kind", *SMALL)
    page = report(tmp_path, tmp_path / "<em>", tmp_path / "told")
    for tag in ["i", "u", "s", "q", "em"]:
        assert f"<{tag}>" not in page
        assert f"&#60;{tag}&#62;" in page


def test_what_is_not_a_run_is_refused(tmp_path):
    assert str(tmp_path) in error_of("report", tmp_path, "-o", tmp_path / "report.html")
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize("name", ["lines", "gaussians", "circle"])
def test_a_short_experiment_writes_its_figure_and_page(tmp_path, name):
    run(name, tmp_path, 0.01, program=BUILD / "run_experiment")
    page, figure = sorted(tmp_path.iterdir())
    assert f"]({figure.name})" in page.read_text()
    ElementTree.parse(figure)


def test_the_verdict_of_a_poor_model_is_not_green(tmp_path, toy):
    page = report(tmp_path, toy)
    assert "<div class=fault><b>Verdict: clearly different" in page
    assert "class=sound" not in page


def test_fields_are_drawn_in_their_own_units_with_ratios(tmp_path):
    random = np.random.default_rng(1)
    energy = random.uniform(1, 9, 400)
    np.save(tmp_path / "energy.npy", energy)
    np.save(
        tmp_path / "maps.npy", random.normal(5000, 100, (400, 8, 8)) + 300 * energy[:, None, None]
    )
    data = ["--data", tmp_path / "maps.npy", "--condition", tmp_path / "energy.npy"]
    run(*data, "--transform", "linear", "--out", tmp_path / "run", *SMALL)
    page = report(tmp_path, tmp_path / "run")
    stacks = re.findall("<div class=stack>(.*?)</div>", page, re.DOTALL)
    for title in ["Power spectrum", "All values", "Median of the total", "Spread of the total"]:
        assert any(f">{title}<" in stack and ">ratio<" in stack for stack in stacks), title
    assert any(">All values<" in stack and ">7000<" in stack for stack in stacks)
    assert "the nearest of 400 generated ones" in page
    assert "Each tile is one map" in page
    assert "Samples are blue" not in page
