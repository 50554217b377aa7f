"""Reads conversations that were recorded elsewhere, and turns each into a Trace.

`reader` finds the conversations in a file. `formats` or `otel` reads each into a Transcript, and `to_trace`
turns that into the events that a run would have recorded.
"""
