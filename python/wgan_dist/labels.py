"""A pandas Index as JSON: the labels of a frame's columns, or the categories of one."""

from typing import Any

import pandas as pd

from . import cells


def plain(label: Any) -> Any:
    if hasattr(label, "item"):  # a NumPy number
        label = label.item()
    return label if isinstance(label, str | int | float | None) else str(label)


def to_json(labels: pd.Index) -> dict[str, Any]:
    if isinstance(labels, pd.MultiIndex):
        return {"levels": [to_json(labels.get_level_values(i)) for i in range(labels.nlevels)]}
    if isinstance(labels, pd.IntervalIndex):  # as pd.cut makes them
        sides = {"left": to_json(labels.left), "right": to_json(labels.right)}
        return sides | {"closed": labels.closed}
    column = pd.Series(labels)
    if isinstance(labels, pd.CategoricalIndex) or labels.inferred_type.startswith("mixed"):
        return {"values": [plain(label) for label in labels], "name": plain(labels.name)}
    texts = list(cells.spell(column))
    return {"texts": texts, "type": cells.type_of(column), "name": plain(labels.name)}


def from_json(saved: dict[str, Any]) -> pd.Index:
    if "levels" in saved:
        return pd.MultiIndex.from_arrays([from_json(level) for level in saved["levels"]])
    if "closed" in saved:
        left, right = from_json(saved["left"]), from_json(saved["right"])
        return pd.IntervalIndex.from_arrays(left, right, saved["closed"])
    if "values" in saved:
        return pd.Index(saved["values"], dtype=object, name=saved["name"])
    texts = pd.Series(saved["texts"], dtype=object)
    if saved["type"]["family"] != "text":
        texts = texts.where(texts != "")
    values = cells.read(texts, saved["type"])
    return pd.Index(values, dtype=values.dtype).rename(saved["name"])
