import torch

from cellgauge.models.arithmetic import fast_float32


def test_fast_float32_keeps_its_precision_and_restores_the_setting():
    left, right = torch.randn(2, 300, 300, generator=torch.Generator().manual_seed(0))
    before = torch.backends.mkldnn.matmul.fp32_precision
    with fast_float32(torch.device("cpu")):
        product = left @ right
    torch.testing.assert_close(product.double(), left.double() @ right.double(), rtol=0, atol=2e-4)
    assert torch.backends.mkldnn.matmul.fp32_precision == before


def test_a_gpu_job_can_still_be_asked_for_its_precision():
    with fast_float32(torch.device("cuda")):
        assert torch.get_float32_matmul_precision() == "highest"
