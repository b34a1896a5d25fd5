"""The values of `-shader-model` and `-validator-version`."""

import re

import click

from dxpass.dxil.model.target import NEWEST_MODEL, Version, version_text


def parse_version(ctx: click.Context, param: click.Parameter, text: str | None) -> Version | None:
    if text is None:
        return None
    major = NEWEST_MODEL[0] if param.name == "shader_model" else 1
    found = re.fullmatch(r"(\d)[._](\d\d?)", text)
    version = (int(found[1]), int(found[2])) if found else (-1, 0)
    if not (major, 0) <= version <= (major, NEWEST_MODEL[1]) and (major, version) != (1, (0, 0)):
        newest = version_text((major, NEWEST_MODEL[1]))
        raise click.BadParameter(f"'{text}' is not a version from {major}.0 to {newest}")
    return version
