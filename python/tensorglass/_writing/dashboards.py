"""Brings the loosely typed arguments of PyTorch's calls into the forms that C++ takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Union

import numpy as np

from tensorglass._arrays import Array, to_number, to_real_array
from tensorglass._writing.arguments import blaming, to_count, to_mapping, to_text

Choice = Union[bool, float, str]


def to_scalars(scalars: Mapping[Any, Any], prefix: str = "") -> list[tuple[str, float]]:
    pairs = []
    for key, value in scalars.items():
        if type(value) is float and type(key) is str and (tag := prefix + key).isascii():
            pairs.append((tag, value))
        elif isinstance(value, Mapping):
            pairs += to_scalars(value, f"{prefix}{key}/")
        else:
            tag = f"{prefix}{key}" if prefix else key
            with blaming(tag):
                pairs.append((tag, to_number(value)))
    return pairs


def tensorflow_edges() -> list[float]:
    positive = [1e-12]
    while positive[-1] * 1.1 < 1e20:
        positive.append(positive[-1] * 1.1)
    return [*(-edge for edge in reversed(positive)), 0, *positive]


def histogram_edges(values: Array, bins: Any) -> list[float]:
    """`bins` is as for numpy.histogram. Empty for TensorFlow's edges, which C++ knows."""
    if isinstance(bins, str):
        if bins == "tensorflow":
            return []
    elif (given := to_real_array(bins)).ndim > 0:
        if given.size < 2:
            raise ValueError("bins needs at least two edges")
        return [float(edge) for edge in given.ravel()]
    else:
        bins = to_count(given, "bins")
    finite = values[np.isfinite(values)].astype(np.float64)
    return [float(edge) for edge in np.histogram_bin_edges(finite, bins)]


def to_hyperparameters(
    values: Mapping[str, Any], domains: Mapping[str, Sequence[Any]]
) -> list[tuple[str, Choice, list[Choice]]]:
    for name, domain in domains.items():
        with blaming(name):
            if name not in values:
                raise ValueError("it is in hparam_domain_discrete but not in hparam_dict")
            if not isinstance(domain, (list, tuple)):
                raise TypeError("its entry in hparam_domain_discrete must be a list")
    rows = []
    for name, value in values.items():
        if value is not None:
            with blaming(name):
                choices = [_to_choice(choice) for choice in domains.get(name, ())]
                rows.append((name, _to_choice(value), choices))
    return rows


def _to_choice(value: Any) -> Choice:
    if isinstance(value, str):
        return to_text(value, "the value")
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    try:
        return to_number(value)
    except (TypeError, ValueError):
        raise ValueError(
            f"a hyperparameter is a number, a bool or a str, not a {type(value).__name__}; "
            "pass str(value)"
        ) from None


def to_charts(layout: Any) -> list[tuple[str, str, list[str], bool]]:
    """From {category: {title: ["Multiline" or "Margin", tags]}}."""
    with blaming("layout"):
        entries = [
            (to_text(category, "a category"), title, chart)
            for category, charts in to_mapping(layout, "the layout").items()
            for title, chart in to_mapping(charts, "each category").items()
        ]
    rows = []
    for category, title, chart in entries:
        with blaming(title):
            if not isinstance(chart, (list, tuple)) or len(chart) != 2 or isinstance(chart[1], str):
                raise ValueError('a chart is ["Multiline", [tag, ...]] or ["Margin", [tag, ...]]')
            tags = [to_text(tag, "each tag") for tag in chart[1]]
            rows.append((category, title, tags, chart[0] == "Margin"))
    return rows
