"""What a table of measurements adds to the features. Each is 0 where the table says nothing."""

import numpy as np

from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.data.observations import STATISTICS


def clarity(measured: Floats) -> float:
    """Clear links for each variable, up to 1. Noise and very short tables show next to none."""
    link = measured[STATISTICS.index("link")]
    variables = max(np.count_nonzero(~np.isnan(link).all(axis=0)), 1)
    return float(min(link[link > 0.5].sum() / 2 / variables, 1))


def from_measurements(
    measured: Floats, found: Mask, refuted: Mask, among: Ints
) -> dict[str, Floats]:
    block = np.ix_(among, among)
    layers = measured[:, among[:, None], among]
    association, direct, link, direction = np.nan_to_num(layers)
    # That a pair shows nothing speaks against it only as far as other pairs show something.
    clear = clarity(measured)
    return {
        "data": clear * ~np.isnan(layers[0]),
        "data_association": clear * association,
        "data_direct": clear * direct,
        "data_link": link,
        "data_direction": direction,
        # One edge accounts for a link, so a result for the reverse pair tells much.
        "data_link_found_reverse": link * found[block].T,
        "data_link_refuted_reverse": link * refuted[block].T,
    }
