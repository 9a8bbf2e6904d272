"""Between DataFrames and the tables that the program reads and writes.

`known` is always the list of columns that `info --json` gives for a model.
"""

import csv
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import cells, labels

Json = dict[str, Any]
NOT_LEARNED = ("identifier", "text")
FAMILIES_THAT_HOLD_A_ROW_NUMBER = ("integer", "real", "decimal", "text")


def as_read(text: str) -> str:
    """A name or a category as the program keeps it."""
    return unicodedata.normalize("NFC", text.strip(" \t"))


def name_of(label: Any) -> str:
    parts = label if isinstance(label, tuple) else [label]
    return as_read(" ".join(str(part) for part in parts))


def named_levels(frame: pd.DataFrame) -> list[int]:
    """An index with a name is data. One without only tells the rows apart."""
    return [i for i, name in enumerate(frame.index.names) if name is not None]


def columns_of(frame: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    for level in named_levels(frame):
        yield name_of(frame.index.names[level]), pd.Series(frame.index.get_level_values(level))
    for place, label in enumerate(frame.columns):
        yield name_of(label), frame.iloc[:, place]


def write(path: Path, frame: pd.DataFrame, known: Sequence[Json] = ()) -> NDArray[np.bool_]:
    """Writes a CSV file, and gives the rows that the program will not pass over as blank."""
    if frame.empty:
        raise ValueError(f"the DataFrame is empty: its shape is {frame.shape}")
    kinds = {column["name"]: column["kind"] for column in known}
    names, texts = [], []
    for name, column in columns_of(frame):
        names.append(name)
        texts.append(cells.spell(column, kinds.get(name)))
    with path.open("w", encoding="utf-8", newline="") as file:
        # Quotes leave no doubt about the separator.
        writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerow(names)
        writer.writerows(zip(*texts, strict=True))
    is_read = np.full(len(frame), len(texts) == 1)  # a lone "" is a missing value
    for column in texts:
        if not is_read.all():
            is_read |= (column.str.strip(" \t") != "").to_numpy()
    return is_read


def categorical_names(frame: pd.DataFrame) -> set[str]:
    columns = columns_of(frame)
    return {name for name, column in columns if isinstance(column.dtype, pd.CategoricalDtype)}


def describe_column(column: pd.Series, known: Json) -> Json:
    # The program takes NA or None for a missing value. Where the frame had none, it was a value.
    stands_for = known["missing_text"]
    if stands_for is not None and column.isna().any():
        stands_for = None
    if stands_for == "" and not (cells.spell(column) == "").any():
        stands_for = None
    described = {"name": known["name"], "missing_stands_for": stands_for}
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return described | {"type": cells.type_of(column)}

    categories = column.cat.categories
    if known["withheld"] or known["kind"] != "category":
        # The run's folder must not tell what its checkpoints withhold.
        texts = [as_read(text) for text in cells.spell_categories(categories)]
        kept = {*known["categories"], stands_for}
        categories = categories[[text in kept for text in texts]] if texts else categories
    return described | {
        "categories": labels.to_json(categories),
        "texts": [as_read(text) for text in cells.spell_categories(categories)],
        "ordered": bool(column.cat.ordered),
    }


def describe(frame: pd.DataFrame, known: Sequence[Json]) -> Json:
    """The labels and types of the columns that samples have, which lack those that were dropped."""
    levels = named_levels(frame)
    names, columns = zip(*columns_of(frame), strict=True)
    # A continued run accepts names in another letter case.
    unused: list[str | None] = [name.casefold() for name in names]
    described, index_names, kept = [], [], []
    for wanted in known:
        is_exact = wanted["name"] in names and unused[names.index(wanted["name"])] is not None
        place = names.index(wanted["name"]) if is_exact else unused.index(wanted["name"].casefold())
        unused[place] = None
        is_index = place < len(levels)
        described.append(describe_column(columns[place], wanted) | {"is_index": is_index})
        if is_index:
            index_names.append(labels.plain(frame.index.names[levels[place]]))
        else:
            kept.append(place - len(levels))
    return {
        "columns": described,
        "labels": labels.to_json(frame.columns[kept]),
        "index_names": index_names,
    }


def read_categorical(texts: pd.Series, described: Json, known: Json) -> pd.Series:
    if known["kind"] != "category":  # numbered rows, or numbers that `columns` asked for
        return pd.to_numeric(texts, errors="coerce").astype("category")
    codes = texts.map({text: code for code, text in enumerate(described["texts"])})
    dtype = pd.CategoricalDtype(labels.from_json(described["categories"]), described["ordered"])
    return pd.Series(pd.Categorical.from_codes(codes.fillna(-1).astype(int), dtype=dtype))


def read_texts(path: Path, width: int) -> pd.DataFrame:
    """The cells of a written table, under the numbers of their columns."""
    options = {"dtype": object, "na_filter": False, "skip_blank_lines": False}
    return pd.read_csv(path, header=0, names=range(width), **options)


def without_guards(texts: pd.Series, categories: Sequence[str]) -> pd.Series:
    """The program puts an apostrophe before a category that a spreadsheet would run."""
    guarded = {f"'{text}": text for text in categories if f"'{text}" not in categories}
    return texts.where(~texts.isin(guarded), texts.map(guarded)) if guarded else texts


def read_conditions(path: Path, condition: Json) -> pd.DataFrame:
    """The file beside samples of arrays: a named class, and then any numbers."""
    table = read_texts(path, len(condition["names"]))
    table = table.astype(dict.fromkeys(table.columns[1:], float))
    table[0] = without_guards(table[0], condition["classes"])
    return table.set_axis(condition["names"], axis="columns")


def read_column(texts: pd.Series, described: Json, known: Json) -> pd.Series:
    texts = without_guards(texts, known["categories"])
    is_missing = texts.isin(["", known["missing_text"]])
    texts = texts.where(~is_missing, described["missing_stands_for"])
    if "categories" in described:
        return read_categorical(texts, described, known)
    family = described["type"]["family"]
    if known["kind"] in NOT_LEARNED and family not in FAMILIES_THAT_HOLD_A_ROW_NUMBER:
        texts = pd.Series(None, texts.index, dtype=object)
    return cells.read(texts, described["type"])


def read(path: Path, description: Json, known: Sequence[Json]) -> pd.DataFrame:
    """Samples in a CSV file, as a frame like the one that `description` was made from."""
    table = read_texts(path, len(known))
    levels: list[pd.Series] = []
    columns: list[pd.Series] = []
    for place, described in enumerate(description["columns"]):
        column = read_column(table[place], described, known[place])
        (levels if described["is_index"] else columns).append(column)
    frame = pd.DataFrame(dict(enumerate(columns)), index=table.index)
    frame.columns = labels.from_json(description["labels"])
    if levels:
        frame = frame.set_index(levels).rename_axis(index=description["index_names"])
    return frame


def column_from_numbers(values: NDArray[np.float64], known: Json) -> pd.Series:
    numbers = pd.Series(values)
    if known["kind"] == "category":
        is_boolean = {text.lower() for text in known["categories"]} == {"false", "true"}
        texts = numbers.map(dict(enumerate(known["categories"])))
        if not is_boolean:
            return texts
        flags = texts.str.lower().map({"false": False, "true": True})
        return flags.astype("boolean" if known["missing_share"] else bool)
    if known["kind"] in ("date", "time"):
        milliseconds = (1000 * numbers).round().to_numpy().astype("timedelta64[ms]")
        is_date = known["kind"] == "date"
        return pd.Series(np.datetime64(0, "ms") + milliseconds if is_date else milliseconds)
    if known["kind"] in ("integer", "identifier") and not (numbers.abs() >= 2.0**63).any():
        return numbers.astype("Int64" if known["missing_share"] else "int64")
    return numbers


def from_numbers(rows: NDArray[np.float64], known: Sequence[Json]) -> pd.DataFrame:
    """Samples of a model that was trained on a file, with a dtype for each kind of column."""
    columns = {i: column_from_numbers(rows[:, i], column) for i, column in enumerate(known)}
    return pd.DataFrame(columns).set_axis([column["name"] for column in known], axis="columns")
