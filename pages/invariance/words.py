"""The words of the Invariance page."""

from pages.widgets.terms import SEINT_TERMS

WHY = {
    None: "Pick a change to make to B. Two of the ten leave SEINT where it is: can you guess which?",
    "move": "SEINT measures from each shape's own centre, so moving B changes nothing.",
    "mirror": "A mirror keeps every distance within B, and SEINT uses nothing else. It cannot tell left from right.",
    "scale": "Every distance within B shrinks, and SEINT follows, unless Size is set to Ignore in the sidebar.",
    "stretch": "Distances across B grow while those along it stay, so its proportions change and SEINT moves.",
    "twist": "Twisting keeps most radii, but changes the distances between points. SEINT moves a little.",
    "bend": "Bending brings B's ends closer. SEINT measures straight through space, so it moves.",
    "noise": "Each point is jostled. Much of that averages out in the DcPTD, so SEINT moves only gently.",
    "outliers": "A few points are thrown far out. They are far from all the others, so SEINT moves a lot.",
    "cut": "With a piece gone, B has a new centre, new radii and a new size, so SEINT moves.",
    "flatten": "B loses its thickness. SEINT moves, and still compares the flat shape with the solid one.",
}
TERMS = SEINT_TERMS | {
    "Wasserstein": "How far the points travel when they are paired up as cheaply as possible.",
    "Sliced Wasserstein": "The same between the shapes' shadows on a line, over many lines.",
    "Chamfer": "The mean distance from a point to the nearest point of the other shape.",
}
