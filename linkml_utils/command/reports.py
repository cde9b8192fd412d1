"""What each analysis says about some frames, as records that JSON can hold."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from linkml_utils.classifier.classification import Guess, classify
from linkml_utils.conformations import Conformations
from linkml_utils.topology.identity import Identity, identify
from linkml_utils.topology.location import Arc, locate
from linkml_utils.writhe import block_sums, linking_number

MOST_IN_A_LINK = 6  # no connected link of 10 crossings has more components
LINKED = 0.5  # open chains count as linked from this size of Gauss's linking number

Record = dict[str, Any]


class Report(NamedTuple):
    """An analysis: its records, the fields that its table shows, and those plotted over time."""

    records: Callable[[Conformations, Namespace], Iterator[Record]]
    columns: tuple[str, ...]
    plotted: tuple[str, ...]


def _record(frame: int, components: list[int], closed: bool | tuple[bool, ...]) -> Record:
    return {"frame": frame, "components": components, "closed": closed}


def _apart(curves: Conformations, options: Namespace) -> bool:
    link = all(curves.rings) and len(curves.sizes) <= MOST_IN_A_LINK
    return len(curves.sizes) > 1 and (options.chains == "apart" if options.chains else not link)


def _near_pairs(curves: Conformations, frame: int) -> Iterator[tuple[int, int]]:
    """The chains whose boxes overlap. A plane separates all others."""
    firsts = [beads.start for beads in curves.slices]
    low, high = (edge.reduceat(curves.xyz[frame], firsts) for edge in (np.minimum, np.maximum))
    for i in range(len(firsts)):
        overlap = ((low[i] <= high[i + 1 :]) & (low[i + 1 :] <= high[i])).all(axis=1)
        yield from ((i, j) for j in (i + 1 + np.flatnonzero(overlap)).tolist())


def _fields(answer: Identity | Arc | Guess) -> Record:
    return {
        key: value for key, value in vars(answer).items() if key not in ("fingerprint", "beads")
    }


def _gauss_linked(pair: Conformations) -> Record | None:
    number = float(linking_number(pair, cores=1)[0])
    return {"linking_numbers": [number]} if abs(number) >= LINKED else None


def _linked(pair: Conformations) -> Record | None:
    if not all(pair.rings):
        return _gauss_linked(pair)
    found = identify(pair, cores=1)[0]
    return None if found.name == "0^2_1" or "U" in found.name else _fields(found)


def _by_chain(
    curves: Conformations,
    fields: Callable[[Conformations], list[Record]],
    linked: Callable[[Conformations], Record | None] | None,
) -> Iterator[Record]:
    """Frame by frame, the fields of each chain and then of each linked pair."""
    # Not `curves.select`, each call of which goes through all the chains of a melt.
    chains = [
        Conformations(xyz, closed=ring)
        for xyz, ring in zip(curves.components, curves.rings, strict=True)
    ]
    for frame, answers in enumerate(zip(*map(fields, chains), strict=True)):
        for k, answer in enumerate(answers):
            yield _record(frame, [k], chains[k].closed) | answer
        if linked is None:
            continue
        for i, j in _near_pairs(curves, frame):
            pair = Conformations(
                np.concatenate([chains[i].xyz[frame], chains[j].xyz[frame]]),
                chains[i].sizes + chains[j].sizes,
                chains[i].rings + chains[j].rings,
            )
            if answer := linked(pair):
                yield _record(frame, [i, j], pair.closed) | answer


def _grouped(
    curves: Conformations,
    options: Namespace,
    fields: Callable[[Conformations], list[Record]],
    linked: Callable[[Conformations], Record | None] | None,
) -> Iterator[Record]:
    """The records chain by chain, or of all the chains as one link, as the options have it."""
    if _apart(curves, options):
        return _by_chain(curves, fields, linked)
    components, answers = list(range(len(curves.sizes))), fields(curves)
    return (_record(k, components, curves.closed) | answer for k, answer in enumerate(answers))


def _names(curves: Conformations, options: Namespace) -> Iterator[Record]:
    def fields(some: Conformations) -> list[Record]:
        chosen = {key: getattr(options, key) for key in ("closures", "seed", "cores")}
        return [_fields(found) for found in identify(some, progress=False, **chosen)]

    return _grouped(curves, options, fields, _linked)


def _guesses(curves: Conformations, options: Namespace) -> Iterator[Record]:
    def fields(some: Conformations) -> list[Record]:
        chosen = {key: getattr(options, key) for key in ("relax", "seed", "cores")}
        return [_fields(guess) for guess in classify(some, progress=False, **chosen)]

    return _grouped(curves, options, fields, None)


def search_options(options: Namespace) -> dict[str, Any]:
    """Those of the command's options that `locate` takes."""
    keys = ("search", "stride", "same_hand", "cores")
    return {key: value for key, value in vars(options).items() if key in keys}


def _arcs(curves: Conformations, options: Namespace) -> Iterator[Record]:
    def fields(chain: Conformations) -> list[Record]:
        chosen, unknot = search_options(options), Arc(name="0_1", exhaustive=True)
        return [_fields(arc or unknot) for arc in locate(chain, progress=False, **chosen)]

    return _by_chain(curves, fields, None)


def _writhes(curves: Conformations, options: Namespace) -> Iterator[Record]:
    def fields(some: Conformations) -> list[Record]:
        pairs = np.triu_indices(len(some.sizes), 1)
        return [
            {
                "writhe": float(sums.sum()),
                "component_writhes": sums.diagonal().tolist(),
                "linking_numbers": sums[pairs].tolist(),
            }
            for sums in block_sums(some, cores=options.cores)
        ]

    return _grouped(curves, options, fields, _gauss_linked)


REPORTS = {
    "identify": Report(_names, ("name", "crossings", "linking_numbers"), ("name",)),
    "locate": Report(_arcs, ("name", "start", "end", "length"), ("start", "end")),
    "classify": Report(_guesses, ("name", "probability"), ("name",)),
    "writhe": Report(_writhes, ("writhe", "component_writhes", "linking_numbers"), ("writhe",)),
}
