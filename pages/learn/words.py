"""The words of the lesson."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    formula: str
    legend: str


STEPS = [
    Step(
        "Why comparing coordinates fails",
        "Here is one shape and a turned copy. The **Wasserstein distance** pairs up their points as cheaply as "
        "it can and reports how far they travel. Turn the copy: the shape has not changed, yet the answer has. "
        "We want the flat green line, and the next steps build it.",
        r"W_2(X, Y) = \min_{\pi}\Big(\sum_{i,j} \pi_{ij}\,\lVert x_i - y_j\rVert^2\Big)^{1/2}",
        "A plan π says how much mass goes from each point of X to each point of Y.",
    ),
    Step(
        "Keep only the radii",
        "One thing about a point survives any turn: its **radius**, the distance from the shape's centre. "
        "Swing every point round the centre until it lands on one line. We measure in units of the shape's "
        "root-mean-square (RMS) radius, so a typical point lands near 1.",
        r"c = \sum_i w_i x_i \qquad s^2 = \sum_i w_i \lVert x_i - c\rVert^2 \qquad r_i = \lVert x_i - c\rVert / s",
        "The weights w sum to 1; c is the centre and s the RMS radius.",
    ),
    Step(
        "Carry the radii to a reference",
        "A **reference** is a few equal piles, called atoms, on that same line; on the shape they are rings. "
        "Carry the points' mass to the atoms as cheaply as possible. On a line that is easy: fill the atoms "
        "from left to right, so that no paths cross. Click the lower line to add an atom, then drag it.",
        r"\pi = \arg\min_{\pi} \sum_{i,j} \pi_{ij}\,\lvert r_i - z_j\rvert,"
        r"\qquad \sum_j \pi_{ij} = w_i,\quad \sum_i \pi_{ij} = 1/k",
        "The reference has k atoms, at z. Points of equal radius share their destinations.",
    ),
    Step(
        "PTD: how far each point went",
        "The length of a point's trip is its **polar transport discrepancy**, or PTD. Paint it back on the shape: "
        "dark points were already near their ring, and bright ones had far to go. Turning the shape cannot "
        "change these colours. Dragging an atom does.",
        r"\zeta_i = \frac{1}{w_i}\sum_j \pi_{ij}\,\lvert r_i - z_j\rvert",
        "With a single atom this is just the gap between the point and the ring.",
    ),
    Step(
        "Radii are not enough",
        "The second shape was made by swinging A's points round the centre. It is plainly different, yet every "
        "point kept its radius, so the two PTD histograms lie on top of each other, whatever the reference. "
        "What is missing is how the points sit relative to *each other*.",
        r"r_i^A = r_i^B \ \text{for all } i \quad\Longrightarrow\quad \zeta_i^A = \zeta_i^B",
        "The PTD depends on the radii and on nothing else.",
    ),
    Step(
        "DcPTD: ask the other points",
        "Click a point. Measure its distance to every other point, and average those distances, giving more say to "
        "points with a large PTD (the bigger dots). That average is the point's **distance-convoluted PTD**, or "
        "DcPTD. It still ignores pose, but now it knows the layout.",
        r"\varphi_i = \frac{\sum_j \lVert x_i - x_j\rVert^{\text{power}}\,\zeta_j w_j}{\sum_j \zeta_j w_j}",
        "The power is 1 unless you change it in the sidebar.",
    ),
    Step(
        "The gap between two curves",
        "Each shape is now a list of numbers, one for each point. Sort both lists and draw them as curves. "
        "The root-mean-square height of the green gap is the **1-D Wasserstein distance** between them: "
        "the distance between the shapes, as this one reference sees it.",
        r"d = \Big(\int_0^1 \big(Q_A(u) - Q_B(u)\big)^2\,du\Big)^{1/2}",
        "Q(u) is the DcPTD value below which a share u of the shape's mass lies.",
    ),
    Step(
        "Many references: SEINT and ISEINT",
        "Each reference lights the shapes from a different angle. **SEINT** takes the largest distance that any "
        "gives, and **ISEINT** their root mean square. Both settle after a few dozen references. In the second figure, "
        "the two meet as atoms are added, because long random references all become one and the same.",
        r"\text{SEINT} = \max_{a} d_a \qquad \text{ISEINT} = \Big(\frac{1}{A}\sum_{a=1}^{A} d_a^2\Big)^{1/2}",
        "There are A references, and d is the distance of the last step under each.",
    ),
    Step(
        "What it cannot see",
        "A distance of zero does not prove that two shapes are the same. Here are three cases to remember. "
        "The Compare page catches all of them, by aligning the shapes and measuring the gap between their surfaces.",
        r"\text{power } 2:\quad \varphi_i = r_i^2 - 2\,x_i\!\cdot\! m + \text{const},"
        r"\qquad m = \frac{\sum_j \zeta_j w_j x_j}{\sum_j \zeta_j w_j}",
        "If every point has an opposite through the centre, m is zero and only the radii are left.",
    ),
    Step(
        "Check it with a pencil",
        "Two shapes of six points, and one reference with atoms at 0.5 and 1.5. The inner three points go to the "
        "first atom and the outer three to the second. Every number on the way is below; drag A's points to set "
        "a new exercise.",
        r"\text{share}_j = \frac{\zeta_j}{\sum_k \zeta_k} \qquad"
        r" \varphi_i = \sum_j \text{share}_j\,\lVert x_i - x_j\rVert"
        r"\qquad d = \sqrt{\operatorname{mean}(\text{gap}^2)}",
        "Coordinates are measured from the centre. Points of equal radius share their atoms equally.",
    ),
]

SIZES_DIFFER = (
    "One shape is much larger, so each is drawn to its own scale, and the gap is mostly their size. "
    "To compare their forms alone, set Size to Ignore in the sidebar."
)

BLIND_SPOTS = {
    "mirror": (
        "A mirror image",
        "A mirror keeps every distance within a shape, so SEINT is zero but for rounding.",
    ),
    "dent": (
        "A small dent",
        "A small change is averaged with everything else. On a mesh it can hide in the sampling noise.",
    ),
    "twist": (
        "A twisted plank",
        "With squared distances, a shape that is symmetric about its centre shows only its radii, and "
        "twisting keeps those. That is why the default power is 1.",
    ),
}
