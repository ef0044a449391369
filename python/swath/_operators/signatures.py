"""What a call's types decide: its compiled operator, accumulator and result. Each is kept."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from swath import _core
from swath._core import Operator, dtype_tags
from swath._types.dtypes import DType, dtype_of, handle_of

from .kinds import Binder, Bound, Builtin, key_of, specialise

_MOST_KEYS = 4096
_MOST_PLANS_A_KEY = 64


@dataclass(slots=True)
class Plan:
    bind: Binder
    result: Any = None  # A dtype; None where an output decides it.
    accumulator: Any = None  # A fold's dtype; None where the core chooses.
    running: Any = None  # The dtype of a fold's values on their way to the output.
    weak_init: Any = None  # The dtype for an init that is a Python number or a tuple.
    fixed: Operator | None = None  # The bound operator, if that is the same at every call.


_plans: dict[Hashable, list[Plan]] = {}


def plan_for(make: Callable[..., Plan], op: Any, *types: Any) -> tuple[Plan, Bound]:
    """The plan that `make(op, *types)` gives, and the operator with what it captures now."""
    key = (make, op if type(op) is Builtin else key_of(op), types, dtype_tags(types))
    for plan in _plans.get(key, ()):
        if (bound := plan.fixed or plan.bind(op)) is not None:
            return plan, bound
    plan = make(op, *types)
    if len(_plans) >= _MOST_KEYS:
        _plans.clear()
    _plans[key] = [plan, *_plans.get(key, ())][:_MOST_PLANS_A_KEY]
    bound = bound_now(plan.bind, op)
    plan.fixed = bound if isinstance(bound, Operator) else None
    return plan, bound


def bound_now(bind: Binder, op: Any) -> Bound:
    if (bound := bind(op)) is None:
        raise RuntimeError("what the operator reads changed while it was being compiled")
    return bound


def map_plan(op: Any, operands: tuple[DType, ...], needs_result: bool) -> Plan:
    bind = specialise(op, operands)
    if not needs_result:
        return Plan(bind)
    handle = _core.result_type(bound_now(bind, op), [handle_of(operand) for operand in operands])
    return Plan(bind, dtype_of(handle, *operands))
