"""From a diagram to a name, with a proof where one can be found.

The diagram is simplified and cut into pieces that look prime. A piece is proved to be a link of
the table in one of three ways: nothing else with so few crossings has its HOMFLY-PT polynomial;
it is the table's own diagram; or the two complements match.
"""

import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from typing import Any, NamedTuple

from linkml_utils.topology import complement, table
from linkml_utils.topology.diagram import Diagram, connected, shake
from linkml_utils.topology.table import Prime

POLYNOMIAL_CROSSINGS = 30  # beyond this a polynomial can take seconds, so none is computed
PATIENCE = 30  # rerouted strands in a row that bring no gain before a piece is given up
_SUBDIVISIONS = 8  # canonical triangulations tried on each side of a comparison
_MOST_CANDIDATES = 64
_MOST_COMPONENTS = 8  # a signature's cost doubles with each, and the table needs only five


class Verdict(NamedTuple):
    """`fingerprint` is equal for equal links, or None if no polynomial was within reach."""

    certain: bool
    candidates: tuple[str, ...]
    crossings: int
    fingerprint: tuple[str, ...] | None


class _Piece(NamedTuple):
    certain: bool
    primes: tuple[Prime, ...]
    crossings: int
    polynomial: str | None


def name_diagram(diagram: Diagram) -> Verdict:
    link = diagram.to_regina()
    link.simplifyToLocalMinimum()
    if link.countComponents() > _MOST_COMPONENTS or link.size() > POLYNOMIAL_CROSSINGS:
        return _name_link(link)
    return _name_signature(link.sig(False, False))


@lru_cache(maxsize=100_000)
def _name_signature(signature: str) -> Verdict:
    import regina

    return _name_link(regina.Link.fromSig(signature))


def _name_link(link: Any) -> Verdict:
    import regina

    regina.RandomEngine.reseedWithDefault()  # so that an answer never depends on earlier calls
    found = list(_pieces(link, list(range(link.countComponents())), random.Random(0)))
    pieces = [piece for piece, _ in found]
    # Summands share a component; pieces that share none, even through others, are split.
    parts = connected([set(labels) for _, labels in found])
    choices = islice(product(*(piece.primes for piece in pieces)), _MOST_CANDIDATES)
    names = [table.spell([choice[k] for k in part] for part in parts) for choice in choices]
    keys = [piece.polynomial for piece in pieces if piece.crossings]
    return Verdict(
        certain=all(piece.certain for piece in pieces),
        candidates=tuple(dict.fromkeys(names)),
        crossings=sum(piece.crossings for piece in pieces),
        fingerprint=None if None in keys else tuple(sorted(map(str, keys))),
    )


def _pieces(link: Any, labels: list[int], rng: random.Random) -> Iterator[tuple[_Piece, list[int]]]:
    """The link's prime pieces, each with the labels of the components that run through it."""
    idle, best, tried = 0, None, set()
    while True:
        link.simplify()
        if not link.size():
            yield from ((_Piece(True, (table.UNKNOT,), 0, None), [label]) for label in labels)
            return
        diagram = Diagram.from_regina(link)
        if link.isConnected() and (cut := diagram.cut()):
            diagram, labels = cut[0], [*labels, labels[cut[1]]]
        if len(parts := diagram.pieces()) > 1:
            for part, members in parts:
                yield from _pieces(part.to_regina(), [labels[k] for k in members], rng)
            return

        idle += 1
        if best is None or len(diagram) < best.crossings:
            idle, best = 0, _look_up(link)
        if not best.certain and best.primes and (signature := link.sig(False)) not in tried:
            if proved := _prove(link, signature, best.primes, by_complement=not idle):
                best = best._replace(certain=True, primes=(proved,))
            tried.add(signature)
        if best.certain or idle == PATIENCE or link.isAlternating():
            yield best, labels
            return
        link = diagram.rerouted(rng).to_regina()
        if idle % 2 and link.size():
            shake(link, rng)


def _look_up(link: Any) -> _Piece:
    import regina

    size = link.size()
    if size > POLYNOMIAL_CROSSINGS:
        return _Piece(False, (), size, None)
    method = regina.Algorithm.Backtrack if size < 14 else regina.Algorithm.Treewidth
    key = table.digest(link.homfly(method))
    primes = tuple(p for p in table.with_polynomial(key) if int(p.row.crossings) <= size)
    return _Piece(len(primes) == 1 and size <= int(primes[0].row.alone), primes, size, key)


def _prove(
    link: Any, signature: str, primes: tuple[Prime, ...], by_complement: bool
) -> Prime | None:
    for prime in primes:
        if _table_diagram(prime).sig(False) == signature:
            return prime
    if by_complement:
        for ours in complement.triangulations(link, _SUBDIVISIONS):
            for prime in primes:
                if any(1 in complement.handedness(ours, theirs) for theirs in _table_spaces(prime)):
                    return prime
    return None


def _table_diagram(prime: Prime) -> Any:
    import regina

    link = regina.Link.fromSig(prime.row.diagram)
    if prime.mirror:
        link.reflect()
    return link


@lru_cache(maxsize=1024)
def _table_spaces(prime: Prime) -> list[Any]:
    if prime == table.UNKNOT:
        return []
    spaces = complement.triangulations(_table_diagram(prime), _SUBDIVISIONS)
    return list({space[0].isoSig(): space for space in spaces}.values())
