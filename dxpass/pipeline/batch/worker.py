"""What a worker does with one shader. Only bytes go in and out, so it needs no shared files."""

import gc
import os
from functools import lru_cache
from typing import NamedTuple

from dxpass.formats.files import PdbFile, read_file
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location
from dxpass.pipeline.batch.shared_signatures import Change, SignatureWatch
from dxpass.pipeline.job import Job, Shader, transform
from dxpass.pipeline.manager import PassManager


class Order(NamedTuple):
    """A job with its plugins' source. `batch_id` keeps batches from sharing a plugin's state."""

    job: Job
    plugin_sources: tuple[bytes, ...]
    batch_id: bytes


class Product(NamedTuple):
    """`data` is None after an error, or if the job writes nothing."""

    data: bytes | None
    diagnostics: tuple[Diagnostic, ...]
    printed: str = ""
    signatures: tuple[Change, ...] = ()
    pdb: PdbFile | None = None


def order_for(job: Job) -> Order:
    """Raises DxpassError if the pipeline or a plugin is wrong, which no shader would survive."""
    if job.write_pdb:
        # Many shaders need a folder, and a worker cannot look whether this names one.
        job = job._replace(write_pdb=os.path.join(job.write_pdb, ""))
    order = Order(job, tuple(map(read_file, job.plugins)), os.urandom(16))
    _manager(order)
    return order


def failure(path: str, message: str) -> Product:
    return Product(None, (Diagnostic("error", message, Location(path)),))


def process(order: Order, shader: Shader) -> Product:
    try:
        return _transform(order, shader)
    except Exception as cause:
        return failure(shader.path, f"processing stopped: {type(cause).__name__}: {cause}")
    finally:
        # Where the collector is paused, one sweep of the young objects frees the module's cycles.
        if not gc.isenabled():
            gc.collect(0)


def process_all(order: Order, shaders: list[Shader]) -> list[Product]:
    return [process(order, shader) for shader in shaders]


def _transform(order: Order, shader: Shader) -> Product:
    printed: list[str] = []
    watch = SignatureWatch()
    try:
        result = transform(order.job, _manager(order), shader, printed.append, [watch])
    except DxpassError as error:
        return Product(None, tuple(error.diagnostics), "".join(printed))
    return Product(result.data, tuple(result.warnings), "".join(printed), watch.changes, result.pdb)


@lru_cache(maxsize=4)
def _manager(order: Order) -> PassManager:
    """Plugins load from their own files where those are here, and else from copies."""
    plugins = list(zip(order.job.plugins, order.plugin_sources))
    if all(os.path.isfile(path) and read_file(path) == source for path, source in plugins):
        return order.job.manager()
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        copies = []
        for index, (path, source) in enumerate(plugins):
            copies.append(os.path.join(folder, f"{index}-{os.path.basename(path)}"))
            with open(copies[-1], "wb") as stream:
                stream.write(source)
        return order.job._replace(plugins=tuple(copies)).manager()
