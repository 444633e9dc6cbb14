import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
import torchvision
from safetensors.torch import save_file
from toy_clips import sliding_bars

from sktwmhi import MHI, InputError, VGGClassifier
from sktwmhi.nets import vgg
from sktwmhi.nets.vgg import vgg_features, vgg_trunk

SMALL = {"layer": "pool1", "size": 32}


@pytest.fixture(scope="module")
def bars():
    clips, labels = sliding_bars(8)
    return MHI(size=32).fit_transform(clips), labels


def first_block(seed):
    generator = torch.Generator().manual_seed(seed)
    state = vgg_trunk("random", **SMALL).network.state_dict()
    return {name: torch.randn(t.shape, generator=generator) / 10 for name, t in state.items()}


def test_imagenet_features_are_those_of_torchvisions_network(imagenet, bars):
    state = vgg.read_weights(vgg._download())
    with torch.device("meta"):
        reference = torchvision.models.vgg16(init_weights=False)
    reference.load_state_dict(state, strict=False, assign=True)
    preset = torchvision.models.VGG16_Weights.IMAGENET1K_V1.transforms()
    pictures = torch.tensor(bars[0][:2, None]).repeat(1, 3, 1, 1)
    with torch.no_grad():
        normalised = torchvision.transforms.Normalize(preset.mean, preset.std)(pictures)
        expected = reference.features[:17](normalised).flatten(1)
    np.testing.assert_allclose(vgg_features(bars[0][:2], size=32), expected, atol=1e-2)


def test_the_papers_recipe_cut_short_lowers_its_loss_and_changes_the_first_layer(imagenet, bars):
    recipe = VGGClassifier.paper_recipe()
    assert (recipe.size, recipe.max_epochs, recipe.learning_rate) == (224, 100, 1e-4)
    net = recipe.set_params(max_epochs=4, size=32).fit(*bars)
    start = vgg_trunk("imagenet", "fc7", 32).network.features[0].weight
    change = (net.module_[0].features[0].weight - start).abs().max()
    assert net.loss_curve_[-1] < net.loss_curve_[0]
    assert 0 < change < 1e-2
    assert net.weights_ == "ImageNet (timm/vgg16.tv_in1k)"


@pytest.mark.parametrize("n_channels", [1, 2, 3, 4, 7])
def test_every_channel_counts(n_channels, bars):
    templates = np.zeros((8, n_channels, 32, 32), np.float32)
    templates[:, -1] = bars[0]
    net = VGGClassifier(weights="random", **SMALL).fit(templates[:6], bars[1][:6])
    assert net.score(templates[6:], bars[1][6:]) == 1
    with pytest.raises(InputError, match=f"{n_channels} channels"):
        net.predict(np.zeros((1, 5, 32, 32)))


def test_identical_templates_give_even_odds():
    net = VGGClassifier(weights="random", **SMALL).fit(np.zeros((4, 32, 32)), [0, 1, 0, 1])
    np.testing.assert_allclose(net.predict_proba(np.ones((1, 32, 32))), 0.5, atol=0.02)


@pytest.mark.parametrize(
    ("templates", "words"),
    [
        (["a.mp4", "b.mp4"], "put MHI or TWMHI first"),
        (np.zeros((2, 64)), r"shape \(2, 64\)"),
        (np.full((2, 32, 32), 255), "255"),
        (np.full((2, 32, 32), np.nan), "nan"),
    ],
)
def test_what_is_not_a_template_is_refused(templates, words):
    with pytest.raises(InputError, match=words):
        VGGClassifier(weights="random", **SMALL).fit(templates, [0, 1])


@pytest.mark.parametrize(("suffix", "save"), [(".safetensors", save_file), (".pth", torch.save)])
def test_a_file_is_read_once_until_it_changes(suffix, save, bars, tmp_path, monkeypatch):
    path, reads, read = tmp_path / f"vgg{suffix}", [], vgg.read_weights
    monkeypatch.setattr(vgg, "read_weights", lambda path: reads.append(path) or read(path))
    save(first_block(0), path)
    net = VGGClassifier(weights=path, **SMALL).fit(*bars).fit(*bars)
    features, odds = vgg_features(bars[0], path, **SMALL), net.predict_proba(bars[0] / 2)
    assert (len(reads), net.weights_) == (1, f"file vgg{suffix}")

    save(first_block(1), path)
    assert not np.allclose(vgg_features(bars[0], path, **SMALL), features)
    path.unlink()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(net)).predict_proba(bars[0] / 2), odds)


def test_a_weights_file_cannot_run_code(bars, tmp_path):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    torch.save({"features.0.weight": Toucher()}, tmp_path / "vgg.pth")
    with pytest.raises(InputError, match="state dict of tensors"):
        vgg_features(bars[0], tmp_path / "vgg.pth")
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize("name", ["vgg.pth", "vgg.safetensors"])
@pytest.mark.parametrize("content", [None, b"", b"<html>Not found</html>", b"PK\x03\x04cut"])
def test_a_missing_or_broken_file_is_named(name, content, bars, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        vgg_features(bars[0], tmp_path / name)


def test_a_file_that_lacks_a_layer_is_refused(bars, tmp_path):
    torch.save(first_block(0), tmp_path / "vgg.pth")
    with pytest.raises(InputError, match=r"features\.5\.weight .* is absent"):
        vgg_features(bars[0], tmp_path / "vgg.pth", layer="pool2")


def test_random_weights_leave_the_pooling_as_it_is():
    network = torch.nn.Sequential(vgg.ToGrid(3), torch.nn.Linear(7, 2, device="meta"))
    vgg.draw_weights(network)
    maps = torch.arange(9.0).reshape(1, 3, 3)
    torch.testing.assert_close(network[0](maps), torch.nn.AdaptiveAvgPool2d(7)(maps))


@pytest.mark.parametrize("side", [1, 3, 7, 10])
def test_the_pooling_before_the_dense_layers_is_torchvisions(side):
    maps = torch.arange(2.0 * side**2).reshape(1, 2, side, side).sin()
    torch.testing.assert_close(vgg.ToGrid(side)(maps), torch.nn.AdaptiveAvgPool2d(7)(maps))
    kinds = {type(module) for module in vgg.VGG16("fc6", 32 * side).modules()}
    assert vgg.ToGrid in kinds and torch.nn.AdaptiveAvgPool2d not in kinds
