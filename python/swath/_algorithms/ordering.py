"""`key=`, `order=`, `less=` and `descending=`, as the parts of the core's sw_order."""

import functools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from swath._lowering.lazy import Members
from swath._operators.bindings import Bound, binding_for, map_binding
from swath._operators.kinds import OperatorLike
from swath._types.dtypes import DType, is_record
from swath._types.flags import as_flag

Descending: TypeAlias = bool | np.bool_ | Sequence[bool] | np.ndarray[Any, Any]
FieldNames: TypeAlias = str | Sequence[str]
KeyLike: TypeAlias = FieldNames | OperatorLike


@functools.lru_cache(maxsize=256)
def _field_reader(names: tuple[str, ...]) -> Any:
    """The names are the function's constants; its source holds only placeholders for them."""
    reads = ", ".join(f"item['{index}']" for index in range(len(names)))
    reader = eval(f"lambda item: ({reads})", {})
    code = reader.__code__
    constants = tuple(names[int(c)] if isinstance(c, str) else c for c in code.co_consts)
    reader.__code__ = code.replace(co_consts=constants, co_name="key")
    return reader


def key_function(key: Any) -> Any:
    """The operator for a `key=`: a field name, a list of them, or an operator."""
    if not isinstance(key, str | list | tuple):
        return key
    names = (key,) if isinstance(key, str) else tuple(key)
    if not names or not all(isinstance(name, str) for name in names):
        raise TypeError(f"argument 'key': expected field names or a function, got {key!r}")
    return _field_reader(names)


def _field_names(argument: str, names: Any, item: DType) -> tuple[str, ...]:
    listed = tuple(names) if isinstance(names, list | tuple) else (names,)
    if not listed or not all(isinstance(name, str) for name in listed):
        raise TypeError(f"argument '{argument}': expected a field name or a list, got {names!r}")
    if not is_record(item):
        raise ValueError(f"argument '{argument}' names fields, but the items are {item}")
    for name in listed:
        if name not in (item.names or ()):
            raise ValueError(f"argument '{argument}': {name!r} is not among {item.names}")
    if len(set(listed)) < len(listed):
        raise ValueError(f"argument '{argument}' has a field twice: {names!r}")
    return listed


def bound_key(item: DType, key: Any, order: Any = None) -> tuple[Bound | None, DType]:
    """The operator that gives an item's key, or None if the item is the key; and the key's type."""
    if order is not None:
        if key is not None:
            raise TypeError("pass 'key' or 'order', not both")
        first = _field_names("order", order, item)
        key = (*first, *(name for name in item.names or () if name not in first))
    elif isinstance(key, str | list | tuple):
        key = _field_names("key", key, item)
    if key is None:
        return None, item
    binding, bound = binding_for(map_binding, key_function(key), (item,), True)
    return bound, binding.result


def bound_relation(argument: str, key_type: DType, relation: Any) -> Bound | None:
    """`less` or `equal`. A number from Python more likely means a three-way `cmp` than a truth."""
    if relation is None:
        return None
    binding, bound = binding_for(map_binding, relation, (key_type, key_type), callable(relation))
    if callable(relation) and binding.result.kind != "b":
        example = "a < b" if argument == "less" else "a == b"
        raise TypeError(
            f"argument '{argument}' must return true or false, got {binding.result}. "
            f"Write `{example}`, not a difference or a sign."
        )
    return bound


def directions(descending: Any, key_type: DType, key: Any, order: Any) -> Members:
    """The `descending` or the `directions` of an sw_order.

    A list has a direction for each field of the key, or for each that `order` names.
    """
    if descending is False:
        return {}
    if not (isinstance(descending, list | tuple) or getattr(descending, "ndim", 0) == 1):
        return {"descending": as_flag("descending", descending)}
    flags = [as_flag("descending", each) for each in descending]
    names = key if order is None else order
    if isinstance(names, str | list | tuple):
        count = 1 if isinstance(names, str) else len(names)
    else:
        count = len(key_type.names or ()) if is_record(key_type) else 1
    if len(flags) != count:
        raise ValueError(
            f"argument 'descending' has {len(flags)} directions, but the key has {count} "
            f"field{'s' * (count != 1)}. Give one for each, or one bool for all."
        )
    if order is not None:
        flags += [False] * (len(key_type.names or ()) - count)
    if len(set(flags)) < 2:
        return {"descending": any(flags)}
    return {"directions": "".join("-" if flag else "+" for flag in flags)}


def ordering(
    item: DType,
    *,
    key: Any = None,
    order: Any = None,
    less: Any = None,
    descending: Descending = False,
) -> Members:
    """The sw_order of such items. With both `key` and `less`, `less` compares the keys."""
    reader, key_type = bound_key(item, key, order)
    comparison = bound_relation("less", key_type, less)
    return {"key": reader, "less": comparison, **directions(descending, key_type, key, order)}
