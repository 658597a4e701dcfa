"""The table of experiments saved, against the same measure taken directly from a study."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from igda import KnownGraph, Study, bundled
from igda.evals.bench import savings
from igda.evals.bench.options import FIXED_DEFAULTS, Options

from support import Notices


def directly(method):
    """Covid has 110 pairs, so a round tests 2, and the sixth is the first past a tenth."""
    covid, prior = bundled.graph("covid"), bundled.prior_file("simulated", "covid")
    settings = {"method": method, "per_round": 2, "domain": covid.domain}
    study = Study.create(None, covid.variables, prior=prior, **settings)
    study.run(KnownGraph(covid.edges), rounds=6)
    expected = study.status().expected
    study.run(KnownGraph(covid.edges))
    f1s = [round_.score.f1 for round_ in study.history()]
    last_below = max(number for number, f1 in enumerate(f1s) if f1 < 0.9)
    return 2 * (last_below + 1) / 110, expected, f1s[6]


def test_it_measures_a_folder_of_priors_on_the_graphs_that_need_experiments(out, tmp_path):
    shutil.copy(bundled.prior_file("simulated", "covid"), tmp_path)
    shutil.copy(bundled.prior_file("strong", "sachs"), tmp_path)  # right from the start
    shutil.copy(bundled.prior_file("simulated", "asia"), tmp_path)  # too small
    options, notices = Options(**FIXED_DEFAULTS | {"seeds": 1}, prior=str(tmp_path)), Notices()
    with ThreadPoolExecutor(1) as executor:
        [saving] = savings.run(options, out, executor, notices)

    static, _, _ = directly("static")
    calibrated, expected, real = directly("calibrated")
    assert saving.static.share_by_graph == {"covid": pytest.approx(static)}
    assert saving.times_fewer == pytest.approx(static / calibrated)
    assert saving.at_a_tenth.mean_error == pytest.approx(abs(expected.f1.mean - real))
    assert saving.at_a_tenth.coverage == (expected.f1.low <= real <= expected.f1.high)
    assert "Left out brain" in notices.text
    assert savings.as_text([saving]).splitlines()[3].split()[-2] == f"{static / calibrated:.2f}×"
