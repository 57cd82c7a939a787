"""Notes on counts so far under the background that the input is probably wrong."""

import numpy as np

from intervalbench import Floats

_NOTED = 5  # sigma: as for a discovery, so that chance marks no row even of a large survey


def deficit_notes(advice: str, *counts_and_means: tuple[Floats, Floats]) -> dict[int, str]:
    """Each count comes with its most likely mean when there is no signal; the on count is first."""
    on, background = counts_and_means[0]
    with np.errstate(all="ignore"):  # importing SciPy's kl_div would take a tenth of a command's time
        deviance = 2 * sum(
            np.where(count > 0, count * np.log(count / mean), 0) - count + mean
            for count, mean in counts_and_means
        )
    sigma = np.sqrt(np.where(on < background, np.abs(deviance), 0))
    return {
        row: f"The counts contradict the model, with a deficit of {sigma[row]:,.0f} sigma. {advice}"
        for row in np.flatnonzero(sigma > _NOTED).tolist()
    }
