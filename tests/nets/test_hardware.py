import numpy as np
import pytest
import torch

from sktwmhi import InputError
from sktwmhi.nets import hardware
from sktwmhi.nets.hardware import has_bfloat16, pick_device, true_float32
from sktwmhi.nets.vgg import vgg_features


@pytest.fixture
def kernels(monkeypatch):
    """Stand in for GPUs. The set holds the devices that this torch can compute on."""
    working, ones = {"cpu"}, torch.ones

    def on_device(*shape, device):
        if device not in working:
            raise RuntimeError("CUDA error: no kernel image is available\nSearch for it.")
        return ones(*shape)

    monkeypatch.setattr(torch, "ones", on_device)
    monkeypatch.setattr(hardware, "_fault", hardware._fault.__wrapped__)
    return working


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_auto_takes_a_gpu_when_there_is_one(cuda, mps, expected, kernels, monkeypatch):
    kernels.update({"cuda", "mps"})
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.mps, "is_available", lambda: mps)
    assert pick_device("auto").type == expected


def test_a_gpu_without_kernels_is_passed_over_or_refused(kernels, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    with pytest.warns(UserWarning, match=r"no kernel image is available\), so the CPU"):
        assert pick_device("auto").type == "cpu"
    with pytest.raises(InputError, match="no kernel image"):
        pick_device("cuda")


def test_tf32_is_off_only_during_the_work():
    cudnn = torch.backends.cudnn

    def uses_tf32():
        return cudnn.conv.fp32_precision == "tf32" if hasattr(cudnn, "conv") else cudnn.allow_tf32

    with pytest.raises(KeyboardInterrupt), true_float32(torch.device("cuda")):
        assert not uses_tf32()
        raise KeyboardInterrupt
    assert uses_tf32() and cudnn.allow_tf32


def test_the_best_device_gives_the_features_of_the_cpu():
    templates = np.random.default_rng(0).random((2, 64, 64))
    best, cpu = (vgg_features(templates, "random", size=64, device=d) for d in ("auto", "cpu"))
    assert np.abs(best - cpu).max() < 2e-5 * np.abs(cpu).max()  # TF32 is good to about 1e-3


def test_an_absent_gpu_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="cuda:1"):
        pick_device("cuda:1")


@pytest.mark.parametrize("feature", ["avx2", "avx512_f", "avx512_bf16", "amx_bf16"])
def test_bfloat16_is_not_emulated(feature, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {feature: True}, raising=False)
    assert has_bfloat16(torch.device("cpu")) == feature.endswith("bf16")
    assert not has_bfloat16(torch.device("mps"))
