"""The panel's worker process, which starts on a head before its button is pressed.

Blender stays responsive meanwhile. The worker ends after a quiet while, and with Blender.
"""

import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import bpy

from ...core.errors import InputError
from .stepping import TICK_SECONDS, Status

if TYPE_CHECKING:
    from ...core.workers.process import Outcome, Worker

Call = tuple[Callable[[Any], Any], Any]  # a function of the package, and what it is given
IDLE_SECONDS = 300
KEPT = 6  # outcomes


@dataclass
class _State:
    worker: "Worker | None" = None
    running: Call | None = None
    ahead: list[Call] = field(default_factory=list)  # what will probably be wanted
    done: "dict[Call, Outcome]" = field(default_factory=dict)
    used: float = 0.0


_state = _State()


def start_early(calls: Sequence[Call]) -> None:
    """Work through these in spare time, in place of any that were guessed at before."""
    _state.ahead = list(calls)
    _tick()


def result_of(call: Call, progress: Status) -> Generator[Status, None, Any]:
    """Wait for a call, step by step. Closing the generator stops the work."""
    try:
        while not _advance(call):
            yield progress
    except GeneratorExit:
        stop()
        raise
    if error := _state.done[call].error:
        del _state.done[call]
        raise InputError(str(error)) from error
    return _state.done[call].result


def forget() -> None:
    _state.ahead.clear()
    _state.done.clear()


def stop() -> None:
    forget()
    if _state.worker:
        _state.worker.close()
    _state.worker = _state.running = None
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)


def _advance(call: Call) -> bool:
    """Whether a call has ended. It is started once the worker is free."""
    from ...core.workers.process import Worker

    _state.used = time.monotonic()
    if _state.worker and _state.running and (outcome := _state.worker.poll()):
        _state.done = dict([*_state.done.items(), (_state.running, outcome)][-KEPT:])
        _state.running = None
    if call not in _state.done and _state.running is None:
        if _state.worker and not _state.worker.alive:
            _state.worker.close()
            _state.worker = None
        _state.worker = _state.worker or Worker()
        _state.worker.submit(*call)
        _state.running = call
    if not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick, first_interval=TICK_SECONDS, persistent=True)
    return call in _state.done


def _tick() -> float | None:
    while _state.ahead and _advance(_state.ahead[0]):
        if _state.done[_state.ahead.pop(0)].error:
            _state.ahead.clear()
    if time.monotonic() > _state.used + IDLE_SECONDS:
        stop()
        return None
    return TICK_SECONDS if _state.ahead else 10 * TICK_SECONDS
