"""Drive the data saver in real Hermes through what a chat turn cannot arrange."""

import json
import os
import pathlib
import sqlite3
import subprocess
import sys
import time
import urllib.request
from typing import Any

import model_tools
from hermes_cli import config, middleware, plugins
from tools import terminal_tool
from tools.registry import registry

SERVER = sys.argv[1]
STATE = pathlib.Path(".config/satchel")
prompts: list[str] = []
answer = "deny"


def user(_command: str, description: str, **_: Any) -> str:
    prompts.append(description)
    urllib.request.urlopen(f"{SERVER}/files/1024").read()  # traffic during the wait
    return answer


def call(name: str, args: dict[str, Any]) -> Any:
    return json.loads(model_tools.handle_function_call(name, args, task_id="default"))


def datasaver(words: str) -> str:
    return str(plugins.resolve_plugin_command_result(plugins.get_plugin_command_handler("datasaver")(words)))


def download(mebibytes: int) -> dict[str, Any]:
    return {"command": f"curl -s {SERVER}/files/{mebibytes << 10} -o {mebibytes}.bin"}


def until(happened: Any) -> None:
    deadline = time.monotonic() + 120
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def child_of_hermes() -> Any:
    return plugins.get_plugin_command_handler("datasaver").__self__._child


# The web tools need accounts, so these only give back the arguments that reach them.
for tool in "web_search", "web_extract":
    registry.get_entry(tool).handler = lambda args, **_: json.dumps(args)
    registry.get_entry(tool).is_async = False
terminal_tool.set_approval_callback(user)

# The original plugin's ledger is taken over.
original = pathlib.Path(".hermes/plugin-data/data-saver/data.db")
original.parent.mkdir(parents=True)
with sqlite3.connect(original) as database:
    database.executescript(pathlib.Path(sys.argv[2]).read_text())
    database.execute("UPDATE usage SET day = date('now', 'localtime') WHERE category = 'model'")
assert call("data_usage", {})["today_by_category"]["model"] == 4300

# With nobody there, and with cron set to approve everything, nothing over budget runs.
assert "satchel data allow" in call("terminal", download(11))["error"]
config.set_config_value("approvals.cron_mode", "approve")
os.environ["HERMES_CRON_SESSION"] = "1"
assert "It was not run" in call("terminal", download(11))["error"]
del os.environ["HERMES_CRON_SESSION"]
os.environ["HERMES_INTERACTIVE"] = "1"

# A setting changed in Hermes is taken over, and a denial frees what was set aside.
config.set_config_value("plugins.entries.satchel.settings.ask_above_mb", "4")
assert "User denied" in call("terminal", download(5))["error"]
assert call("data_usage", {})["held_bytes"] == 0
assert "50.0 MB" in datasaver("ask 50")
assert config.load_config()["plugins"]["entries"]["satchel"]["settings"]["ask_above_mb"] == 50


# Later releases run the hook inside the middleware. The user is still asked, and only once.
def inside_out(args: dict[str, Any]) -> str:
    def execute(args: dict[str, Any]) -> str:
        return plugins.resolve_pre_tool_block("terminal", args, tool_call_id="1") or "ran"

    return str(middleware.run_tool_execution_middleware("terminal", args, execute, tool_call_id="1"))


prompts.clear()
assert "User denied" in inside_out(download(11))
answer = "once"
assert inside_out(download(11)) == "ran"
assert len(prompts) == 2, prompts

# No wait was charged, not even one for Hermes's own approval in the middle of a call.
assert call("terminal", {"command": "rm -rf ./nothing"})["exit_code"] == 0 and len(prompts) == 3, prompts
assert call("data_usage", {})["today_by_category"]["tool"] < 100_000

# A download in the background is followed after its call has returned, at the latest until Hermes ends.
assert call("web_search", {"query": "q", "limit": 9}) == {"query": "q", "limit": 9}
late = "until [ -e go ]; do sleep 0.05; done; " + download(8)["command"] + "; touch done"
assert "session_id" in call("terminal", {"command": late, "background": True})
pathlib.Path("go").touch()
until(pathlib.Path("done").exists)
child_of_hermes().close()
until(lambda: "terminal (background)" in datasaver(""))

# Under a quarter is left, so the web tools go lean.
assert call("web_search", {"query": "q"}) == {"query": "q", "limit": 3}
assert call("web_search", {"query": "q", "limit": 2})["limit"] == 2
assert call("web_extract", {"urls": ["u"]}) == {"urls": ["u"], "char_limit": 6000}
assert call("web_extract", {"urls": ["u"], "char_limit": 9000})["char_limit"] == 9000

# Once the budget is spent, one yes covers them for the day.
datasaver("budget 1")
prompts.clear()
answer = "deny"
assert "User denied" in call("web_search", {"query": "q"})["error"]
answer = "once"
assert call("web_search", {"query": "q"})["query"] and call("web_extract", {"urls": ["u"]})["urls"]
assert len(prompts) == 2, prompts

# A ledger from a newer satchel stops nothing, and is reported once.
subprocess.run(["satchel", "data", "budget", "10"], check=True)
with sqlite3.connect(STATE / "ledger.db") as ledger:
    ledger.execute("PRAGMA user_version = 99")
assert call("terminal", download(1))["exit_code"] == 0
[shown] = plugins.invoke_hook("transform_llm_output", response_text="Done.")
assert shown.count("upgrade satchel") == 1, shown

# A plugin and a program that do not match say so, and calls pass.
child_of_hermes().close()
child_of_hermes()._version = "0.0.1"
assert call("terminal", download(11))["exit_code"] == 0
[shown] = plugins.invoke_hook("transform_llm_output", response_text="Done.")
assert "is serving the plugin of 0.0.1" in shown, shown
child_of_hermes().close()
child_of_hermes()._hello["protocol"] = 1
assert call("terminal", {"command": "echo hello"})["output"] == "hello"
[shown] = plugins.invoke_hook("transform_llm_output", response_text="Done.")
assert "the plugin does not match satchel" in shown and "satchel install hermes" in shown, shown
print("all as expected")
