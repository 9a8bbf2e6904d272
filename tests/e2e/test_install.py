"""make install, libwgan as its users link it, the reference, and what the build explains."""

import os
import re
import shlex
import subprocess

import numpy as np
import pytest
from fixture_runs import FIXTURES
from program import BUILD, ENVIRONMENT, ROOT, run

DRAW_ONE = r"""
#include <stdio.h>
#include <wgan/wgan.h>
int gemm, status_message; /* names that the library also has inside */
int main(int argc, char **argv) {
    double point[2];
    wgan_model *model = wgan_open(argv[argc - 1]);
    if (!model || wgan_sample(model, point, 1, 1, 0, NULL, NULL) != 0) return 1;
    printf("%.9g %.9g\n", point[0], point[1]);
    wgan_close(model);
}
"""


def output_of(*words, fails=False, cwd=ROOT, **variables):
    line = [str(word) for word in words]
    done = subprocess.run(
        line, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True, timeout=600
    )
    assert bool(done.returncode) == fails, f"{line}\n{done.stdout}\n{done.stderr}"
    return done.stderr if fails else done.stdout


def make(*words, **keywords):
    """Works on the build under test, and never builds it again."""
    return output_of("make", "-s", f"BUILD={BUILD}", "--assume-old=all", *words, **keywords)


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    make("install", f"PREFIX={folder}", "DESTDIR=")
    return folder


def test_uninstall_removes_what_install_staged_and_no_more(tmp_path):
    stage = tmp_path / "a stage"
    places = [f"DESTDIR={stage}", "PREFIX=/opt/wgan"]
    make("install", *places)
    root = stage / "opt/wgan"
    expected = {"bin/wgan_dist", "include/wgan/wgan.h", "share/man/man1/wgan_dist.1"}
    expected |= {"lib/libwgan.so", "lib/libwgan.a", "share/wgan_dist/docs/options.md"}
    expected |= {f"share/wgan_dist/slurm/{name}" for name in files_under(ROOT / "slurm")}
    assert expected <= files_under(root)
    assert "prefix=/opt/wgan\n" in (root / "lib/pkgconfig/wgan.pc").read_text()
    (root / "share/wgan_dist/mine.ini").touch()
    make("uninstall", *places)
    assert files_under(stage) == {"opt/wgan/share/wgan_dist/mine.ini"}


def test_a_users_site_settings_outlive_install_and_uninstall(tmp_path):
    places = [f"PREFIX={tmp_path}", "DESTDIR="]
    site = tmp_path / "share/wgan_dist/slurm/site.sh"
    make("install", *places)
    site.write_text("SBATCH_ACCOUNT=mine\n")
    make("install", *places)
    make("uninstall", *places)
    assert site.read_text() == "SBATCH_ACCOUNT=mine\n"


def test_the_installed_program_trains_and_samples_elsewhere(prefix, tmp_path):
    there = {"program": prefix / "bin/wgan_dist", "cwd": tmp_path}
    run("--out", "run", "--steps", 2, "--width", 4, ranks=2, **there)
    run("sample", "run", "-n", 5, "-o", "samples.npy", **there)
    assert np.load(tmp_path / "samples.npy").shape == (5, 2)


@pytest.mark.parametrize("is_static", [False, True])
def test_a_program_links_through_pkg_config(prefix, tmp_path, is_static):
    query = ["pkg-config", "--cflags", "--libs", "wgan", *["--static"] * is_static]
    flags = output_of(*query, PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))
    if is_static:
        flags = flags.replace("-lwgan", "-l:libwgan.a")
    (tmp_path / "main.c").write_text(DRAW_ONE)
    compiler = make("info").split()[1]
    output_of(compiler, "main.c", *shlex.split(flags), cwd=tmp_path)
    fixture = FIXTURES / "format-1/points"
    point = np.array(output_of(tmp_path / "a.out", fixture).split(), float)
    np.testing.assert_allclose(point, np.load(fixture / "samples.npy")[0], atol=1e-4)


def test_the_installed_example_builds_with_a_plain_compiler(prefix, tmp_path):
    line = f"cc {prefix}/share/wgan_dist/examples/sample.c $(pkg-config --cflags --libs wgan)"
    output_of("sh", "-c", line, cwd=tmp_path, PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))
    assert (tmp_path / "a.out").exists()


@pytest.mark.parametrize("library, table", [("libwgan.so", "--dynamic"), ("libwgan.a", "-g")])
def test_the_library_exports_its_header_and_nothing_else(prefix, library, table):
    symbols = output_of("nm", table, "--defined-only", prefix / "lib" / library)
    header = (prefix / "include/wgan/wgan.h").read_text()
    exported = set(re.findall(r"^\w+ \w (\S+)$", symbols, re.MULTILINE))
    assert exported == set(re.findall(r"^WGAN_API .*?(wgan_\w+)\(", header, re.MULTILINE))
    assert "wgan_open" in exported


def test_the_man_page_has_every_option_of_every_command(prefix):
    page = (prefix / "share/man/man1/wgan_dist.1").read_text().replace("\\-", "-")
    commands = re.findall(r"^  (\w+)", run("--help").stdout, re.MULTILINE)
    entries = set(re.findall(r"^\.TP\n\\fB(?:-\w, )?(--[\w-]+)", page, re.MULTILINE))
    assert "sample" in commands
    for name in commands:
        assert f"\n.SH {name}\n" in page
        options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", run("help", name).stdout, re.MULTILINE)
        assert options and set(options) <= entries


def test_the_reference_is_current():
    written = (ROOT / "docs/options.md").read_text()
    assert written == run("help", "--markdown").stdout, "run: make docs/options.md"


def test_version_names_the_libraries():
    version = run("--version").stdout
    assert re.match(r"wgan_dist \d+\.\d+\.\d+\n", version)
    assert all(name in version for name in ("MPI", "OpenBLAS", "HDF5"))


def refusal_of_build(tmp_path, *settings):
    return make(f"BUILD={tmp_path}", tmp_path / "flags", *settings, fails=True)


@pytest.mark.parametrize(
    "header, expected",
    [("#error absent", "not found:\n  parallel HDF5"), ("", "HDF5 that was found is serial")],
)
def test_the_build_explains_a_wrong_hdf5(tmp_path, header, expected):
    (tmp_path / "hdf5/include").mkdir(parents=True)
    (tmp_path / "hdf5/include/hdf5.h").write_text(header + "\n")
    assert expected in refusal_of_build(tmp_path, f"HDF5_DIR={tmp_path / 'hdf5'}")


@pytest.mark.parametrize(
    "version, is_enough",
    [((1, 10, 6), False), ((1, 10, 7), True), ((1, 12, 0), False), ((1, 12, 1), True)],
)
def test_the_build_names_the_least_hdf5(tmp_path, version, is_enough):
    lines = ["#include_next <hdf5.h>"]
    for part, number in zip(("MAJOR", "MINOR", "RELEASE"), version, strict=True):
        lines += [f"#undef H5_VERS_{part}", f"#define H5_VERS_{part} {number}"]
    (tmp_path / "include").mkdir()
    (tmp_path / "include/hdf5.h").write_text("\n".join([*lines, ""]))
    settings = [f"BUILD={tmp_path}", f"LIBRARY_PREFIXES={tmp_path}"]
    said = make(*settings, tmp_path / "flags", fails=not is_enough)
    assert is_enough or "1.10.7 or later" in said


@pytest.mark.parametrize("cpu, choice", [("__x86_64__", "yes"), ("__aarch64__", "no")])
def test_onednn_is_chosen_only_on_x86(tmp_path, cpu, choice):
    macros = f"#define {cpu} 1\n#define DNNL_CPU_RUNTIME DNNL_RUNTIME_OMP"
    (tmp_path / "cc").write_text(f'#!/bin/sh\n[ "$1" = -show ] || echo "{macros}"\n')
    (tmp_path / "cc").chmod(0o755)
    line = ["env", "-u", "DNNL", "-u", "MAKEFLAGS", "make", "-s", "info", f"CC={tmp_path}/cc"]
    assert f"oneDNN: {choice}\n" in output_of(*line)


@pytest.mark.parametrize(
    "setting, expected",
    [
        ("CC=no-such-cc", "no compiler named no-such-cc"),
        ("CFLAGS=--no-such-flag", "no-such-flag"),
        ("LDFLAGS=-lno-such-library", "no-such-library"),
    ],
)
def test_the_build_honours_and_checks_its_settings(tmp_path, setting, expected):
    assert expected in refusal_of_build(tmp_path, setting)


@pytest.mark.parametrize("user, has_sudo", [(0, False), (1000, True), (1000, False)])
def test_missing_packages_are_installed_or_named(tmp_path, user, has_sudo):
    stand_ins = {
        "id": f"echo {user}",
        "dpkg": "echo arm64",
        "dpkg-query": '[ "$4" = libcsv-dev ] || echo installed',
        "apt-get": f'echo "$@" >>"{tmp_path}/calls"',
        "sudo": '[ "$1" = -n ] || exec "$@"' if has_sudo else "exit 1",
    }
    for name, script in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    may_install = user == 0 or has_sudo
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "WGAN_OWN_LIBRARIES": ""}
    said = output_of("scripts/install-packages", "build", fails=not may_install, **variables)
    if may_install:
        assert "libcsv-dev" in said
        assert (tmp_path / "calls").read_text().endswith("--no-install-recommends libcsv-dev\n")
    else:
        assert "apt-get install --no-install-recommends libcsv-dev\n" in said
        assert not (tmp_path / "calls").exists()
