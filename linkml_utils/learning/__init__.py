"""Labelled samples, honest scores and training. Only `training` and `networks` import torch."""

from linkml_utils.learning.samples import Samples
from linkml_utils.learning.scores import Score, mean_over_runs, pooled, score, score_table

__all__ = ["Samples", "Score", "mean_over_runs", "pooled", "score", "score_table"]
