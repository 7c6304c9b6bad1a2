"""The words of the Compare page."""

from pages.widgets.terms import SEINT_TERMS

MEANINGS = {
    "PTD": "PTD is how far each point's radius is from the reference, drawn as pink rings.",
    "DcPTD": "DcPTD is each point's mean distance to the others, weighted by their PTD.",
}
CAPTIONS = MEANINGS | {
    "Overlaid": "A is blue and B orange. Where they agree, the colours mix.",
    "Cross-section": "Where they agree, B's thin line runs inside A's.",
}
SCAN_LABELS = {"auto": "Guess", "a": "A is a scan", "b": "B is a scan", "both": "Both", "none": "Neither"}
TERMS = {
    "Verdict": "It comes from laying B onto A as closely as it will go, and measuring the deviation that is left.",
    "Partial": "They agree wherever both have surface, but a scan did not reach all of the other shape.",
    "Deviation": "How far a point of one shape is from the other shape. “A from B” is that of A's points.",
} | SEINT_TERMS
