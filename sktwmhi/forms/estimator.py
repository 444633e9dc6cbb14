"""The map of forms of Matsumoto et al. (2014): features, similarity, groups and a picture."""

import copy
from dataclasses import KW_ONLY, dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin, TransformerMixin, clone
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from .._base.checks import check_number
from .._base.docs import fill_doc
from .._base.errors import InputError
from .._base.parallel import progress
from ..features.motion import MotionFeatures, descriptor_needs, descriptor_of
from ..features.pose import PoseFeatures, pose_layout
from ..features.summary import Summary, summary_needs, summary_of
from ..observation import (
    BodyUse,
    ClipEstimator,
    Needs,
    Observation,
    map_observed,
    observe,
    training_clips,
    with_athletes,
)
from ..observation.masks import motion_of, needs_of
from ..video.clip import Clip
from ..video.window import Window
from .body_difference import body_difference
from .difference import Difference, Profiles, largest_difference, phase_maps
from .graph import choose_n_groups, count_distinct, silhouette
from .groups import find_groups
from .labels import UNLIKE, are_new, encode_labels, name_groups
from .layout import N_NEIGHBORS, Placement, lay_out, position_among
from .newcomers import set_apart
from .postures import Postures, widest_view
from .rounding import Rounded
from .scene import follows_scene
from .space import FormSpace

MAX_CLIPS = 3000
_DISTINCT = 0.12  # the silhouette; cutting one uniform cloud of clips gives less


def _of_form(window: Window) -> np.ndarray:
    """Return which of the `PoseFeatures` describe a form."""
    layout = pose_layout(window.joints, window.flat)
    # The joints' positions say what the bones' directions do, and the person's proportions as well.
    is_kept = [block != "position" or "direction" not in layout.blocks for block in layout.blocks]
    return np.repeat(is_kept, layout.sizes)


@fill_doc
@dataclass(repr=False, eq=False)
class FormMap(ClusterMixin, TransformerMixin, ClipEstimator):
    """Group clips by their form and lay them out on a map, with no labels, a few, or all.

    Labels are kept, and teach the map which differences matter: unlabelled clips follow, and the
    similarity is learned again. New clips are placed without moving the map.

    Where there is a person, the form is that of their tracked body, which is the same in any room
    and from any side. Otherwise it is that of the moving pixels.

    Parameters
    ----------
    n_groups : int, optional
        The default is the number of groups that the labels name or, if they name fewer than two,
        a number chosen from the clips. Groups beyond the named ones are found without labels.
    n_components : int, default=2
        The map's dimensions, from 1 to 3.
    features : transformer from clips to vectors, optional
        What the groups and the map are made from. With the body, the default is ``PoseFeatures()``
        less the joints' positions, which follow the build. Without it, the default is
        ``MotionFeatures()``. The paper's best is ``BagOfVideoWords("sliding")``.
    {body}
    random_state : int, RandomState or None, default=0
    {n_jobs}

    Attributes
    ----------
    embedding_ : ndarray of shape (n, n_components)
        Each clip's place. Nearness has meaning; directions and the gaps between groups have none.
    labels_ : ndarray of shape (n,)
        Each clip's group. Unnamed groups are numbered, the largest first.
    groups_ : ndarray of shape (n_groups,)
        The distinct labels, sorted.
    typical_ : ndarray of shape (n_groups,)
        The index of each group's most typical clip.
    centrality_ : ndarray of shape (n,)
        Minus each clip's mean distance from the members of its group.
    neighbors_ : ndarray of shape (n, 5)
        The indices of each clip's most similar others.
    unlike_ : ndarray of shape (n,)
        True for an unlabelled clip that is far from all the others or, if it is new, fits no group
        of the `previous` map. It takes no part in forming the groups, and `labels_` gives its
        nearest.
    distinct_ : bool
        False where the groups shade into one another.
    follows_scene_ : bool
        True where clips with like surroundings share a group, so that the groups may show the
        room, the person or the camera, and not the form. False if there is only one scene.
    {body_}
    view_ : "front", "side" or None
        From where the mapped bodies are best drawn. None without the body.
    features_ : transformer
        The fitted features.
    window_ : Window
        What the mapped clips share, and new ones get, as in :class:`MotionClassifier`.
    notes_ : dict
        Empty after `fit`, and saved with the map: see `with_notes`.

    References
    ----------
    .. [1] Matsumoto, Mikami, Kawamura, Kijima and Kojima, "Support for motor learning by
       visualizing the similarity of sports form", 2014.
    .. [2] A. Y. Ng, M. I. Jordan and Y. Weiss, "On spectral clustering", NIPS 2001.
    .. [3] L. van der Maaten and G. Hinton, "Visualizing data using t-SNE", JMLR 9, 2008.
    .. [4] H. Sakoe and S. Chiba, "Dynamic programming algorithm optimization for spoken word
       recognition", IEEE Transactions on Acoustics, Speech, and Signal Processing 26, 1978.

    Examples
    --------
    >>> from sktwmhi import FormMap, make_hip_circles
    >>> data = make_hip_circles(13, n_frames=50, random_state=0)
    >>> forms = FormMap(n_groups=2).fit(data.clips[:12])
    >>> forms.embedding_.shape, forms.groups_.tolist()
    ((12, 2), [0, 1])
    >>> forms.place(data.clips[12:])[0].neighbors.shape
    (5,)
    """

    n_groups: int | None = None
    n_components: int = 2
    _: KW_ONLY
    features: Any = None
    body: bool | str | BodyUse = "auto"
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None

    def _check(self, n_clips: int, n_named: int) -> None:
        check_number(self.n_components, "n_components", at_least=1, at_most=3, whole=True)
        if not 2 <= n_clips <= MAX_CLIPS:
            raise InputError(f"A map takes from 2 to {MAX_CLIPS} clips, got {n_clips}.")
        if self.features is not None and not hasattr(self.features, "transform"):
            raise InputError(f"features must be a transformer of clips, got {self.features!r}.")
        if self.n_groups is not None:
            check_number(self.n_groups, "n_groups", at_least=1, whole=True)
            if self.n_groups > n_clips:
                raise InputError(f"{n_clips} clips cannot form {self.n_groups} groups.")
            if self.n_groups < n_named:
                raise InputError(
                    f"The labels name {n_named} groups, more than the {self.n_groups} asked for."
                )

    @property
    def _mask(self) -> Any:
        return getattr(self.features, "mask", None)

    def _needs(self) -> Needs:
        return self._needs_in(self.window_)

    def _needs_in(self, window: Window) -> Needs:
        needs = summary_needs(self._mask)
        if window.joints:  # a track has no surroundings
            needs = Needs() if self.body_ else needs_of(self._mask)
        return with_athletes(self.body_, needs._replace(headings=True))

    def _maps(self, observation: Observation) -> np.ndarray:
        """Return the motion at each phase, by which differences and outliers are found."""
        if self.body_:
            return Postures.of(observation).maps
        return phase_maps(motion_of(observation, self._mask))

    def _read(self, observation: Observation) -> tuple[np.ndarray, Summary | None]:
        summary = None if observation.clip.is_track else summary_of(observation, self._mask)
        return self._maps(observation), summary

    def _vector(self, clip: Clip) -> np.ndarray:
        rows = np.array(self.features_.transform(self.body_.following(clip)), np.float32)
        is_pose = self.body_ and self.features is None
        vector = (rows[:, _of_form(self.features_.window_)] if is_pose else rows).ravel()
        if isinstance(self.features_, MotionFeatures):
            # Its rows have length 1, which would hide how far a few clips lie from the many.
            mask = self.features_.mask
            descriptor = descriptor_of(observe(clip, descriptor_needs(mask)), mask)
            vector *= np.linalg.norm(descriptor - self.features_.mean_)
        return vector

    def fit(self, X: Any, y: Any = None, previous: Any = None) -> Self:
        """Find the groups and lay out the map.

        Parameters
        ----------
        X : sequence of n clips
        y : array-like of shape (n,), optional
            The groups that are certain, as text or whole numbers. None or -1 means unlabelled.
        previous : array-like of shape (n,), optional
            The `labels_` of an earlier map that `y` corrects, with None or -1 for new clips. Its
            groups keep their labels, and an unlabelled clip moves only because of a correction.
            New clips that fit none of them form groups of their own, if `n_groups` leaves room.
            ``"any group"`` marks a clip that is to join one, as when its own was dissolved.

        Returns
        -------
        self
        """
        clips = training_clips(X)
        named, labels, earlier = encode_labels(y, previous, len(clips))
        self._check(len(clips), len(named))
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        self.body_ = BodyUse.of(clips, self.body, self.n_jobs, summary_needs(self._mask))
        needs = self._needs_in(window := Window.of(clips))
        read = map_observed(self._read, clips, needs, self.n_jobs, "Reading clips")
        maps, summaries = np.array([one for one, _ in read]), [one for _, one in read if one]
        default = (PoseFeatures if self.body_ else MotionFeatures)(n_jobs=self.n_jobs)
        features = clone(default if self.features is None else self.features)
        self.features_ = features.fit([one for clip in clips for one in self.body_.following(clip)])
        row = np.dtype((np.float32, self._vector(clips[0]).shape))  # a list would double the room
        vectors = map(self._vector, progress(clips, "Describing forms"))
        space = FormSpace.of(np.fromiter(vectors, row, len(clips)))
        points = space.points

        room, is_new = self.n_groups and self.n_groups - len(named), are_new(previous, earlier)
        self.unlike_, earlier, far = set_apart(maps, labels, earlier, is_new, room)
        if (self.n_groups or 0) > np.sum(~self.unlike_):
            self.unlike_[:] = False
        core = ~self.unlike_
        is_open = len(named) < 2 and (labels < 0).any() and (earlier < 0).all()
        n_groups = self.n_groups or max(len(named), earlier.max() + 1)

        def groups_of(number: int) -> np.ndarray:
            return find_groups(points[core], number, labels[core], earlier[core], seed)

        if is_open and not self.n_groups:
            # Each person's attempts are alike, and enough groups would give every room its own.
            seen = list(compress(summaries, core)) if self.body_ else None
            n_groups = choose_n_groups(
                points[core], seed, lambda n: bool(seen and follows_scene(seen, groups_of(n), seed))
            )
        if n_groups > max(n_distinct := count_distinct(points), len(named)):
            raise InputError(
                f"{len(clips)} clips cannot form {n_groups} groups, because only {n_distinct} "
                "differ. The others are copies."
            )
        found = name_groups(named, groups_of(n_groups))
        self.groups_, groups = np.unique(found, return_inverse=True)
        self.distinct_ = silhouette(points[core], groups) >= _DISTINCT
        self._profiles = Profiles.of(maps if core.all() else maps[core], groups, far)
        self._space = space.with_groups(core, groups, learn_metric=bool((labels >= 0).any()))
        self.labels_ = self.groups_[self._space.classify(points)]
        self.labels_[core] = self.groups_[groups]
        self.follows_scene_ = bool(summaries) and follows_scene(summaries, self.labels_, seed)
        self.view_ = widest_view(maps) if self.body_ else None
        self._arrange(seed)
        self.window_ = window
        self.notes_: dict[str, Any] = {}
        return self

    def with_notes(self, notes: dict[str, Any]) -> Self:
        """Return a copy whose `notes_` are these, such as the groups' names and advice."""
        form_map = copy.copy(self)
        form_map.notes_ = notes
        return form_map

    def rounded(self) -> Self:
        """Return a copy that takes a seventh of the room if the map is large.

        It gives the mapped clips the same places and groups, and new ones very nearly the same.
        """
        form_map = copy.copy(self)
        form_map._space = self._space.rounded()
        form_map._profiles = replace(self._profiles, maps=Rounded.if_large(self._profiles.maps))
        return form_map

    def _arrange(self, seed: int) -> None:
        """Find the neighbours, the typical clips and the layout, by the learned similarity."""
        distances, core = euclidean_distances(self._space.points), ~self.unlike_
        order = (distances - np.eye(len(distances))).argsort(axis=1, kind="stable")
        self.neighbors_ = order[:, 1 : N_NEIGHBORS + 1]
        mates = (self.labels_[:, None] == self.labels_) & core
        self.centrality_ = -(distances * mates).sum(axis=1) / mates.sum(axis=1)
        members = (self.groups_[:, None] == self.labels_) & core
        self.typical_ = np.where(members, self.centrality_, -np.inf).argmax(axis=1)
        self.embedding_ = np.zeros((len(distances), self.n_components))
        self.embedding_[core] = lay_out(self._space.points[core], self.n_components, seed)
        for clip in np.flatnonzero(self.unlike_):
            self.embedding_[clip] = self._position(distances[clip], self.labels_[clip], True)

    def _position(self, distances: np.ndarray, group: Any, unlike: bool) -> np.ndarray:
        members = (self.labels_ == group) & ~self.unlike_
        return position_among(self.embedding_[members], distances[members], unlike)

    def _locate(self, observation: Observation) -> tuple[np.ndarray, Any, bool, np.ndarray]:
        """Return a clip's position, nearest group, whether it is unlike all, and its neighbours."""
        space, vector = self._space, self._vector(observation.clip)
        point = space.components(vector)
        distances = np.linalg.norm(space.points - point @ space.metric, axis=1)
        neighbors = np.argsort(distances, kind="stable")[:N_NEIGHBORS]
        if space.is_clip(vector, twin := neighbors[0]):
            return self.embedding_[twin].copy(), self.labels_[twin], self.unlike_[twin], neighbors
        among = np.isin(self.groups_, self.labels_[neighbors])
        group = self.groups_[space.classify(point[None], among)[0]]
        unlike = self._profiles.is_unlike(self._maps(observation))
        return self._position(distances, group, unlike), group, unlike, neighbors

    def fit_transform(self, X: Any, y: Any = None, previous: Any = None) -> np.ndarray:
        """Fit, and return `embedding_`."""
        return self.fit(X, y, previous).embedding_.copy()

    def fit_predict(self, X: Any, y: Any = None, previous: Any = None) -> np.ndarray:
        """Fit, and return `labels_`."""
        return self.fit(X, y, previous).labels_.copy()

    def transform(self, X: Any) -> np.ndarray:
        """Return the clips' places, of shape (n, n_components). A mapped clip keeps its own."""
        return np.array([position for position, *_ in self._map(self._locate, X, "Placing clips")])

    def predict(self, X: Any) -> np.ndarray:
        """Return the clips' groups. One unlike any is -1 or, among text, "unlike any group"."""
        located = self._map(self._locate, X, "Placing clips")
        outside = UNLIKE if self.groups_.dtype.kind == "U" else -1
        return np.array([outside if unlike else group for _, group, unlike, _ in located])

    def score(self, X: Any, y: Any) -> float:
        """Return the adjusted Rand index between the clips' predicted groups and `y`."""
        return float(adjusted_rand_score(y, self.predict(X)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the columns of `transform`."""
        check_is_fitted(self, "embedding_")
        return np.array([f"formmap{axis}" for axis in range(self.embedding_.shape[1])], object)

    def difference(self, clip: Any, against: Any, typical: bool = False) -> Difference:
        """Return the moment and place where a clip differs most from a group or another clip.

        Parameters
        ----------
        clip : path, Clip or array of frames
        against : label, path, Clip or array of frames
            One of `groups_`, or a model performance.
        typical : bool, default=False
            Compare with a group's most typical clip, and not with its mean.

        Returns
        -------
        Difference
            With ``time`` in seconds and ``x`` and ``y`` in pixels and, with the body, the
            ``body_part``. It prints as a phrase.
        """
        check_is_fitted(self, "embedding_")
        groups = self.groups_.tolist()
        if np.isscalar(against) and against in groups:
            reference = self._profiles.means[groups.index(against)]
            if typical:  # the profiles leave out the clips that are unlike any
                index = np.sum(~self.unlike_[: self.typical_[groups.index(against)]])
                reference = np.asarray(self._profiles.maps)[index]
        elif np.isscalar(against) and not (isinstance(against, str) and Path(against).exists()):
            raise InputError(f"{against!r} is neither a file nor one of the groups {groups}.")
        else:
            reference = self._maps(observe(self.window_.apply(against), self._needs()))
        seen, spread = observe(self.window_.apply(clip), self._needs()), self._profiles.spread
        if self.body_:
            return body_difference(Postures.of(seen), reference, spread, self.body_.possessives)
        return largest_difference(motion_of(seen, self._mask), reference, spread)

    def place(self, X: Any, against: Any = None) -> list[Placement]:
        """Return all that the map can say of each clip.

        Parameters
        ----------
        X : sequence of n clips
        against : label, path, Clip or array of frames, optional
            The group or model performance to compare with. The default is the nearest group.

        Returns
        -------
        list of n Placement
            With ``position``, ``group``, ``nearest_group``, ``neighbors`` and ``difference``.
        """

        def place(observation: Observation) -> Placement:
            position, group, unlike, neighbors = self._locate(observation)
            clip, label = observation.clip, group.item()
            difference = self.difference(clip, label if against is None else against)
            return Placement(position, None if unlike else label, label, neighbors, difference)

        return self._map(place, X, "Placing clips")
