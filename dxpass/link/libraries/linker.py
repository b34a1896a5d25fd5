"""The steps of a link, in order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from dxpass.dxil.constructors import add_constructor_table
from dxpass.dxil.enums import PROFILE_PREFIXES, Stage
from dxpass.dxil.handle_builder import FIRST_ANNOTATED_MODEL
from dxpass.dxil.model.container_state import parts_of
from dxpass.dxil.model.entry_points import entry_points, store_flags
from dxpass.dxil.model.library_records import make_sole_entry
from dxpass.dxil.model.reflection import has_reflection
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.model.root_signature.storage import root_signature_of, set_root_signature
from dxpass.dxil.model.subobjects import set_subobjects
from dxpass.dxil.model.target import (
    ANY_MODEL,
    DXIL_TRIPLE,
    NEWEST_MODEL,
    Target,
    Version,
    set_shader_model,
    set_validator_version,
    target_of,
    write_versions,
)
from dxpass.formats.container.fresh_state import start_container
from dxpass.ir.builder import Builder
from dxpass.ir.constants import undef
from dxpass.ir.diagnostics import DxpassError, error_at
from dxpass.ir.module import Function, Global, Module
from dxpass.link.inputs import Warn, dxil_copy, require_valid, run_passes, warn_in_python
from dxpass.link.libraries import targets
from dxpass.link.libraries.buffer_types import (
    drop_unused_types,
    mark_used_members,
    use_host_layouts,
)
from dxpass.link.libraries.exports import export_only, find_entry, find_exports
from dxpass.link.libraries.handle_variables import split_handle_variables
from dxpass.link.libraries.handles import Handles
from dxpass.link.libraries.helper_lanes import settle_helper_lanes
from dxpass.link.libraries.library import Library, take_in_container
from dxpass.link.libraries.merging import Merger
from dxpass.link.libraries.resources import numbered, with_registers
from dxpass.link.libraries.subobjects import merged_subobjects
from dxpass.link.libraries.symbols import Symbols
from dxpass.rewrite.symbols import erase_symbols

_INLINE = "inline, promote-locals, simplify, drop-unused"
# Splitting vectors shows more dead code, and a resource that only such code uses takes no register.
_SPLIT = "promote-locals, flatten-memory<casts>, scalarize-vectors, promote-locals, simplify"
_FINISH = "when<locals>(promote-locals), simplify, drop-unused<resources>, legalize"


def link_libraries(
    libraries: Iterable[Module],
    entry: str | None = None,
    *,
    exports: Iterable[str] | None = None,
    shader_model: Version | None = None,
    validator_version: Version | None = None,
    on_warning: Warn | None = None,
) -> Module:
    """Link libraries into a new library or, with `entry`, into that one shader.

    `exports` limits a library to these functions, each as `NAME` or `NEW=NAME`. The shader model
    and the validator version are by default the highest among the libraries, which are left as
    they are. The result is valid DXIL, or else DxpassError says why not. Warnings go to
    `on_warning`, or else to Python's `warnings`.
    """
    if entry is not None and exports is not None:
        raise ValueError("a shader exports only its entry point; give entry or exports")
    warn = on_warning or warn_in_python
    symbols = Symbols(_prepared(list(libraries), shader_model, warn))
    chosen, stage = None, Stage.library
    if entry is not None:
        function = find_entry(symbols, entry)
        chosen = {function.name: function}
        stage = symbols.library_of(function).entries[function].stage
    elif exports is not None:
        chosen = find_exports(symbols, exports)
    roots = list((symbols.definitions if chosen is None else chosen).values())
    if not roots and chosen is not None:
        raise DxpassError("the list of exports is empty")
    needed = symbols.needed_by(roots)
    if entry is not None and (missing := symbols.missing(needed)):
        raise DxpassError(missing)

    link = _Link(symbols, roots, needed, entry is not None)
    module = link.module
    # Ray-tracing and node shaders exist only inside libraries.
    is_library = stage is Stage.library or stage not in PROFILE_PREFIXES
    if is_library:
        set_subobjects(module, merged_subobjects(symbols.libraries, needed, warn))
    if chosen is not None:
        export_only(module, {name: link.merger.copy_of(each) for name, each in chosen.items()})
    if not is_library:
        link.become_shader(stage)
    _mark_debug_steps(module, ("volatile",))
    run_passes(module, _INLINE, warn)
    link.settle_target(shader_model, validator_version)
    if shader_model == ANY_MODEL:
        run_passes(module, "drop-unused<resources>, update-flags", warn)
    else:
        settle_helper_lanes(module)
        split_handle_variables(module)
        run_passes(module, _SPLIT, warn)
        link.bind_resources()
        run_passes(module, _FINISH, warn)
    _mark_debug_steps(module, ())
    link.finish_reflection()
    if shader_model != ANY_MODEL:
        require_valid(module, "the libraries do not link into valid DXIL")
    return module


def _prepared(modules: Sequence[Module], model: Version | None, warn: Warn) -> list[Library]:
    """Copies in which resources have one form, whatever shader model each was compiled for."""
    if not modules:
        raise DxpassError("there are no libraries to link")
    copies = {dxil_copy(module, warn): None for module in modules}
    stated = {module: target_of(module) for module in copies}
    has_handles = any(target.model >= FIRST_ANNOTATED_MODEL for target in stated.values())
    for module, target in stated.items():
        if not target.is_library:
            kind = "no shader" if target.stage is Stage.invalid else f"a {target.profile} shader"
            raise error_at(module, f"this is {kind}; compile it as a library, as with -T lib_6_6")
        take_in_container(module)
        if target.model == ANY_MODEL != model and targets.has_min_precision(module):
            use_host_layouts(module)
        if has_handles and target.model < FIRST_ANNOTATED_MODEL:
            set_shader_model(module, FIRST_ANNOTATED_MODEL)
            run_passes(module, "retarget", warn)
    return [Library(module, target) for module, target in stated.items()]


def _mark_debug_steps(module: Module, flags: tuple[str, ...]) -> None:
    """Unoptimized code has a dead load wherever a debugger should stop. Volatile ones survive."""
    if variable := module.variables.get("dx.nothing.a"):
        for load in variable.users:
            load.update(flags=flags)


class _Link:
    """The merged module on its way to being the result."""

    def __init__(
        self, symbols: Symbols, roots: list[Function], needed: set[Global], is_whole: bool
    ) -> None:
        self._symbols = symbols
        sources = {symbol.module for symbol in needed}
        self._used = [each for each in symbols.libraries if each.module in sources]
        self._used = self._used or list(symbols.libraries)
        self._first_root = symbols.library_of(roots[0]) if is_whole else None
        entries = [x for root in roots if (x := symbols.library_of(root).entries.get(root))]
        starts = {x: symbols.constructors_for([x]) for entry in entries for x in entry.functions}
        constructors = symbols.constructors_for(roots)

        origin = " + ".join(map(str, symbols.libraries))
        self.module = module = Module(typed_pointers=True, origin=origin)
        write_versions(module, Target(Stage.library, NEWEST_MODEL, (0, 0)))
        self.merger = Merger(module, symbols, needed)
        layout = targets.precision_leader(self._used).module.datalayout
        module.update(triple=DXIL_TRIPLE, datalayout=layout)
        store_flags(module, targets.merged_options(self._used, layout))
        for function, first in starts.items():
            # A shader already begins by running the constructors of its own library.
            self._call_first(function, [x for x in first if x.module is not function.module])
        if constructors and not is_whole:
            add_constructor_table(module, [self.merger.copy_of(each) for each in constructors])

    def _call_first(self, function: Function, constructors: list[Function]) -> None:
        code = self.merger.copy_of(function).blocks[0].instructions()
        start = next(inst for inst in code if inst.opcode != "alloca")
        for constructor in constructors:
            Builder.before(start).call(self.merger.copy_of(constructor), [])

    def become_shader(self, stage: Stage) -> None:
        module = self.module
        entry = entry_points(module)[1]
        assert entry.function is not None
        signature = root_signature_of(module, entry.name)
        make_sole_entry(module, entry.function)
        write_versions(module, target_of(module)._replace(stage=stage))
        set_root_signature(module, signature)

    def settle_target(self, model: Version | None, validator: Version | None) -> None:
        module, libraries = self.module, self._symbols.libraries
        target = target_of(module)._replace(model=model or targets.default_model(libraries, module))
        write_versions(module, target)
        set_validator_version(module, targets.validator_for(libraries, target, validator))
        # How threads form quads depends on the shader model, and the shader's own library decides.
        owners = [self._first_root] if self._first_root else [x for x in self._used if x.entries]
        written = {each.target.model for each in owners} - {ANY_MODEL, target.model}
        module.relabelled_from = max(written, default=None)

    def bind_resources(self) -> None:
        module = self.module
        if target_of(module).is_library:
            if any(each.target.model == ANY_MODEL for each in self._used):
                handles = Handles(module)
                handles.rebuild(handles.used_resources())
            return
        handles = Handles(module)
        table = with_registers(numbered(handles.used_resources()), self.merger.origins)
        handles.rebuild(table)
        globals_: list[Global] = [x.variable for x in read_resources(module) if x.variable]
        write_resources(
            module, [x._replace(symbol=undef(x.symbol.type)) for x in table if x.symbol]
        )
        erase_symbols(module, globals_)

    def finish_reflection(self) -> None:
        module, libraries = self.module, self._symbols.libraries
        mark_used_members(module, self.merger.used_members)
        drop_unused_types(module)
        # Nothing else that a library's container holds, such as its PDB's name, fits the result.
        compilers = [[x for x in parts_of(each.module) if x.name == "VERS"] for each in libraries]
        is_one_compiler = len({tuple(x.data for x in parts) for parts in compilers}) == 1
        start_container(
            module,
            compilers[0] if is_one_compiler and target_of(module).is_library else (),
            has_reflection=any(has_reflection(each.module) for each in self._used),
        )
