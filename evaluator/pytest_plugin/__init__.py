"""The pytest plugin: each case is a test.

The engine runs in a child process, `server.py`. The other modules run in pytest's, and import none of it.
"""
