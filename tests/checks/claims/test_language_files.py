import pytest
import yaml

from evaluator.checks.claims.language import FOLDER, Language, languages
from evaluator.checks.claims.tags import Mark


@pytest.mark.parametrize(("key", "kind"), [("roles", "role"), ("marks", "mark")])
def test_an_unknown_tag_is_refused(key, kind):
    data = yaml.load((FOLDER / "es.yaml").read_bytes(), yaml.BaseLoader)
    data[key]["negation"] = "no nunca"
    with pytest.raises(ValueError, match=f'Spanish has an unknown {kind}, "negation"'):
        Language(data)


def test_every_mark_is_given_to_some_word():
    assert set(Mark) == {Mark.GERUND}.union(*(language.marks for language in languages()))
