"""Between the values of a pandas column and the text of a table's cells.

A missing value is the empty text. What the values mean is left to the program.
"""

import datetime
import decimal
from collections.abc import Callable
from typing import Any, TypedDict

import numpy as np
import pandas as pd

# A column's family says how it is spelled. Its dtype may be any that holds such values.
FAMILY_OF_KIND = {
    "b": "boolean",
    "i": "integer",
    "u": "integer",
    "f": "real",
    "M": "datetime",
    "m": "timedelta",
}
FAMILY_OF_OBJECTS = {
    "boolean": "boolean",
    "integer": "integer",
    "floating": "real",
    "mixed-integer-float": "real",
    "decimal": "decimal",
    "date": "date",
    "time": "time",
    "datetime": "datetime",
    "timedelta": "timedelta",
}
MILLISECOND = pd.Timedelta(milliseconds=1)


class CellType(TypedDict):
    """What it takes to get a column's values back from their text. It is saved as JSON."""

    family: str
    dtype: str
    zone: str | None
    holds_local_days: bool


def family_of(column: pd.Series) -> str:
    if isinstance(column.dtype, pd.PeriodDtype):
        return "period"
    if column.dtype.type is datetime.date:  # Arrow's dates have the kind of datetimes
        return "date"
    if column.dtype.kind in FAMILY_OF_KIND:
        return FAMILY_OF_KIND[column.dtype.kind]
    objects = column.dropna().astype(object)
    family = FAMILY_OF_OBJECTS.get(pd.api.types.infer_dtype(objects))
    if family:
        return family
    for value in objects:
        if not isinstance(value, str | int | float):
            raise TypeError(
                f"column {column.name!r} holds values of type {type(value).__name__}; "
                "drop it, or turn it into text or numbers"
            )
    return "text"


def as_moments(column: pd.Series) -> pd.Series:
    """A column of the family datetime, with a dtype of pandas' own."""
    if isinstance(column.dtype, pd.DatetimeTZDtype) or column.dtype == "datetime64[ns]":
        return column
    objects = column.astype(object)
    zones = {value.tzinfo for value in objects.dropna()}
    return pd.to_datetime(objects, utc=len(zones) > 1)


def holds_local_days(moments: pd.Series) -> bool:
    """Midnights in a zone are dates. In UTC they would be hours that move with summer time."""
    local = moments.dropna().dt.tz_localize(None)
    return bool((local == local.dt.normalize()).all())


def zone_name(moments: pd.Series) -> str | None:
    zone = moments.dt.tz
    if zone is None:
        return None
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    return name or str(datetime.timezone(zone.utcoffset(None) or datetime.timedelta()))


def dtype_name(dtype: Any, zone: str | None) -> str:
    """A name from which pandas makes the dtype again. Some dtypes print as no such name."""
    if isinstance(dtype, pd.DatetimeTZDtype):
        return f"datetime64[{dtype.unit}, {zone}]"
    if isinstance(dtype, pd.SparseDtype):
        return str(dtype.subtype)
    if str(dtype) == "string[pyarrow]":  # pandas would read this as its own StringDtype
        return "utf8[pyarrow]"
    try:
        pd.api.types.pandas_dtype(str(dtype))
    except (TypeError, NotImplementedError):  # such as Arrow's decimals
        return "object"
    return str(dtype)


def type_of(column: pd.Series) -> CellType:
    family = family_of(column)
    zone = zone_name(as_moments(column)) if family == "datetime" else None
    dtype = dtype_name(column.dtype, zone)
    is_days = zone is not None and holds_local_days(as_moments(column))
    return {"family": family, "dtype": dtype, "zone": zone, "holds_local_days": is_days}


def spell_moments(column: pd.Series) -> pd.Series:
    moments = as_moments(column)
    if moments.dt.tz is not None:
        is_days = holds_local_days(moments)
        moments = moments.dt.tz_localize(None) if is_days else moments.dt.tz_convert(None)
    return moments.astype(str)


def spell_clock(milliseconds: int) -> str:
    minutes, rest = divmod(abs(milliseconds), 60_000)
    sign = "-" if milliseconds < 0 else ""
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"


def spell_durations(column: pd.Series, kind: str | None) -> pd.Series:
    """The program keeps times to a millisecond, so finer ones go as numbers of seconds."""
    milliseconds = pd.to_timedelta(column.astype(object)) / MILLISECOND
    is_clock = kind == "time" if kind else (milliseconds % 1 == 0).all()
    if is_clock:
        return milliseconds.map(lambda value: spell_clock(round(value)))
    return (milliseconds / 1000).round(9).astype(str)


def spell(column: pd.Series, kind: str | None = None) -> pd.Series:
    """The column's cells. `kind` is how a trained model reads the column, if there is one."""
    column = column.reset_index(drop=True)
    if isinstance(column.dtype, pd.CategoricalDtype):
        texts = np.array([*spell_categories(column.cat.categories), ""], dtype=object)
        return pd.Series(texts[column.cat.codes.to_numpy()], dtype=object)  # missing is code -1
    present, family = column.dropna(), family_of(column)
    if present.empty:
        texts = present
    elif family == "datetime":
        texts = spell_moments(present)
    elif family == "period":
        texts = present.dt.start_time.astype(str)
    elif family == "timedelta":
        texts = spell_durations(present, kind)
    elif family == "real":  # NumPy spells a float32 without the digits that widening would add
        texts = pd.Series(np.asarray(present).astype(str), present.index)
    else:
        texts = present.astype(object).map(str)
    return pd.Series(texts, dtype=object).reindex(column.index, fill_value="")


def spell_categories(categories: pd.Index) -> list[str]:
    return [str(category) for category in categories]


def read_clock(text: str) -> pd.Timedelta:
    if ":" not in text:
        return pd.Timedelta(round(float(text) * 1e9), "ns")
    hours, minutes, seconds = text.lstrip("-").split(":")
    size = round(1000 * (3600 * int(hours) + 60 * int(minutes) + float(seconds))) * MILLISECOND
    return -size if text.startswith("-") else size


READERS: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: text == "True",
    "integer": lambda text: int(decimal.Decimal(text)),
    "real": float,
    "decimal": decimal.Decimal,
    "date": lambda text: datetime.datetime.fromisoformat(text).date(),
    "time": datetime.time.fromisoformat,
    "timedelta": read_clock,
    "text": str,
}


def read_moments(texts: pd.Series, cell_type: CellType) -> pd.Series:
    moments = pd.Series(texts.to_numpy().astype("datetime64[us]"), texts.index)
    zone = cell_type["zone"]
    if cell_type["family"] == "period":
        return moments.dt.to_period(pd.api.types.pandas_dtype(cell_type["dtype"]).freq)
    if zone is None:
        return moments
    if not cell_type["holds_local_days"]:
        return moments.dt.tz_localize("UTC").dt.tz_convert(zone)
    # Some zones have changed their clocks at midnight.
    is_summer = np.ones(len(moments), dtype=bool)
    return moments.dt.tz_localize(zone, ambiguous=is_summer, nonexistent="shift_forward")


def dtype_for(values: pd.Series, cell_type: CellType, has_gaps: bool) -> Any:
    """The column's own dtype, unless that cannot hold the values."""
    dtype = pd.api.types.pandas_dtype(cell_type["dtype"])
    is_numpy = isinstance(dtype, np.dtype)
    if is_numpy and dtype.kind == "U":  # pandas 3 saved its type "str", and an older one reads it
        return object
    if is_numpy and dtype.kind == "b" and has_gaps:
        return "boolean"
    if dtype.kind in "iu":
        own = np.dtype(getattr(dtype, "numpy_dtype", dtype))
        if len(values) and values.max() > np.iinfo(own).max:  # rows are numbered past it
            return "Int64" if has_gaps or not is_numpy else "int64"
        if is_numpy and has_gaps:
            return "Int64"
    return dtype


def read(texts: pd.Series, cell_type: CellType) -> pd.Series:
    """The values of cells, of which the missing ones are NaN or None."""
    present = texts.dropna().astype(object)
    if cell_type["family"] in ("datetime", "period"):
        values = read_moments(present, cell_type)
    else:
        reader = READERS[cell_type["family"]]
        values = pd.Series([reader(text) for text in present], present.index, dtype=object)
    dtype = dtype_for(values, cell_type, has_gaps=len(present) < len(texts))
    return values.astype(dtype).reindex(texts.index)
