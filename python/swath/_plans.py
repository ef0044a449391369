"""What a call's types decide: its compiled operator, accumulator and result. Each is kept."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from . import _core
from ._core import Operator, dtype_tags
from ._dtypes import DType, as_dtype, dtype_of, handle_of, is_record, native
from ._inputs import WEAK_KINDS, strong_type
from ._operators import Binder, Bound, Builtin, builtin_for, key_of, specialise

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
    bound = _bound(plan.bind, op)
    plan.fixed = bound if isinstance(bound, Operator) else None
    return plan, bound


def _bound(bind: Binder, op: Any) -> Bound:
    if (bound := bind(op)) is None:
        raise RuntimeError("what the operator reads changed while it was being compiled")
    return bound


def map_plan(op: Any, operands: tuple[DType, ...], needs_result: bool) -> Plan:
    bind = specialise(op, operands)
    if not needs_result:
        return Plan(bind)
    handle = _core.result_type(_bound(bind, op), [handle_of(operand) for operand in operands])
    return Plan(bind, dtype_of(handle, *operands))


def _handle_or_none(dtype: "DType | None") -> int | None:
    return None if dtype is None else handle_of(dtype)


def _settled_type(op: Any, item: DType, init: "DType | None") -> DType:
    """A Python operator's result depends on its operands' type, which its result may widen."""
    likely = (item,) if init is None else (init, item)
    guess = dtype_of(_core.fold_type(handle_of(item), _OPEN, _handle_or_none(init)), *likely)
    if is_record(guess):
        return guess
    while True:
        bound = _bound(specialise(op, (guess, guess)), op)
        settled = dtype_of(_core.fold_type(handle_of(guess), bound, None), guess)
        if settled == guess or not callable(op):
            return settled
        guess = settled


# An operator that returns its operands' type, so that the fold's type is where it starts.
_OPEN = _core.Operator(0, "T first(T a, T b) { return a; }", (), ())


def fold_plan(op: Any, item: DType, init: "DType | type | None", dtype: Any) -> Plan:
    """`init` is the dtype of a typed value, or the class of a Python number or tuple."""
    weak = init if isinstance(init, type) else None
    strong = None if isinstance(init, type) else init
    builtin = builtin_for(op)
    if dtype is not None:
        result = as_dtype(dtype)
    elif builtin:
        handle = _core.fold_type(handle_of(item), builtin.compiled, _handle_or_none(strong))
        result = dtype_of(handle, item)
    else:
        result = _settled_type(op, item, strong)

    accumulator = native(result)
    if weak in WEAK_KINDS:
        if is_record(result):
            raise TypeError(
                f"argument 'init': a number cannot start a fold of records ({result}). "
                "Pass a struct or a tuple, or make numbers of the records with sw.map."
            )
        wider = strong_type(weak, result)
        if wider is not None and dtype is None and not (builtin and "logical" in builtin.__name__):
            return fold_plan(op, item, wider, None)
        if wider is not None:
            accumulator = wider
    elif weak and not is_record(result):
        raise TypeError(
            f"argument 'init': expected a number for a fold of {result}, got a {weak.__name__}"
        )
    operands = (native(result),) * 2
    bind = specialise(op, operands, associative=True)
    core_chooses = dtype is None and (builtin or is_record(result))
    return Plan(bind, result, None if core_chooses else result, operands[0], accumulator)
