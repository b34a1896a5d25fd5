#!/usr/bin/env python3
"""Run every test: pytest, then lit. On first use, it installs what they need into `.venv`."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def run(tool: str, *args: str) -> int:
    path = os.pathsep.join([str(SCRIPTS), os.environ["PATH"]])
    return subprocess.call([SCRIPTS / tool, *args], cwd=ROOT, env={**os.environ, "PATH": path})


def install() -> None:
    """Again whenever the project's requirements change."""
    stamp = ENVIRONMENT / "dxpass-requirements"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if not (ENVIRONMENT / "pyvenv.cfg").exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if run("python", "-m", "pip", "install", "--quiet", "--editable", ".[test,lint]"):
        sys.exit("error: could not install the test dependencies")
    stamp.write_text(wanted)


if __name__ == "__main__":
    install()
    statuses = [run("pytest", "-q"), run("lit", "-sv", "--no-progress-bar", "test/CodeGen")]
    sys.exit(1 if any(statuses) else 0)
