"""The link paper's six classes, each with the exact link that stands for it."""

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
