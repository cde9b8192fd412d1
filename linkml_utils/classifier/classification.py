"""`classify`: the learned name of a knot or link, to set beside the exact one from `identify`.

Nothing here looks at a diagram, an invariant or the table of knots.
"""

from dataclasses import dataclass

from linkml_utils.batches import answers
from linkml_utils.conformations import Conformations, Curves, as_conformations
from linkml_utils.topology.closure import close

MAX_BEADS = 100_000
_BATCH_BEADS = {True: 3200, False: 25_600}  # with relaxation and without


@dataclass(frozen=True)
class Guess:
    """What the network takes one frame to be.

    Attributes:
        name: The likeliest of its classes, spelt as by `identify`; "unknown" if there is an error.
        probability: That the name is right. It is low for a curve outside the classes.
        outside: The probability that the curve is in none of the classes.
        closure: Whether an open chain was closed, by the minimally interfering closure.
        error: Why the network could not be asked, if so.
    """

    name: str = "unknown"
    probability: float = 0.0
    outside: float = 1.0
    closure: bool = False
    error: str | None = None


def classify(
    curves: Curves,
    *,
    closed: bool | None = None,
    relax: bool = True,
    seed: int = 0,
    cores: int | None = None,
    progress: bool = True,
) -> list[Guess]:
    """Each frame's name according to a neural network that reads its writhe matrix.

    The classes are the unknot and the prime knots to 10 crossings, and the unlink and the prime
    links of two components to 8, each in both hands. This needs the `learn` extra.

    Args:
        closed: Whether a bare array holds rings or open chains.
        relax: First bring each curve to the ensemble on which the network is best. False is some
            thirty times faster, but reliable only for thermal rings of about 100 beads, and it does
            not notice a curve that touches itself.
        seed: Fixes the relaxation.
        cores: By default all, or the cluster's under `joblib.parallel_config("dask")`.
        progress: Whether long work shows a bar.
    """
    curves = as_conformations(curves, closed)
    if (beads := sum(curves.sizes)) > MAX_BEADS:
        raise ValueError(f"classify takes at most {MAX_BEADS:,} beads, not {beads:,}")
    closure = not all(curves.rings)
    if (count := len(curves.sizes)) > 2:
        error = f"the network knows one component or two, not {count}"
        return [Guess(closure=closure, error=error)] * len(curves)
    try:
        from linkml_utils.classifier.network import one_thread, shipped
    except ModuleNotFoundError as missing:
        raise ModuleNotFoundError(
            f"classify needs {missing.name}: install this package with its extra, [learn]"
        ) from missing
    unfit = Guess(closure=closure, error="it touches itself, or is too tangled to be relaxed")

    def work(some: Conformations) -> list[Guess]:
        network = shipped(count)
        logits, fits = network.logits(close(some) if closure else some, relax, seed)
        chances = network.calibrated(logits, relax)
        found = (
            Guess(network.names[best], float(row[best]), float(row[-1]), closure)
            for row, best in zip(chances, chances[:, :-1].argmax(axis=1), strict=True)
        )
        return [next(found) if fit else unfit for fit in fits.tolist()]

    shipped(count)  # once, before the threads ask for it
    with one_thread():
        return answers(work, curves, _BATCH_BEADS[bool(relax)], "classify", cores, progress)
