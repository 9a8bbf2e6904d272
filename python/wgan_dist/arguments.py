"""Turns keyword arguments into the program's options, and data in memory into files for them."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import frames

StrPath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = pd.DataFrame | ArrayLike | StrPath

READERS = {
    ".parquet": pd.read_parquet,
    ".pq": pd.read_parquet,
    ".feather": pd.read_feather,
    ".xlsx": pd.read_excel,
    ".xls": pd.read_excel,
    ".ods": pd.read_excel,
}
# Options whose tuples are sizes, such as 128x96. Other lists are joined by commas.
SIZES = ("image_size", "shape", "size", "crop")
ALWAYS_DATA = ("data", "training_data", "generated", "latent")


def in_memory_if_needed(data: Any) -> Any:
    """A DataFrame, an array, or a path that the program can read by itself."""
    if isinstance(data, str | os.PathLike):
        path = os.path.expanduser(data)
        reader = READERS.get(Path(path).suffix.lower())
        return reader(path) if reader else path
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series | pd.Index | pd.Categorical):
        return pd.Series(data).to_frame()
    if isinstance(data, np.ma.MaskedArray) and data.mask.any():  # np.asarray would unmask it
        return np.ma.filled(data.astype(np.result_type(data.dtype, np.float32)), np.nan)
    if hasattr(data, "to_pandas") and hasattr(data, "schema"):  # a table of Polars or Arrow
        return data.to_pandas()
    array = np.asarray(data)
    if array.ndim == 0:
        raise TypeError(f"data is a DataFrame, an array or a path, not a {type(data).__name__}")
    is_numbers = array.dtype.kind in "biufc"
    return array if is_numbers else pd.DataFrame(array).infer_objects()


class Arguments:
    """The options of one command. Its files last until it is closed or no longer referred to."""

    def __init__(self, known: Sequence[frames.Json] = ()) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="wgan_dist-")
        self.folder = Path(self._scratch.name)
        self.options: dict[str, str] = {}
        self.files: dict[str, str] = {}  # those of the options that were written here
        self.rows_read: NDArray[np.bool_] | None = None  # of a DataFrame given as `data`
        self._known = known

    def __enter__(self) -> "Arguments":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._scratch.cleanup()

    def words(self) -> list[str]:
        return [f"--{name.replace('_', '-')}={text}" for name, text in self.options.items()]

    def add(self, **options: Any) -> None:
        """An option that is None is left to the program."""
        for name, value in options.items():
            if value is not None:
                self.options[name] = self._spell(name, value)

    def _spell(self, name: str, value: Any) -> str:
        is_latent_size = name == "latent" and isinstance(value, int | np.integer)
        if name in ALWAYS_DATA and not is_latent_size:
            return self._store(name, value)
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if isinstance(value, Mapping):
            return ",".join(f"{frames.name_of(key)}={item}" for key, item in value.items())
        if isinstance(value, list | tuple):
            return ("x" if name in SIZES else ",").join(str(item) for item in value)
        if isinstance(value, os.PathLike) or np.ndim(value) > 0:
            return self._store(name, value)
        return str(value)

    def _store(self, name: str, data: Any) -> str:
        data = in_memory_if_needed(data)
        if isinstance(data, str):
            return data
        if isinstance(data, pd.DataFrame):
            path = self.folder / f"{name}.csv"
            frame = data if name in ALWAYS_DATA else as_labels(data)
            rows_read = frames.write(path, frame, self._known)
            if name == "data":
                self.rows_read = rows_read
        else:
            path = self.folder / f"{name}.npy"
            np.save(path, data)
        self.files[name] = str(path)
        return str(path)


def as_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """Labels or weights without their index, and with a header that cannot be taken for a row."""
    names = [name if isinstance(name, str) else f"label {name}" for name in frame.columns]
    return frame.reset_index(drop=True).set_axis(names, axis="columns")
