import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sklearn
import torch
from tiny_nets import TINY
from toy_clips import sliding_bars

import sktwmhi
from sktwmhi import MHI
from sktwmhi.nets import base

every_net = pytest.mark.parametrize("name", TINY)


def tiny(name, **changes):
    return getattr(sktwmhi, name)(**{**TINY[name], **changes})


def data(name, n=8, seed=0):
    clips, labels = sliding_bars(n, seed)
    return (MHI(size=32).fit_transform(clips) if name == "VGGClassifier" else clips), labels


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("VGGClassifier", {}),
        ("VGGClassifier", {"fine_tune": True, "layer": "pool1"}),
        ("VGGLSTMClassifier", {"max_epochs": 20}),
        ("C3DClassifier", {"max_epochs": 25, "learning_rate": 1e-3}),
        ("C3DClassifier", {"max_epochs": 25, "fine_tune": False}),
        ("ViViTClassifier", {"max_epochs": 25, "learning_rate": 3e-3, "batch_size": 8}),
    ],
)
def test_learns_the_direction_of_motion_in_unseen_clips(name, changes):
    net = tiny(name, **changes).fit(*data(name, 16))
    assert net.loss_curve_[-1] < net.loss_curve_[0]
    assert net.score(*data(name, 20, seed=1)) >= 0.9
    assert net.weights_ == "random"


@every_net
def test_a_sample_gets_exactly_the_same_result_in_any_batch(name):
    X, y = data(name)
    net = tiny(name).fit(X, y)
    together = net.predict_proba(X)
    sktwmhi.clear_cache()
    np.testing.assert_array_equal(net.predict_proba(X[3:4]), together[3:4])
    np.testing.assert_allclose(together.sum(axis=1), 1)


@every_net
@pytest.mark.parametrize("random_state", [0, None])
def test_global_generators_are_left_alone(name, random_state):
    X, y = data(name)
    before = torch.get_rng_state(), pickle.dumps(np.random.get_bit_generator())
    tiny(name, random_state=random_state).fit(X, y).predict(X)
    assert torch.equal(torch.get_rng_state(), before[0])
    assert pickle.dumps(np.random.get_bit_generator()) == before[1]


def test_the_seed_alone_decides_the_result_even_among_threads():
    X, y = data("C3DClassifier")

    def fit(seed):
        return tiny("C3DClassifier", random_state=seed).fit(X, y).predict_proba(X)

    alone = fit(0)
    with ThreadPoolExecutor(3) as pool:
        first, other, again = pool.map(fit, [0, 1, 0])
    np.testing.assert_array_equal(first, alone)
    np.testing.assert_array_equal(again, alone)
    assert not np.array_equal(other, alone)


@every_net
def test_a_pickle_holds_only_cpu_weights_and_predicts_without_the_gpu(name, monkeypatch):
    X, y = data(name)
    net = tiny(name, device="cpu").fit(X, y)
    seen = []

    class Spy(pickle.Pickler):
        def persistent_id(self, value):
            seen.append(value)

    Spy(buffer := io.BytesIO()).dump(net.set_params(device="cuda"))
    tensors = [value for value in seen if isinstance(value, torch.Tensor)]
    assert {(tensor.device.type, tensor.grad) for tensor in tensors} == {("cpu", None)}
    assert not any(isinstance(value, torch.optim.Optimizer) for value in seen)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    np.testing.assert_array_equal(
        pickle.loads(buffer.getvalue()).predict_proba(X),
        net.set_params(device="cpu").predict_proba(X),
    )


@pytest.mark.parametrize(
    ("has_it", "asked", "dtype"),
    [(True, True, "bfloat16"), (False, True, "float32"), (True, False, "float32")],
)
def test_mixed_precision_needs_the_hardware_and_the_wish(has_it, asked, dtype, monkeypatch):
    monkeypatch.setattr(base, "has_bfloat16", lambda device: has_it)
    used = set()

    def note(module, inputs, output):
        if isinstance(module, torch.nn.Conv2d) and output.requires_grad:
            used.add(output.dtype)

    net = tiny("VGGClassifier", fine_tune=True, max_epochs=1, mixed_precision=asked, device="cpu")
    with torch.nn.modules.module.register_module_forward_hook(note):
        net.fit(*data("VGGClassifier", 2))
    assert (used, net.precision_) == ({getattr(torch, dtype)}, dtype)


@pytest.mark.parametrize("name", ["VGGClassifier", "C3DClassifier", "ViViTClassifier"])
def test_mixed_precision_moves_every_filter_as_float32_does(name):
    X, y = data(name)
    net = tiny(name, fine_tune=True, max_epochs=1, batch_size=8, device="cpu")
    mixed, plain = (net.set_params(mixed_precision=m).fit(X, y).module_[0] for m in (True, False))
    start = net._trunk().network
    for first, a, b in zip(*(n.parameters() for n in (start, mixed, plain)), strict=True):
        if first.ndim > 3:
            assert torch.cosine_similarity((a - first).ravel(), (b - first).ravel(), dim=0) > 0.8


def test_an_interrupt_is_not_swallowed(monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    monkeypatch.setattr(torch.nn.CrossEntropyLoss, "forward", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tiny("VGGClassifier").fit(*data("VGGClassifier"))


def test_fits_with_metadata_routing_on():
    X, y = data("VGGClassifier")
    with sklearn.config_context(enable_metadata_routing=True):
        assert tiny("VGGClassifier").fit(X, y).score(X, y) == 1
