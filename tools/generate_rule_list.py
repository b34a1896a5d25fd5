"""Writes docs/validation-rules.md from the rule names in the source.

python tools/generate_rule_list.py
"""

import ast
import re
from pathlib import Path

from dxpass.validate.linalg.coopvec_rules import COOPVEC_RULES
from dxpass.validate.linalg.linalg_rules import LINALG_RULES

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "validation-rules.md"
DXC_RULE_COUNT = 304
_RULE_NAME = re.compile(r"(Bitcode|Container|Decl|Flow|Instr|Meta|Sm|Types)\.\w+")
_UNUSED = "DXC defines it but has no check for it"
UNCHECKED = {
    "Decl.RayQueryInFnSig": _UNUSED,
    "Instr.CreateHandleImmRangeID": _UNUSED,
    "Instr.OpCodeReserved": _UNUSED,
    "Instr.Status": _UNUSED,
    "Instr.TGSMRaceCond": "DXC's check never fires; `dxpass-run` finds races as it runs",
    "Meta.SemaKindMatchesName": "DXC's check never fires; `validate` warns instead",
    "Sm.AppendAndConsumeOnSameUAV": _UNUSED,
    "Sm.PatchConstantOnlyForHSDS": _UNUSED,
}


def checked_rules() -> dict[str, list[str]]:
    """Each rule's name, with the files that report it."""
    found: dict[str, list[str]] = {}
    for path in sorted((ROOT / "dxpass" / "validate").rglob("*.py")):
        if path.parent.name == "linalg":
            continue
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        texts = {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
        for name in filter(_RULE_NAME.fullmatch, texts):
            found.setdefault(name, []).append(path.relative_to(ROOT / "dxpass").as_posix())
    for name in LINALG_RULES:
        found.setdefault(name, []).append("validate/linalg/linalg_rules.py")
    return dict(sorted(found.items()))


def page_text() -> str:
    checked = checked_rules()
    retired = sorted(set(COOPVEC_RULES) - checked.keys())
    lines = [
        "# Validation rules",
        "",
        "`tools/generate_rule_list.py` writes this page from the source. The names are DXC's,",
        "spelling included. [validation.md](validation.md) explains the pass.",
        "",
        f"`validate` checks {len(checked)} of the {DXC_RULE_COUNT} rules of DXC's validator 1.10,",
        f"and {len(retired)} rules for cooperative vectors from DXC 1.8.2505.",
        "",
        "## Not checked",
        "",
        "| Rule | Why |",
        "|---|---|",
        *[f"| `{name}` | {why} |" for name, why in UNCHECKED.items()],
        "",
        "## Checked",
        "",
        "| Rule | Under `dxpass/` |",
        "|---|---|",
        *[f"| `{name}` | {', '.join(files)} |" for name, files in checked.items()],
        *[f"| `{name}` | validate/linalg/coopvec_rules.py |" for name in retired],
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8", newline="\n")
