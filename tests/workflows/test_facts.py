"""Only a person changes a person's work: random edits, searches, switches and undos."""

import random
from dataclasses import dataclass, replace

import pytest
from projects import PLAYERS, STROKES, Finder, entry, put_rally

from sktwmhi import load_clips
from sktwmhi.app.session import Session
from sktwmhi.workflows.project.finding import find, improve
from sktwmhi.workflows.project.folder import Project


@dataclass(frozen=True)
class Fact:
    """What a person has decided about one repetition."""

    take: str
    player: str | None  #: None until a search of many repetitions says whose it is
    event: float
    label: str = ""
    dropped: bool = False
    checked: bool = False


class Coach:
    """Works on a project, and keeps an account of their own of what they decided."""

    def __init__(self, folder, finder, seed):
        self.rng, self.folder, self.finder = random.Random(seed), folder, finder
        self.names = {take: f"{take}.mp4" for take in "ab"}  # of those that are there
        self.bytes = {t: put_rally(folder, n).read_bytes() for t, n in self.names.items()}
        self.facts, self.players, self.steps, self.count = {}, {}, [], 0
        self.reopen()

    def reopen(self):
        self.session, self.steps = Session(self.folder, 1), []
        self.project = self.session.project

    def send(self, edits, **more):
        answer = self.session.save([sent := entry(edits, **more)])
        assert answer["done"] and "fault" not in answer
        return sent["step"]

    def shown(self):
        records = self.project.read().records()
        events = ((k.removeprefix("event:"), v) for k, v in records.items() if "event:" in k)
        return {id_: record for id_, record in events if not record["aside"]}

    def take_of(self, name):
        return next(take for take, own in self.names.items() if own == name)

    def decide(self, shown=None):
        if not (shown := shown or self.shown()):
            return
        id_, seen = self.rng.choice(sorted(shown.items()))
        if seen["end"] > 11.9 and seen["start"] == 0:  # all of a clip, whose event is yet to find
            return
        take, old = self.take_of(seen["video"]), self.facts.get(id_)
        player = seen["track"] and PLAYERS[seen["follow"]]
        fact = old or Fact(take, player or None, seen["event"])
        shift = self.rng.choice([-0.8, -0.1, 0.03, 0.7])
        times = {k: round(min(11, max(0.6, seen["event"] + shift)) + d, 4) for k, d in SPAN.items()}
        fields, fact = self.rng.choice(
            [
                ({"label": (label := self.rng.choice("xyz"))}, replace(fact, label=label)),
                ({"dropped": True}, replace(fact, dropped=True)),
                ({"confidence": None}, replace(fact, checked=True)),
                (times | {"confidence": None}, replace(fact, event=times["event"], checked=True)),
            ]
        )
        step = self.send({f"event:{id_}": fields | {"seen": seen}})
        self.facts[id_] = fact
        self.steps.append((step, id_, old, fact))

    def decide_as_a_search_ends(self):
        shown = {k: v for k, v in self.shown().items() if k not in self.facts}
        self.search()
        if shown:
            self.decide(shown)

    def add(self):
        """Add an event as the page does when the video has yet to be searched."""
        state = self.project.read()
        if names := state.pending():
            id_, time = f"r{(count := self.next())}", round(self.rng.uniform(1, 11), 2)
            times = {key: time + offset for key, offset in SPAN.items()}
            step = self.send(
                {f"event:{id_}": {"video": (name := names[count % len(names)]), **times}}
            )
            self.facts[id_] = Fact(self.take_of(name), None, time, checked=True)
            self.steps.append((step, id_, None, self.facts[id_]))

    def undo(self):
        if self.steps:
            step, id_, old, new = self.steps.pop()
            if self.facts.get(id_) == new and new.take in self.names:
                self.send({}, undo=step)
                self.facts.pop(id_)
                self.facts |= {id_: old} if old else {}

    def choose(self):
        if self.names:
            name, rng = self.rng.choice(sorted(self.names.values())), self.rng
            choices = {"follow": rng.choice(sorted(PLAYERS)), "many": rng.random() < 0.7}
            choices |= {"left_out": rng.random() < 0.3, "fps": rng.choice([None, 30])}
            self.send({f"video:{name}": dict([rng.choice(sorted(choices.items()))])})

    def switch(self):
        self.send({"settings": {"whole": self.rng.random() < 0.3}})

    def search(self):
        state = self.project.read()
        find(self.project)
        for video, take in ((state.video(n), self.take_of(n)) for n in state.pending()):
            self.players[take] = player = PLAYERS[video.choices.follow]
            for id_, fact in self.facts.items():
                if video.many and (fact.take, fact.player) == (take, None):
                    self.facts[id_] = replace(fact, player=player)

    def learn(self):
        improve(self.project)

    def next(self):
        self.count += 1
        return self.count

    def handle_a_file(self):
        """Rename a video, remove it, put another in its place, or bring it back."""
        take, what = self.rng.choice("ab"), self.rng.choice(["rename", "remove", "replace"])
        name, new = self.names.pop(take, None), f"{take}{self.next()}.mp4"
        if name is None:
            (self.folder / new).write_bytes(self.bytes[take])
            self.names[take] = new
        elif what == "rename":
            (self.folder / name).rename(self.folder / new)
            self.names[take] = new
        elif what == "remove":
            self.project.remove(name)
        else:
            (self.folder / name).unlink()
            put_rally(self.folder, name, new)
            self.names[new] = name

    def check(self):
        state, fresh = self.project.read(), Project(self.folder).read()
        for one in (state, fresh):
            self.check_facts(one)
        assert (fresh.kept.keys(), fresh.pending()) == (state.kept.keys(), state.pending())

    def analyze(self):
        if kept := self.project.settle().kept:  # the commands take just what the app shows
            assert set(load_clips(self.project.table, keep_unlabelled=True).row_ids) == set(kept)

    def check_facts(self, state):
        facts = {id_: fact for id_, fact in self.facts.items() if fact.take in self.names}
        videos = state.videos()
        assert {k for k, row in state.rows.items() if videos[row.video].is_fact(row)} == {*facts}
        for id_, fact in facts.items():
            row, video = state.rows[id_], videos[self.names[fact.take]]
            found = row.video, row.label, row.dropped, row.confidence is None
            assert found == (self.names[fact.take], fact.label, fact.dropped, fact.checked)
            assert row.event == pytest.approx(fact.event, abs=1e-3)
            is_other = fact.player not in (None, self.players.get(fact.take))
            assert video.is_aside(row) == (is_other or video.choices.left_out)
        for name, video in videos.items():
            rows = {k: row for k, row in state.rows_of(name).items() if not video.is_aside(row)}
            strokes = STROKES[self.players.get(self.take_of(name), "left")]
            for id_, row in rows.items():
                if id_ not in facts and not row.is_all_of(video.span):
                    assert min(abs(row.event - time) for time in strokes) < 0.35
                    others = [
                        r.proposed for k, r in rows.items() if k != id_ and r.found_by == "limbs"
                    ]
                    assert all(abs(row.event - time) > 0.3 for time in others), "a duplicate"


SPAN = {"start": -0.5, "event": 0, "end": 0.5}
WEIGHTS = {"decide": 8, "choose": 5, "search": 5, "undo": 2, "add": 2, "learn": 2}
WEIGHTS |= {"decide_as_a_search_ends": 2, "switch": 1, "handle_a_file": 1, "reopen": 1}
WEIGHTS |= {"analyze": 2}


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 12])
def test_facts_outlast_all_that_is_not_an_edit_of_them(tmp_path, monkeypatch, seed):
    coach = Coach(tmp_path, Finder(monkeypatch), seed)
    for action in coach.rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=90):
        print(action)  # pytest shows the way to a failure
        getattr(coach, action)()
        coach.check()
    assert len(coach.facts) > 3
