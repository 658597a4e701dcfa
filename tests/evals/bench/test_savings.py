"""The table of experiments saved, against the same measure taken directly from a study."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from igda import KnownGraph, Study, bundled
from igda.agents import selectors
from igda.agents.methods import Method
from igda.evals.bench import savings
from igda.evals.bench.options import FIXED_DEFAULTS, Options
from igda.graphs.belief import FaceValue

from support import Notices

COVID, PRIOR = bundled.graph("covid"), bundled.prior_file("simulated", "covid")


def share_to_hold(study):
    """Covid has 110 pairs, so a round tests 2."""
    study.run(KnownGraph(COVID.edges))
    f1s = [round_.score.f1 for round_ in study.history()]
    return 2 * (max(number for number, f1 in enumerate(f1s) if f1 < 0.9) + 1) / 110


def directly(method):
    settings = {"method": method, "per_round": 2, "domain": COVID.domain}
    return share_to_hold(Study.create(None, COVID.variables, prior=PRIOR, **settings))


def likeliest_first(belief, step):
    untried = belief.evidence.unknown
    return selectors.best(step, belief.confidences + 101, untried, lambda _: "")


def measured(out, **options):
    with ThreadPoolExecutor(1) as executor:
        notices = Notices()
        options = Options(**FIXED_DEFAULTS | {"seeds": 1} | options)
        return savings.run(options, out, executor, notices), notices


def test_it_measures_a_folder_of_priors_on_the_graphs_that_need_experiments(out, tmp_path):
    shutil.copy(bundled.prior_file("simulated", "covid"), tmp_path)
    shutil.copy(bundled.prior_file("strong", "sachs"), tmp_path)  # right from the start
    shutil.copy(bundled.prior_file("simulated", "asia"), tmp_path)  # too small
    [saving], notices = measured(out, prior=str(tmp_path))

    static, calibrated = directly("static"), directly("calibrated")
    rival = directly(Method("likeliest", FaceValue, likeliest_first))
    assert saving.static.share_by_graph == {"covid": pytest.approx(static)}
    assert saving.times_fewer == pytest.approx(static / calibrated)
    assert saving.likeliest.share == pytest.approx(rival, abs=0.02)  # ties fall differently
    assert "Left out brain" in notices.text
    assert f"{static / calibrated:.2f}×" in savings.as_text([saving])


def test_the_default_beats_both_rivals_on_graphs_that_it_was_not_fitted_on(out):
    graphs = ["covid", "sachs", "lac_operon", "sangiovese", "macquarie_island"]
    rows, _ = measured(out, graphs=graphs, judges=["simulated", "strong"])
    simulated, strong = (row.unseen for row in rows)
    assert simulated.calibrated.share < 0.85 * min(
        simulated.static.share, simulated.likeliest.share
    )
    assert strong.calibrated.area_above < min(strong.static.area_above, strong.likeliest.area_above)
