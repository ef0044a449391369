"""What the folding algorithms share: their plan, and their init."""

from typing import Any

import numpy as np

from . import _core
from ._array import layout_of
from ._core import Call
from ._dtypes import DType, as_dtype
from ._inputs import WEAK_KINDS, any_view, number_value
from ._lazy import Lazy, Lowered
from ._operators import Bound
from ._plans import Plan, fold_plan, plan_for
from ._struct import Struct, record_value


def _typed_init(call: Call, init: Any) -> Lowered:
    """A value on the host serves any device; an array on a GPU is read there."""
    if isinstance(init, Struct):
        return init._value
    if isinstance(init, Lazy):
        return init.read(call, "init")
    view = any_view(init, "init")
    if view.device == _core.CPU and view.size == 1:
        return _core.value(layout_of(view))
    return call.input(view, "init")


def prepare_fold(
    call: Call, item: DType, op: Any, init: Any, dtype: Any
) -> tuple[Plan, Bound, Lowered | None]:
    if dtype is not None and not isinstance(dtype, type | str | np.dtype):
        dtype = as_dtype(dtype)
    if init is None:
        plan, bound = plan_for(fold_plan, op, item, None, dtype)
        return plan, bound, None
    if type(init) in WEAK_KINDS:
        plan, bound = plan_for(fold_plan, op, item, type(init), dtype)
        return plan, bound, number_value(init, plan.weak_init, "init")
    if isinstance(init, tuple):
        plan, bound = plan_for(fold_plan, op, item, tuple, dtype)
        return plan, bound, record_value(init, plan.weak_init)
    start = _typed_init(call, init)
    return *plan_for(fold_plan, op, item, start.dtype, dtype), start
