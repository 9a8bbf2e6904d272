"""Training, and what can be done with a trained model. Each function is one command."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import frames, program
from .arguments import Arguments, Data, StrPath, in_memory_if_needed

TYPES_FILE = "pandas-types.json"
READING_OPTIONS = ("--data=", "--header=", "--columns=", "--missing=", "--group=")
# What `eval` calls the options of training that name data.
TRAINING_FILES = {
    "data": "training_data",
    "condition": "training_condition",
    "weights": "training_weights",
}


class Model:
    """A run folder, which stands for its newest checkpoint, or one checkpoint file.

    Methods take the options of their commands as keyword arguments, with _ in place of -.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).expanduser().absolute()
        # Keeps the files of data that was given in memory, for evaluate() and report().
        self._training: Arguments | None = None
        info = self.info() if self.path.exists() else {}
        if "checkpoint" not in info:
            raise FileNotFoundError(f"{self.path} is neither a run folder nor a checkpoint")
        self._columns: list[frames.Json] = info["data"]["columns"]

    def __repr__(self) -> str:
        return f"wgan_dist.load({str(self.path)!r})"

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_training": None}  # a copy must not delete the original's files

    def info(self) -> dict[str, Any]:
        """The step, settings, networks and columns, as from `info --json`."""
        return program.ask(["info", str(self.path)])

    def sample(
        self, count: int | None = None, *, seed: int | None = None, ranks: int = 1, **options: Any
    ) -> pd.DataFrame | NDArray[Any]:
        """A DataFrame or an array, as the data was. Without a seed, each call gives new samples.

        Options include `where="age>40"`, `offset`, `latent`, and `label`: a class or number, a
        list of the values of one condition, or an array or DataFrame with a row for each sample.
        """
        with Arguments() as arguments:
            arguments.add(count=count, seed=seed, **options)
            return self._draw(arguments, ranks)

    def sample_with_conditions(
        self, count: int | None = None, *, seed: int | None = None, ranks: int = 1, **options: Any
    ) -> tuple[NDArray[Any], pd.DataFrame | NDArray[Any]]:
        """Samples of a conditional model of arrays, and the condition that each was made for."""
        condition = self.info()["data"]["condition"]
        if self._columns or not condition["names"]:
            raise ValueError("this is for conditional arrays; a table holds its own conditions")
        with Arguments() as arguments:
            arguments.add(count=count, seed=seed, **options)
            samples = self._draw(arguments, ranks)
            (path,) = arguments.folder.glob("samples.labels.*")
            if path.suffix == ".npy":
                return samples, np.load(path)
            return samples, frames.read_conditions(path, condition)

    def score(self, data: Data, *, ranks: int = 1, **options: Any) -> NDArray[np.float32]:
        """The critic's value for each sample, in order. Higher is more like the training data."""
        with self._arguments_for(data, options) as arguments:
            output = arguments.folder / "scores.npy"
            self._run("score", arguments, output, ranks)
            scores: NDArray[np.float32] = np.load(output)
            if arguments.rows_read is None:
                return scores
            in_place = np.full(len(arguments.rows_read), np.nan, dtype=np.float32)
            in_place[arguments.rows_read] = scores
            return in_place

    def evaluate(
        self, held_out: Data | None = None, *, ranks: int = 1, **options: Any
    ) -> dict[str, Any]:
        """The verdict and its figures, as from `eval --json`.

        `held_out` are real samples that training did not see. Without them, the run's `holdout`
        share is used. A loaded model that was trained on data in memory needs that data again,
        as `training_data`, to be checked for copies.
        """
        with self._arguments_for(held_out, self._training_files() | options) as arguments:
            words = ["eval", str(self.path), *arguments.words()]
            return program.ask(words, program.local_launcher(ranks))

    def report(
        self, out: StrPath, held_out: Data | None = None, *, ranks: int = 1, **options: Any
    ) -> Path:
        """Writes the evaluation and the training curves as one web page, and gives its path."""
        page = Path(out).expanduser().absolute()
        with self._arguments_for(held_out, self._training_files() | options) as arguments:
            self._run("report", arguments, page, ranks)
        return page

    def export(self, out: StrPath) -> Path:
        """Writes the generator of a model of arrays as an ONNX file, and gives its path."""
        path = Path(out).expanduser().absolute()
        program.run(["export", str(self.path), "-o", str(path)])
        return path

    def _run(self, command: str, arguments: Arguments, output: Path, ranks: int) -> None:
        words = [command, str(self.path), *arguments.words(), "-o", str(output)]
        program.run(words, program.local_launcher(ranks))

    def _arguments_for(self, data: Data | None, options: Mapping[str, Any]) -> Arguments:
        arguments = Arguments(self._columns)
        add_data(arguments, None if data is None else in_memory_if_needed(data), options)
        return arguments

    def _training_files(self) -> dict[str, Any]:
        files = self._training.files if self._training else {}
        return {TRAINING_FILES[name]: files[name] for name in files if name in TRAINING_FILES}

    def _types_path(self) -> Path:
        return (self.path if self.path.is_dir() else self.path.parent) / TYPES_FILE

    def _saved_types(self) -> frames.Json | None:
        if not self._types_path().exists():
            return None
        description: frames.Json = json.loads(self._types_path().read_text())
        names = [column["name"] for column in description["columns"]]
        return description if names == [column["name"] for column in self._columns] else None

    def _save_types(self, frame: pd.DataFrame) -> None:
        draft = self._types_path().with_suffix(".draft")
        draft.write_text(json.dumps(frames.describe(frame, self._columns), indent=1))
        draft.replace(self._types_path())

    def _draw(self, arguments: Arguments, ranks: int) -> Any:
        description = self._saved_types() if self._columns else None
        output = arguments.folder / ("samples.csv" if description else "samples.npy")
        self._run("sample", arguments, output, ranks)
        if description:
            return frames.read(output, description, self._columns)
        samples = np.load(output)
        return frames.from_numbers(samples, self._columns) if self._columns else samples


def add_data(arguments: Arguments, data: Any, options: Mapping[str, Any]) -> None:
    """Adds samples, and the options that go with them."""
    options = dict(options)
    for name in ("condition", "weights"):
        # A list names a table's columns. An array has none, so there it holds the values.
        if isinstance(data, np.ndarray) and isinstance(options.get(name), list):
            options[name] = np.asarray(options[name])
    if isinstance(data, pd.DataFrame):
        options["header"] = "yes"
    arguments.add(data=data, **options)


def declare_categories(arguments: Arguments, frame: pd.DataFrame) -> None:
    """Has categories that look like numbers or dates learned as categories all the same.

    The others are left undeclared, since a declared column is not checked for personal data.
    """
    names = frames.categorical_names(frame)
    if not names:
        return
    reading = [word for word in arguments.words() if word.startswith(READING_OPTIONS)]
    columns = program.ask(["info", *reading])["columns"]
    declared = [
        f"{column['name']}=category"
        for column in columns
        if column["name"] in names and column["kind"] not in ("category", *frames.NOT_LEARNED)
    ]
    own = [arguments.options["columns"]] if "columns" in arguments.options else []
    if declared:
        arguments.add(columns=declared + own)  # the later choice for a column stands


def train(
    data: Data,
    out: StrPath,
    *,
    ranks: int = 1,
    launcher: Sequence[str] | None = None,
    progress: bool = True,
    **options: Any,
) -> Model:
    """Trains a model in the folder `out`, or continues the run that is there.

    `data` is a DataFrame, an array, or a path. `ranks` are started on this machine; for other
    machines give a `launcher`, such as ["srun", "-n", "64"]. `options` are those of the command
    line, such as steps=500, condition="species" or columns={"zip": "category"}.

    Ctrl-C writes a checkpoint and then raises KeyboardInterrupt. The same call continues.
    """
    if isinstance(launcher, str) or (launcher is not None and ranks != 1):
        raise ValueError("give either ranks, or a launcher as a list of words that starts them")
    folder = os.path.abspath(os.path.expanduser(out))
    data = in_memory_if_needed(data)
    arguments = Arguments()
    add_data(arguments, data, options)
    if isinstance(data, pd.DataFrame):
        declare_categories(arguments, data)
    words = ["train", f"--out={folder}", *arguments.words()]
    job = program.Job(words, launcher or program.local_launcher(ranks), shows=progress)
    try:
        job.run()
    finally:
        # Only a job that names its last checkpoint has surely accepted this data as the run's.
        has_saved = any(line.startswith("checkpoint ") for line in job.lines)
        if has_saved and isinstance(data, pd.DataFrame):
            Model(folder)._save_types(data)
    model = Model(folder)
    model._training = arguments
    return model


def load(path: StrPath) -> Model:
    """The model in a run folder or a checkpoint, whether Python or the command line made it."""
    return Model(path)
