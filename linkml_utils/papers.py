"""The link paper's six classes."""

# The paper gives each link's linking number but not its handedness or its components' directions.
# These keep the handedness of LinkInfo's diagram and take the directions with that linking number.
LINKS = {
    "0^2_1": "0^2_1",
    "2^2_1": "L2a1{1}",
    "4^2_1": "L4a1{0}",
    "5^2_1": "L5a1{0}",
    "6^2_1": "L6a3{1}",
    "6^2_2": "L6a2{1}",
}
