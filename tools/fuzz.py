#!/usr/bin/env python3
"""Feed one of dxpass's readers mutated copies of valid files, under a cap on memory and time.

Every input must give a result or a diagnostic. What a reader accepts goes on through the main job,
the validator and the writers. The first input for each kind of failure is saved. It needs POSIX.
"""

import argparse
import json
import math
import random
import re
import resource
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import dxpass
from dxpass.cli.info_log import Log, explain_log
from dxpass.dxil.model.entry_points import entry_points
from dxpass.execute.harness.buffer_listing import listing
from dxpass.execute.harness.pipeline_file import parse_pipeline_file, read_pipeline
from dxpass.execute.harness.pipeline_run import run_file
from dxpass.execute.options import Options
from dxpass.formats.codec import decode
from dxpass.formats.container.root_signature_file import read_root_signature
from dxpass.formats.files import decode_text
from dxpass.pipeline.llvm_names import LLVM_NAMES
from dxpass.pipeline.manager import PassCrash
from dxpass.pipeline.presets import PRESETS
from dxpass.pipeline.running import as_dxil

MEMORY_CAP = 2 << 30
CPU_SECONDS_PER_INPUT = 20
LARGEST_SEED = 40_000
LARGEST_RUN = 4096
LOG_PIPELINE = """
Shaders: [{Stage: Compute}]
Buffers: [{Name: TheLog, Format: Hex32, FillSize: 65536}]
DescriptorSets:
  - Resources: [{Name: TheLog, Kind: RWByteAddressBuffer, DirectXBinding: {Register: 0, Space: 99}}]
"""
EDGE_NUMBERS = [0, 1, 2, 3, 7, 64, 255, 1025, 2**16, 2**31 - 1, 2**31, 2**32 - 1, 2**63, 2**64]
WORD = re.compile(rb"[-\w.%@!$]+|\S")
MAIN_JOB = dxpass.PassManager("legalize,shader-flags")
VALIDATE = dxpass.PassManager("validate")
MOVE = dxpass.PassManager("rebind<space0=space5>")
EVERY_ELEMENT = """RootFlags(ALLOW_STREAM_OUTPUT | DENY_HULL_SHADER_ROOT_ACCESS),
RootConstants(b0, num32BitConstants=4), UAV(u1, space=2, flags=DATA_VOLATILE),
DescriptorTable(SRV(t0, numDescriptors=4, offset=2), CBV(b1, numDescriptors=unbounded)),
StaticSampler(s0, filter=FILTER_MIN_MAG_MIP_POINT, maxLOD=4.5, flags=UINT_BORDER_COLOR)"""


class Hang(BaseException):
    """Not an Exception, so that nothing in dxpass catches it."""


def mutate_text(data: bytes, rng: random.Random) -> bytes:
    """Most edits swap a token for one of its own sort, which gets them past the syntax."""
    lines = [line for line in data.split(b"\n") if not line.startswith(b";")] or [b""]
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at, choice = rng.randrange(len(lines)), rng.random()
        line, words = lines[at], list(WORD.finditer(lines[at]))
        if choice < 0.15 or not words:
            lines[at] = rng.choice([b"", rng.choice(lines), line + b"\n" + line])
        elif choice < 0.2:
            lines[at] = mutate_bytes(line, rng)
        else:
            old = rng.choice(words)
            others = WORD.findall(b" ".join(rng.choices(lines, k=12))) or [b""]
            alike = [word for word in others if word[:1] == old[0][:1]] or others
            new = rng.choice(alike if choice < 0.8 else [*others, b"undef", b"null", b""])
            if old[0].lstrip(b"-").isdigit() and choice < 0.7:
                new = b"%d" % rng.choice([*EDGE_NUMBERS, -1, rng.randrange(320)])
            lines[at] = line[: old.start()] + new + line[old.end() :]
    return b"\n".join(lines)


def mutate_bytes(data: bytes, rng: random.Random) -> bytes:
    edited = bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 2, 8])):
        at, choice = rng.randrange(len(edited) or 1), rng.random()
        if choice < 0.6 and edited:
            edited[at] ^= 1 << rng.randrange(8)
        elif choice < 0.9:
            at -= at % 4
            edited[at : at + 4] = (rng.choice(EDGE_NUMBERS) % 2**32).to_bytes(4, "little")
        elif choice < 0.95:
            edited[at : at + rng.randrange(16)] = rng.randbytes(rng.randrange(16))
        else:
            del edited[at:]
    return bytes(edited)


def mutate_notes(data: bytes, rng: random.Random) -> bytes:
    """The container notes are comments, which `mutate_text` would drop."""
    code, start, notes = data.partition(b"; dxpass-container 1")
    edited = mutate_text(notes.replace(b"\n;", b"\n~ "), rng).replace(b"\n~ ", b"\n;")
    return code + start + edited if start else data


def mutate_pdb(data: bytes, rng: random.Random) -> bytes:
    """Half the edits go to the header and directory, or to the container's first parts."""
    start = rng.choice([0, data.find(b"DXBC"), data.find(b"SRCI")])
    end = start + rng.choice([64, 256, 3072]) if rng.random() < 0.5 else len(data)
    return data[:start] + mutate_bytes(data[start:end], rng) + data[end:]


def mutate_either(data: bytes, rng: random.Random) -> bytes:
    return mutate_bytes(data, rng) if b"\0" in data else mutate_text(data, rng)


def expect_diagnostic(action: Callable[[], object]) -> None:
    try:
        action()
    except PassCrash as crash:
        raise crash.__cause__ or crash from None
    except dxpass.DxpassError as error:
        str(error)


def try_shader(data: bytes, seed: Path) -> None:
    module = dxpass.load(data)
    expect_diagnostic(lambda: dxpass.to_bytes(module, "asm"))
    expect_diagnostic(lambda: VALIDATE.run(module))
    if module.typed_pointers:
        expect_diagnostic(lambda: json.dumps(dxpass.reflect(module), allow_nan=False))
    if module.typed_pointers and len(data) % 2:
        dxpass.dxil.set_shader_model(module, (6, len(data) // 2 % 10))
    MAIN_JOB.run(module)
    dxpass.to_bytes(module)


def try_pdb(data: bytes, seed: Path) -> None:
    """Alone, and with the shader in its folder."""
    expect_diagnostic(lambda: dxpass.reflect(decode(data, "", print, needs_code=False)))
    for shader in sorted(seed.parent.glob("*.dxil"))[:1]:
        module = dxpass.load(shader, pdb=data)
        expect_diagnostic(lambda: dxpass.reflect(module))  # noqa: B023
        MOVE.run(module)
        folder = arguments.findings
        dxpass.save(module, folder / "current.dxil", pdb=folder / "current.pdb", validate=False)


def try_root_signature(data: bytes, seed: Path) -> None:
    """What is read must come back the same from its own bytes."""
    signature = read_root_signature(data, "")
    assert bytes(read_root_signature(bytes(signature), "")) == bytes(signature)
    module = dxpass.load(data)
    json.dumps(dxpass.reflect(module), allow_nan=False)
    expect_diagnostic(lambda: VALIDATE.run(module))
    MOVE.run(module)
    dxpass.to_bytes(module, "asm")
    dxpass.to_bytes(module, on_warning=str)


def try_pipeline_text(data: bytes, seed: Path) -> None:
    text = data.decode(errors="surrogateescape")
    manager = dxpass.PassManager(text)
    str(manager)
    if "dot" not in text:
        manager.run(dxpass.load(seed))


@lru_cache(maxsize=1)
def shaders_of(seed: Path) -> list[dxpass.Module]:
    """For each of a pipeline file's `Shaders`, a container or listing that lies beside it."""
    paths = sorted(seed.parent.glob(f"{seed.stem}*.ll")) or sorted(seed.parent.glob("*.dxil"))
    modules = [as_dxil(dxpass.load(path)) for path in paths]
    by_stage = {entry.stage: module for module in modules for entry in entry_points(module)}
    return [by_stage[shader.stage] for shader in read_pipeline(str(seed)).shaders]


def try_pipeline_file(data: bytes, seed: Path) -> None:
    file = parse_pipeline_file(decode_text(data, "fuzzed"), "fuzzed")
    # A file may rightly ask for more work than the cap on time allows.
    vertices = file.drawing.vertex_count if file.drawing else 0
    if max(math.prod(file.groups), vertices) <= LARGEST_RUN:
        options = Options(step_limit=20_000, trap_nan=len(data) % 4 == 0, trace=dxpass.Trace(0))
        outcome = run_file(shaders_of(seed), file, options)
        listing([buffer for buffer in outcome.buffers.values() if buffer.size <= LARGEST_SEED])


@lru_cache(maxsize=1)
def instrumented(seed: Path) -> dxpass.Module:
    """The last of a pipeline's shaders."""
    module = shaders_of(seed)[-1].clone()
    dxpass.PassManager("instrument<records=4>").run(module)
    return module


def logs_of(seed: Path) -> list[bytes]:
    file, log = read_pipeline(str(seed)), parse_pipeline_file(LOG_PIPELINE, "the log")
    if file.root_parameters:
        return []
    file = file._replace(buffers=file.buffers | log.buffers, sets=file.sets + log.sets)
    shaders = shaders_of(seed)
    shaders = [instrumented(seed) if each is shaders[-1] else each for each in shaders]
    written = run_file(shaders, file, Options()).buffers["TheLog"].data.tobytes()
    return [written.rstrip(b"\0") + bytes(256)]


def try_log(data: bytes, seed: Path) -> None:
    """Now and then with the original shader, which the reader instruments as the log says."""
    log = Log(data, "fuzzed")
    module = shaders_of(seed)[-1].clone() if sum(data) % 8 == 0 else instrumented(seed)
    list(map(str, explain_log(log, module)))


def pipeline_texts(seed: Path) -> list[bytes]:
    edits = [
        "rebind<u0=u3:space1;t0=t7>",
        "strip<debug;reflection>",
        "specialize<b0+4=0.5;A[1].x=2>",
    ]
    names = [
        *LLVM_NAMES,
        *PRESETS,
        *edits,
        "print<resource-map>",
        "function(simplify,split-vectors)",
    ]
    return [f"{first},when<changed>({second})".encode() for first in names for second in edits] + [
        "\n,".join(names[start::5]).encode() for start in range(5)
    ]


def bitcode_of(seed: Path) -> list[bytes]:
    return [dxpass.to_bytes(dxpass.load(seed), "bc")]


def listing_of(seed: Path) -> list[bytes]:
    return [dxpass.to_bytes(dxpass.load(seed, pdb=seed.parent), "asm")]


def root_signatures_of(seed: Path) -> list[bytes]:
    """The shader's own, and one with every kind of element, as text and as bytes."""
    found = [stored.signature for stored in dxpass.dxil.all_root_signatures(dxpass.load(seed))]
    found.append(dxpass.dxil.parse_root_signature(EVERY_ELEMENT))
    return [form for signature in found for form in (str(signature).encode(), bytes(signature))]


def contents(seed: Path) -> list[bytes]:
    return [seed.read_bytes()]


Mutator = Callable[[bytes, random.Random], bytes]
# For each reader: its seed files, the valid inputs of each, how to mutate one, how to try it.
READERS: dict[
    str, tuple[str, Callable[[Path], list[bytes]], Mutator, Callable[[bytes, Path], None]]
] = {
    "text": ("*.ll", contents, mutate_text, try_shader),
    "bitcode": ("*.dxil", bitcode_of, mutate_bytes, try_shader),
    "container": ("*.dxil", contents, mutate_bytes, try_shader),
    "notes": ("*.dxil", listing_of, mutate_notes, try_shader),
    "pdb": ("*.pdb", contents, mutate_pdb, try_pdb),
    "root-signature": ("*.dxil", root_signatures_of, mutate_either, try_root_signature),
    "pipeline-string": ("*.ll", pipeline_texts, mutate_text, try_pipeline_text),
    "pipeline-file": ("*.yaml", contents, mutate_text, try_pipeline_file),
    "log": ("*.yaml", logs_of, mutate_bytes, try_log),
}


def fuzz(reader: str, folders: Sequence[Path], seconds: float, rng: random.Random) -> Counter[str]:
    pattern, inputs_of, mutate, attempt = READERS[reader]
    found = sorted(path for folder in folders for path in folder.rglob(pattern))
    seeds = [path for path in found if path.stat().st_size <= LARGEST_SEED]
    outcomes: Counter[str] = Counter()
    while time.process_time() < seconds:
        seed = rng.choice(seeds)
        valid = inputs_of(seed)
        for _ in range(10 if valid else 0):
            data = mutate(rng.choice(valid), rng)
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_PER_INPUT)
            try:
                expect_diagnostic(lambda: attempt(data, seed))  # noqa: B023
                outcomes["fine"] += 1
            except (Exception, Hang) as failure:
                signal.setitimer(signal.ITIMER_PROF, 0)
                save(reader, data, seed, failure, outcomes)
    return outcomes


def save(
    reader: str, data: bytes, seed: Path, failure: BaseException, outcomes: Counter[str]
) -> None:
    frames = [f for f in traceback.extract_tb(failure.__traceback__) if "dxpass" in f.filename]
    kind = "-".join(
        [
            reader,
            type(failure).__name__,
            *[f"{Path(f.filename).stem}.{f.name}" for f in frames[-2:]],
        ]
    )
    kind = re.sub(r"[<>]", "", kind)
    outcomes[kind] += 1
    if outcomes[kind] == 1:
        (arguments.findings / f"{kind}.input").write_bytes(data)
        report = f"{seed}\n{''.join(traceback.format_exception(failure, limit=-8))}"
        (arguments.findings / f"{kind}.txt").write_text(report, "utf-8", "backslashreplace")


def on_timer(number: int, frame: object) -> None:
    raise Hang


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", choices=READERS)
    parser.add_argument("folders", nargs="+", type=Path, help="where the valid files are")
    parser.add_argument("--minutes", type=float, default=20, help="of CPU time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--findings", type=Path, default=Path("build/fuzz"))
    arguments = parser.parse_args()
    arguments.findings.mkdir(parents=True, exist_ok=True)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    signal.signal(signal.SIGPROF, on_timer)
    tally = fuzz(
        arguments.reader, arguments.folders, 60 * arguments.minutes, random.Random(arguments.seed)
    )
    print(*[f"{count:8} {kind}" for kind, count in tally.most_common()], sep="\n")
    sys.exit(1 if set(tally) - {"fine"} else 0)
