"""Random programs that move data among variables and buffers, with the results they must give."""

import random
import struct
from typing import NamedTuple

import numpy as np
from memory_types import (
    DATA_LAYOUTS,
    WIDTHS,
    Data,
    in_cbuffer,
    in_memory,
    in_structured_buffer,
    offset_of,
    old_cbuffer_text,
    random_type,
)

from dxpass.dxil.enums import ResourceClass
from dxpass.execute.engine.memory import Memory
from dxpass.execute.options import Options
from dxpass.execute.resources.views import Slot, View
from dxpass.execute.stages.compute import dispatch

FORMATS = {"i32": "<I", "float": "<f", "i64": "<Q", "double": "<d", "i16": "<H", "half": "<e"}
INPUT = 'target("dx.RawBuffer", i32, 0, 0)'
OUTPUT = 'target("dx.RawBuffer", i8, 1, 0)'
SPACES = {"groupshared": "ptr addrspace(3)", "cbuffer": "ptr addrspace(2)"}


class Variable(NamedTuple):
    """`values` has each scalar's number, by its path."""

    kind: str
    pointer: str
    type: Data
    values: dict


class Place(NamedTuple):
    variable: Variable
    path: tuple
    pointer: str
    space: str


class Program:
    """One thread. Every index and condition comes from an input buffer, so none can be folded."""

    def begin(self, rng):
        self.rng = rng
        self.clang = rng.choice([21, 22, 23])
        self.model = rng.choice(["6.6", "6.6", "6.9"])
        self.globals, self.body, self.metadata = [], [], []
        self.declarations = {}
        self.inputs, self.expected, self.buffers = [0], bytearray(), {}
        self.count = 0
        self.block = "entry"
        self.has_16bit = False
        self.input = self.bind(INPUT, 0)
        self.output = self.bind(OUTPUT, 0)

    def __init__(self, seed, steps=12):
        rng = random.Random(seed)
        self.begin(rng)
        scalars = rng.choice([["i32"], ["float"], ["i32", "float"], ["i32", "float"], [*WIDTHS]])
        self.has_16bit = "half" in scalars
        if self.clang == 21:
            # Its structs have no padding members, so these tests keep their scalars one size.
            scalars = [name for name in scalars if WIDTHS[name] == 4]
        parts = [random_type(rng, scalars, 2) for _ in range(2)]
        types = [
            Data("array", (parts[0],) * 3),
            Data("struct", (parts[1], Data("array", (parts[0],) * 2), parts[1])),
            parts[1],
        ]
        kinds = ["local", "static", "groupshared", "buffer", "cbuffer"]
        self.variables = [self.declare(kind, rng.choice(types)) for kind in rng.choices(kinds, k=3)]
        self.variables.append(self.declare("local", rng.choice(types)))
        actions = [self.read, self.write, self.write, self.copy, self.copy, self.clear, self.add]
        for _ in range(steps):
            rng.choice(actions)()
        for variable in self.variables:
            for path, kind in variable.type.leaves() if variable.kind != "buffer" else ():
                self.report(self.fixed_place(variable, path), Data(kind))

    def emit(self, text):
        self.count += 1
        self.body.append(f"  %v{self.count} = {text}")
        return f"%v{self.count}"

    def call(self, result, name, *args):
        types = ", ".join(type for type, _ in args)
        known = self.declarations.setdefault(name, {})
        name = known.setdefault((result, types), f"@{name}.i{len(known) + 1}")
        text = f"call {result} {name}({', '.join(f'{type} {value}' for type, value in args)})"
        return self.body.append(f"  {text}") if result == "void" else self.emit(text)

    def bind(self, type, register):
        numbers = [("i32", number) for number in (0, register, 1, 0)]
        return self.call(type, "llvm.dx.resource.handlefrombinding", *numbers, ("ptr", "null"))

    def element(self, type, handle, index):
        return self.call("ptr", "llvm.dx.resource.getpointer", (type, handle), ("i32", index))

    def opaque(self, number):
        self.inputs.append(number)
        return self.emit(f"load i32, ptr {self.element(INPUT, self.input, len(self.inputs) - 1)}")

    def layout(self, kind):
        if kind == "cbuffer" and self.clang > 21:
            return in_cbuffer
        return lambda type: in_memory(type, self.clang)

    def text(self, type):
        return in_memory(type, self.clang).text

    def constant(self, type, values, path=()):
        if not type.members:
            return f"{values[path]}" if type.kind[0] == "i" else f"{values[path]}.0"
        laid = in_memory(type, self.clang)
        members = [
            f"{self.text(member)} {self.constant(member, values, (*path, index))}"
            for index, member in enumerate(type.members)
        ]
        if type.kind != "struct":
            return f"{laid.text[0]}{', '.join(members)}{laid.text[-1]}"
        fields = [f"{field} undef" for field in _fields(laid.text)]
        for index, member in zip(laid.indices, members):
            fields[index] = member
        return f"<{{ {', '.join(fields)} }}>"

    def fresh(self, type):
        return {path: self.rng.randrange(1, 500) for path, _ in type.leaves()}

    def declare(self, kind, type):
        number, values, text = (
            len(self.buffers) + len(self.globals) + 1,
            self.fresh(type),
            self.text(type),
        )
        pointer = f"@g{number}"
        if kind == "static":
            self.globals.append(f"{pointer} = internal global {text} {self.constant(type, values)}")
        elif kind == "groupshared":
            self.globals.append(f"{pointer} = external addrspace(3) global {text}")
        elif kind == "local":
            pointer = self.emit(f"alloca {text}")
        elif kind == "buffer":
            handle = f'target("dx.RawBuffer", {text}, 1, 0)'
            pointer = self.element(handle, self.bind(handle, number), self.opaque(1))
        else:
            self.declare_cbuffer(number, type)
        variable = Variable(kind, pointer, type, values)
        if kind in ("buffer", "cbuffer"):
            self.buffers[number] = variable, image_of(variable)
        elif kind != "static":
            space = SPACES.get(kind, "ptr")
            self.body.append(f"  store {text} {self.constant(type, values)}, {space} {pointer}")
        return variable

    def declare_cbuffer(self, number, type):
        spell = old_cbuffer_text if self.clang == 21 else lambda type: in_cbuffer(type).text
        handle = f'target("dx.CBuffer", {spell(cbuffer_of(type))})'
        self.globals.append(f"@g{number} = external addrspace(2) global {spell(type)}")
        self.globals.append(f"@cb{number} = global {handle} poison")
        self.body.append(f"  store {handle} {self.bind(handle, number)}, ptr @cb{number}")
        self.metadata.append(f"!{{ptr @cb{number}, null, ptr addrspace(2) @g{number}}}")

    def step(self, space, pointer, type, *indices):
        listed = "".join(f", i32 {index}" for index in indices)
        return self.emit(f"getelementptr {type}, {space} {pointer}{listed}")

    def fixed_place(self, variable, path):
        space = SPACES.get(variable.kind, "ptr")
        offset = offset_of(variable.type, path, self.layout(variable.kind))
        return Place(variable, path, self.step(space, variable.pointer, "i8", offset), space)

    def reach(self, variable, path):
        """A pointer, in any of the ways that clang and its optimizer write one."""
        space, pointer, type = SPACES.get(variable.kind, "ptr"), variable.pointer, variable.type
        deferred = 0
        for index in path:
            laid, style = self.layout(variable.kind)(type), self.rng.randrange(6)
            stride = laid.offsets[1] if type.kind != "struct" else 0
            if type.kind == "struct" or style == 0:
                deferred += laid.offsets[index]
            elif style == 1:
                scaled = self.emit(f"mul nsw i32 {self.opaque(index)}, {stride}")
                pointer = self.step(space, pointer, "i8", scaled)
            elif style == 2 and variable.kind != "cbuffer":
                pointer = self.step(space, pointer, laid.text, 0, self.opaque(index))
            else:
                skew = self.rng.choice([0, 0, 1, -1])
                pointer = self.step(space, pointer, f"[{stride} x i8]", self.opaque(index - skew))
                deferred += skew * stride
            type = type.members[index]
        return Place(variable, path, self.step(space, pointer, "i8", deferred), space)

    def places(self, wanted, writable):
        return [
            (variable, path)
            for variable in self.variables
            if not (writable and variable.kind == "cbuffer")
            for path, type in variable.type.subobjects()
            if type == wanted
            and not (
                variable.kind == "cbuffer" and self.clang > 21 and type.kind in ("array", "struct")
            )
        ]

    def place(self, type, *, writable):
        """Sometimes through a select or phi, whose other option may be another variable."""
        options = self.places(type, writable)
        meant = self.reach(*self.rng.choice(options))
        if self.rng.random() < 0.6:
            return meant
        others = [o for o in options if SPACES.get(o[0].kind, "ptr") == meant.space]
        pair, flip = (
            [meant.pointer, self.reach(*self.rng.choice(others)).pointer],
            self.rng.randrange(2),
        )
        first, second = pair[flip], pair[1 - flip]
        condition, space = self.emit(f"icmp eq i32 {self.opaque(flip)}, 0"), meant.space
        if self.rng.random() < 0.5:
            chosen = self.emit(f"select i1 {condition}, {space} {first}, {space} {second}")
            return meant._replace(pointer=chosen)
        before, side, self.block = self.block, f"side{self.count}", f"join{self.count}"
        self.body += [f"  br i1 {condition}, label %{side}, label %{self.block}", f"{side}:"]
        self.body += [f"  br label %{self.block}", f"{self.block}:"]
        chosen = self.emit(f"phi {space} [ {first}, %{side} ], [ {second}, %{before} ]")
        return meant._replace(pointer=chosen)

    def some_type(self, accept=lambda type: True):
        variables = [variable for variable in self.variables if variable.kind != "cbuffer"]
        types = [type for variable in variables for _, type in variable.type.subobjects()]
        kinds = [type for type in dict.fromkeys(types) if accept(type)]
        return self.rng.choice(kinds) if kinds else None

    def report(self, place, type):
        value = self.emit(f"load {self.text(type)}, {place.space} {place.pointer}")
        self.output_value(
            value, type, [place.variable.values[place.path + p] for p, _ in type.leaves()]
        )

    def output_value(self, value, type, numbers):
        self.expected += bytes(-len(self.expected) % 8)
        target = self.element(OUTPUT, self.output, len(self.expected))
        self.body.append(f"  store {self.text(type)} {value}, ptr {target}")
        for (_, kind), number in zip(type.leaves(), numbers):
            self.expected += struct.pack(FORMATS[kind], number)

    def read(self):
        type = self.some_type(lambda type: type.kind not in ("array", "struct"))
        self.report(self.place(type, writable=False), type)

    def write(self):
        type = self.some_type()
        place, values = self.place(type, writable=True), self.fresh(type)
        value = f"{self.text(type)} {self.constant(type, values)}"
        self.body.append(f"  store {value}, {place.space} {place.pointer}")
        assign(place, values)

    def clear(self):
        type = self.some_type()
        place, size = self.place(type, writable=True), in_memory(type, self.clang).size
        length = size if self.rng.random() < 0.7 or size % 4 else self.length(size)
        args = (place.space, place.pointer), ("i8", 0), ("i32", length), ("i1", "false")
        self.call("void", "llvm.memset", *args)
        assign(place, {path: 0 for path, _ in type.leaves()})

    def length(self, size):
        return self.emit(f"shl nsw i32 {self.opaque(size // 4)}, 2")

    def copy(self):
        """As a block, as one value, or in integers that take no notice of members or padding."""
        type = self.some_type()
        source, target = self.place(type, writable=False), self.place(type, writable=True)
        laid, style = in_memory(type, self.clang), self.rng.randrange(4)
        if style < 2:
            length = (
                laid.size if self.rng.random() < 0.8 or laid.size % 4 else self.length(laid.size)
            )
            sides = [(place.space, place.pointer) for place in (target, source)]
            self.call("void", "llvm.memmove", *sides, ("i32", length), ("i1", "false"))
        for start, text in [(0, laid.text)] if style == 2 else _chunks(laid.size) * (style == 3):
            ends = [
                f"{p.space} {self.step(p.space, p.pointer, 'i8', start)}" for p in (source, target)
            ]
            self.body.append(f"  store {text} {self.emit(f'load {text}, {ends[0]}')}, {ends[1]}")
        assign(target, {p: source.variable.values[source.path + p] for p, _ in type.leaves()})

    def add(self):
        if not self.has_16bit and (type := self.some_type(lambda type: type.kind == "i32")):
            place = self.place(type, writable=True)
            old = self.emit(f"atomicrmw add {place.space} {place.pointer}, i32 7 monotonic")
            self.output_value(old, type, [place.variable.values[place.path]])
            place.variable.values[place.path] += 7

    def source(self):
        declarations = [
            f"declare {result} {name}({types})"
            for known in self.declarations.values()
            for (result, types), name in known.items()
        ]
        nodes = [f"!{number} = {node}" for number, node in enumerate(self.metadata, 2)]
        lines = [
            f'target datalayout = "{DATA_LAYOUTS[self.clang]}"',
            f'target triple = "dxil-unknown-shadermodel{self.model}-compute"',
            *self.globals,
            *["define void @main() #0 {", "entry:", *self.body, "  ret void", "}"],
            *declarations,
            'attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }',
            *["!dx.valver = !{!0}", "!0 = !{i32 1, i32 9}", "!llvm.module.flags = !{!1}"],
            f'!1 = !{{i32 1, !"dx.nativelowprec", i32 {int(self.has_16bit)}}}',
            f"!hlsl.cbs = !{{{', '.join(node.split()[0] for node in nodes)}}}",
            *nodes,
        ]
        return "\n".join(lines) + "\n"

    def results(self, module):
        """What legalized DXIL leaves in the buffers, and what it should."""
        images = {number: (v.kind, image) for number, (v, image) in self.buffers.items()}
        expected = [image_of(variable) for variable, _ in self.buffers.values()]
        return dispatch_with(self, module, images), [bytes(self.expected), *expected]


def dispatch_with(program, module, images):
    """Run with a buffer or cbuffer on each of these registers. Gives the output, then theirs."""
    inputs = struct.pack(f"<{len(program.inputs)}i", *program.inputs)
    views = {Slot(ResourceClass.UAV, 0, 0): _view(bytes(len(program.expected)))}
    for number, (kind, image) in images.items():
        resource_class = ResourceClass.CBV if kind == "cbuffer" else ResourceClass.UAV
        views[Slot(resource_class, 0, number)] = _view(image)
    dispatch(module, {**views, Slot(ResourceClass.SRV, 0, 0): _view(inputs)}, (1, 1, 1), Options())
    return [view.memory.data.tobytes() for view in views.values()]


def assign(place, values):
    place.variable.values.update({place.path + path: number for path, number in values.items()})


def cbuffer_of(type):
    return Data("struct", (Data("vector", (Data("i32"),) * 4), type))


def image_of(variable):
    """A cbuffer has it in its second row on; a structured buffer in the second of three elements."""
    lay_out = in_cbuffer if variable.kind == "cbuffer" else in_structured_buffer
    size = lay_out(variable.type).size
    start = 16 if variable.kind == "cbuffer" else size
    image = bytearray(3 * size + 32)
    for path, kind in variable.type.leaves():
        offset = start + offset_of(variable.type, path, lay_out)
        struct.pack_into(FORMATS[kind], image, offset, variable.values[path])
    return bytes(image)


def _view(data):
    return View("buffer", Memory(np.frombuffer(data, np.uint8).copy()), np.dtype("u4"))


def _chunks(size):
    words = [(start, "i64") for start in range(0, size - 7, 8)]
    return words + [
        (start, "i16" if size % 4 else "i32")
        for start in range(8 * len(words), size, 2 if size % 4 else 4)
    ]


def _fields(struct_text):
    fields, depth = [""], 0
    for character in struct_text[3:-3]:
        depth += (character in "[<{") - (character in "]>}")
        if character == "," and not depth:
            fields.append("")
        else:
            fields[-1] += character
    return [field.strip() for field in fields]
