"""How each slicer marks the parts of a 3MF project that only steer the print: modifiers and supports."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from seint_core.formats.faults import UnreadableError

# PrusaSlicer's, and that of Bambu Studio and OrcaSlicer.
SETTINGS_PARTS = ("metadata/slic3r_pe_model.config", "metadata/model_settings.config")
# Cura's cutting mesh removes nothing: its overlap with the model is printed with other settings.
_CURA_AIDS = {"anti_overhang_mesh", "support_mesh", "infill_mesh", "cutting_mesh"}
_MODEL_PARTS = {"ModelPart", "normal_part"}


class Aids(NamedTuple):
    """By the id of their object: runs of its triangles, and the ids of its components."""

    triangles: defaultdict[str, list[range]]
    components: defaultdict[str, set[str]]


def aids_in_settings(elements: Iterable[tuple[str, Mapping[str, str]]]) -> Aids:
    """From the tags and attributes of the SETTINGS_PARTS, in order."""
    aids = Aids(defaultdict(list), defaultdict(set))
    owner, volume = "", range(0)
    for tag, item in elements:
        if tag == "object":
            owner, volume = item["id"], range(0)
        elif tag == "volume":
            volume = range(int(item["firstid"]), int(item["lastid"]) + 1)
        elif tag == "part" and _is_aid(item.get("subtype", "normal_part")):
            aids.components[owner].add(item["id"])
        elif volume and _marks_volume(item) and volume not in aids.triangles[owner][-1:]:
            aids.triangles[owner].append(volume)
    return aids


def slic3r_modifier(attributes: Mapping[str, str]) -> list[range]:
    """Slic3r lists its volumes within the mesh."""
    is_modifier = attributes.get("modifier") == "1"
    return [range(int(attributes["ts"]), int(attributes["te"]) + 1)] if is_modifier else []


def is_cura_aid(attributes: Mapping[str, str]) -> bool:
    """Whether an object's `metadata`, or in old projects `setting`, says so if its text is True."""
    return attributes.get("name", attributes.get("key", "")).rpartition(":")[2] in _CURA_AIDS


def _marks_volume(item: Mapping[str, str]) -> bool:
    if item.get("key") == "modifier":  # Early versions have no volume types.
        return item["value"] == "1"
    return item.get("key") == "volume_type" and _is_aid(item["value"])


def _is_aid(kind: str) -> bool:
    if kind.lower().startswith("negative"):
        raise UnreadableError("it has a negative volume that only the slicer subtracts. Export it as STL.")
    return kind not in _MODEL_PARTS
