import numpy as np
import pytest
import torch
from toy_clips import sliding_bars
from transformers import (
    BertConfig,
    ViTConfig,
    ViTForImageClassification,
    ViTImageProcessor,
    VivitConfig,
    VivitForVideoClassification,
    VivitImageProcessor,
)

from sktwmhi import InputError, ViViTClassifier
from sktwmhi.nets import vivit

SMALL = {"hidden_size": 24, "num_hidden_layers": 1, "intermediate_size": 8, "image_size": 32}
FRAMES = torch.tensor(np.random.default_rng(0).integers(0, 256, (1, 4, 32, 32, 3), dtype=np.uint8))
PIXELS = FRAMES.permute(0, 1, 4, 2, 3) / 127.5 - 1


def fitted(folder, n_frames, size=32):
    net = ViViTClassifier(weights=folder, n_frames=n_frames, size=size, fine_tune=False)
    return net.set_params(max_epochs=1).fit(*sliding_bars(2))


def test_a_vivit_folder_gives_that_models_features(tmp_path):
    source = VivitForVideoClassification(VivitConfig(num_frames=4, **SMALL)).eval()
    torch.nn.init.normal_(source.vivit.embeddings.position_embeddings)
    source.save_pretrained(tmp_path / "kinetics")
    net = fitted(tmp_path / "kinetics", 4)
    assert net.weights_ == "folder kinetics"
    expected = source.vivit(PIXELS).last_hidden_state[:, 0]
    torch.testing.assert_close(net.trunk_.network(FRAMES), expected)
    assert fitted(tmp_path / "kinetics", 8, 48).predict(sliding_bars(1)[0]).shape == (1,)


def test_an_inflated_image_model_sees_a_tubelet_as_its_central_picture(tmp_path):
    source = ViTForImageClassification(ViTConfig(**SMALL)).eval()
    source.save_pretrained(tmp_path / "vit")
    net = fitted(tmp_path / "vit", 2)
    assert net.weights_ == "folder vit (an image model, inflated)"
    expected = source.vit(PIXELS[:, 1]).last_hidden_state[:, 0]
    torch.testing.assert_close(net.trunk_.network(FRAMES[:, :2]), expected)


@pytest.mark.parametrize("is_video", [True, False])
def test_frames_are_scaled_by_the_checkpoints_processor(is_video, tmp_path):
    kind = VivitImageProcessor if is_video else ViTImageProcessor
    processor = kind(image_mean=[0.4, 0.5, 0.6], image_std=[0.2, 0.3, 0.5])
    config = VivitConfig(num_frames=4, **SMALL) if is_video else ViTConfig(**SMALL)
    model = (VivitForVideoClassification if is_video else ViTForImageClassification)(config)
    for part in (model, processor):
        part.save_pretrained(tmp_path)
    network, seen = fitted(tmp_path, 4).trunk_.network, {}
    network.encoder.register_forward_pre_hook(lambda *call: seen.update(call[2]), with_kwargs=True)
    network(FRAMES)
    options = {"do_resize": False, "do_center_crop": False, "return_tensors": "pt"}
    expected = processor(list(FRAMES[0].numpy()), **options)["pixel_values"]
    torch.testing.assert_close(seen["pixel_values"], expected.reshape(PIXELS.shape))


def test_nothing_stands_in_for_weights_that_cannot_be_loaded(tmp_path):
    with pytest.raises(InputError, match="no ViViT or ViT weights"):
        fitted(tmp_path, 2)
    BertConfig().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="bert"):
        fitted(tmp_path, 2)
    ViTForImageClassification(ViTConfig(**SMALL)).save_pretrained(tmp_path)
    ViTConfig(**{**SMALL, "num_hidden_layers": 2}).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="lack"):
        fitted(tmp_path, 2)


def test_frames_must_fill_whole_tubelets():
    with pytest.raises(InputError, match="multiple of 2"):
        fitted("random", 3)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(vivit, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install transformers"):
        fitted("random", 2)
