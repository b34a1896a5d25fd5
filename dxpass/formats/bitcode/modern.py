"""Reads the bitcode of today's LLVM, which llvmlite turns into text."""

import subprocess
import sys

from dxpass.formats.text.module_parser import parse_module
from dxpass.ir.diagnostics import error_in_file
from dxpass.ir.module import Module
from dxpass.ir.text.spelling import from_bytes

# LLVM's reader can crash on damaged input, so it gets a process of its own.
_DISASSEMBLER = """
import sys
import llvmlite.binding as llvm
try:
    module = llvm.parse_bitcode(sys.stdin.buffer.read())
except RuntimeError as error:
    sys.exit(str(error))
sys.stdout.buffer.write(str(module).encode())
"""
_BASE_SECONDS, _BYTES_PER_SECOND = 20, 1 << 19


def read_modern_bitcode(data: bytes, origin: str, offset: int) -> Module:
    try:
        finished = subprocess.run(
            [sys.executable, "-P", "-c", _DISASSEMBLER],
            input=data,
            capture_output=True,
            timeout=_BASE_SECONDS + len(data) / _BYTES_PER_SECOND,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = error.strerror if isinstance(error, OSError) else "it took too long"
    else:
        if finished.returncode == 0:
            module = parse_module(from_bytes(finished.stdout), origin)
            # The user has never seen that text, so diagnostics must not cite its lines.
            module.source_lines = []
            return module
        cause = from_bytes(finished.stderr).strip().rpartition("\n")[2] or "it crashed"
    raise error_in_file(
        origin,
        f"llvmlite cannot read this LLVM bitcode ({cause}); give dxpass the text instead, "
        "from 'clang -S -emit-llvm' or 'llvm-dis'",
        offset,
    )
