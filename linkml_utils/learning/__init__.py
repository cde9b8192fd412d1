"""Labelled samples, honest scores and training. Only `learning.training` imports torch."""

from linkml_utils.learning.samples import Samples
from linkml_utils.learning.scores import Score, mean_over_runs, score, score_table

__all__ = ["Samples", "Score", "mean_over_runs", "score", "score_table"]
