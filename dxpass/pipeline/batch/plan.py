"""Decides which files a batch reads, and where each result goes."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dxpass.formats.codec import EXTENSIONS, USUAL_EXTENSIONS
from dxpass.formats.files import read_file
from dxpass.ir.diagnostics import DxpassError, error_in_file
from dxpass.pipeline.job import Job, Shader, shader_for

_IGNORES_CASE = sys.platform in ("win32", "darwin")


class Task(NamedTuple):
    """`output` is None when nothing is written. A task with a `problem` fails without running."""

    input: str
    output: str | None = None
    problem: str = ""

    def read(self, job: Job) -> Shader:
        if self.problem:
            raise error_in_file(self.input, self.problem)
        return shader_for(job, self.input, read_file(self.input), self.input)


def plan_batch(inputs: Iterable[str], output_dir: str, filetype: str | None) -> list[Task]:
    """A task for each file, and for each shader under each folder, in a stable order."""
    if not output_dir:
        raise DxpassError("the name of the output folder is empty; the current one is '.'")
    tasks: dict[tuple[str, str | None], Task] = {}
    for path in inputs:
        for task in _expand(path, output_dir, filetype):
            tasks.setdefault((_identity(task.input), task.output), task)
    claims: dict[str, list[str]] = defaultdict(list)
    for task in tasks.values():
        if task.output:
            claims[_identity(task.output)].append(task.input)
    sources = {source for source, _ in tasks}
    return [_checked(task, source, claims, sources) for (source, _), task in tasks.items()]


def _identity(path: str) -> str:
    """The same for all names of one file."""
    real = os.path.realpath(path)
    return real.casefold() if _IGNORES_CASE else real


def _expand(path: str, output_dir: str, filetype: str | None) -> Iterator[Task]:
    def task(source: str, relative: str) -> Task:
        if filetype is None:
            return Task(source)
        stem, extension = os.path.splitext(relative)
        if EXTENSIONS.get(extension.lower()) != filetype:
            extension = USUAL_EXTENSIONS[filetype]
        return Task(source, os.path.join(output_dir, stem + extension))

    if not os.path.isdir(path):
        yield task(path, os.path.basename(path))
        return
    unreadable: list[OSError] = []
    shaders = list(_shaders_under(path, _identity(output_dir), unreadable))
    for relative in shaders:
        source = os.path.join(path, relative)
        if _is_special(source):
            yield Task(source, problem="this is a pipe, a socket or a device, not a file")
        else:
            yield task(source, relative)
    for cause in unreadable:
        yield Task(cause.filename, problem=f"cannot read the folder: {cause.strerror}")
    if not shaders and not unreadable:
        yield Task(path, problem=f"the folder holds no shaders ({', '.join(EXTENSIONS)})")


def _is_special(path: str) -> bool:
    """Opening a pipe waits for its other end, which may never come."""
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def _shaders_under(root: str, output_dir: str, unreadable: list[OSError]) -> Iterator[str]:
    """Relative paths. The output folder is passed over, so that results are not read again."""
    for folder, folders, names in os.walk(root, onerror=unreadable.append):
        folders[:] = [
            f for f in sorted(folders) if _identity(os.path.join(folder, f)) != output_dir
        ]
        prefix = os.path.relpath(folder, root)
        for name in sorted(names):
            if os.path.splitext(name)[1].lower() in EXTENSIONS:
                yield os.path.normpath(os.path.join(prefix, name))


def _checked(task: Task, source: str, claims: dict[str, list[str]], sources: set[str]) -> Task:
    if task.output is None:
        return task
    target = _identity(task.output)
    rival = next((other for other in claims[target] if other != task.input), None)
    if rival is not None:
        problem = f"{rival} would also be written to {task.output}; rename one, or run them apart"
    elif target != source and target in sources:
        problem = f"its output would replace {task.output}, which is another input"
    elif _is_special(task.output):
        problem = f"its output, {task.output}, is a pipe, a socket or a device, not a file"
    else:
        return task
    return task._replace(problem=problem)
