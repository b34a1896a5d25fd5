"""Pipelines that have a name of their own."""

from typing import NamedTuple


class Preset(NamedTuple):
    help: str
    pipeline: str


PRESETS: dict[str, Preset] = {}
