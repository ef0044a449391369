"""The docstrings of the `make_*` factories, which `_objects` generates."""

import inspect
from collections.abc import Callable
from typing import Any

_TEMPLATE = """Compiles `{name}` for such arguments, and returns an object that runs it.

Parameters
----------
{shared}
    As for `{name}`. An array or a value on the host gives only its type, and so may be a
    `ProxyArray` or a `ProxyValue`.
compute_capability : int, tuple, str or a list of those, optional
    Builds ahead of time for these GPUs; see :doc:`/docs/ahead-of-time`.{keywords}

Returns
-------
callable
    It takes ``{taken}``.{storage}

Examples
--------
{example}
"""
_KEYWORDS = "\n**kwargs\n    As for `{name}`."
_STORAGE = """
    With ``temp_storage=None``, it only returns the bytes of scratch that it needs. With an array
    of so many bytes, it runs."""

_EXAMPLES = {
    "reduce_into": """
        >>> x = np.array([3, 1, 4, 1, 5])
        >>> out = np.empty(1, np.int64)
        >>> given = dict(d_in=x, d_out=out, op=cc.OpKind.PLUS)
        >>> run = cc.make_reduce_into(**given)
        >>> given |= dict(h_init=None, num_items=5)
        >>> size = run(temp_storage=None, **given)
        >>> _ = run(temp_storage=np.empty(size, np.uint8), **given)
        >>> out
        array([14])
    """,
    "segmented_reduce": """
        >>> x = np.array([3, 1, 4, 1, 5])
        >>> offsets, out = np.array([0, 2, 5]), np.empty(2, np.int64)
        >>> given = dict(d_in=x, d_out=out, op=cc.OpKind.PLUS, h_init=np.array(0))
        >>> given |= dict(start_offsets_in=offsets[:-1], end_offsets_in=offsets[1:])
        >>> run = cc.make_segmented_reduce(**given)
        >>> given |= dict(num_segments=2)
        >>> size = run(temp_storage=None, **given)
        >>> _ = run(temp_storage=np.empty(size, np.uint8), **given)
        >>> out
        array([ 4, 10])
    """,
    "exclusive_scan": """
        >>> x = np.array([3, 1, 4, 1, 5])
        >>> out = np.empty(5, np.int64)
        >>> given = dict(d_in=x, d_out=out, op=cc.OpKind.PLUS, init_value=np.array(0))
        >>> run = cc.make_exclusive_scan(**given)
        >>> given |= dict(num_items=5)
        >>> size = run(temp_storage=None, **given)
        >>> _ = run(temp_storage=np.empty(size, np.uint8), **given)
        >>> out
        array([0, 3, 4, 8, 9])
    """,
    "inclusive_scan": """
        >>> x = np.array([3, 1, 4, 1, 5])
        >>> out = np.empty(5, np.int64)
        >>> given = dict(d_in=x, d_out=out, op=cc.OpKind.PLUS)
        >>> run = cc.make_inclusive_scan(**given)
        >>> given |= dict(init_value=None, num_items=5)
        >>> size = run(temp_storage=None, **given)
        >>> _ = run(temp_storage=np.empty(size, np.uint8), **given)
        >>> out
        array([ 3,  4,  8,  9, 14])
    """,
    "unary_transform": """
        >>> x = np.array([3, 1, 4, 1, 5])
        >>> out = np.empty(5, np.int64)
        >>> given = dict(d_in=x, d_out=out, op=lambda n: n * n)
        >>> run = cc.make_unary_transform(**given)
        >>> run(**given, num_items=5)
        >>> out
        array([ 9,  1, 16,  1, 25])
    """,
    "binary_transform": """
        >>> x = np.array([3, 1, 4, 1, 5])
        >>> out = np.empty(4, np.int64)
        >>> given = dict(d_in1=x[1:], d_in2=x, d_out=out, op=cc.OpKind.MINUS)
        >>> run = cc.make_binary_transform(**given)
        >>> run(**given, num_items=4)
        >>> out
        array([-2,  3, -3,  4])
    """,
    "select": """
        >>> x = np.array([3, 1, 4, 1, 5])
        >>> out, count = np.empty(5, np.int64), np.empty(1, np.int64)
        >>> given = dict(d_in=x, d_out=out, d_num_selected_out=count, cond=lambda n: n > 2)
        >>> run = cc.make_select(**given)
        >>> given |= dict(num_items=5)
        >>> size = run(temp_storage=None, **given)
        >>> _ = run(temp_storage=np.empty(size, np.uint8), **given)
        >>> out[: count[0]]
        array([3, 4, 5])
    """,
    "three_way_partition": """
        >>> x = np.array([3, 1, 4, 1, 5])
        >>> parts, counts = np.zeros((3, 2), np.int64), np.empty(2, np.int64)
        >>> given = dict(d_in=x, d_first_part_out=parts[0], d_second_part_out=parts[1])
        >>> given |= dict(d_unselected_out=parts[2], d_num_selected_out=counts)
        >>> given |= dict(select_first_part_op=lambda n: n > 3)
        >>> given |= dict(select_second_part_op=lambda n: n > 2)
        >>> run = cc.make_three_way_partition(**given)
        >>> given |= dict(num_items=5)
        >>> size = run(temp_storage=None, **given)
        >>> _ = run(temp_storage=np.empty(size, np.uint8), **given)
        >>> parts.tolist(), counts.tolist()
        ([[4, 5], [3, 0], [1, 1]], [2, 1])
    """,
    "unique_by_key": """
        >>> keys, items = np.array([7, 7, 2]), np.array([10, 20, 30])
        >>> out, count = np.empty((2, 2), np.int64), np.empty(1, np.int64)
        >>> given = dict(d_in_keys=keys, d_in_items=items, op=cc.OpKind.EQUAL_TO)
        >>> given |= dict(d_out_keys=out[0], d_out_items=out[1], d_out_num_selected=count)
        >>> run = cc.make_unique_by_key(**given)
        >>> given |= dict(num_items=3)
        >>> size = run(temp_storage=None, **given)
        >>> _ = run(temp_storage=np.empty(size, np.uint8), **given)
        >>> out.tolist(), count.tolist()
        ([[7, 2], [10, 30]], [2])
    """,
    "merge_sort": """
        >>> x = np.array([3, 1, 4, 1, 5])
        >>> given = dict(d_in_keys=x, d_out_keys=x, op=cc.OpKind.LESS)
        >>> run = cc.make_merge_sort(**given)
        >>> given |= dict(d_in_values=None, d_out_values=None, num_items=5)
        >>> size = run(temp_storage=None, **given)
        >>> _ = run(temp_storage=np.empty(size, np.uint8), **given)
        >>> x
        array([1, 1, 3, 4, 5])
    """,
    "radix_sort": """
        >>> x = np.array([3, 1, 4, 1, 5])
        >>> given = dict(d_in_keys=x, d_out_keys=x, d_in_values=None, d_out_values=None)
        >>> run = cc.make_radix_sort(**given, order=cc.SortOrder.ASCENDING)
        >>> given |= dict(num_items=5)
        >>> size = run(temp_storage=None, **given)
        >>> _ = run(temp_storage=np.empty(size, np.uint8), **given)
        >>> x
        array([1, 1, 3, 4, 5])
    """,
    "segmented_sort": """
        >>> x, offsets = np.array([3, 1, 4, 1, 5]), np.array([0, 2, 5])
        >>> given = dict(d_in_keys=x, d_out_keys=x, d_in_values=None, d_out_values=None)
        >>> given |= dict(start_offsets_in=offsets[:-1], end_offsets_in=offsets[1:])
        >>> run = cc.make_segmented_sort(**given, order=cc.SortOrder.ASCENDING)
        >>> given |= dict(num_items=5, num_segments=2)
        >>> size = run(temp_storage=None, **given)
        >>> _ = run(temp_storage=np.empty(size, np.uint8), **given)
        >>> x
        array([1, 3, 1, 4, 5])
    """,
    "histogram_even": """
        >>> x = np.array([3, 1, 4, 1, 5])
        >>> counts = np.empty(2, np.int64)
        >>> given = dict(d_samples=x, d_histogram=counts, num_samples=5)
        >>> given |= dict(h_num_output_levels=3, h_lower_level=0, h_upper_level=6)
        >>> run = cc.make_histogram_even(**given)
        >>> size = run(temp_storage=None, **given)
        >>> _ = run(temp_storage=np.empty(size, np.uint8), **given)
        >>> counts
        array([2, 3])
    """,
    "lower_bound": """
        >>> x, out = np.array([1, 1, 3, 4]), np.empty(2, np.uintp)
        >>> given = dict(d_data=x, d_values=np.array([1, 2]), d_out=out)
        >>> run = cc.make_lower_bound(**given)
        >>> run(**given, num_items=4, num_values=2, comp=None)
        >>> out.tolist()
        [0, 2]
    """,
    "upper_bound": """
        >>> x, out = np.array([1, 1, 3, 4]), np.empty(2, np.uintp)
        >>> given = dict(d_data=x, d_values=np.array([1, 2]), d_out=out)
        >>> run = cc.make_upper_bound(**given)
        >>> run(**given, num_items=4, num_values=2, comp=None)
        >>> out.tolist()
        [2, 2]
    """,
}


def factory_doc(name: str, factory: Callable[..., Any], call: Callable[..., Any]) -> str:
    """`call` is the `__call__` of the factory's objects."""
    given, (_, *taken) = (list(inspect.signature(f).parameters) for f in (factory, call))
    return _TEMPLATE.format(
        name=name,
        shared=", ".join(given[: given.index("compute_capability")]),
        keywords=_KEYWORDS.format(name=name) if "kwargs" in given else "",
        taken=", ".join(taken),
        storage=_STORAGE if "temp_storage" in taken else "",
        example=inspect.cleandoc(_EXAMPLES[name]),
    )
