"""Saves a buffer as a PNG picture."""

from __future__ import annotations

from io import BytesIO

import numpy as np

from dxpass.execute.harness.buffers import Buffer
from dxpass.ir.diagnostics import Diagnostic, DxpassError, suggestion

_LEVELS = 256


def find_picture(buffers: dict[str, Buffer], name: str) -> Buffer:
    """The buffer of this name, if it can be a picture."""
    buffer = buffers.get(name)
    if buffer is None:
        problem = f"the pipeline has no buffer '{name}'{suggestion(name, buffers)}"
    elif buffer.extent is None or not buffer.size:
        problem = f"the buffer '{name}' needs OutputProps to be a picture"
    elif len(buffer.data) > 1 or buffer.extent[2] > 1:
        problem = f"the buffer '{name}' is more than one picture"
    elif buffer.stride % buffer.data.itemsize or buffer.image().shape[2] > 4:
        problem = f"a pixel of the buffer '{name}' is not 1 to 4 channels"
    else:
        return buffer
    raise DxpassError([Diagnostic("error", problem)])


def png(buffer: Buffer) -> bytes:
    """8 bits a channel. White is 1 in a float format, and the largest value in an integer one."""
    from PIL import Image

    values = buffer.image()
    scale = 1 if values.dtype.kind == "f" else np.iinfo(values.dtype).max
    fractions = np.fmin(np.fmax(values.astype(np.float32) / np.float32(scale), 0), 1)
    levels = np.minimum(fractions * _LEVELS, _LEVELS - 1).astype(np.uint8)
    if levels.shape[2] == 2:
        levels = np.pad(levels, [(0, 0), (0, 0), (0, 1)])
    output = BytesIO()
    Image.fromarray(levels[:, :, 0] if levels.shape[2] == 1 else levels).save(output, "PNG")
    return output.getvalue()
