"""The builds of satchel under test, and the temporary folder that they work in."""

import json
import os
import subprocess
from pathlib import Path

from cases import AvifCodec, Case
from contenders import PORTABLE, SATCHEL, BenchError, Peer, Satchel

REPOSITORY = Path(__file__).resolve().parent.parent


class Workshop:
    def __init__(self, folder: Path, dev_tools: Path, *, portable: bool) -> None:
        self.folder = folder
        self.libavif = dev_tools / "libavif/lib/libavif.so.16"
        self.builds = {SATCHEL: build(folder / "satchel", tags="")}
        if portable:
            self.builds[PORTABLE] = build(folder / "satchel-portable", tags="purego")

    def satchel(self, name: str, case: Case) -> Satchel:
        if case.avif:
            self.require_avif(case.avif)
        return Satchel(name, self.builds[name], self._environment(case.avif), self._output(name, case))

    def peer(self, name: str, case: Case) -> Peer:
        return Peer(name, self._output(name, case))

    def describe_avif(self, codec: AvifCodec) -> str:
        """Ask satchel's doctor, whose trial run also fills the cache of compiled WebAssembly."""
        command = [str(self.builds[SATCHEL]), "doctor", "--json"]
        doctor = subprocess.run(command, env=self._environment(codec), stdout=subprocess.PIPE, check=False)
        details = {finding["subject"]: str(finding["detail"]) for finding in json.loads(doctor.stdout)}
        return details["AVIF"].replace(str(self.libavif), self.libavif.name)

    def require_avif(self, codec: AvifCodec) -> None:
        """Refuse to time one codec under the other's name: satchel falls back without failing."""
        if codec not in (found := self.describe_avif(codec)):
            raise BenchError(f"satchel uses {found}; install conda-forge's libavif as {self.libavif}")

    def _environment(self, avif: AvifCodec | None) -> dict[str, str]:
        return {
            "HOME": str(self.folder),
            "SATCHEL_HOME": str(self.folder / "home"),
            "SATCHEL_LIBAVIF": str(self.libavif) if avif == "system" else "off",
        }

    def _output(self, name: str, case: Case) -> Path:
        return self.folder / f"{name}.{case.job.format.lower()}"


def build(program: Path, *, tags: str) -> Path:
    command = ["go", "build", "-tags", tags, "-o", str(program), "./cmd/satchel"]
    if subprocess.run(command, cwd=REPOSITORY, env=os.environ | {"CGO_ENABLED": "0"}, check=False).returncode:
        raise BenchError("satchel does not build")
    return program
