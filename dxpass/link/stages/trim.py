"""Removes the outputs that no later stage reads, from the last stage back to the first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import pairwise

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_edits import set_signatures
from dxpass.dxil.model.root_signature.description import RootFlag
from dxpass.dxil.model.root_signature.storage import root_signature_of
from dxpass.dxil.model.semantics import OUTPUTS, PATCH_CONSTANTS
from dxpass.dxil.model.signatures import Signatures
from dxpass.dxil.operations.calls import calls
from dxpass.dxil.operations.signature_access import SIGNATURE_OF, STORES, Access, access_of
from dxpass.ir.constants import const_int
from dxpass.ir.diagnostics import DxpassError, diagnose, error_at, suggestion
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.link.inputs import Warn, dxil_copy, run_passes, warn_in_python
from dxpass.link.stages.check import checked_shaders
from dxpass.link.stages.repacking import Piece, plan_boundary
from dxpass.link.stages.sequence import Boundary, Port, Shader, boundaries, ports

_REMOVE_DEAD_CODE = "simplify, when<loops>(loop-deletion, simplify), drop-unused"


def trim_pipeline(
    stages: Iterable[Module], *, keep: Iterable[str] = (), on_warning: Warn | None = None
) -> list[Module]:
    """Copies of a pipeline's shaders, without the outputs that no later stage reads.

    The code that computed those goes too, and both sides are packed afresh, so the copies fit only
    each other. `keep` names outputs that stream output needs, as in `TEXCOORD1`, or `TEXCOORD`
    for every index. The stages must pass `check_pipeline`. The result is in their order.
    """
    warn = on_warning or warn_in_python
    modules = [dxil_copy(module, warn) for module in stages]
    shaders = checked_shaders(modules, warn)
    streamed = _streamed_outputs(shaders, list(keep), warn)
    versions = [module.version for module in modules]
    for producer, consumer in reversed(list(pairwise(shaders))):
        for boundary in boundaries(producer, consumer):
            _trim(boundary, streamed, warn)
    for module, version in zip(modules, versions):
        if module.version != version:
            run_passes(module, "update-flags, update-signatures", warn)
    # The warnings were given the first time.
    checked_shaders(modules, lambda warning: None)
    return modules


def _streamed_outputs(shaders: list[Shader], names: list[str], warn: Warn) -> set[Port]:
    """The outputs that may go to a buffer, which only the program knows for certain."""
    last = [shader for shader in shaders if shader.stage is not Stage.pixel][-1]
    outputs = ports(last, OUTPUTS)
    if last.stage is Stage.mesh:
        outputs += ports(last, PATCH_CONSTANTS)
    by_name = defaultdict(set)
    for port in outputs:
        for name, index in port.keys:
            by_name[name].add(port)
            by_name[f"{name}{index}"].add(port)
    for name in names:
        if name.upper() not in by_name:
            advice = suggestion(name.upper(), by_name)
            raise DxpassError(f"cannot keep '{name}', which is no output of {last}{advice}")
    if any(port.element.stream for port in outputs):
        return set(outputs)
    signatures = filter(None, [root_signature_of(shader.module) for shader in shaders])
    may_stream = any(each.flags & RootFlag.ALLOW_STREAM_OUTPUT for each in signatures)
    if may_stream and not names and last.stage is not Stage.mesh and last != shaders[-1]:
        message = (
            f"the root signature allows stream output, so the {last.stage.name} shader keeps all "
            "its outputs; to trim them, name the streamed ones with --keep"
        )
        warn(diagnose("warning", last.module, message))
        return set(outputs)
    return {port for name in names for port in by_name[name.upper()]}


def _trim(boundary: Boundary, streamed: Collection[Port], warn: Warn) -> None:
    shaders = boundary.producer, boundary.consumer
    # A hull shader without a function passes its control points on with no code to edit.
    if any(shader.entry.function is None for shader in shaders):
        return
    for shader in shaders:
        _drop_unused_reads(shader, warn)
    found = {shader: _accesses(shader) for shader in shaders}
    all_ports = [*boundary.outputs, *boundary.inputs]
    accesses = {port: list(found[port.shader][port[1:3]].values()) for port in all_ports}
    kept = [port for port in all_ports if port in streamed or _acts_unread(port)]
    pieces = plan_boundary(boundary, accesses, kept)
    if pieces is None:
        return
    for shader, signatures in zip(
        shaders, (boundary.output_signatures, [boundary.input_signature])
    ):
        for signature in signatures:
            own = [piece for piece in pieces if piece.port[:2] == (shader, signature)]
            _rewrite_signature(shader, signature, own, found[shader])
    run_passes(boundary.producer.module, _REMOVE_DEAD_CODE, warn)


def _acts_unread(port: Port) -> bool:
    """The pipeline reads system values, and a `sample` input makes a shader run for each sample."""
    is_pixel = port.shader.stage is Stage.pixel
    return port.element.is_system_value or (is_pixel and port.element.interpolation.is_per_sample)


def _drop_unused_reads(shader: Shader, warn: Warn) -> None:
    """Unoptimized code loads inputs that it never uses. Code that has none is left as it is."""
    trial = Shader(shader.module.clone())
    run_passes(trial.module, _REMOVE_DEAD_CODE, lambda warning: None)
    if _scalars_read(trial) != _scalars_read(shader):
        run_passes(shader.module, _REMOVE_DEAD_CODE, warn)


def _scalars_read(shader: Shader) -> set[Access]:
    found = [access for each in _accesses(shader).values() for access in each.values()]
    return {each._replace(element=each.element._replace(node=None)) for each in found}


# By signature and position.
_Accesses = dict[tuple[int, int], dict[Instruction, Access]]


def _accesses(shader: Shader) -> _Accesses:
    found: _Accesses = defaultdict(dict)
    signatures = shader.entry.signatures
    for call in calls(shader.module, *SIGNATURE_OF):
        access = access_of(call, signatures)
        if access is None:
            raise error_at(call, "cannot tell which input or output this call means")
        found[access.signature, access.position][call] = access
    return found


def _rewrite_signature(
    shader: Shader, signature: int, pieces: list[Piece], accesses: _Accesses
) -> None:
    """Make the pieces the signature. Stores of anything else are erased."""
    pieces.sort(key=lambda piece: (piece.port.position, piece.rows.start))
    for port in ports(shader, signature):
        own = [(at, piece) for at, piece in enumerate(pieces) if piece.port == port]
        for call, access in accesses[signature, port.position].items():
            for position, piece in own:
                if access.column in piece.columns and (access.row or 0) in piece.rows:
                    _redirect(call, access, position, piece)
                    break
            else:
                assert access.op in STORES
                call.erase()
    signatures = list(shader.entry.signatures)
    signatures[signature] = tuple(x.element._replace(id=at) for at, x in enumerate(pieces))
    set_signatures(shader.module, shader.entry, Signatures(*signatures))


def _redirect(call: Instruction, access: Access, position: int, piece: Piece) -> None:
    row = None if access.row is None else access.row - piece.rows.start
    for index, number in enumerate((position, row, piece.columns.index(access.column)), 1):
        if number is not None:
            call.set_operand(index, const_int(call.operands[index].type, number))
