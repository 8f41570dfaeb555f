import torch

from cellgauge.models.arithmetic import fast_products


def test_fast_products_keep_float32_precision_and_restore_the_setting():
    left, right = torch.randn(2, 300, 300, generator=torch.Generator().manual_seed(0))
    before = torch.backends.mkldnn.matmul.fp32_precision
    with fast_products():
        product = left @ right
    torch.testing.assert_close(product.double(), left.double() @ right.double(), rtol=0, atol=2e-4)
    assert torch.backends.mkldnn.matmul.fp32_precision == before
