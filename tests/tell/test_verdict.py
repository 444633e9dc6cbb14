import re
from dataclasses import replace

import numpy as np
import pytest
from tells import clear_tell, confounded_tell, no_tell

from sktwmhi.tell.time_axis import TimeAxis
from sktwmhi.tell.verdict import percent


def timed(**changes):
    return replace(clear_tell(), clock=replace(clear_tell().clock, **changes))


def throughout():
    return replace(clear_tell(), when=replace(clear_tell().when, p_values=np.zeros(21)))


CASES = {
    "early": (clear_tell, ["There is a tell", "early enough for an opponent"], ["impact"]),
    "late": (
        lambda: replace(clear_tell(), peaks=[34.0], earliest=32.0),
        ["0.05 s before the event", "the stroke itself", "too late"],
        ["early enough"],
    ),
    "early, but clearest late": (
        lambda: replace(clear_tell(), peaks=[34.0], earliest=4.0),
        ["first shows 0.30 s before the event, early enough", "is clearest 0.05 s"],
        ["to watch"],
    ),
    "two": (
        lambda: replace(clear_tell(), peaks=[10.0, 34.0], earliest=4.0),
        ["first shows 0.30 s", "the moment to watch is 0.25 s"],
        ["0.05 s"],
    ),
    "doubtful events": (
        lambda: timed(doubtful=True),
        ["There is a tell", "most events are doubtful"],
        ["early enough", "too late"],
    ),
    "no event": (
        lambda: timed(has_event=False),
        ["move differently", "before or after the impact"],
        ["tell", "opponent", "react", "the event"],
    ),
    "uneven": (lambda: timed(even=False), ["% of the way through"], ["tell", "opponent"]),
    "a posture that lasts": (throughout, ["There is a tell", "early enough"], []),
    "nothing": (
        lambda: replace(no_tell(), detectable=None),
        ["No tell was found", "too few"],
        ["before the event"],
    ),
    "nothing in many": (lambda: replace(no_tell(), detectable=0.8), ["80% of the time"], []),
    "few athletes": (
        lambda: replace(
            no_tell(), settings=no_tell().settings | {"evidence": {"count": 3, "of": "athletes"}}
        ),
        ["These 3 athletes", "more athletes"],
        ["more clips", "film more"],
    ),
    "more than a confound": (lambda: confounded_tell(motion_adds=True), ["confounded"], ["likely"]),
    "confounded": (confounded_tell, ["confounded", "still picture (90%", "don't trust"], ["tell"]),
    "drift": (
        lambda: confounded_tell(name="order", drift=True),
        ["confounded", "drift or fatigue"],
        ["echo"],
    ),
    "stance": (
        lambda: confounded_tell(posture=True, motion_adds=True),
        ["There is a tell", "stance alone", "clothes"],
        ["confounded"],
    ),
}


@pytest.mark.parametrize(("make", "said", "unsaid"), CASES.values(), ids=CASES)
def test_verdict_is_two_sentences_that_fit_the_case(make, said, unsaid):
    verdict = make().verdict
    assert len(re.findall(r"\.(?: |$)", verdict)) == 2
    assert [words for words in said if words not in verdict] == []
    assert [words for words in unsaid if words in verdict] == []


@pytest.mark.parametrize("change", [{"has_event": False}, {"even": False}, {"doubtful": True}])
def test_no_number_claims_time_to_react_without_sure_events(change):
    assert (timed(**change).usable, timed(**change).early_accuracy) == (False, None)


@pytest.mark.parametrize("change", [{"has_event": False}, {"after": 0.3}])
def test_what_may_be_the_follow_through_is_not_said_to_come_before_the_stroke(change):
    assert clear_tell().description.startswith('Before "')
    assert timed(**change).description.startswith('In "')


def test_only_perfection_is_a_hundred_percent():
    assert [percent(share) for share in (0.998, 1 - 1e-15, 0.5)] == ["99%", "100%", "50%"]


def test_times_are_no_finer_than_a_frame():
    clock = TimeAxis(duration=1, after=0, fps=15, has_event=True, even=True)
    assert clock.say(13) == "0.7 s before the event"
    assert replace(clock, reaction=0.7).say(13) == "0.67 s before the event"
    assert replace(clock, reaction=0.7, has_event=False).say(13) == "0.7 s before the clip's end"
    assert replace(clock, even=False).say(0) == "at the start"
    assert clock.say(40) == "at the event"
    assert replace(clock, after=0.5).say(40) == "0.5 s after the event"
