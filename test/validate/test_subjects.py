"""The validator imports only the rules that can apply, and loses none by it."""

from pathlib import Path

import pytest

from dxpass.validate import rules, subjects

TOPICS = {
    name: each for name, each in subjects.CONDITIONS.items() if isinstance(each, subjects.Topic)
}


def test_every_file_of_rules_is_in_one_round():
    folder = Path(rules.__file__).parent
    files = [".".join(path.relative_to(folder).parts)[:-3] for path in folder.rglob("*_rules.py")]
    assert sorted(files) == sorted([*subjects.FORM, *subjects.MODULE, *subjects.CONTAINER])


@pytest.mark.parametrize("name", TOPICS)
def test_a_topic_covers_all_that_its_rules_apply_to(name):
    for rule in subjects.rules_of(name):
        assert rule.only and rule.scope in ("entry", "call"), rule.check
        if rule.scope == "entry":
            assert rule.only <= set(TOPICS[name].stages), rule.check
        else:
            assert [x for x in rule.only if not x.function.startswith(TOPICS[name].functions)] == []
