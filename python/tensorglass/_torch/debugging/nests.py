"""Finds and replaces the tensors within a call's arguments and results."""

from __future__ import annotations

import copy
import dataclasses
from collections import UserDict
from collections.abc import Callable
from typing import Any

from torch import Tensor
from torch.distributions import Distribution

# Also ends the search in a container that holds itself.
_DEEPEST = 8
_PLAIN = frozenset({int, float, bool, str, slice, type(None)})


def tensors_in(value: Any, depth: int = 0) -> list[Tensor]:
    if isinstance(value, Tensor):
        return [value]
    if type(value) in _PLAIN or depth == _DEEPEST:
        return []
    children = value if isinstance(value, (list, tuple)) else _members(value).values()
    found = []
    for child in children:
        if type(child) is Tensor:
            found.append(child)
        elif type(child) not in _PLAIN:
            found += tensors_in(child, depth + 1)
    return found


def replace(value: Any, kinds: Any, change: Callable[[Any], Any], depth: int = 0) -> Any:
    """Lists and dicts are always copied, as their owner may go on to change them."""
    if isinstance(value, kinds):
        return change(value)
    if type(value) in _PLAIN or depth == _DEEPEST:
        return value
    if isinstance(value, (list, tuple)):
        items = [replace(item, kinds, change, depth + 1) for item in value]
        if type(value) is tuple:
            return tuple(items)
        if isinstance(value, tuple) and all(new is old for new, old in zip(items, value)):
            return value
        return getattr(value, "_make", type(value))(items)
    members = _members(value)
    changed = {
        key: member if type(member) in _PLAIN else replace(member, kinds, change, depth + 1)
        for key, member in members.items()
    }
    if type(value) is dict:
        return changed
    if all(changed[key] is member for key, member in members.items()):
        return value
    twin = copy.copy(value)
    for key, member in changed.items():
        if isinstance(value, (dict, UserDict)):
            twin[key] = member
        else:
            object.__setattr__(twin, key, member)
    return twin


def _members(value: Any) -> Any:
    if isinstance(value, (dict, UserDict)):
        return value
    if isinstance(value, Distribution):
        return vars(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    return {}
