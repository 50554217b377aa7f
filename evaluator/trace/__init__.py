"""The record of what happened in a case. Everything before it only records; everything after is pure."""

from evaluator.trace.events import (
    Change,
    Command,
    ConfirmedCall,
    Event,
    GuardLevel,
    HeldBack,
    ModelAnswer,
    ModelMode,
    ModelRequest,
    Problem,
    ProblemKind,
    Reply,
    StrayRequest,
    StrayWay,
    ToolCall,
    Trace,
    UserTurn,
)
from evaluator.trace.recorder import OpenCall, Recorder
from evaluator.trace.state import apply_change, state_after
from evaluator.trace.storage import dump_trace, load_trace

__all__ = [
    "Change",
    "Command",
    "ConfirmedCall",
    "Event",
    "GuardLevel",
    "HeldBack",
    "ModelAnswer",
    "ModelMode",
    "ModelRequest",
    "OpenCall",
    "Problem",
    "ProblemKind",
    "Recorder",
    "Reply",
    "StrayRequest",
    "StrayWay",
    "ToolCall",
    "Trace",
    "UserTurn",
    "apply_change",
    "dump_trace",
    "load_trace",
    "state_after",
]
