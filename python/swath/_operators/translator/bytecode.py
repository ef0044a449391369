"""CPython 3.11 to 3.15 bytecode as basic blocks of one instruction set.

No other module knows a CPython opcode. Each instruction here names a method of
`instructions.Frame`, except those in `ENDINGS`, which `flow` runs.
"""

import dis
import re
import sys
from functools import lru_cache
from types import CodeType
from typing import Any

from swath._errors import CompileError

from .diagnostics import Diagnostic, unsupported

Operation = tuple[str, Any]
Instruction = tuple[str, Any, int]  # With its source line.

JUMPS = frozenset({"jump", "jump_if_true", "jump_if_false", "next_or_jump"})
ENDINGS = JUMPS | {"return", "refuse"}
_READS_LOCAL = frozenset({"load", "load_raw", "make_cell", "load_cell", "store_cell"})

_VERSION = sys.version_info[:2]
_OLDEST, _NEWEST = (3, 11), (3, 15)
_NULL: Operation = ("push_null", None)
_POP: Operation = ("discard", None)
_IS_NONE: list[Operation] = [("constant", None), ("identical", False)]
# From 3.15 a loop has two slots on the stack. Here the lower one is null.
_LOOP_PADDING = int(_VERSION >= (3, 15))

_FIXED: dict[str, list[Operation]] = {
    "NOP": [],
    "RESUME": [],
    "PRECALL": [],
    "EXTENDED_ARG": [],
    "NOT_TAKEN": [],
    "COPY_FREE_VARS": [],
    "END_FOR": [],
    "KW_NAMES": [],
    "POP_TOP": [_POP],
    "POP_ITER": [_POP] * (1 + _LOOP_PADDING),
    "PUSH_NULL": [_NULL],
    "RETURN_GENERATOR": [_NULL],
    "RETURN_VALUE": [("return", None)],
    "YIELD_VALUE": [("yield_item", None)],
    "TO_BOOL": [("unary", "bool")],
    "UNARY_NOT": [("unary", "not")],
    "UNARY_NEGATIVE": [("unary", "-")],
    "UNARY_INVERT": [("unary", "~")],
    "UNARY_POSITIVE": [("unary", "+")],
    "INTRINSIC_UNARY_POSITIVE": [("unary", "+")],
    "LIST_TO_TUPLE": [("list_to_tuple", None)],
    "INTRINSIC_LIST_TO_TUPLE": [("list_to_tuple", None)],
    "BINARY_SUBSCR": [("get_item", None)],
    "STORE_SUBSCR": [("set_item", None)],
    "BINARY_SLICE": [("build_slice", 2), ("get_item", None)],
    "STORE_SLICE": [("build_slice", 2), ("set_item", None)],
    "GET_ITER": [_NULL, ("swap", 2)] * _LOOP_PADDING + [("start_iterating", None)],
}

# The arguments of LOAD_COMMON_CONSTANT, by the names that `dis` shows.
_COMMON_CONSTANTS: dict[str, Operation] = {
    **{repr(value): ("constant", value) for value in (None, "", True, False, -1)},
    # Each guards an inlined call of that built-in. None fails the guard, which leads to the call.
    **dict.fromkeys(("tuple", "list", "set", repr(all), repr(any)), ("constant", None)),
    "AssertionError": ("refuse", ("'assert'", "Return a flag instead.")),
}

_CONDITIONAL_JUMP = re.compile(
    r"POP_JUMP_(FORWARD_|BACKWARD_)?IF_(TRUE|FALSE|NONE|NOT_NONE)|JUMP_IF_(TRUE|FALSE)_OR_POP"
)

_WITH_NUMBER = {
    "LOAD_FAST": "load",
    "LOAD_FAST_CHECK": "load",
    "LOAD_FAST_BORROW": "load",
    "LOAD_CLOSURE": "load",
    "STORE_FAST": "store",
    "DELETE_FAST": "unbind",
    "MAKE_CELL": "make_cell",
    "LOAD_DEREF": "load_cell",
    "STORE_DEREF": "store_cell",
    "COPY": "copy",
    "SWAP": "swap",
    "BUILD_TUPLE": "build_tuple",
    "BUILD_LIST": "build_list",
    "BUILD_SLICE": "build_slice",
    "LIST_APPEND": "list_append",
    "LIST_EXTEND": "list_extend",
    "UNPACK_SEQUENCE": "unpack",
    "IS_OP": "identical",
    "CONTAINS_OP": "contains",
}

_WITH_VALUE = {
    "LOAD_CONST": "constant",
    "LOAD_SMALL_INT": "constant",
    "STORE_ATTR": "set_attribute",
    "COMPARE_OP": "binary",
    "FOR_ITER": "next_or_jump",
    "JUMP_FORWARD": "jump",
    "JUMP_BACKWARD": "jump",
    "JUMP_BACKWARD_NO_INTERRUPT": "jump",
}

_PAIRS = {
    "LOAD_FAST_LOAD_FAST": ("load", "load"),
    "LOAD_FAST_BORROW_LOAD_FAST_BORROW": ("load", "load"),
    "STORE_FAST_LOAD_FAST": ("store", "load"),
    "STORE_FAST_STORE_FAST": ("store", "store"),
}

# In the order that MAKE_FUNCTION pops them.
_FUNCTION_PARTS = {16: "annotations", 8: "closure", 4: "annotations", 2: "keywords", 1: "defaults"}

# Unsupported constructs and their remedies, by a substring of the opcode's name.
_REFUSALS = {
    "ASSERT": ("'assert'", "Return a flag instead."),
    "RAISE": ("'raise'", "Return a flag or a NaN instead."),
    "IMPORT": ("'import'", "Import outside the function."),
    "_GLOBAL": ("assigning to a global", "Return the value instead."),
    "MATCH": ("this 'match' pattern", "Use 'if'."),
    "MAP": ("building a dict", "Use a tuple or a struct."),
    "SET": ("building a set", "Use a tuple."),
    "FORMAT": ("formatting a string", ""),
    "CONVERT_VALUE": ("formatting a string", ""),
    "DELETE": ("this 'del'", ""),
    "SUPER": ("super()", ""),
    "BUILD_CLASS": ("defining a class", "Define it outside the function."),
    "YIELD_FROM": ("'yield from'", "Use a 'for' loop."),
}


class Block:
    """A basic block: straight-line instructions, then a terminator that may name another block."""

    __slots__ = ("body", "ending", "live", "loop_end")

    def __init__(self, body: list[Instruction], ending: Instruction) -> None:
        self.body = body
        self.ending = ending
        self.live = 0  # A bit for each local whose value on entry may be read.
        self.loop_end = 0  # If a loop starts here, the number of the first block after it.


def local_names(code: CodeType) -> tuple[str, ...]:
    """The names of the slots that instructions number. Free variables come last."""
    cells = tuple(name for name in code.co_cellvars if name not in code.co_varnames)
    return code.co_varnames + cells + code.co_freevars


@lru_cache(maxsize=64)
def decode(code: CodeType) -> list[Block]:
    """The blocks of `code`, in order. A branch that is not taken goes to the next one."""
    _check_interpreter()
    instructions: list[Instruction] = []
    position_of: dict[int, int] = {}
    line = code.co_firstlineno
    keywords: tuple[str, ...] = ()
    previous = ""
    raws = list(dis.get_instructions(code))
    originals = _copied_tails(raws)
    for raw in raws:
        position_of[raw.offset] = len(instructions)
        line = (raw.positions and raw.positions.lineno) or line
        if raw.offset in originals:
            instructions.append(("jump", originals[raw.offset], line))
        if raw.opname == "PUSH_EXC_INFO":
            raise unsupported("'try' or 'with'", "Test with 'if' instead.").at(code, line)
        # next_or_jump drops an exhausted iterator itself.
        if previous == "END_FOR" and _VERSION >= (3, 13):
            instructions += [(*_POP, line)] * _LOOP_PADDING
        else:
            instructions += [(name, value, line) for name, value in _operations(raw, keywords)]
        if raw.opname == "KW_NAMES":
            keywords = code.co_consts[raw.arg or 0]
        elif raw.opname == "CALL":
            keywords = ()
        previous = raw.opname
    blocks = _split(instructions, position_of)
    _mark_loops(blocks)
    _mark_live(blocks)
    return blocks


def _check_interpreter() -> None:
    """Refuses an unknown Python version, since a release may give a known opcode a new meaning."""
    if sys.implementation.name != "cpython" or not _OLDEST <= sys.version_info[:2] <= _NEWEST:
        given, oldest, newest = (f"{v[0]}.{v[1]}" for v in (sys.version_info, _OLDEST, _NEWEST))
        raise Diagnostic(
            CompileError,
            f"swath translates the functions of CPython {oldest} to {newest}, and this is "
            f"{sys.implementation.name} {given}",
            "Upgrade swath, or use a built-in operator or sw.c_op.",
        )


def _copied_tails(raws: list[dis.Instruction]) -> dict[int, int]:
    """The offset of each copy of a short returning block, with that of its original.

    From 3.12, CPython gives each branch of `return (a if c else b) * 2` its own `* 2`. The
    branches must join before it, or the types would depend on the version.
    """
    origins = [(raw.opname, raw.arg, raw.positions) for raw in raws]
    last = {origin: position for position, origin in enumerate(origins)}
    originals = {}
    for position, raw in enumerate(raws):
        copy, original = position, last[origins[position]]
        has_columns = raw.positions and raw.positions.col_offset is not None
        if raw.opname == "RETURN_VALUE" and copy != original and has_columns:
            while origins[copy - 1] == origins[original - 1] and not raws[copy].is_jump_target:
                copy, original = copy - 1, original - 1
            originals[raws[copy].offset] = raws[original].offset
    return originals


def _operations(raw: dis.Instruction, keywords: tuple[str, ...]) -> list[Operation]:
    name = raw.argrepr if raw.opname == "CALL_INTRINSIC_1" else raw.opname
    number, value = raw.arg or 0, raw.argval
    if name in _FIXED:
        return _FIXED[name]
    if name in _WITH_NUMBER:
        return [(_WITH_NUMBER[name], number)]
    if name in _WITH_VALUE:
        return [(_WITH_VALUE[name], value)]
    if name in _PAIRS:
        return list(zip(_PAIRS[name], divmod(number, 16), strict=True))
    if _CONDITIONAL_JUMP.fullmatch(name):
        jump = ("jump_if_false" if "FALSE" in name or "NOT_NONE" in name else "jump_if_true", value)
        if name.endswith("OR_POP"):
            return [("copy", 1), jump, _POP]
        return [*_IS_NONE, jump] if name.endswith("NONE") else [jump]
    match name:
        case "BINARY_OP" if raw.argrepr == "[]":
            return [("get_item", None)]
        case "BINARY_OP" if raw.argrepr.endswith("="):
            return [("in_place", raw.argrepr[:-1])]
        case "BINARY_OP":
            return [("binary", raw.argrepr)]
        case "RETURN_CONST":
            return [("constant", value), ("return", None)]
        case "LOAD_FAST_AND_CLEAR":
            return [("load_raw", number), ("unbind", number)]
        case "UNPACK_EX":
            return [("unpack_starred", (number & 255, number >> 8))]
        # A call has two slots under its arguments. Versions differ in which one may be null.
        case "LOAD_GLOBAL":
            return [_NULL] * (number & 1) + [("load_global", value)]
        case "LOAD_ATTR":
            return [("get_attribute", value)] + [_NULL] * (number & 1 if _VERSION > (3, 11) else 0)
        case "LOAD_METHOD":
            return [("get_attribute", value), _NULL]
        case "CALL":
            return [("constant", keywords), ("call", number)]
        case "CALL_KW":
            return [("call", number)]
        case "CALL_FUNCTION_EX":
            # The slot for ** is null, since building a dict is refused before this.
            return [_POP] * (_VERSION >= (3, 14)) + [("call_starred", None)]
        case "MAKE_FUNCTION" | "SET_FUNCTION_ATTRIBUTE":
            parts = [("attach", part) for bit, part in _FUNCTION_PARTS.items() if number & bit]
            return [("make_function", None), *parts] if name == "MAKE_FUNCTION" else [*parts]
        case "LOAD_COMMON_CONSTANT":
            unknown = ("refuse", (f"CPython's common constant {raw.argrepr}", "Upgrade swath."))
            return [_COMMON_CONSTANTS.get(raw.argrepr, unknown)]
    reason = next((why for part, why in _REFUSALS.items() if part in name), None)
    return [("refuse", reason or (f"the instruction {name}", ""))]


def _split(instructions: list[Instruction], position_of: dict[int, int]) -> list[Block]:
    edges = {0, len(instructions)}
    for position, (name, value, _) in enumerate(instructions):
        if name in ENDINGS:
            edges.add(position + 1)
        if name in JUMPS:
            edges.add(position_of[value])
        if name == "next_or_jump":
            edges.add(position)
    starts = sorted(edges)
    block_at = {start: number for number, start in enumerate(starts)}
    blocks = []
    for number, start in enumerate(starts[:-1]):
        body = _mark_updates(_fold_powers(instructions[start : starts[number + 1]]))
        name, value, line = body[-1]
        if name in ENDINGS:
            target = block_at[position_of[value]] if name in JUMPS else value
            blocks.append(Block(body[:-1], (name, target, line)))
        else:
            blocks.append(Block(body, ("jump", number + 1, line)))
    return blocks


def _fold_powers(body: list[Instruction]) -> list[Instruction]:
    """Folds constant powers. CPython folds 2**64 but not 2**70, which would wrap at run time."""
    folded: list[Instruction] = []
    for name, value, line in body:
        if name == "binary" and value == "**":
            match folded[-2:]:
                case [("constant", int(base), _), ("constant", int(power), _)] if 0 < power < 1024:
                    folded[-2:] = [("constant", base**power, line)]
                    continue
        folded.append((name, value, line))
    return folded


def _mark_updates(body: list[Instruction]) -> list[Instruction]:
    """Marks the read in `a[i] += x`, known by its copies of both `a` and `i` just before it."""
    marked = body[:]
    for position in range(2, len(body)):
        match body[position - 2 : position + 1]:
            case [("copy", 2, _), ("copy", 2, _), ("get_item", _, line)]:
                marked[position] = ("get_item_to_update", None, line)
    return marked


def _mark_loops(blocks: list[Block]) -> None:
    """Sets `loop_end` on the target of each back edge."""
    for number, block in enumerate(blocks):
        name, target, _ = block.ending
        if name in JUMPS and target <= number:
            blocks[target].loop_end = number + 1
    # 'continue' and the end of a 'while' body go back to different blocks. Make those loops nest.
    for number in reversed(range(len(blocks))):
        head = blocks[number]
        if head.loop_end:
            head.loop_end = max(block.loop_end for block in blocks[number : head.loop_end])


def _mark_live(blocks: list[Block]) -> None:
    """Liveness analysis of the locals, iterated backwards to a fixed point."""
    changed = True
    while changed:
        changed = False
        for number in reversed(range(len(blocks))):
            block = blocks[number]
            name, target, _ = block.ending
            live = blocks[target].live if name in JUMPS else 0
            if name in JUMPS and name != "jump":
                live |= blocks[number + 1].live
            for name, slot, _ in reversed(block.body):
                if name in _READS_LOCAL:
                    live |= 1 << slot
                elif name in ("store", "unbind"):
                    live &= ~(1 << slot)
            changed |= live != block.live
            block.live = live
