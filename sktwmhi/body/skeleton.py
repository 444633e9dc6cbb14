"""The 33 joints of BlazePose, and the parts of the body that they belong to."""


def _both(*names: str) -> list[str]:
    return [f"{side} {name}" for name in names for side in ("left", "right")]


JOINTS = (
    "nose",
    *(f"{side} {name}" for side in ("left", "right") for name in ("inner eye", "eye", "outer eye")),
    *_both("ear", "mouth corner", "shoulder", "elbow", "wrist", "little finger", "index finger"),
    *_both("thumb", "hip", "knee", "ankle", "heel", "toe"),
)


def joints(*names: str) -> list[int]:
    """Return the indices of joints. A name without a side stands for the left, then the right.

    Examples
    --------
    >>> from sktwmhi.body.skeleton import joints
    >>> joints("nose", "left knee", "wrist")
    [0, 25, 15, 16]
    """
    return [JOINTS.index(j) for name in names for j in ([name] if name in JOINTS else _both(name))]


#: The index of each joint's counterpart on the other side.
SWAP = tuple(
    JOINTS.index(name.replace("left", "right") if "left" in name else name.replace("right", "left"))
    for name in JOINTS
)

#: The two joints of each bone.
BONES = {
    "shoulders": tuple(joints("shoulder")),
    "hips": tuple(joints("hip")),
    **{
        f"{side} {bone}": tuple(joints(f"{side} {start}", f"{side} {end}"))
        for bone, start, end in (
            ("side", "shoulder", "hip"),
            ("upper arm", "shoulder", "elbow"),
            ("forearm", "elbow", "wrist"),
            ("hand", "wrist", "index finger"),
            ("thigh", "hip", "knee"),
            ("shin", "knee", "ankle"),
            ("foot", "ankle", "toe"),
        )
        for side in ("left", "right")
    },
}

#: The joints of each part that a coach would name. Every joint is in one part.
PARTS = {
    "head": tuple(range(11)),
    "hips": tuple(joints("hip")),
    **{
        f"{side} {part}": tuple(joints(*(f"{side} {name}" for name in names)))
        for part, names in (
            ("shoulder", ["shoulder"]),
            ("elbow", ["elbow"]),
            ("hand", ["wrist", "little finger", "index finger", "thumb"]),
            ("knee", ["knee"]),
            ("foot", ["ankle", "heel", "toe"]),
        )
        for side in ("left", "right")
    },
}
