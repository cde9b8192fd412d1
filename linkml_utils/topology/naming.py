"""From a diagram to a name, with a proof where one can be found.

The diagram is simplified and cut into pieces that look prime. A piece is proved to be a link of
the table in one of three ways: nothing else with so few crossings has its HOMFLY-PT polynomial;
it is the table's own diagram; or the two complements match. A free group proves an unlink.
"""

import random
import threading
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, product
from math import prod
from typing import Any, NamedTuple

from linkml_utils.topology import complement, polynomial, table
from linkml_utils.topology.diagram import Diagram, connected, shake
from linkml_utils.topology.table import Prime, Sum

SIMPLIFIED_CROSSINGS = 2500  # beyond this even one round of Regina's moves takes many seconds
POLYNOMIAL_CROSSINGS = 30  # beyond this a polynomial can take seconds, so none is computed
PATIENCE = 30  # rerouted strands in a row that bring no gain before a piece is given up
HOPEFUL_PATIENCE = 300  # the same while some name fits its polynomial
EFFORT = 100_000  # for one link; a diagram of c crossings costs c + c² / 200
_GROUP_CROSSINGS = 200
_SUBDIVISIONS = 8  # canonical triangulations tried on each side of a comparison
_MOST_CANDIDATES = 64
_MOST_COMPONENTS = 8  # a signature's cost doubles with each, and the table needs only five
_REGINA = threading.Lock()  # its random moves all draw on one generator


class Verdict(NamedTuple):
    """`fingerprint` is the whole link's polynomial, or None if that was out of reach."""

    certain: bool
    candidates: tuple[str, ...]
    crossings: int
    fingerprint: int | None


class _Piece(NamedTuple):
    certain: bool
    candidates: tuple[Sum, ...]
    crossings: int
    polynomial: int | None


_UNKNOT = _Piece(True, ((table.UNKNOT,),), 0, 1)


def name_diagram(diagram: Diagram) -> Verdict:
    if len(diagram) > SIMPLIFIED_CROSSINGS:
        return Verdict(False, (), len(diagram), None)
    link = diagram.to_regina()
    if link.countComponents() > _MOST_COMPONENTS or link.size() > POLYNOMIAL_CROSSINGS:
        return _name_link(link)
    return _name_signature(link.sig(False, False))


@lru_cache(maxsize=50_000)
def _name_signature(signature: str) -> Verdict:
    import regina

    return _name_link(regina.Link.fromSig(signature))


def _name_link(link: Any) -> Verdict:
    import regina

    with _REGINA:
        regina.RandomEngine.reseedWithDefault()  # so that an answer never depends on earlier calls
        found = list(_Search().pieces(link))
    pieces = [piece for piece, _ in found]
    # Summands share a component; pieces that share none, even through others, are split.
    parts = connected([set(labels) for _, labels in found])
    choices = islice(product(*(piece.candidates for piece in pieces)), _MOST_CANDIDATES)
    names = [
        table.spell(chain.from_iterable(choice[k] for k in part) for part in parts)
        for choice in choices
    ]
    values = [piece.polynomial for piece in pieces if piece.polynomial is not None]
    whole = prod(values) * polynomial.SPLIT ** (len(parts) - 1) % polynomial.MODULUS
    return Verdict(
        certain=all(piece.certain for piece in pieces),
        candidates=tuple(dict.fromkeys(names)),
        crossings=sum(piece.crossings for piece in pieces),
        fingerprint=whole if len(values) == len(pieces) else None,
    )


class _Search:
    """The work on one link. Effort is counted, not timed, so that the outcome is repeatable."""

    def __init__(self) -> None:
        self.rng, self.effort = random.Random(0), 0
        self.waiting: list[tuple[Any, list[int]]] = []

    def pieces(self, link: Any) -> Iterator[tuple[_Piece, list[int]]]:
        """The link's prime pieces, each with the labels of the components that run through it."""
        self.waiting.append((link, list(range(link.countComponents()))))
        while self.waiting:
            yield from self._settle(*self.waiting.pop())

    def _settle(self, link: Any, labels: list[int]) -> list[tuple[_Piece, list[int]]]:
        """Simplify one diagram until it is named or given up, or falls into parts that wait."""
        idle, best, tried = 0, None, set()
        while True:
            link.simplify()
            if not link.size():
                return [(_UNKNOT, [label]) for label in labels]
            self.effort += link.size() + link.size() ** 2 // 200  # as Regina's time grows
            diagram = Diagram.from_regina(link)
            if link.isConnected() and (cut := diagram.cut()):
                diagram, labels = cut[0], [*labels, labels[cut[1]]]
            if len(parts := diagram.pieces()) > 1:
                self.waiting += [(p.to_regina(), [labels[k] for k in own]) for p, own in parts]
                return []

            idle += 1
            if best is None or len(diagram) < best.crossings:
                idle, best = 0, _look_up(link)
            if not best.certain and best.candidates and (sig := link.sig(False)) not in tried:
                if prime := _prove(link, sig, best, by_complement=idle % PATIENCE == 0):
                    best = _Piece(True, ((prime,),), prime.crossings, best.polynomial)
                tried.add(sig)
            if best.certain:
                return [(best, labels)]
            if idle == PATIENCE and _is_unlink(link, best):
                return [(_UNKNOT, [label]) for label in labels]
            patience = HOPEFUL_PATIENCE if best.candidates else PATIENCE
            # An alternating diagram that cannot be cut is prime and has the fewest crossings.
            if idle == patience or self.effort > EFFORT or link.isAlternating():
                return [(best, labels)]
            link = diagram.rerouted(self.rng).to_regina()
            if idle % 2 and link.size():
                shake(link, self.rng)


def _look_up(link: Any) -> _Piece:
    size, components = link.size(), link.countComponents()
    if size > POLYNOMIAL_CROSSINGS:
        return _Piece(False, (), size, None)
    value = polynomial.homfly(link)
    primes = table.primes_with(value, size, components)
    if len(primes) == 1 and size <= int(primes[0].row.alone):
        return _Piece(True, ((primes[0],),), primes[0].crossings, value)
    sums = table.sums_with(value, size, components) if components <= _MOST_COMPONENTS else []
    return _Piece(False, (*((prime,) for prime in primes), *sums), size, value)


def _is_unlink(link: Any, piece: _Piece) -> bool:
    trivial = pow(polynomial.SPLIT, link.countComponents() - 1, polynomial.MODULUS)
    possible = piece.polynomial in (None, trivial) and link.size() <= _GROUP_CROSSINGS
    return possible and complement.is_unlink(link)


def _prove(link: Any, signature: str, piece: _Piece, by_complement: bool) -> Prime | None:
    primes = [c[0] for c in piece.candidates if len(c) == 1 and c[0] != table.UNKNOT]
    for prime in primes:
        if _table_diagram(prime).sig(False) == signature:
            return prime
    for count in (1, _SUBDIVISIONS) if by_complement and primes else ():
        for ours, prime in product(complement.triangulations(link, count), primes):
            if any(1 in complement.handedness(ours, space) for space in _spaces(prime, count)):
                return prime
    return None


def _table_diagram(prime: Prime) -> Any:
    import regina

    link = regina.Link.fromSig(prime.row.diagram)
    if prime.mirror:
        link.reflect()
    return link


@lru_cache(maxsize=1024)
def _spaces(prime: Prime, count: int) -> list[Any]:
    return list(complement.triangulations(_table_diagram(prime), count))
