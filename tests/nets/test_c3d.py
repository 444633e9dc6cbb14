import pytest
import torch
from tiny_nets import TINY
from toy_clips import sliding_bars

from sktwmhi import C3DClassifier, InputError
from sktwmhi.nets.c3d import C3D


def test_the_default_shape_is_the_published_network():
    with torch.device("meta"):
        network = C3D(16, 112, 1, gain=1)
        assert network(torch.zeros(1, 16, 112, 112, 3)).shape == (1, 4096)
    assert network.fc6.weight.shape == (4096, 8192)
    assert sum(tensor.numel() for tensor in network.parameters()) == 77_995_776


def test_the_last_pooling_is_padded_as_in_the_ports():
    maps = torch.arange(2 * 49.0).reshape(1, 1, 2, 7, 7)
    expected = torch.nn.functional.max_pool3d(maps, 2, padding=(0, 1, 1))
    assert torch.equal(C3D(16, 112, 1 / 64, gain=1).pool5(maps), expected)


@pytest.mark.parametrize(("n_frames", "size"), [(2, 16), (5, 17), (17, 32), (4, 50), (3, 64)])
def test_any_shape_reaches_the_dense_layers(n_frames, size):
    network = C3D(n_frames, size, 1 / 64, gain=1)
    assert network(torch.zeros(1, n_frames, size, size, 3)).shape == (1, 64)


def test_weights_must_be_named():
    with pytest.raises(InputError, match="Sports-1M"):
        C3DClassifier().fit(*sliding_bars(2))


@pytest.mark.parametrize("as_mmaction", [False, True])
def test_weights_load_from_a_file(as_mmaction, tmp_path):
    state = C3D(4, 16, 1 / 16, gain=1).state_dict()
    saved = {**state, "fc8.weight": torch.zeros(487, 256)}
    if as_mmaction:
        layers = {"conv1": "conv1a", "conv2": "conv2a"}
        saved = {"state_dict": {}}
        for name, tensor in state.items():
            layer, part = name.split(".")
            inner = ".conv" if layer.startswith("conv") else ""
            saved["state_dict"][f"backbone.{layers.get(layer, layer)}{inner}.{part}"] = tensor
    torch.save(saved, path := tmp_path / "c3d.pickle")
    net = C3DClassifier(**{**TINY["C3DClassifier"], "weights": path}, fine_tune=False)
    assert net.fit(*sliding_bars(2)).weights_ == "file c3d.pickle"
    torch.testing.assert_close(net.trunk_.network.state_dict(), state)
    seen = []
    with net.trunk_.network.conv1.register_forward_pre_hook(lambda _, x: seen.append(x[0])):
        net.trunk_.network(torch.tensor([200, 150, 0], dtype=torch.uint8).expand(1, 4, 16, 16, 3))
    assert seen[0][0, :, 0, 0, 0].tolist() == ([96, 33, -128] if as_mmaction else [200, 150, 0])
    with pytest.raises(InputError, match=r"fc6\.weight should have shape"):
        net.set_params(size=64).fit(*sliding_bars(2))
