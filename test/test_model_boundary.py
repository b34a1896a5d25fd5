"""Only the model and the formats know how a shader is stored. Everything else asks the model."""

import ast
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "dxpass"
# The validator's form rules judge the records themselves, malformed ones included.
FORM_RULES = ("rules/form_rules.py", "rules/metadata_rules.py", "annotations.py")
INSIDE = ("dxil/model/", "dxil/clang/", "formats/", *[f"validate/{name}" for name in FORM_RULES])
RECORDS = re.compile(
    r"dx\.(version|valver|shaderModel|entryPoints|resources|typeAnnotations|viewIdState|counters"
    r"|rootSignature|rootsignatures|subobjects|dxrPayloadAnnotations|targetTypes"
    r"|semantic\.signatures)"
)
INTERNALS = {
    "records": {"Record", "tagged_list", "with_field"},
    "entry_points": {"set_property", "with_field"},
    "container_state": {"ContainerState", "container_of", "edit_container"},
    "annotations": {"ANNOTATIONS"},
    "resources": {"RESOURCE_TABLE"},
    "subobjects": {"SUBOBJECTS"},
}


def trespasses(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and RECORDS.fullmatch(str(node.value)):
            yield f"line {node.lineno} names !{node.value}"
        elif isinstance(node, ast.Attribute) and node.attr == "container":
            yield f"line {node.lineno} touches {ast.unparse(node)}"
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("dxpass.dxil.model."):
            hidden = INTERNALS.get(node.module.rpartition(".")[2], ())
            yield from (f"it imports {alias.name}" for alias in node.names if alias.name in hidden)


def test_nothing_else_decodes_records_or_touches_container_state():
    files = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.glob("**/*.py")}
    found = [
        f"{name}: {trespass}"
        for name, path in sorted(files.items())
        if not name.startswith(INSIDE)
        for trespass in trespasses(path.read_text("utf-8"))
        # The IR holds the state without looking inside it.
        if not (name.startswith("ir/") and "touches" in trespass)
    ]
    assert found == []


@pytest.mark.parametrize(
    "source",
    [
        'module.named_metadata["dx.resources"]',
        "module.container.parts",
        "from dxpass.dxil.model.records import Record",
        "from dxpass.dxil.model.container_state import container_of",
    ],
)
def test_the_scan_sees_each_kind_of_trespass(source):
    assert len(list(trespasses(source))) == 1
