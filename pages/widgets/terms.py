"""The words of SEINT, for the foot of a page."""

SEINT_TERMS = {
    "Reference": "A few distances from the centre, called atoms and drawn as pink rings. They are in RMS radii: "
    "the root-mean-square distance of the shape's points from its centre.",
    "PTD": "Polar transport discrepancy: how far a point's radius is from the reference.",
    "DcPTD": "Distance-convoluted PTD: a point's mean distance to the other points, weighted by their PTD.",
    "SEINT": "The gap between the two shapes' DcPTD values, under the reference that makes it widest. The Learn "
    "page builds this up step by step.",
    "Noise floor": "What a shape scores against itself, sampled again. Under twice that, a distance means nothing.",
}
