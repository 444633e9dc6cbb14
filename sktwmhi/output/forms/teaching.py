"""From a teacher's corrections and the clips' own labels to what a `FormMap` is fitted with."""

from collections import Counter
from collections.abc import Sequence

from sklearn.utils import Bunch

from ...forms.labels import LOOSE
from .corrections import NUMBERED, Corrections, Member

Keys = list[str | None]


def labels_of(data: Bunch) -> Keys:
    """Return the groups that a table or subfolders give the clips."""
    labels = [None] * len(data.clips) if data.target is None else data.target.tolist()
    # There may be one folder for the class, or one for each pupil.
    is_layout = data.table is None and len(set(labels) - {None}) in (1, len(labels))
    return [None] * len(labels) if is_layout else labels


def forget_labels(work: Corrections) -> None:
    """Leave only what the teacher did, of a map whose groups came from labels."""
    given = {clip.given for clip in work.clips.values()}
    work.clips = {id_: c for id_, c in work.clips.items() if not (c.sure and c.group == c.given)}
    held = {clip.group for clip in work.clips.values()}
    work.groups = [
        group
        for group in work.groups
        if group.key in held or group.key not in given or group.is_named or group.advice
    ]


def _recognise(work: Corrections, ids: Sequence[str], labels: Keys) -> dict[str, str]:
    """Return for each label the group that held most of its clips, and mostly those."""
    pairs = [
        (label, clip.given or clip.mapped)
        for id_, label in zip(ids, labels, strict=True)
        if (clip := work.clips.get(id_))
    ]
    by_label, by_key = Counter(label for label, _ in pairs), Counter(key for _, key in pairs)
    return {
        label: key
        for (label, key), count in Counter(pairs).items()
        if label is not None and 2 * count > max(by_label[label], by_key[key])
    }


def key_labels(
    work: Corrections, ids: Sequence[str], labels: Keys, anonymous: bool, are_folders: bool
) -> Keys:
    """Return the key of each clip's labelled group, and give `work` the same keys.

    A label is its group's key, unless it is a folder's name in an anonymous map. Such a group is
    known by its clips alone, since even a digest of a name would give the name away.
    """
    names, is_hidden = sorted(set(filter(None, labels))), anonymous and are_folders
    known = work.known_keys()
    same = {n for n in names if n in known and not (is_hidden and NUMBERED.fullmatch(n))}
    found = _recognise(work, ids, labels)
    keys = {n: key for n, key in found.items() if n not in same and key not in same}
    if not is_hidden:
        work.rekey({key: name for name, key in keys.items()})
        keys = {name: name for name in names}
    if anonymous:
        shown = () if is_hidden else names
        numbers = iter(work.new_keys(shown))
        hidden = [key for key in work.known_keys() if not (key in shown or NUMBERED.fullmatch(key))]
        work.rekey(covers := {key: next(numbers) for key in hidden})
        keys |= {name: name for name in same}
        keys = {name: covers.get(key, key) for name, key in keys.items()}
        keys |= {name: next(numbers) for name in names if name not in keys}
    return [label and keys[label] for label in labels]


def lessons(
    work: Corrections, ids: Sequence[str], given: Keys, n_groups: int | None
) -> tuple[Keys, Keys]:
    """Return the `y` and the `previous` of the clips, and note in `work` what they were given."""
    sure: Keys = []
    previous: Keys = []
    for id_, label in zip(ids, given, strict=True):
        clip = work.clips.get(id_)
        if label and (clip is None or clip.given not in (None, label)):  # the label is the news
            clip = work.clips[id_] = Member(label, clip.mapped if clip else "", sure=True)
        if clip is None:
            clip = work.clips[id_] = Member(None, "", unlike=True)
        clip.given = label or clip.given or ""
        sure.append(clip.group if clip.sure else None)
        earlier = None if clip.unlike else clip.group or LOOSE
        previous.append(clip.mapped if clip.sure else earlier)

    held = {label or earlier for label, earlier in zip(sure, previous, strict=True)} - {None, LOOSE}
    previous = [key if key in held or key == LOOSE else None for key in previous]
    # Where the number of groups is to stay, a removed group's clips form the new one. Splitting
    # another group for it would hand some of that group's pupils over.
    lost = [
        work.clips[id_].mapped if key == LOOSE else None
        for id_, key in zip(ids, previous, strict=True)
    ]
    largest = Counter(filter(None, lost)).most_common(max(0, (n_groups or 0) - len(held)))
    heirs = {key: new for (key, _), new in zip(largest, work.new_keys(), strict=False)}
    return sure, [heirs.get(old or "", key) for old, key in zip(lost, previous, strict=True)]
