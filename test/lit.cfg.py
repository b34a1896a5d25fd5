"""lit's configuration: `lit test/CodeGen`."""

import os
import sysconfig

import lit.formats

config = globals()["config"]
config.name = "dxpass"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(os.path.dirname(config.test_source_root), "build", "lit")
config.environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
# PyPI's filecheck, unless `-Dfilecheck=PATH` names LLVM's own.
checker = globals()["lit_config"].params.get("filecheck", "filecheck")
config.substitutions.append((r"\bFileCheck\b", checker))
