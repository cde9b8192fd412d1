"""The classes that the two papers tell apart."""

from linkml_utils.topology.table import rows

# The paper gives each link's linking number but not its handedness or its components' directions.
# In 2^2_1, 4^2_1 and 6^2_1 the two rings run side by side the same way, and the linking number then
# fixes the hand. The Whitehead link has the table's hand, and 6^2_2 is its own mirror image.
LINKS = {
    "0^2_1": "0^2_1",
    "2^2_1": "L2a1{1}",
    "4^2_1": "mL4a1{1}",
    "5^2_1": "L5a1{0}",
    "6^2_1": "mL6a3{0}",
    "6^2_2": "L6a2{1}",
}

FIVE_KNOTS = ("0_1", "3_1", "4_1", "5_1", "5_2")


def knots(crossings: int) -> list[str]:
    """The unknot and the prime knots of at most so many crossings, in the table's hand."""
    return [row.name for row in rows() if row.components == "1" and int(row.crossings) <= crossings]
