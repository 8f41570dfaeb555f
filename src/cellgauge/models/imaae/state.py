"""A fitted IMAAE to and from its state."""

from cellgauge.models.imaae.model import Imaae
from cellgauge.models.imaae.networks import Autoencoder
from cellgauge.models.state import State, weights_of, with_weights


def imaae_state(model: Imaae) -> State:
    """It leaves out the one-batch types, whose codes mean nothing in other data."""
    network = model.network
    shape = {"genes": network.genes, "code_size": network.code_size, "residual": network.residual}
    return {"shape": shape, "weights": weights_of(network), "precision": model.precision}


def imaae_from(state: State, device: str) -> Imaae:
    network = with_weights(lambda: Autoencoder(**state["shape"]), state["weights"], device)
    return Imaae(network=network, precision=state["precision"], one_batch_types={})
