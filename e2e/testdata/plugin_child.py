"""Drive the installed plugin in real Hermes through what a chat turn cannot arrange."""

import json
import os
import pathlib
import signal
import sys
import threading
import time

from hermes_cli import plugins
from tools import interrupt
from tools.registry import registry


def call(name, args):
    return json.loads(registry.dispatch(name, args))


def until(happened):
    deadline = time.monotonic() + 120
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.005)


plugins.discover_plugins()

# Whatever stands in the program's place is a refusal, and never a hang or an exception.
program = pathlib.Path("bin/satchel")
program.rename("bin/real")
for impostor in "#!/bin/sh\necho hello\nexec sleep 600\n", "#!/bin/sh\nexit 3\n", "not a program":
    program.write_text(impostor)
    program.chmod(0o755)
    assert call("image_info", {"path": "sample.jpg"})["engine_available"] is False, impostor
os.replace("bin/real", program)
assert "not valid JSON" in call("image_rotate", {"path": "sample.jpg", "angle": float("nan")})["error"]

# A slow call holds up no hook, and ends when the user interrupts.
results = []
slow = threading.Thread(target=lambda: results.append(call("image_convert", json.loads(sys.argv[1]))))
slow.start()
until(lambda: os.listdir("slow"))
assert "rwxr-xr-x" in plugins.invoke_hook("pre_llm_call", user_message="@chmod:755")[0]["context"]
interrupt.set_interrupt(True, slow.ident)
slow.join()
assert "cancelled" in results[0]["error"], results
until(lambda: not os.listdir("slow"))
assert call("image_info", {"path": "sample.jpg"})["decode_ok"]

# A child that is stuck costs one warning, even for more than a pipe holds, and is replaced.
[references] = [module for name, module in sys.modules.items() if name.endswith("satchel.references")]
children = "".join(file.read_text() for file in pathlib.Path("/proc/self/task").glob("*/children"))
[child] = map(int, children.split())
os.kill(child, signal.SIGSTOP)
references.TIMEOUT = 0.2
assert "no answer" in plugins.invoke_hook("pre_llm_call", user_message="@b64:" + "A" * 200_000)[0]["context"]
references.TIMEOUT = 60
assert "rwxr-xr-x" in plugins.invoke_hook("pre_llm_call", user_message="@chmod:755")[0]["context"]
print("all as expected")
