"""IMAAE: an adversarial autoencoder that maps every batch onto an anchor, using cell types."""
