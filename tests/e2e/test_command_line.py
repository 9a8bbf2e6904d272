"""Wrong commands, options and folders get one clear message."""

import os

import numpy as np
import pytest
from program import error_of, read_config, run


@pytest.mark.parametrize(
    "words, expected",
    [
        ("--bacth 5", "did you mean --batch?"),
        ("trian", "did you mean 'train'?"),
        ("--batch 0", "--batch must be between 1 and"),
        ("--batch 1.5", "--batch takes a whole number"),
        ("--lr nan", "--lr takes a number"),
        ("--lr -1", "--lr must be at least 0"),
        ("--loss wgan-pg", "choose from wgan, wgan-gp"),
        ("--steps", "--steps needs a value"),
        ("--time-limit soon", "--time-limit takes a time"),
        ("train extra", "unexpected 'extra'"),
        ("--arch dcgan", "flat vectors"),
        ("--loss wgan-gp --batch-norm both", "depend on the other samples"),
        ("--loss wgan-sn --batch-norm critic", "undoes the Lipschitz bound"),
        ("--norm-group 7", "must divide --batch"),
        ("bench mpl", "choose from table-gp, mlp"),
    ],
)
def test_wrong_command_line(tmp_path, monkeypatch, words, expected):
    monkeypatch.chdir(tmp_path)
    assert expected in error_of(*words.split(), status=2)


def test_an_error_is_printed_once_for_all_ranks(tmp_path):
    assert "--bacth" in error_of("--bacth", 5, ranks=3, status=2)
    (tmp_path / "file").touch()
    assert "cannot create the folder" in error_of("--out", tmp_path / "file/run", ranks=3)


def test_an_error_on_rank_0_alone_ends_all_ranks(tmp_path):
    (tmp_path / f"best.h5.{os.geteuid()}.partial").mkdir()  # so that it fails after the first step
    message = error_of("--out", tmp_path, "--steps", 1, "--width", 4, ranks=3)
    assert f"cannot write {tmp_path}/best.h5" in message


def test_a_config_file_as_people_write_it(tmp_path):
    data = tmp_path / "my #1 data.npy"
    np.save(data, np.random.default_rng(0).normal(size=(9, 3)))
    lines = [
        "[training]",
        "; tuned",
        "",
        "Critic_Steps=2  # fewer",
        "--loss = WGAN-GP",
        "width = 9",
    ]
    lines += [f'data = "{data}"', "batch = 1e2", "time-limit = 01:30:00"]
    (tmp_path / "mine.ini").write_text("\r\n".join(lines), encoding="utf-8-sig")
    run("--width", 7, "--config", tmp_path / "mine.ini", "--out", tmp_path / "run", "--steps", 0)
    expected = {"critic-steps": "2", "loss": "wgan-gp", "width": "7", "critic-width": "7"}
    expected |= {"batch": "100", "time-limit": "5400", "data": f'"{data}"'}
    assert expected.items() <= read_config(tmp_path / "run").items()


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_config_file_in_any_encoding_and_with_any_line_ends(tmp_path, encoding, mark):
    text = f"{mark}# mine\rwidth = 5\r\nsteps = 0 # none\r\rout = {tmp_path}/größe\nbatch = 3\r"
    (tmp_path / "mine.ini").write_bytes(text.encode(encoding))
    run("--config", tmp_path / "mine.ini", "--threads", 1)
    assert {"width": "5", "batch": "3"}.items() <= read_config(tmp_path / "größe").items()


def test_a_config_file_must_be_text(tmp_path):
    np.save(tmp_path / "x.npy", np.zeros(3))
    assert "not a text file" in error_of("--config", tmp_path / "x.npy", status=2)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_a_wrong_config_key_names_its_line(tmp_path, end):
    (tmp_path / "bad.ini").write_bytes(b"lr = 1e-4" + end + b"widht = 3" + end)
    message = error_of("--config", tmp_path / "bad.ini", status=2)
    assert "bad.ini, line 2" in message and "did you mean --width?" in message


def test_every_command_has_help():
    listed = [
        line.split()[0] for line in run("--help").stdout.splitlines() if line.startswith("  ")
    ]
    assert "train" in listed
    for name in listed:
        assert run(name, "--help").stdout.startswith(f"usage: wgan_dist {name} ")
