"""A mistake in a pass gets an error that names the pass and shows what is wrong."""

from pathlib import Path

import pytest

import dxpass
from dxpass.pipeline.observers import PrintAround, VerifyEach

TONEMAP = Path(__file__).parents[2] / "examples/tonemap.ll"


def run(edit, *observers, write=None):
    @dxpass.function_pass("mistake")
    def mistake(function, cx):
        product = next(inst for inst in function.instructions() if inst.opcode == "fmul")
        edit(product, dxpass.Builder.before(product))

    manager = dxpass.PassManager("mistake", plugins=[mistake])
    manager.run(dxpass.load(TONEMAP), observers=observers, write=write)


@pytest.mark.parametrize(
    ("edit", "message", "shown"),
    [
        (lambda i, b: b.binary("add", *i.operands), "it takes integers", "= add float"),
        (lambda i, b: b.binary("div", *i.operands), "'div' is not an opcode", "= div float"),
        (lambda i, b: b.compare("slt", *i.operands), "'slt' is not one of its", "fcmp slt"),
        (lambda i, b: i.update(flags=("fats",)), "did you mean 'fast'", "fmul fats"),
        (lambda i, b: i.update(opcode="select"), "wrong number of operands", "select"),
    ],
)
def test_broken_ir_is_shown_and_printed(edit, message, shown):
    printed = []
    with pytest.raises(dxpass.DxpassError, match="the pass 'mistake' broke the IR") as caught:
        run(edit, PrintAround((), ("*",)), write=printed.append)
    assert message in str(caught.value) and shown in str(caught.value)
    assert shown in "".join(printed)


def rename_and_write(inst, builder):
    inst.update(name="renamed")
    inst.opcode = "fadd"


def build_and_write(inst, builder):
    builder.binary("fadd", *inst.operands).flags = ("fast",)


@pytest.mark.parametrize(
    "edit",
    [
        rename_and_write,
        build_and_write,
        lambda inst, builder: setattr(inst, "name", "renamed"),
        lambda inst, builder: setattr(inst.function, "linkage", "internal"),
        lambda inst, builder: setattr(builder.module, "triple", "other"),
    ],
)
def test_verify_each_catches_a_write_to_a_field(edit):
    with pytest.raises(dxpass.DxpassError, match="'mistake' wrote to the IR's fields"):
        run(edit, VerifyEach())


def test_verify_each_accepts_the_toolkit():
    def edit(inst, builder):
        with builder.when(builder.compare("olt", *inst.operands)), builder.loop(3):
            dxpass.dxil.emit(builder, dxpass.dxil.Op.Sin, inst.operands[0], name="sine")
        dxpass.rewrite.split_block(inst)
        twin = builder.binary("fadd", *inst.operands)
        dxpass.rewrite.repair_ssa(inst.function, {inst: [twin]})
        dxpass.rewrite.clone_function(inst.function)
        assert len(inst.function.blocks) == 9

    run(edit, VerifyEach())


def test_a_pass_declares_its_dialect():
    ran = []

    @dxpass.module_pass("for-modern", applies_to="modern")
    def for_modern(module, cx):
        ran.append(module.typed_pointers)

    @dxpass.module_pass("needs-dxil", requires="dxil")
    def needs_dxil(module, cx):
        ran.append(module.typed_pointers)

    manager = dxpass.PassManager("for-modern,needs-dxil", plugins=[for_modern, needs_dxil])
    manager.run(dxpass.load(TONEMAP))
    with pytest.raises(dxpass.DxpassError, match="needs-dxil works on DXIL"):
        manager.run(dxpass.load(TONEMAP.with_name("lighting.ll")))
    assert ran == [True, False]
