"""Refuses and records an agent's stray network requests. It guards against accidents, and is no sandbox.

It has two layers, which ask the same `policy`. Clients that follow the proxy variables go through `proxy`.
Many don't, so on Linux `seccomp` holds the agent's network calls until `supervisor` has decided on each.
This is written by hand because it must work without root, a network namespace or a compiled extension.
"""
