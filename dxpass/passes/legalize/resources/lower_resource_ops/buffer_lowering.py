"""Lowers the intrinsics that load, store and update the elements of buffers and textures."""

from collections.abc import Callable

from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.operations.calls import Op, emit
from dxpass.dxil.operations.types import cbuffer_return
from dxpass.ir.constants import Undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import I8, I32, StructType, Type, scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.legalize.resources._lanes import (
    from_lanes,
    join_words,
    lanes_of,
    split_into_words,
)
from dxpass.passes.legalize.resources._raw_access import RawAccess
from dxpass.passes.legalize.resources.lower_resource_ops.access import Access

_ALL_COMPONENTS = 15


def _raw_address(access: Access, type: Type, *, writes: bool) -> tuple[Value, Value | None, int]:
    """The index, the offset and the alignment."""
    access.require(access.resource.kind.is_raw_or_structured, writes=writes)
    if scalar_bits(type) not in (16, 32, 64):
        raise access.error(f"moves 16-, 32- and 64-bit numbers, not {type}")
    return *_buffer_place(access, access.args[0], access.args[1]), scalar_bits(type) // 8


def _buffer_place(access: Access, index: Value, offset: Value) -> tuple[Value, Value | None]:
    """Only a structured buffer keeps its offset apart. A byte-address buffer's joins the index."""
    index, kind = access.word(index), access.resource.kind
    if kind is ResourceKind.StructuredBuffer:
        return index, access.word(offset)
    if kind.is_raw_or_structured and not isinstance(offset, Undef):
        index = access.builder.offset(index, access.word(offset))
    return index, None


def _load_raw(access: Access) -> None:
    access.take(2)
    builder, type = access.builder, access.loaded_type()
    address = _raw_address(access, type, writes=False)
    if type.lanes > 1 and access.target.has_native_vectors:
        load = emit(builder, Op.RawBufferVectorLoad, access.handle, *address, overload=type)
        access.finish_load(builder.extract_value(load, 0), [load])
        return
    raw = RawAccess(builder, access.target.model, access.handle, *address)
    value = from_lanes(builder, raw.load(type.scalar, type.lanes or 1), type)
    access.finish_load(value, raw.pieces)


def _store_raw(access: Access) -> None:
    builder, value = access.builder, access.take(3)[2]
    index, offset, alignment = _raw_address(access, value.type, writes=True)
    if value.type.lanes > 1 and access.target.has_native_vectors:
        emit(builder, Op.RawBufferVectorStore, access.handle, index, offset, value, alignment)
    else:
        raw = RawAccess(builder, access.target.model, access.handle, index, offset, alignment)
        raw.store(lanes_of(builder, value))
    access.finish()


def _typed_words(access: Access, type: Type) -> tuple[Type, int]:
    """What a typed element travels as: a 64-bit component is two words."""
    count = type.lanes or 1
    moved, count = (I32, 2 * count) if scalar_bits(type) == 64 else (type.scalar, count)
    if count > 4 or not scalar_bits(type):
        raise access.error(f"moves at most four 32-bit components, which {type} is not")
    return moved, count


def typed_result(
    access: Access, type: Type, load: Callable[[Type], Instruction]
) -> tuple[Value, Instruction]:
    """A value of `type` from the operation that `load` emits for an overload, and that call."""
    builder = access.builder
    moved, count = _typed_words(access, type)
    piece = load(moved)
    lanes: list[Value] = [builder.extract_value(piece, lane) for lane in range(count)]
    if moved is not type.scalar:
        lanes = join_words(builder, lanes, type.scalar)
    return from_lanes(builder, lanes, type), piece


def _load_typed(access: Access) -> None:
    resource, index = access.resource, access.take(1)[0]
    access.require(resource.kind.is_typed)
    address: list[Value | int | None]
    if resource.kind.is_texture:
        level = None if resource.is_uav and not resource.kind.is_multisampled else 0
        op, address = Op.TextureLoad, [level, *access.spread(index, 3), None, None, None]
    else:
        op, address = Op.BufferLoad, [access.word(index), None]
    value, piece = typed_result(
        access,
        access.loaded_type(),
        lambda type: emit(access.builder, op, access.handle, *address, overload=type),
    )
    access.finish_load(value, [piece])


def _store_typed(access: Access) -> None:
    builder, kind = access.builder, access.resource.kind
    index, value = access.take(2)
    access.require(kind.is_typed, writes=True)
    moved, count = _typed_words(access, value.type)
    lanes = lanes_of(builder, value)
    address = access.spread(index, 3) if kind.is_texture else [access.word(index), None]
    if moved is not value.type.scalar:
        lanes = split_into_words(builder, lanes)
    # A typed store must write all four components; those the format lacks are ignored.
    data = lanes + lanes[:1] * (4 - count)
    if kind.is_multisampled:
        emit(builder, Op.TextureStoreSample, access.handle, *address, *data, _ALL_COMPONENTS, 0)
    else:
        op = Op.TextureStore if kind.is_texture else Op.BufferStore
        emit(builder, op, access.handle, *address, *data, _ALL_COMPONENTS)
    access.finish()


def _load_row(access: Access) -> None:
    row, type = access.word(access.take(1)[0]), access.call.type
    access.require(access.resource.kind is ResourceKind.CBuffer)
    fields = type.fields if isinstance(type, StructType) else ()
    if not fields or fields != cbuffer_return(fields[0]).fields:
        raise access.error(f"gives one 16-byte row of equal members, which {type} is not")
    load = emit(access.builder, Op.CBufferLoadLegacy, access.handle, row, overload=fields[0])
    members = [access.builder.extract_value(load, index) for index in range(len(fields))]
    access.finish_members(members)
    for member in members:
        if not member.users:
            member.erase()


def _atomic_address(access: Access, given: list[Value]) -> list[Value | None]:
    """From an index (for a texture, its coordinates) and an offset; or from three coordinates."""
    kind = access.resource.kind
    access.require(kind.is_typed or kind.is_raw_or_structured, writes=True)
    if scalar_bits(access.call.type) == 64 and access.target.model < (6, 6):
        raise access.error("on 64-bit values needs shader model 6.6")
    if len(given) not in (2, 3):
        raise access.error("takes an index and an offset, or three coordinates")
    if not kind.is_texture:
        return [*_buffer_place(access, given[0], given[1]), None]
    if len(given) == 2:
        return access.spread(given[0], 3)
    return [None if isinstance(value, Undef) else access.word(value) for value in given]


def _atomic(access: Access) -> None:
    address = _atomic_address(access, list(access.args[1:-1]))
    operation, value = access.word(access.args[0]), access.args[-1]
    access.finish(emit(access.builder, Op.AtomicBinOp, access.handle, operation, *address, value))


def _compare_exchange(access: Access) -> None:
    address, values = _atomic_address(access, list(access.args[:-2])), access.args[-2:]
    if values[0].type is not values[1].type:
        raise access.error("takes two values of one type")
    access.finish(emit(access.builder, Op.AtomicCompareExchange, access.handle, *address, *values))


def _update_counter(access: Access) -> None:
    step = access.take(1)[0]
    if step.type is not I8:
        raise access.error("takes an i8 of 1 or -1")
    access.finish(emit(access.builder, Op.BufferUpdateCounter, access.handle, step))


def _dimensions(access: Access) -> None:
    """The name ends in the axes asked for. After `levels` or `ms`, that count follows them."""
    resource, builder = access.resource, access.builder
    words = access.name.split(".")
    has_levels = resource.kind.is_texture and not (resource.is_uav or resource.kind.is_multisampled)
    level = access.word(access.take(1)[0]) if "levels" in words else 0 if has_levels else None
    sizes = emit(builder, Op.GetDimensions, access.handle, level)
    members = list(range(len(words[-1])))
    if len(words) > 2:
        # The count of levels or samples is always the last of the four results.
        members.append(3)
    lanes = [builder.extract_value(sizes, member) for member in members]
    access.finish(builder.vector(lanes) if len(lanes) > 1 else lanes[0])


BUFFER_LOWERINGS: dict[str, Callable[[Access], None]] = {
    "load.rawbuffer": _load_raw,
    "store.rawbuffer": _store_raw,
    "load.typedbuffer": _load_typed,
    "store.typedbuffer": _store_typed,
    "store.texture": _store_typed,
    **{f"load.cbufferrow.{count}": _load_row for count in (2, 4, 8)},
    "atomic.binop": _atomic,
    "atomic.compare.exchange": _compare_exchange,
    "updatecounter": _update_counter,
    **{
        f"getdimensions.{extra}{axes}": _dimensions
        for extra in ("", "levels.", "ms.")
        for axes in ("x", "xy", "xyz")
    },
}
