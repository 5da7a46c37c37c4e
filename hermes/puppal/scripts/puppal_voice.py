"""Prints the daily voice for Hermes to deliver, or nothing if there is none to deliver."""

import os
import subprocess
import sys

program = os.environ.get("PUPPAL_PROGRAM", "puppal")
sys.exit(subprocess.call([program, "hermes", "claim", "voice"]))
