"""The table of prime knots and links, and the grammar of names.

`table.csv.gz` is derived from KnotInfo and LinkInfo by `tools/make_table.py`, which describes
its columns.
"""

import csv
import gzip
import json
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from linkml_utils.topology.polynomial import MODULUS

PATH = Path(__file__).with_name("table.csv.gz")
KNOT_CROSSINGS, LINK_CROSSINGS = 13, 10  # the table is complete this far

# A hyphen is dropped only between letters, since elsewhere "-3_1" means a left-handed trefoil.
_IGNORED = r"\s|(?<=[a-z])[\-–](?=[a-z])|(?<=\s)(knot|link|rings)\s*$"
_COMMON = {
    "unknot": "0_1",
    "trefoil": "3_1",
    "figureeight": "4_1",
    "square": "3_1#m3_1",
    "granny": "3_1#3_1",
    "conway": "11n_34",
    "kinoshitaterasaka": "11n_42",
    "unlink": "0^2_1",
    "hopf": "2^2_1",
    "solomon": "4^2_1",
    "whitehead": "5^2_1",
    "borromean": "6^3_2",
}


class Row(NamedTuple):
    name: str
    alias: str
    crossings: str
    components: str
    diagram: str
    braids: str
    polynomials: str
    mirror_polynomials: str
    alone: str


class Prime(NamedTuple):
    """A row of the table or its mirror image. Primes sort in the order in which names list them."""

    number: int
    mirror: bool = False

    @property
    def row(self) -> Row:
        return rows()[self.number]

    @property
    def name(self) -> str:
        return "m" * self.mirror + self.row.name

    @property
    def crossings(self) -> int:
        return int(self.row.crossings)

    def mirrored(self) -> "Prime":
        return Prime(self.number, not self.mirror and bool(self.row.mirror_polynomials))


UNKNOT = Prime(0)
Sum = tuple[Prime, ...]  # sorted


class Braid(NamedTuple):
    """Strands side by side. In the word, k crosses strands k and k + 1 right-handedly, -k left."""

    strands: int
    word: tuple[int, ...]


@cache
def rows() -> list[Row]:
    with gzip.open(PATH, "rt", encoding="ascii") as file:
        return list(map(Row._make, csv.reader(file)))[1:]


@cache
def _by_polynomial() -> dict[int, list[Prime]]:
    index: dict[int, list[Prime]] = {}
    for number, row in enumerate(rows()):
        for mirror, values in ((False, row.polynomials), (True, row.mirror_polynomials)):
            for value in values.split():
                index.setdefault(int(value, 16), []).append(Prime(number, mirror))
    return index


def _fits(primes: Sum, crossings: int, components: int) -> bool:
    joined = 1 + sum(int(prime.row.components) - 1 for prime in primes)
    return joined == components and sum(prime.crossings for prime in primes) <= crossings


def primes_with(value: int, crossings: int, components: int) -> list[Prime]:
    """The primes of at most so many crossings with this polynomial, for some orientation."""
    return [p for p in _by_polynomial().get(value, []) if _fits((p,), crossings, components)]


@cache
def _small_sums() -> list[tuple[Sum, int]]:
    """Every sum of up to `LINK_CROSSINGS` crossings, with the inverse of each polynomial of it."""
    factors = sorted(
        (prime.crossings, prime, pow(value, -1, MODULUS))
        for value, primes in _by_polynomial().items()
        for prime in primes
        if 0 < prime.crossings <= LINK_CROSSINGS
    )
    sums: list[tuple[Sum, int, int, int]] = [((), 1, 0, 0)]
    for primes, inverse, crossings, first in sums:  # the list grows as it is read
        for index in range(first, len(factors)):
            size, prime, factor = factors[index]
            if crossings + size > LINK_CROSSINGS:
                break
            sums.append(((*primes, prime), inverse * factor % MODULUS, crossings + size, index))
    return [(primes, inverse) for primes, inverse, _, _ in sums[1:]]


@lru_cache(maxsize=10_000)
def sums_with(value: int, crossings: int, components: int) -> list[Sum]:
    """The same for sums: of any prime with others that have `LINK_CROSSINGS` between them."""
    index = _by_polynomial()
    found = {
        tuple(sorted((*primes, last)))
        for primes, inverse in _small_sums()
        for last in index.get(value * inverse % MODULUS, ())
        if last != UNKNOT
    }
    return sorted(primes for primes in found if _fits(primes, crossings, components))


@cache
def _by_name() -> dict[str, int]:
    return {
        name.lower(): number
        for number, row in enumerate(rows())
        for name in (row.name, row.alias)
        if name
    }


def spell(parts: Iterable[Iterable[Prime]]) -> str:
    """The name of a split union of connected sums."""
    sums = sorted(sorted(prime for prime in part if prime != UNKNOT) for part in parts)
    if len(sums) > 1 and not any(sums):
        return f"0^{len(sums)}_1"
    sums.sort(key=lambda primes: not primes)
    return "U".join("#".join(prime.name for prime in primes) or "0_1" for primes in sums)


def _parse(name: str) -> list[list[tuple[Prime, Braid]]]:
    """The split parts of a name, each a list of summands."""
    if not isinstance(name, str):
        raise TypeError(f'a name is text in quotes, such as "3_1", not {name!r}')
    parts = []
    for part in re.split(r"(?<=[\d}])\s*U\s*|\s+U\s+", name.strip()):
        summands = []
        for term in part.split("#"):
            text = re.sub(_IGNORED, "", term.lower())
            mirror = text.startswith("m")
            base, _, direction = text.removeprefix("m").removesuffix("}").partition("{")
            for word in _COMMON.get(base, base).split("#"):
                if unlink := re.fullmatch(r"0\^([1-9]\d{0,3})_1", word):
                    parts += [[(UNKNOT, Braid(1, ()))]] * (int(unlink[1]) - 1)
                    word = "0_1"
                flip = mirror != word.startswith("m")
                summands.append(_summand(word.removeprefix("m"), flip, direction, term.strip()))
        parts.append(summands)
    return parts


def _summand(word: str, mirror: bool, direction: str, term: str) -> tuple[Prime, Braid]:
    if word not in _by_name():
        raise ValueError(
            f"{term!r} names no knot of up to {KNOT_CROSSINGS} crossings and no link of up to "
            f"{LINK_CROSSINGS}. Names look like 3_1, m3_1 (its mirror image), 11n_34, 3_1#4_1, "
            "3_1U0_1, 5^2_1 or L4a1{1}"
        )
    prime = Prime(_by_name()[word])
    braids = json.loads(prime.row.braids)
    if direction and direction not in braids:
        known = " ".join(f"{{{key}}}" for key in braids if key) or "none"
        raise ValueError(
            f"{term!r} asks for an orientation that is not in the table (it has {known})"
        )
    letters = braids[direction] if direction else next(iter(braids.values()))
    strands = max(map(abs, letters), default=0) + 1
    braid = Braid(strands, tuple(-k if mirror else k for k in letters))
    return prime.mirrored() if mirror else prime, braid


def standard_name(name: str) -> str:
    """The one spelling that `identify` uses: "L5a1" and "Whitehead" both give "5^2_1"."""
    return spell([prime for prime, _ in part] for part in _parse(name))


def braid(name: str) -> Braid:
    """A braid whose closure is the named knot or link. Summands share a strand."""
    strands, word = 0, []
    for part in _parse(name):
        for _, summand in part:
            word += [k + strands if k > 0 else k - strands for k in summand.word]
            strands += summand.strands - 1
        strands += 1
    return Braid(strands, tuple(word))
