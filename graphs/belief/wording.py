"""How alike the variables' words are."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np

from igda.graphs.arrays import Floats

STEM_LENGTH = 5


@lru_cache(maxsize=2)
def word_overlap(texts: tuple[str, ...]) -> Floats:
    """The cosine between two texts' word stems, rare stems counting most; 0 on the diagonal."""
    stems = [{word[:STEM_LENGTH] for word in re.findall(r"[^\W_]+", t.casefold())} for t in texts]
    counts = Counter(stem for own in stems for stem in own)
    rarity = {stem: float(np.log(len(texts) / count)) for stem, count in counts.items()}
    shared = sorted(stem for stem, count in counts.items() if count > 1)
    columns = {stem: column for column, stem in enumerate(shared)}
    vectors = np.zeros((len(texts), len(shared)))
    for row, own in enumerate(stems):
        length = max(float(np.linalg.norm(sorted(rarity[stem] for stem in own))), 1e-9)
        for stem in own & columns.keys():
            vectors[row, columns[stem]] = rarity[stem] / length
    overlap = vectors @ vectors.T
    np.fill_diagonal(overlap, 0)
    overlap.flags.writeable = False  # The cache hands the same array to every caller.
    return overlap
