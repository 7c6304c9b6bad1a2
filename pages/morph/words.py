"""What the Morph page says. Every verdict is chosen by what the flow did, not by which example it is."""

from pages.morph.flows import POINTS, STEPS, Flow
from pages.widgets.text import percent
from seint_core.polar import Options

_ROUNDING = 1e-20
_JUMPS = (
    "Under a reference of several atoms, two points that pass each other in radius may swap atoms. The loss then "
    "jumps, which its gradient cannot see. Spheres have one atom each, and no such jumps."
)

# Each is a start, a target and the references.
EXAMPLES = {
    "Mend a squashed fish": ("squashed", "fish", "all"),
    "Heart to cat": ("heart", "cat", "all"),
    "Zero loss, wrong shape": ("heart", "fish", "one"),
    "A mirror image": ("mirrored", "cat", "all"),
}

KEY = (
    "Grey lines are the paths of some of the points. The dotted outline is the target, turned to lie as closely "
    "as it can on where the cloud ends."
)
TERMS = {
    "Loss": "A number that training tries to make small. Chamfer's is the mean squared distance to the other "
    "outline's nearest point.",
    "Flow": f"The loss's gradient says which way each of the {POINTS} points should move. Both sides take "
    f"{STEPS} such steps, with momentum. Neighbours share their gradients, so the outline stays a curve.",
    "Turn": "It cannot change SEINT's loss, so only Chamfer's flow is run again.",
    "Gap": "A separate check: the mean distance between the two outlines, once the target is laid on the "
    "result.",
    "Travel": "How far the average point ends from its start. Like the gap, it is a share of the target's "
    "root-mean-square radius.",
}


def start_title(start: str) -> str:
    return {"bent": "A bent copy", "squashed": "A squashed copy", "mirrored": "Its mirror image"}.get(
        start, start.capitalize()
    )


def seint_verdict(flow: Flow, options: Options) -> str:
    name = options.name
    if flow.outcome == "close":
        return f"{name} brought the cloud to the target's shape and left its pose alone."
    if flow.losses[0] < _ROUNDING:
        return (
            "The loss is zero from the start, yet this is not the target. A mirror keeps every distance "
            f"within a shape, so {name} has nothing to mend."
        )
    if flow.outcome == "false zero":
        return (
            "The loss has all but reached zero, yet this is not the target. These references cannot tell "
            "the target from some other shapes, and the cloud found one."
        )
    if flow.losses[-1] > flow.losses[0]:
        cause = _JUMPS if options.references.atoms > 1 else "The steps were too long for so steep a loss."
        return f"The loss rose to {percent(flow.losses[-1] / flow.losses[0], 3)} of its start. {cause}"
    return (
        f"The loss is down to {percent(flow.losses[-1] / flow.losses[0])} of its start, yet this is not the target. "
        f"{name} alone holds a shape only loosely, which is why training adds it to another loss."
    )


def chamfer_verdict(flow: Flow) -> str:
    if flow.outcome == "close":
        return "Chamfer dragged the cloud onto the target, pose and all."
    return "Chamfer got stuck on the way: each point sees only what is nearest to it."
