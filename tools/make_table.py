"""Derive the package's table of prime knots and links from KnotInfo and LinkInfo.

    pip install database-knotinfo && python tools/make_table.py

Columns:
    name, alias: KnotInfo's or Rolfsen's name, and the Hoste-Thistlethwaite one.
    crossings, components: The crossing number and the number of components.
    diagram: Regina's signature of the source's diagram, which fixes the handedness.
    braids: JSON, from each of LinkInfo's orientations ("" for a knot) to a braid word.
    polynomials: Values of HOMFLY-PT in hexadecimal, for every choice of the components' directions.
    mirror_polynomials: The same for the mirror image; empty if that is the same link.
    alone: No sum or split link of at most this many crossings shares one of those polynomials.
"""

import csv
import gzip
import io
import json
import random
import re
from collections import defaultdict
from itertools import product
from typing import Any

import regina
from database_knotinfo import link_list

from linkml_utils.topology import complement, table
from linkml_utils.topology.diagram import shake
from linkml_utils.topology.polynomial import MODULUS, SPLIT, homfly


def numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"-?\d+", text)]


def mirror(link: Any) -> Any:
    image = regina.Link(link)
    image.reflect()
    return image


def polynomials(link: Any) -> set[int]:
    found = set()
    for flips in product((False, True), repeat=link.countComponents() - 1):
        turned = regina.Link(link)
        for component, flip in enumerate(flips, 1):
            if flip:
                turned.reverse(turned.component(component))
        found.add(homfly(turned))
    return found


def link_is_chiral(link: Any) -> bool:
    if polynomials(link) != polynomials(mirror(link)):
        return True
    moved, rng = regina.Link(link), random.Random(0)
    for _ in range(1000):
        if moved.sig(False) == mirror(link).sig(False):
            return False
        shake(moved, rng)
        moved.simplify()
    spaces = list(complement.triangulations(link, 30))
    if not spaces:
        raise RuntimeError(f"cannot decide whether {link.sig()} is chiral")
    return not any(-1 in complement.handedness(a, b) for a in spaces for b in spaces)


def primes() -> list[dict[str, Any]]:
    unknot = {"name": "0_1", "alias": "", "link": regina.Link(1), "chiral": False}
    found: list[dict[str, Any]] = [unknot | {"braids": {"": []}}]
    for knot in link_list()[2:]:
        word = numbers(knot["braid_notation"].split("]")[0])  # a few knots list two braids
        found.append(
            {
                "name": knot["name"],
                "alias": "K" + knot["dt_name"].replace("_", ""),
                "link": regina.Link.fromPD(knot["pd_notation"]),
                "chiral": "amphicheiral" not in knot["symmetry_type"],
                "braids": {"": word},
            }
        )
    oriented = defaultdict(list)
    for entry in link_list(proper_links=True)[1:]:
        if int(entry["crossing_number"]) <= table.LINK_CROSSINGS:
            oriented[entry["name_unoriented"]].append(entry)
    for name, entries in oriented.items():
        link = regina.Link.fromPD(entries[0]["pd_notation_vector"])
        braids = {e["orientation"].strip("{}"): numbers(e["braid_notation"])[1:] for e in entries}
        rolfsen = entries[0]["rolfsen_name"].replace("{", "").replace("}", "")
        found.append(
            {"name": rolfsen or name, "alias": name, "link": link, "braids": braids}
            | {"chiral": link_is_chiral(link)}
        )
    return found


def rivals(found: list[dict[str, Any]], most: int, links: bool) -> dict[int, int]:
    """The fewest crossings of a sum or split link with each polynomial, up to `most`.

    HOMFLY-PT multiplies under sums, and each split brings the two-component unlink's as a factor.
    """
    factors = [
        (prime["link"].size(), polynomial)
        for prime in found[1:]
        if prime["link"].size() <= most and (links or prime["link"].countComponents() == 1)
        for polynomial in prime["own"] | prime["mirrored"]
    ]
    factors.sort(key=lambda factor: factor[0])
    fewest: dict[int, int] = {}

    def grow(crossings: int, polynomial: int, first: int, count: int) -> None:
        for splits in range(most // 2 if links else 1):
            if splits or count > 1:
                value = polynomial * SPLIT**splits % MODULUS
                fewest[value] = min(crossings, fewest.get(value, most))
        for index in range(first, len(factors)):
            size, factor = factors[index]
            if crossings + size > most:
                break
            grow(crossings + size, polynomial * factor, index, count + 1)

    grow(0, 1, 0, 0)
    return fewest


def written(values: set[int]) -> str:
    return " ".join(f"{value:x}" for value in sorted(values))


def main() -> None:
    found = primes()
    for prime in found:
        prime["own"], prime["mirrored"] = map(polynomials, (prime["link"], mirror(prime["link"])))
    most = {False: table.KNOT_CROSSINGS, True: table.LINK_CROSSINGS}
    fewest = {links: rivals(found, most[links], links) for links in most}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(table.Row._fields)
    for prime in found:
        link, links = prime["link"], prime["link"].countComponents() > 1
        keys = prime["own"] | prime["mirrored"]
        row = table.Row(
            name=prime["name"],
            alias=prime["alias"],
            crossings=str(link.size()),
            components=str(link.countComponents()),
            diagram=link.sig(False),
            braids=json.dumps(prime["braids"], separators=(",", ":")),
            polynomials=written(prime["own"]),
            mirror_polynomials=written(prime["mirrored"]) if prime["chiral"] else "",
            alone=str(min(fewest[links].get(key, most[links] + 1) for key in keys) - 1),
        )
        writer.writerow(row)
    table.PATH.write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))


if __name__ == "__main__":
    main()
