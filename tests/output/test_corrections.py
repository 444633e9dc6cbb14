import json

import pytest

from sktwmhi import Clip, InputError
from sktwmhi.output.edits import EditError
from sktwmhi.output.forms.advice import read_advice
from sktwmhi.output.forms.corrections import (
    FORMAT,
    Corrections,
    Group,
    Member,
    clip_ids,
    read_corrections,
)


def advised(tmp_path, text, groups=None):
    groups = groups or [Group("group 1", "Group 1"), Group("group 2", "Leaners")]
    (tmp_path / "advice.csv").write_text(text, encoding="utf-8")
    unused = read_advice(tmp_path / "advice.csv").give(groups)
    return [group.advice for group in groups], unused


@pytest.mark.parametrize(
    "text",
    [
        'group,instruction\n1,"Pull, then kick"\n2,Chin in\n',
        "\ufeffGroup;Advice\r\nGROUP 1;Pull, then kick\r\n leaners ;Chin in\r\n",
        "Class 4b\n\nInstruction\tGroup\nPull, then kick\t1\nChin in\tGroup 2\n",
    ],
)
def test_advice_is_read_as_people_type_it(tmp_path, text):
    assert advised(tmp_path, text) == (["Pull, then kick", "Chin in"], [])


def test_rows_add_up_and_a_row_without_a_group_is_reported(tmp_path):
    advice, unused = advised(tmp_path, "group,instruction\n1,Pull\n7,Jump\n1,Kick\n")
    assert advice == ["Pull\nKick", ""]
    assert "row 3: there is no group '7'" in unused[0]


def test_a_table_does_not_replace_advice_typed_on_the_page(tmp_path):
    groups = [Group("a", "a", "typed", written=True), Group("b", "b", "old")]
    assert advised(tmp_path, "group,instruction\na,x\nb,y\n", groups)[0] == ["typed", "y"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("group,tip\n1,Pull\n", "headed 'instruction'"),
        ("group,instruction\n1,Pull, then kick\n", "row 2: there are more cells"),
        ("group,instruction\nwarp,Pull\n", "They are 'Group 1', 'Leaners'"),
    ],
)
def test_a_faulty_table_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        advised(tmp_path, text)


GROUP = {"key": "a", "name": "A", "advice": "", "written": False}
CLIP = {"id": "1", "group": "a", "mapped": "a", "sure": True}


@pytest.mark.parametrize(
    "content",
    [
        [],
        {"format": "other", "groups": [GROUP], "clips": [CLIP]},
        {"format": FORMAT, "groups": [GROUP | {"name": 3}], "clips": [CLIP]},
        {"format": FORMAT, "groups": [GROUP, GROUP], "clips": [CLIP]},
        {"format": FORMAT, "groups": [GROUP], "clips": [CLIP | {"group": "b"}]},
    ],
)
def test_faulty_corrections_are_refused_by_name(tmp_path, content):
    (tmp_path / "c.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=r"c\.json: "):
        read_corrections(tmp_path / "c.json")


def test_ids_outlast_a_new_name_and_tell_clips_apart(tmp_path):
    for name, content in (("a", b"1"), ("copy", b"1"), ("b", b"2")):
        (tmp_path / name).write_bytes(content)
    assert clip_ids([Clip(tmp_path / "a")]) == clip_ids([Clip(tmp_path / "copy")])
    clips = [Clip(tmp_path / name, event) for name in ("a", "copy", "b") for event in (1, 2)]
    assert len(set(clip_ids(clips))) == 6


def test_a_pages_edits_keep_names_distinct_and_a_removal_can_be_undone():
    work = Corrections([Group("a", "a"), Group("b", "b")], {"1": Member("b", "b", sure=True)})
    with pytest.raises(EditError, match="moved to that group meanwhile"):
        work.edited({"group:b": {"removed": True}})
    members = {f"clip:{id_}": {"group": None} for id_, c in work.clips.items() if c.group == "b"}
    removed = work.edited({"group:b": {"removed": True}} | members)
    assert (len(removed.groups), removed.clips["1"]) == (1, Member(None, "b"))
    assert removed.edited(work.records()).records() == work.records()
    assert [g.name for g in work.edited({"group:b": {"name": " A"}}).groups] == ["a", "A (2)"]


def test_a_row_keeps_its_id_when_its_event_moves_or_it_gets_company(tmp_path):
    (path := tmp_path / "a").write_bytes(b"1")
    for events in ([1], [1, 2]):
        first = clip_ids([Clip(path, event) for event in events], ["r1", "r2"][: len(events)])
        work = Corrections([], {id_: Member(None, "", row=row) for id_, row in first.items()})
        work = Corrections.from_json(work.to_json())
        # The new third row lies where the first one did.
        again = clip_ids([Clip(path, event) for event in (1.1, 2.1, 1)], ["r1", "r2", "r3"], work)
        assert list(again)[: len(first)] == list(first) and len(again) == 3
