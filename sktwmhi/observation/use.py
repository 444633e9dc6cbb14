"""Whether an estimator uses the body, and whose."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from .._base.caller import spell
from .._base.checks import check_choice
from .._base.errors import ClipError, InputError
from ..body.choice import Roles, choose_athletes, deciding_clips, glances, shows_person
from ..body.files import BodyUnavailableError, model_files
from ..video.clip import Clip, whole_of
from ..video.window import in_one_window
from .gate import check_huge, try_observed
from .observation import Needs

NOTHING = Needs()
NOT_ASKED = "Tracking was turned off, so only pixels were used."
NOBODY = (
    "No filmed person was made out, so only pixels were used. That suits depth maps, drawings and "
    "animals. A person must be at least a sixth of the picture's height, with the head in view, "
    "and not behind a dense net or fence."
)
NO_MODEL = (
    "The body model was not available, so only pixels were used. That is much less "
    "accurate, unless the camera and the athlete's place are fixed."
)


def _has_a_say(clip: Clip) -> bool:
    try:
        check_huge(clip)
    except ClipError:
        return False
    return True


@dataclass(frozen=True)
class BodyUse:
    """What an estimator's `body` came to on its training clips: its ``body_``.

    It is true if the body is used. The estimator then never predicts without it.

    Attributes
    ----------
    roles : tuple
        Empty for pixels alone. Otherwise the `follow` of the athlete, which is None for whoever
        does the action, or of each of two people who are equally likely.
    note : str or None
        What a user must know: why pixels alone are used, or that two people are.
    """

    roles: Roles = ()
    note: str | None = None

    def __bool__(self) -> bool:
        return bool(self.roles)

    @property
    def possessives(self) -> list[str]:
        """What stands before each athlete's part: "near person's ", or nothing if alone."""
        return [f"{role} person's " for role in self.roles] if self.roles[1:] else [""]

    def following(self, clip: Clip) -> list[Clip]:
        """Return a clip once for each athlete, with the `follow` that means them."""
        if len(self.roles) < 2 and (clip.follow is not None or not self):
            return [clip]
        return [replace(clip, follow=role) for role in self.roles]

    @classmethod
    def of_recording(cls, recording: Clip, body: Any) -> Self:
        """Decide for one long recording, from a few stretches of it."""
        return cls.of(glances(whole_of(recording)), body)

    @classmethod
    def of(
        cls, clips: Sequence[Clip], body: Any, n_jobs: int | None = None, needs: Needs | None = None
    ) -> Self:
        """Decide for a set of clips, without labels, and warn of any `note`.

        The clips that are looked at give their `needs` in the same pass.
        """
        if isinstance(body, cls):  # decided already, on a larger set
            return body
        check_choice(body, "body", ("auto", True, False))
        is_asked = any(clip.follow is not None for clip in clips)
        if is_asked and not body:
            raise InputError(
                f"{spell('follow')} chooses a body to track, but the body is not used."
            )
        if any(clip.is_track for clip in clips):
            in_one_window(clips)  # which refuses tracks among videos
            return cls((None,) if body else ())
        if not body:
            return cls(note=NOT_ASKED)
        if not (clips := [*filter(_has_a_say, clips)]):
            return cls((None,))  # the gate names the fault of each
        try:
            model_files()
            if body != "auto" or is_asked or shows_person(clips):
                if needs:  # of the likeliest athlete, who is nearly always the one chosen
                    likeliest = needs._replace(roles=(None,))
                    try_observed(bool, deciding_clips(clips), likeliest, n_jobs, "Finding people")
                use = cls(choose_athletes(clips, n_jobs))
            elif any(clip.path for clip in clips):
                use = cls(note=NOBODY)
            else:  # arrays, as the synthetic athletes are, would warn in every example
                return cls(note=NOBODY)
        except BodyUnavailableError as error:
            if body != "auto" or is_asked:
                raise
            # The cause may name a folder, which must not travel with a model or a page.
            warnings.warn(str(error), stacklevel=2)
            use = cls(note=NO_MODEL)
        if len(use.roles) == 2:
            first, second = (spell("follow", role) for role in use.roles)
            note = "Two people are equally likely to be the athlete, so both are used."
            use = replace(use, note=f"{note} To choose one, give {first} or {second}.")
        if use.note:
            warnings.warn(use.note, stacklevel=2)
        return use


def with_athletes(body: BodyUse, needs: Needs = NOTHING) -> Needs:
    """Return the needs, and among them the athletes if the body is used."""
    return needs._replace(roles=body.roles)
