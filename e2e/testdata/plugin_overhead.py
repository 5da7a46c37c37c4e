"""Print what the data saver adds to an ordinary tool call in real Hermes, and what its idle child uses."""

import json
import pathlib
import statistics
import sys
import time

import model_tools
from hermes_cli import plugins
from tools.registry import registry

plugins.discover_plugins()
manager = plugins.get_plugin_manager()
with_plugin = manager._hooks, manager._middleware
registry.get_entry("terminal").handler = lambda args, **_: "{}"


def timed(hooks: dict[str, object], middleware: dict[str, object]) -> float:
    manager._hooks, manager._middleware = hooks, middleware
    time.sleep(0.005)  # as no two calls follow without a gap
    started = time.perf_counter()
    model_tools.handle_function_call("terminal", {"command": "git status --short | head"}, task_id="default")
    return time.perf_counter() - started


added = statistics.median(timed(*with_plugin) - timed({}, {}) for _ in range(int(sys.argv[1])))
[child] = "".join(file.read_text() for file in pathlib.Path("/proc/self/task").glob("*/children")).split()
process = pathlib.Path("/proc", child)


def nanoseconds() -> int:
    return sum(int(file.read_text().split()[0]) for file in process.glob("task/*/schedstat"))


time.sleep(2)
before = nanoseconds()
time.sleep(10)
memory = dict(line.split(":") for line in (process / "status").read_text().splitlines())
figures = {
    "added-ms": added * 1e3,
    "idle-cpu-ms/10s": (nanoseconds() - before) / 1e6,
    "idle-resident-MB": int(memory["VmRSS"].split()[0]) / 1024,
    "idle-private-MB": int(memory["RssAnon"].split()[0]) / 1024,
}
print(json.dumps(figures))
