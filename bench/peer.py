"""What the two peers share: the job that they are given, and safe publishing.

A peer answers one JSON line with another, like satchel's bridge. This module
imports no imaging library, so that a peer's memory holds only its own.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from typing import NamedTuple

# The default efforts of the image-utils plugin, which satchel keeps.
WEBP_METHOD = 2
AVIF_SPEED = 8
PNG_LEVEL = 6

# satchel verifies a JPEG by decoding it this many times smaller.
VERIFY_SHRINK = 8


class Job(NamedTuple):
    """One operation, in stored pixels. Its steps run in the order of its fields."""

    source: str
    format: str  # GIF keeps every frame; the others keep the first
    quality: int | None = None
    box: tuple[int, int, int, int] | None = None
    size: tuple[int, int] | None = None
    turn: bool = False  # a quarter turn counter-clockwise, which clears the orientation tag
    upright: bool = False  # apply the orientation tag to the pixels


Encoder = Callable[[Job, str], None]
Verifier = Callable[[Job, str], None]


def serve(encode: Encoder, verify: Verifier) -> None:
    for line in sys.stdin:
        request = json.loads(line)
        publish(Job(*request["job"]), request["output"], encode, verify)
        print("{}", flush=True)


def publish(job: Job, output: str, encode: Encoder, verify: Verifier) -> None:
    """Write a hidden file, sync it, decode it again and give it its name, as satchel does."""
    folder = os.path.dirname(output)
    descriptor, draft = tempfile.mkstemp(dir=folder, prefix=".", suffix=".tmp")
    encode(job, draft)
    sync_and_close(descriptor)
    verify(job, draft)
    os.link(draft, output)
    os.unlink(draft)
    sync_and_close(os.open(folder, os.O_RDONLY))


def sync_and_close(descriptor: int) -> None:
    os.fsync(descriptor)
    os.close(descriptor)
