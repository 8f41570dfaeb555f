"""scMultiGAN (Wang et al. 2023): three GANs, trained in two stages, that fill the zeros of a count matrix."""
