"""What the network classifiers share: a trunk that is frozen or fine-tuned, and a head."""

import copy
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import torch
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted
from torch import nn

from .._base.checks import check_number, check_sample_weight
from .._base.errors import InputError
from .hardware import has_bfloat16, pick_device, seeded, true_float32
from .heads import Trainer, fit_linear_head
from .training import make_net, train
from .trunk import RANDOM, Runner, Trunk, frozen_features

FINE_TUNING_RATE = 1e-4


@dataclass(repr=False, eq=False, kw_only=True)
class NetworkClassifier(ClassifierMixin, BaseEstimator):
    """A classifier made of a trunk and a head. Subclasses supply the samples and the trunk."""

    max_epochs: int = 30
    learning_rate: float | None = None
    batch_size: int = 16
    device: str = "auto"
    random_state: Any = 0

    fine_tune, mixed_precision = False, True  # a subclass may make parameters of these
    _least: ClassVar[dict[str, int]] = {}

    def _samples(self, X: Any, reset: bool) -> np.ndarray:
        """Return what the trunk takes: a stack of pictures for each sample."""
        raise NotImplementedError

    def _trunk(self) -> Trunk:
        raise NotImplementedError

    def _fit_head(self, features: np.ndarray, n_classes: int, run: Trainer) -> nn.Module:
        return fit_linear_head(features, n_classes, run)

    def _trains_in_bfloat16(self, device: torch.device) -> bool:
        return bool(self.fine_tune and self.mixed_precision and has_bfloat16(device))

    def _check_parameters(self) -> None:
        for name, least in {"max_epochs": 1, "batch_size": 1, **self._least}.items():
            check_number(getattr(self, name), name, at_least=least, whole=True)
        if self.learning_rate is not None:
            check_number(self.learning_rate, "learning_rate", above=0)

    def check_weights(self) -> None:
        """Load the starting weights, which later fits share, or raise an InputError."""
        self._check_parameters()
        pick_device(self.device)
        self._trunk()

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on n samples and their labels, shape (n,), always from the starting weights.

        `sample_weight`, shape (n,), multiplies each sample's loss.
        """
        self._check_parameters()
        device = pick_device(self.device)
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"Expected at least two classes, got only {classes.tolist()}.")
        if (weights := check_sample_weight(sample_weight, len(y))) is not None:
            codes = (np.eye(len(classes))[codes] * weights[:, None]).astype(np.float32)
        trunk = self._trunk()
        samples = self._samples(X, reset=True)
        if len(samples) != len(y):
            raise InputError(
                f"Expected one label for each of {len(samples)} samples, got {len(y)}."
            )
        bfloat16 = self._trains_in_bfloat16(device)

        def run(module: nn.Module, inputs: np.ndarray, usual_rate: float) -> None:
            rate = self.learning_rate or usual_rate
            net = make_net(module, device, rate, int(self.batch_size), bfloat16)
            with true_float32(device):
                self.loss_curve_ = train(net, inputs, codes, self.max_epochs)

        state = np.random.RandomState() if self.random_state is None else self.random_state
        seed = int(check_random_state(state).randint(2**31 - 1))
        module: nn.Module
        if self.fine_tune:
            width = Runner(trunk.network, torch.device("cpu"))(samples[0]).size
            with seeded(seed, device):
                body = copy.deepcopy(trunk.network).requires_grad_(True)
                module = nn.Sequential(body, last := nn.Linear(width, len(classes)))
                if trunk.origin != RANDOM:  # a loud new layer would first undo what the trunk knows
                    nn.init.normal_(last.weight, std=1e-3)
                run(module, np.ascontiguousarray(samples), FINE_TUNING_RATE)
        else:
            features = frozen_features(trunk, samples, device)
            with seeded(seed, device):
                module = self._fit_head(features, len(classes), run)

        self.classes_, self.module_, self.weights_ = classes, module, trunk.origin
        self.trunk_ = None if self.fine_tune else trunk
        self.device_, self.precision_ = str(device), "bfloat16" if bfloat16 else "float32"
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the softmax output, shape (n, n_classes), of n samples. It is not calibrated."""
        check_is_fitted(self, "module_")
        try:
            device = pick_device(self.device)
        except InputError:
            device = torch.device("cpu")  # trained on a GPU that this machine lacks
        samples = self._samples(X, reset=False)
        if self.trunk_ is not None:
            samples = frozen_features(self.trunk_, samples, device)
        runner = Runner(self.module_, device)
        return softmax(np.array([runner(sample) for sample in samples], dtype=float), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest labels, shape (n,), of n samples."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "module_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags
