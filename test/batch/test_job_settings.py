"""What a job checks before it runs, and what it notices across shaders."""

import pytest
from click.testing import CliRunner

import dxpass
from dxpass.cli import opt
from dxpass.pipeline.batch.shared_signatures import SharedSignatures


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [({"triple": "cs_6_6"}, "'cs_6_6' is not like"), ({"filetype": "dxil"}, "'dxil' is not one")],
)
def test_a_wrong_setting_is_refused(tmp_path, settings, complaint):
    with pytest.raises(ValueError, match=complaint):
        dxpass.run_batch(dxpass.Job("", **settings), tmp_path / "a.ll", tmp_path / "out")


def test_a_name_that_stands_for_no_pass_leaves_no_gap_in_the_pipeline():
    nothing = "disable-dxil-remove-unused-resources"
    manager = dxpass.PassManager(f"inline,{nothing},when<dxil>({nothing}),drop-unused")
    assert str(manager) == "inline,drop-unused"


def test_the_sarif_log_cannot_replace_the_output_under_another_name(tmp_path):
    words = ["-o", f"{tmp_path}/out.ll", "--sarif", f"{tmp_path}/./out.ll"]
    result = CliRunner().invoke(opt.main, words, input="")
    assert result.exit_code == 2
    assert "--sarif and the output need different files" in result.stderr


def test_signatures_after_one_that_splits_are_still_recorded():
    shared = SharedSignatures()
    assert shared.splits("first", ((b"x", b"x1"),)) == []
    assert len(shared.splits("second", ((b"x", b"x2"), (b"y", b"y1")))) == 1
    (warning,) = shared.splits("third", ((b"y", b"y2"),))
    assert "the same as that of second" in warning.message
