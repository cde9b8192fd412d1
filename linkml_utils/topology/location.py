"""Where along a chain its knot lies, by the definition of KymoKnot (Tubiana et al., 2018).

An arc qualifies if, closed with least interference, it is the same knot as the whole chain, in
either hand, and the rest of a ring, closed likewise, is unknotted.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Literal

import numpy as np

from linkml_utils.batches import answers
from linkml_utils.conformations import Conformations, Curves, as_conformations, check_count
from linkml_utils.topology.identity import Identity, identify
from linkml_utils.topology.sieve import Sieve, Span, rank

EXHAUSTIVE_BEADS = 500  # by default, every arc of a chain this short is tried
MAX_BEADS = 100_000
_GRID = 64  # ends tried at first along a longer chain
_BATCH_BEADS = 1000


@dataclass(frozen=True)
class Arc:
    """The stretch of one chain that holds its knot.

    Attributes:
        start, end: Its first and last bead, counted from 0 within the chain. On a ring,
            `start > end` wraps round.
        length: Its number of beads.
        name: The chain's knot, as `identify` gives it.
        exhaustive: Whether every arc was considered, or a grid of them and then the best one's
            neighbours.
        error: Why the chain could not be searched. `start`, `end` and `length` are then None.
        beads: The arc's beads in order, as indices into the whole frame.
    """

    start: int | None = None
    end: int | None = None
    length: int | None = None
    name: str = "unknown"
    exhaustive: bool = False
    error: str | None = None
    beads: np.ndarray = field(default_factory=lambda: np.empty(0, int), repr=False, compare=False)


def locate(
    curves: Curves,
    *,
    closed: bool | None = None,
    search: Literal["bottom-up", "top-down"] = "bottom-up",
    stride: int | None = None,
    same_hand: bool = False,
    cores: int | None = None,
    progress: bool = True,
) -> list[Any]:
    """Each frame's knotted `Arc`, or None for an unknot; for a link, a tuple with each chain's.

    Of equally short arcs, the one whose ends are nearest to each other is chosen.

    Args:
        closed: Whether a bare array holds rings or open chains.
        search: "bottom-up" finds the shortest arc that qualifies. "top-down" finds the shortest
            that can be reached by trimming the chain, with every step on the way qualifying.
        stride: Beads between the ends that are tried first; the best arc is then refined to
            single beads. 1 tries every arc, and is the default up to 500 beads.
        same_hand: Reject an arc that closes into the knot's mirror image. KymoKnot's definition
            accepts it, as its polynomial cannot tell the two apart.
        cores: By default all, or the cluster's under `joblib.parallel_config("dask")`.
        progress: Whether long work shows a bar.
    """
    curves = as_conformations(curves, closed)
    if search not in ("bottom-up", "top-down"):
        raise ValueError(f"search must be 'bottom-up' or 'top-down', not {search!r}")
    if stride is not None:
        check_count("stride", stride)
    if max(curves.sizes) > MAX_BEADS:
        raise ValueError(f"locate takes chains of {MAX_BEADS:,} beads, not {max(curves.sizes):,}")

    def work(batch: Conformations) -> list[Any]:
        arcs = []
        for k, beads in enumerate(batch.slices):
            chains = batch.select(k)
            hands = [chains] if same_hand else [chains, chains.mirror()]
            knots = zip(*(identify(hand, cores=1, progress=False) for hand in hands), strict=True)
            pairs = zip(chains, knots, strict=True)
            arcs.append([_locate(*pair, beads.start, search, stride) for pair in pairs])
        return arcs[0] if len(arcs) == 1 else list(zip(*arcs, strict=True))

    return answers(work, curves, _BATCH_BEADS, "locate", cores, progress)


def _locate(
    chain: Conformations, hands: tuple[Identity, ...], offset: int, search: str, stride: int | None
) -> Arc | None:
    knot = hands[0]
    if knot.name == "0_1":
        return None
    if knot.error or knot.fingerprint is None or "0_1" in knot.candidates:
        return Arc(error=knot.error or "the chain is too tangled to tell which arcs hold its knot")
    arcs = _Arcs(chain, hands)
    stride = stride or (1 if arcs.size <= EXHAUSTIVE_BEADS else arcs.size // _GRID)
    start, length = arcs.bottom_up(stride) if search == "bottom-up" else arcs.top_down(stride)
    beads = (start + np.arange(length)) % arcs.size
    return Arc(
        int(start), int(beads[-1]), int(length), knot.name, stride == 1, None, offset + beads
    )


@cache
def _shuffled(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)


class _Arcs:
    """The arcs of one frame of one chain. `hands` are its knot and, if accepted, the mirror."""

    def __init__(self, chain: Conformations, hands: tuple[Identity, ...]) -> None:
        self.chain, self.knot, self.hands = chain, hands[0], hands
        self.xyz, self.size, self.ring = chain.xyz[0], chain.sizes[0], bool(chain.closed)

    def _identities(self, starts: np.ndarray, length: int) -> list[Identity]:
        xyz = self.xyz[(starts[:, None] + np.arange(length)) % self.size]
        return identify(xyz, closed=False, cores=1, progress=False)

    def qualifying(self, starts: Iterable[int], length: int) -> list[int]:
        """Those starts from which the arc of this length qualifies."""
        found = np.fromiter(starts, int)
        arcs = self._identities(found, length)
        found = found[[any(hand.matches(arc) for hand in self.hands) for arc in arcs]]
        if self.ring and len(found):  # the rest shares both its end beads with the arc
            rests = self._identities(found + length - 1, self.size - length + 2)
            found = found[[rest.name == "0_1" for rest in rests]]
        return found.tolist()

    def bottom_up(self, stride: int) -> Span:
        # Only a prime's crossing number is known for sure; a sum's is at least a trefoil's.
        prime = self.knot.certain and "#" not in self.knot.name
        sieve = Sieve.of(self.chain, (self.knot.crossings or 3) if prime else 3)
        # In a shuffled order a short arc turns up early, and bounds the search from all the rest.
        starts = stride * _shuffled(-(-self.size // stride))
        lengths = np.tile(np.arange(self.size, 2, -stride)[::-1], (len(starts), 1))
        best = self._shortest(sieve, (0, self.size), starts, lengths)
        while stride > 1:
            reach, stride, previous = 2 * stride, -(-stride // 3), None
            steps = stride * np.arange(-(reach // stride), reach // stride + 1)
            while best != previous:
                previous = start, length = best
                best = self._shortest(sieve, best, start - steps, length + steps[:, None] + steps)
        return best

    def _shortest(self, sieve: Sieve, best: Span, starts: np.ndarray, lengths: np.ndarray) -> Span:
        """The shortest of `best` and these arcs, given as a row of rising lengths per start."""
        inside = self.ring | ((starts >= 0) & (starts < self.size))
        starts, lengths = starts[inside] % self.size, lengths[inside]
        # The sieve's own choice nearly always qualifies. If not, it goes one start at a time.
        row, (start, length) = sieve.best(starts, lengths, best)
        if row < 0 or self.qualifying([start], length):
            return start, length
        for row in range(len(starts)):
            one = slice(row, row + 1)
            while (found := sieve.best(starts[one], lengths[one], best))[0] >= 0:
                start, length = found[1]
                if self.qualifying([start], length):
                    best = start, length
                lengths[row, lengths[row] <= length] = 0
        return best

    def top_down(self, stride: int) -> Span:
        length, starts = self.size, list(range(0, self.size, stride)) if self.ring else [0]
        while stride:
            trimmed = {(start + step) % self.size for start in starts for step in (0, stride)}
            if length - stride > 2 and (kept := self.qualifying(sorted(trimmed), length - stride)):
                length, starts = length - stride, kept
            else:
                stride //= 2
        if length == self.size:
            return 0, length
        return min(((start, length) for start in starts), key=partial(rank, self.xyz.astype(float)))
