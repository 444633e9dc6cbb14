import pytest
import torch

from sktwmhi import InputError
from sktwmhi.nets.hardware import has_bfloat16, pick_device


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_auto_takes_a_gpu_when_there_is_one(cuda, mps, expected, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.mps, "is_available", lambda: mps)
    assert pick_device("auto").type == expected


def test_an_absent_gpu_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="cuda:1"):
        pick_device("cuda:1")


@pytest.mark.parametrize("feature", ["avx2", "avx512_f", "avx512_bf16", "amx_bf16"])
def test_bfloat16_is_not_emulated(feature, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {feature: True}, raising=False)
    assert has_bfloat16(torch.device("cpu")) == feature.endswith("bf16")
    assert not has_bfloat16(torch.device("mps"))
