"""The table of algorithms. Each entry gives a function, and a factory of objects that run it."""

from . import _buckets, _folds, _maps, _sorts
from ._objects import Spec, publish
from ._serialization import deserialize, serialize
from ._sorts import DoubleBuffer, SortOrder

_ORDER = {"order": SortOrder}
_LEVELS = ("num_output_levels", "lower_level", "upper_level")

reduce_into, make_reduce_into = publish(
    Spec(_folds.reduce_into, check_keywords=_folds.check_determinism)
)
segmented_reduce, make_segmented_reduce = publish(Spec(_folds.segmented_reduce))
exclusive_scan, make_exclusive_scan = publish(Spec(_folds.exclusive_scan))
inclusive_scan, make_inclusive_scan = publish(Spec(_folds.inclusive_scan))
unary_transform, make_unary_transform = publish(Spec(_maps.unary_transform, has_storage=False))
binary_transform, make_binary_transform = publish(Spec(_maps.binary_transform, has_storage=False))
select, make_select = publish(Spec(_maps.select))
three_way_partition, make_three_way_partition = publish(Spec(_maps.three_way_partition))
unique_by_key, make_unique_by_key = publish(Spec(_maps.unique_by_key))
merge_sort, make_merge_sort = publish(Spec(_sorts.merge_sort))
radix_sort, make_radix_sort = publish(
    Spec(_sorts.radix_sort, options=_ORDER, factory_has_defaults=False)
)
segmented_sort, make_segmented_sort = publish(Spec(_sorts.segmented_sort, options=_ORDER))
histogram_even, make_histogram_even = publish(Spec(_buckets.histogram_even, renamed=_LEVELS))
lower_bound, make_lower_bound = publish(Spec(_buckets.lower_bound, has_storage=False))
upper_bound, make_upper_bound = publish(Spec(_buckets.upper_bound, has_storage=False))

__all__ = [
    "DoubleBuffer",
    "SortOrder",
    "binary_transform",
    "deserialize",
    "exclusive_scan",
    "histogram_even",
    "inclusive_scan",
    "lower_bound",
    "make_binary_transform",
    "make_exclusive_scan",
    "make_histogram_even",
    "make_inclusive_scan",
    "make_lower_bound",
    "make_merge_sort",
    "make_radix_sort",
    "make_reduce_into",
    "make_segmented_reduce",
    "make_segmented_sort",
    "make_select",
    "make_three_way_partition",
    "make_unary_transform",
    "make_unique_by_key",
    "make_upper_bound",
    "merge_sort",
    "radix_sort",
    "reduce_into",
    "segmented_reduce",
    "segmented_sort",
    "select",
    "serialize",
    "three_way_partition",
    "unary_transform",
    "unique_by_key",
    "upper_bound",
]
