"""A colour of its own for each robot: warm ones for prey, cool ones for predators."""

from matplotlib.colors import hsv_to_rgb, to_hex

PREDATOR_COLOURS = ("#0072b2", "#009e73", "#7b4fb3", "#56b4e9")
PREY_COLOUR = "#d55e00"
# Steps of this share of a range never come back to the same place, and leave no wide gap.
GOLDEN = 0.618034
PREY_HUES, PREDATOR_HUES = (0.92, 1.14), (0.2, 0.86)
SATURATIONS_AND_VALUES = (0.95, 0.5), (0.85, 0.85), (0.45, 0.7)


def colour_of(role: str, index: int) -> str:
    """`index` counts the robots of that role."""
    first, (low, high) = (
        ((PREY_COLOUR,), PREY_HUES) if role == "prey" else (PREDATOR_COLOURS, PREDATOR_HUES)
    )
    if index < len(first):
        return first[index]
    hue = low + (high - low) * ((index - len(first)) * GOLDEN % 1)
    return to_hex(hsv_to_rgb((hue % 1, *SATURATIONS_AND_VALUES[index % 3])).tolist())
