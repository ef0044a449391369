"""Control flow: follows every path through a function's basic blocks, and joins them with gotos.

Blocks are translated in order, so a block's predecessors are known when it is reached. A short loop
of known length is unrolled. Any other is translated repeatedly, until its variables' types and
intervals reach a fixed point.
"""

from collections.abc import Hashable, Sequence

from .arithmetic import ONE, TRUE, binary
from .bytecode import Block, decode
from .diagnostics import Diagnostic, unsupported
from .instructions import Frame
from .joins import Joiner, transfer
from .operations import truth
from .program import Program
from .scalars import specialise_on, within
from .sequences import SHORT
from .stops import meter_loop
from .values import UNBOUND, Cursor, Heap, Number, Value

_MAX_UNROLLED_COPIES = 128  # Bounds the unrolling that is only for speed.
_MAX_INSTRUCTIONS = 200_000
_MAX_PASSES = 50


class State:
    """The values on one path. `hole` is where its phi copies and its goto will be backpatched."""

    __slots__ = ("heap", "hole", "locals", "stack")

    def __init__(self, variables: list[Value], stack: list[Value], heap: Heap) -> None:
        self.locals = variables
        self.stack = stack
        self.heap = heap
        self.hole: list[str] = []


class Flow:
    """Translates one call. With `unroll`, it unrolls every loop that it can."""

    def __init__(self, program: Program, frame: Frame, unroll: bool) -> None:
        self._program = program
        self._frame = frame
        self._unroll = unroll
        self._blocks = decode(frame.code)
        self._exit = len(self._blocks)
        self._waiting: dict[int, list[State]] = {}  # By the block that they lead to.

    def run(self) -> Value:
        """Emits the function's body and gives its result."""
        self._leave(0)
        try:
            self._run_blocks(0, self._exit)
            if self._exit not in self._waiting:
                raise unsupported("a loop that never ends")
            self._enter(self._merge(self._waiting[self._exit], 0))
        except Diagnostic as diagnostic:
            raise self._frame.blame(diagnostic) from None
        return self._frame.stack[0]

    def _run_blocks(self, number: int, end: int) -> None:
        while number < end:
            block = self._blocks[number]
            if number in self._waiting:
                state = self._merge(self._waiting.pop(number), block.live)
                if block.loop_end:
                    self._run_loop(number, state)
                    number = block.loop_end - 1
                else:
                    self._run_block(number, state)
            number += 1

    def _run_block(self, number: int, state: State) -> None:
        program, frame, block = self._program, self._frame, self._blocks[number]
        program.instructions_run += len(block.body) + 1
        if program.instructions_run > _MAX_INSTRUCTIONS:
            raise unsupported("this much unrolled code", "Build large arrays in a 'for' loop.")
        self._enter(state)
        for name, argument, frame.line in block.body:
            getattr(frame, name)(argument)
        name, argument, frame.line = block.ending
        if name == "jump":
            self._leave(argument)
        elif name == "return":
            frame.stack = frame.stack[-1:]
            self._leave(self._exit)
        elif name == "next_or_jump":
            self._advance(argument, number + 1)
        elif name == "refuse":
            raise unsupported(*argument)
        else:
            condition = truth(program, frame.stack.pop())
            yes, no = (argument, number + 1) if name == "jump_if_true" else (number + 1, argument)
            if self._branch(condition, yes):
                self._leave(no)

    def _enter(self, state: State) -> None:
        self._frame.locals, self._frame.stack = state.locals[:], state.stack[:]
        self._program.heap = state.heap.copy()

    def _leave(self, target: int) -> None:
        state = State(self._frame.locals[:], self._frame.stack[:], self._program.heap.copy())
        state.hole = self._program.hole()
        self._waiting.setdefault(target, []).append(state)

    def _branch(self, condition: Number, target: int) -> bool:
        """Emits a jump to `target` if the condition holds. Returns whether it may fall through."""
        if condition.is_constant:
            if condition.known:
                self._leave(target)
            return not condition.known
        self._program.has_branched = True
        with self._program.braces(f"if ({condition.code})"):
            self._leave(target)
        return True

    def _advance(self, done: int, body: int) -> None:
        """Emits the head of a `for` loop: its exit test, and the fetch of the next item."""
        program, stack = self._program, self._frame.stack
        cursor = stack.pop()
        assert isinstance(cursor, Cursor)
        length = cursor.series.length()
        past = cursor.position.low >= length.high
        if self._branch(TRUE if past else binary(program, ">=", cursor.position, length), done):
            position = within(cursor.position, 0, length.high - 1)
            stack.append(Cursor(cursor.series, binary(program, "+", position, ONE)))
            stack.append(cursor.series.item(position))
            self._leave(body)

    def _merge(self, states: Sequence[State], live: int) -> State:
        """Joins the incoming paths at the current end of the C function, under a new label."""
        program = self._program
        if len(states) == 1 and states[0].hole is program.body[-1]:
            return states[0]
        joined = states[0] if len(states) == 1 else self._join(Joiner(program), states, live)
        label = f"L{program.next_id()}"
        self._connect(states, joined, label)
        program.emit(f"{label}:;")
        return joined

    def _join(self, joiner: Joiner, states: Sequence[State], live: int) -> State:
        heaps = [state.heap for state in states]
        variables = [
            joiner.join(values, heaps) if live >> slot & 1 else UNBOUND
            for slot, values in enumerate(zip(*(state.locals for state in states), strict=True))
        ]
        stack = [
            joiner.join_now(values, heaps)
            for values in zip(*(state.stack for state in states), strict=True)
        ]
        # Lists and cells that only some paths made are dropped: later code sees only their copies.
        shared = [key for key in heaps[0] if all(key in heap for heap in heaps)]
        heap = {key: joiner.join([heap[key] for heap in heaps], heaps) for key in shared}
        return State(variables, stack, heap)

    def _connect(self, states: Sequence[State], joined: State, label: str) -> None:
        for state in states:
            with self._program.filling(state.hole):
                self._transfer(joined, state)
                self._program.emit(f"goto {label};")

    def _transfer(self, joined: State, state: State) -> None:
        self._program.heap = state.heap
        sources = [*state.locals, *state.stack, *(state.heap[key] for key in joined.heap)]
        for target, source in zip(_values(joined), sources, strict=True):
            transfer(self._program, target, source)

    def _run_loop(self, head: int, entry: State) -> None:
        program, block = self._program, self._blocks[head]
        cursor = entry.stack[-1] if block.ending[0] == "next_or_jump" else None
        if not isinstance(cursor, Cursor) or not self._should_unroll(head, cursor):
            self._run_rolled(head, entry, cursor)
            return
        copies = program.copies
        program.copies *= max(cursor.series.length().high, 1)
        self._run_body(head, entry)
        while head in self._waiting:
            self._run_body(head, self._merge(self._waiting.pop(head), block.live))
        program.copies = copies

    def _run_body(self, head: int, state: State) -> None:
        self._run_block(head, state)
        self._run_blocks(head + 1, self._blocks[head].loop_end)

    def _should_unroll(self, head: int, cursor: Cursor) -> bool:
        length = cursor.series.length()
        if length.known is None:
            return not cursor.series.uniform
        body = self._blocks[head : self._blocks[head].loop_end]
        if self._unroll or not cursor.series.uniform or any(map(_grows_list, body)):
            specialise_on(self._program, length)
            return True
        copies = self._program.copies * length.high ** _depth(body, head)
        return length.is_constant and length.known <= SHORT and copies <= _MAX_UNROLLED_COPIES

    def _run_rolled(self, head: int, entry: State, cursor: Value | None) -> None:
        """Emits a run-time loop, retranslating its body until the state at its head is stable.

        Edges into the head copy to one set of variables, and the head copies those to a second.
        With one set, an edge that gives a variable another's old value would be wrong (the swap
        problem).
        """
        program, live = self._program, self._blocks[head].live
        program.has_branched = True
        entry = State(entry.locals, entry.stack, entry.heap)
        length = cursor.series.length() if isinstance(cursor, Cursor) else None
        before_loop = program.hole()
        entry.hole = program.hole()
        outer_loop = program.loop
        program.loop = began = program.next_id()
        body_size = len(program.body)
        extra_work, work = program.extra_work, program.work
        waiting = {number: states[:] for number, states in self._waiting.items()}
        joiner = Joiner(program)
        paths = [entry]
        if isinstance(cursor, Cursor) and length:
            # Seeding the position with its whole interval saves one pass over the body.
            end = Number("", ONE.type, True, (0, length.high))
            moved = [*entry.stack[:-1], Cursor(cursor.series, end)]
            paths.append(State(entry.locals, moved, entry.heap))
        current = self._join(joiner, paths, live)
        for count in range(_MAX_PASSES):
            frozen = len(program.frozen)
            hole = program.hole()
            self._run_body(head, current)
            paths = [entry, *self._waiting.pop(head, [])]
            joiner.widen = count > 0
            arriving = self._join(joiner, [current, *paths], live)
            # If this pass froze a value from before the loop, an earlier store into it in the
            # body is now illegal, and another pass must find that.
            stores_stand = all(each.created > began for each in program.frozen[frozen:])
            if stores_stand and _outline(joiner, arriving) == _outline(joiner, current):
                break
            current, program.extra_work = arriving, extra_work
            del program.body[body_size:]
            self._waiting = {number: states[:] for number, states in waiting.items()}
        else:
            raise unsupported("a loop whose variables keep changing type")
        self._connect(paths, arriving, f"L{began}")
        with program.filling(hole):
            program.emit(f"L{began}:;")
            self._transfer(current, arriving)
        uncounted = meter_loop(program, before_loop, hole, length, program.work - work)
        program.extra_work = extra_work + uncounted
        program.loop = outer_loop


def _values(state: State) -> list[Value]:
    return [*state.locals, *state.stack, *state.heap.values()]


def _outline(joiner: Joiner, state: State) -> list[Hashable]:
    return [joiner.outline(value) for value in _values(state)]


def _grows_list(block: Block) -> bool:
    return any(
        name == "list_append" or (name == "get_attribute" and argument in ("append", "extend"))
        for name, argument, _ in block.body
    )


def _depth(body: Sequence[Block], first: int) -> int:
    """How deeply 'for' loops nest in these blocks, of which the first has the number `first`."""
    ends: list[int] = []
    deepest = 0
    for number, block in enumerate(body, first):
        if block.loop_end and block.ending[0] == "next_or_jump":
            ends = [end for end in ends if end > number] + [block.loop_end]
            deepest = max(deepest, len(ends))
    return deepest
