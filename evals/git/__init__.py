"""The numerical baseline: GIT (Olko et al. 2023) picks interventions for ENCO (Lippe et al. 2022).

JAX is imported when a run starts, so settings can be made without the `git` extra.
"""

from igda.evals.git.rounds import GitRound, Sampler, run_enco, run_git
from igda.evals.git.settings import GitSettings

__all__ = ["GitRound", "GitSettings", "Sampler", "run_enco", "run_git"]
