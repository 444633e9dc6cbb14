"""A saved model's weights multiply these features, so a change to them needs a new file version."""

import numpy as np
import pytest
from blocks import figure
from mock_athletes import HIDDEN, SIDES_CONFUSED, AthleteNetworks, film, stroke
from observed import descriptor_of, moments_of, postures_of

from sktwmhi import AthleteDifference, BodyMask, Clip, PoseFeatures, TemplateBank, track_athlete
from sktwmhi.classifier.version_2 import body_moments
from sktwmhi.features.flicks import flicks, part_paths
from sktwmhi.features.pose import body_descriptor
from sktwmhi.observation import FrameSource

CLIP = Clip(figure(np.random.default_rng(0), twitch=[12], shift=(0, 0)))


def profile(values, axis):
    """Return the root mean square at each place along an axis."""
    others = tuple(set(range(values.ndim)) - {axis})
    return np.sqrt(np.square(values, dtype=float).mean(axis=others))


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        (1, [14.49, 12.41, 15.75, 14.41, 12.83, 16.48]),
        (2, [13.39, 16.35, 16.06, 16.4, 16.16, 14.27, 11.35, 10.34]),
        (3, [5.13, 15.65, 14.68, 21.07, 17.58, 16.41, 12.36, 3.47]),
        (5, [19.58, 10.85, 21.25, 10.71, 18.89, 9.04, 10.32, 7.82]),
    ],
)
def test_the_descriptor_of_version_1(axis, expected):
    descriptor = descriptor_of(CLIP).reshape(2, 6, 8, 8, 6, 8)
    assert 1000 * profile(descriptor, axis) == pytest.approx(expected, abs=0.1)


def test_the_moments_of_version_1():
    maps = moments_of(CLIP).maps
    assert maps.shape == (21, 71, 62, 4)
    assert profile(maps, 3) == pytest.approx([15.28, 11.27, 22.76, 3.47], abs=0.1)
    assert profile(maps, 0)[::4] == pytest.approx(
        [11.64, 12.34, 18.97, 13.35, 11.94, 23.24], abs=0.1
    )


def athlete(seed=0, slips=()):
    """Return a clip of a synthetic athlete, in some of whose frames the networks slip."""
    stances = stroke(seed, kick=0.5, n_frames=31)
    for index, state in slips:
        stances[index] = stances[index]._replace(state=state)
    return Clip(film(stances), fps=30)


CLEAN = athlete()
SLIPPING = athlete(slips=[(5, HIDDEN), (6, HIDDEN), (16, SIDES_CONFUSED), (17, SIDES_CONFUSED)])
# Someone whom the networks don't see swings beside the athlete, so the body decides the pixels.
OTHER = [stance._replace(state=HIDDEN) for stance in stroke(3, kick=1, x=120, n_frames=31)]
BESIDE = Clip(film(stroke(0, kick=0.5, x=45, n_frames=31), OTHER), fps=30)
ONE = (None,)  # the roles of a lone athlete


def templates(view):
    return TemplateBank(4, mask=BodyMask(view)).fit_transform([SLIPPING])[0]


def on_canvas(moments):
    """Return the maps at their place in the picture, however tightly they were cut."""
    (left, top), (_, height, width, _) = moments.corner, moments.maps.shape
    return np.pad(
        moments.maps, [(0, 0), (top, 128 - top - height), (left, 128 - left - width), (0, 0)]
    )


# When code moves, change how a feature is reached here, and leave its values alone.
BODY_FEATURES = {
    "pose": lambda: PoseFeatures().fit([SLIPPING]).mean_,
    "pose, balanced": lambda: PoseFeatures().fit([CLEAN, athlete(1)]).transform([athlete(2)])[0],
    "descriptor of joints": lambda: body_descriptor(track_athlete(SLIPPING))[:4038],
    "descriptor of figures": lambda: body_descriptor(track_athlete(SLIPPING))[4038:],
    "moments of places": lambda: body_moments(track_athlete(SLIPPING))[..., [0, 1, 2, 7, 8]],
    "moments of speeds": lambda: body_moments(track_athlete(SLIPPING))[..., 3:7],
    "flicks": lambda: flicks(*part_paths(FrameSource(CLEAN), track_athlete(CLEAN))),
    "templates from the camera": lambda: templates("camera"),
    "templates from the front": lambda: templates("front"),
    "templates from the side": lambda: templates("side"),
    "pixels' descriptor": lambda: descriptor_of(BESIDE, roles=ONE),
    "pixels' moments": lambda: on_canvas(moments_of(BESIDE, roles=ONE)),
    "pixels' descriptor for a tell": lambda: descriptor_of(BESIDE, AthleteDifference(), roles=ONE),
    "pixels' moments for a tell": lambda: on_canvas(moments_of(BESIDE, AthleteDifference(), ONE)),
    "postures": lambda: postures_of(SLIPPING, ONE).maps,
}
# The shape, the root mean square and the `projections` that the code of commit f53920e gave.
PINNED = {
    "pose": ((4038,), 0.6664, [-0.1531, -0.2891, -0.0496, -2.2848, 0.4563, -0.7323]),
    "pose, balanced": ((4038,), 0.2963, [2.1232, -0.2249, -0.4999, 0.4263, 2.1666, -0.0249]),
    "descriptor of joints": (
        (4038,),
        0.6664,
        [-0.1531, -0.2891, -0.0496, -2.2848, 0.4563, -0.7323],
    ),
    "descriptor of figures": ((6144,), 0.03428, [1.12, 1.69, 1.86, 0.21, 0.0, -0.34]),
    "moments of places": (
        (21, 12, 5),
        0.2666,
        [-0.0963, -1.9534, -1.3461, 0.0076, -0.0736, -1.6088],
    ),
    "moments of speeds": (
        (21, 12, 4),
        0.7104,
        [-0.6639, -0.9949, 0.4013, -1.0968, -1.1725, 0.5718],
    ),
    "flicks": ((21, 12, 9), 0.3695, [-1.49, 2.01, 0.92, 2.45, 1.01, -1.15]),
    "templates from the camera": ((4, 96, 96), 0.3919, [-0.47, -0.14, 0.1, 0.2, 0.82, -0.24]),
    "templates from the front": ((4, 96, 96), 0.2721, [-0.02, 0.5, -1.01, -0.63, 0.1, 0.25]),
    "templates from the side": ((4, 96, 96), 0.2212, [-0.71, -0.66, -2.3, 0.71, 0.99, 1.65]),
    "pixels' descriptor": ((2, 6, 8, 8, 48), 0.01377, [-0.43, -0.66, -0.77, -0.02, -0.04, -0.02]),
    "pixels' moments": ((21, 128, 128, 4), 9.768, [0.32, 0.1, 1.46, 0.94, 1.42, -0.29]),
    "pixels' descriptor for a tell": (
        (2, 6, 8, 8, 48),
        0.01377,
        [-0.43, -0.66, -0.77, -0.02, -0.04, -0.02],
    ),
    "pixels' moments for a tell": ((21, 128, 128, 4), 9.707, [-0.36, 0.17, 1.7, 0.3, 1.82, -0.19]),
    "postures": ((20, 1, 12, 3), 0.09726, [1.005, 1.3377, -0.0902, -0.7687, -0.0334, -0.1258]),
}


def projections(values):
    """Return six random sums, in which any change of size, sign or order shows.

    Each moves by about the root mean square of the change in the values.
    """
    weights = np.random.default_rng(0).normal(size=(6, values.size))
    return weights @ values.ravel() / np.sqrt(values.size)


@pytest.mark.parametrize("name", BODY_FEATURES)
def test_the_body_features_of_version_2(name, monkeypatch):
    AthleteNetworks(monkeypatch)
    values, (shape, size, expected) = BODY_FEATURES[name]().astype(float), PINNED[name]
    assert values.shape == shape
    assert np.sqrt(np.mean(values**2)) == pytest.approx(size, rel=0.005)
    # Pictures are rounded to pixels, and the flow is found, a little differently on each processor.
    slack = 0.03 if name.startswith(("flicks", "pixels", "templates", "descriptor of f")) else 0.002
    assert projections(values) / size == pytest.approx(expected, abs=slack)
