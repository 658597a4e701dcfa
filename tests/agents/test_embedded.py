import pytest

from igda import Study

from support import Notices

pytestmark = pytest.mark.usefixtures("embedded_model")

VARIABLES = ["heavy rain", "rainfall", "river flooding", "guitar lessons"]


def test_it_says_that_it_is_no_language_model_and_how_to_name_one():
    notices = Notices()
    study = Study.create(None, VARIABLES, observer=notices)
    assert "not a language model" in notices.text
    assert "--model" in notices.text
    assert "not a language model" in study.status().judge


def test_like_variables_score_higher_in_both_directions():
    guess = Study.create(None, VARIABLES, method="igda").confidences()
    assert guess["rainfall", "heavy rain"] == guess["heavy rain", "rainfall"]
    assert guess["rainfall", "river flooding"] > guess["rainfall", "guitar lessons"]


@pytest.mark.parametrize("present", [True, False])
def test_a_neighbour_moves_toward_the_result_by_its_likeness(present):
    study = Study.create(None, VARIABLES, method="igda")
    before = study.confidences()
    study.tell({("rainfall", "river flooding"): present})
    study.close_round()

    def share_moved(edge):
        return (study.confidences()[edge] - before[edge]) / (200 * present - 100 - before[edge])

    alike = share_moved(("heavy rain", "river flooding"))
    assert 0.5 > alike > share_moved(("guitar lessons", "river flooding")) >= 0
    assert share_moved(("heavy rain", "guitar lessons")) == 0
