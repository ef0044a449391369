"""`key=`, `order=`, `less=` and `descending=`, as the parts of the core's sw_order."""

import functools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from swath import _core
from swath._lowering.lazy import Lowered, Members, Node, elements_of
from swath._operators.bindings import Bound, binding_for, map_binding
from swath._operators.kinds import OperatorLike
from swath._types.dtypes import DType, dtype_of, handle_of, is_record
from swath._types.flags import as_flag

Descending: TypeAlias = bool | np.bool_ | Sequence[bool] | np.ndarray[Any, Any]
FieldNames: TypeAlias = str | Sequence[str]
KeyLike: TypeAlias = FieldNames | OperatorLike


@functools.lru_cache(maxsize=256)
def _field_key(
    item: DType, _tags: Any, names: tuple[str, ...], others_follow: bool
) -> tuple[Bound, DType]:
    key = _core.Operator.from_fields(item, names, others_follow)
    return key, dtype_of(_core.result_type(key, [handle_of(item)]))


def compared_type(items: Lowered, *operators: Any) -> DType:
    """The items' type, for their `key`, `less` or `equal`, which would get an element of a row."""
    if type(items) is Node and any(map(callable, operators)) and elements_of(items) is not None:
        raise TypeError(
            "an argument has rows, from sw.rows(), which 'key', 'less' and 'equal' do not take. "
            "Compute a key for each row, and pass those; sort_by_key takes the rows as values."
        )
    item: DType = items.dtype
    return item


def bound_key(item: DType, key: Any, order: Any = None) -> tuple[Bound | None, DType]:
    """The operator that gives an item's key, or None if the item is the key; and the key's type."""
    if order is None:
        if key is None:
            return None, item
        if not isinstance(key, str | list | tuple):
            binding, bound = binding_for(map_binding, key, (item,), True)
            return bound, binding.result
    elif key is not None:
        raise TypeError("pass 'key' or 'order', not both")
    argument, given = ("key", key) if order is None else ("order", order)
    names = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not names or not all(isinstance(name, str) for name in names):
        raise TypeError(f"argument '{argument}': expected a field name or a list, got {given!r}")
    return _field_key(item, _core.dtype_tags((item,)), names, order is not None)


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


def ordering(item: DType, key: Any, order: Any, less: Any, descending: Descending) -> Members:
    """The sw_order of such items. With both `key` and `less`, `less` compares the keys."""
    reader, key_type = bound_key(item, key, order)
    comparison = bound_relation("less", key_type, less)
    return {"key": reader, "less": comparison, **directions(descending, key_type, key, order)}


def order_of(items: Lowered, key: Any, order: Any, less: Any, descending: Descending) -> Members:
    """The sw_order of an input, whose members are all zero unless an option is given."""
    if key is None and order is None and less is None and descending is False:
        return {}
    return ordering(compared_type(items, key, less), key, order, less, descending)


def key_reader(items: Lowered, key: Any) -> Bound | None:
    """The operator that gives the key of an input's item, or None if the item is the key."""
    return None if key is None else bound_key(compared_type(items, key), key)[0]
