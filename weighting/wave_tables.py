"""Lay out what a run found wave by wave, for its tables and its dataset."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from weighting.dataset import WaveCell
from weighting.estimation.changes import ByWave, Change, WaveMeans
from weighting.estimation.differences import Contrast


def change_rows(found: ByWave, change: Change, item_ids: list[str]) -> pd.DataFrame:
    """Return a row for each item that has a mean in both of the change's waves."""
    columns = {
        "item_id": item_ids,
        "from_wave": found.waves[change.earlier].name,
        "to_wave": found.waves[change.later].name,
        **_figures(change.mean, change.q, ""),
        "from_mean": change.mean.other_mean,
        "to_mean": change.mean.mean,
        "from_n": change.mean.other_n,
        "to_n": change.mean.n,
        **_figures(change.agree, change.agree_q, "agree_"),
        "from_agree": change.agree.other_mean,
        "to_agree": change.agree.mean,
    }
    return pd.DataFrame(columns)[~np.isnan(change.mean.difference)]


def wave_cells(found: ByWave, place: int, own: slice) -> Iterator[WaveCell]:
    """Yield the waves that answered the item at `place`, whose options are the columns `own`."""
    for order, wave in enumerate(found.waves, 1):
        if n := int(wave.shares.n[own.start]):
            mean, mean_se = _with_error(wave.mean, place)
            agree, agree_se = _with_error(wave.agree, place)
            yield WaveCell(
                wave=wave.name,
                order=order,
                shares=wave.shares.share[own].tolist(),
                n=n,
                effective_n=float(wave.shares.effective_n[own.start]),
                mean=mean,
                mean_se=mean_se,
                mean_n=int(wave.mean.n[place]),
                agree=agree,
                agree_se=agree_se,
                df=None if mean is None else float(wave.mean.df[place]),
            )


def _figures(found: Contrast, q: np.ndarray, start: str) -> dict[str, np.ndarray]:
    parts = {"change": found.difference, "se": found.se, "low": found.low, "high": found.high}
    return {start + name: values for name, values in (parts | {"p": found.p, "q": q}).items()}


def _with_error(means: WaveMeans, place: int) -> tuple[float, float] | tuple[None, None]:
    error = float(means.error[place])
    return (None, None) if math.isnan(error) else (float(means.value[place]), error)
