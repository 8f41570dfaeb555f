"""The quantities that tables, rankings and claims speak of: stored metrics, and the totals made from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cellgauge.errors import InputError

# An experiment as the provenance describes it.
Entry = Mapping[str, Any]

SECONDS = "seconds"


@dataclass(frozen=True)
class Measure:
    """`scorer` gives it. If it has `parts`, it is their mean, seed by seed."""

    label: str
    scorer: str
    lower_is_better: bool = False
    parts: tuple[str, ...] = ()

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1


MEASURES = {
    "asw_batch": Measure("ASW batch", "paper", lower_is_better=True),
    "asw_type": Measure("ASW type", "paper"),
    "asw_f1": Measure("F1 ASW", "paper"),
    "ari_batch": Measure("ARI batch", "paper", lower_is_better=True),
    "ari_type": Measure("ARI type", "paper"),
    "ari_f1": Measure("F1 ARI", "paper"),
    "nmi_batch": Measure("NMI batch", "paper", lower_is_better=True),
    "nmi_type": Measure("NMI type", "paper"),
    "nmi_f1": Measure("F1 NMI", "paper"),
    "ari_all_types": Measure("ARI, all types", "paper"),
    "mean_f1": Measure("mean F1", "paper", parts=("asw_f1", "ari_f1", "nmi_f1")),
    "batch_mixing": Measure("batch mixing", "within_type"),
    "distance_correlation": Measure("distance correlation", "within_type"),
    "variance_kept": Measure("variance kept", "within_type"),
    "integration_total": Measure("total", "overall"),
    "unlabelled_total": Measure("label-free total", "overall"),
    "molecule_gain": Measure("molecules predicted", "overall"),
    "protein_gain": Measure("proteins predicted", "overall"),
    "transfer_f1": Measure("transfer F1", "overall"),
    "leiden_ari": Measure("Leiden ARI", "overall"),
    "type_mixing": Measure("mixing within types", "overall"),
    "overall_mixing": Measure("mixing over all cells", "overall"),
    "batch_left_in_genes": Measure("batch effect left in the genes", "overall", lower_is_better=True),
    "condition_kept": Measure("condition kept in the embedding", "condition"),
    "condition_kept_in_genes": Measure("condition kept in the genes", "condition"),
    "split_variance": Measure("genes' variance kept", "split_sample"),
    "split_correlation": Measure("median gene's correlation with its input", "split_sample"),
    "split_spread": Measure("distance between neighbours kept", "split_sample"),
    "split_order": Measure("order among neighbours kept", "split_sample"),
    "cut_gain": Measure("silhouette gained by the cut", "split_sample", lower_is_better=True),
    "lone_type_purity": Measure("neighbours of the lone type's own kind", "lone_type"),
    "scib_batch": Measure("scIB batch", "scib"),
    "scib_biology": Measure("scIB biology", "scib"),
    "scib_total": Measure("scIB total", "scib"),
    "separation_accuracy": Measure("separation accuracy", "separation"),
    "removed_type_distance": Measure("distance to the removed cells", "removed_type", lower_is_better=True),
    "negative_share": Measure("share of negative values", "markers", lower_is_better=True),
    "mse": Measure("MSE", "accuracy", lower_is_better=True),
    "pearson": Measure("Pearson", "accuracy"),
    "pearson_masked": Measure("Pearson, masked entries", "accuracy"),
    "observed_changed": Measure("share of observed values changed", "accuracy", lower_is_better=True),
    "sc3_ari": Measure("SC3 ARI", "sc3"),
    "sc3_acc": Measure("SC3 ACC", "sc3"),
    "sc3_auc": Measure("SC3 AUC", "sc3"),
    "sc3_fscore": Measure("SC3 F-score", "sc3"),
    "pseudobulk_pearson": Measure("pseudo-bulk Pearson", "bulk"),
    "cell_bulk_pearson": Measure("cell-to-bulk Pearson", "bulk"),
    "lfc_pearson": Measure("fold-change Pearson", "bulk"),
    "de_called": Measure("genes called", "differential"),
    "de_shared": Measure("genes shared with bulk", "differential"),
    "de_precision": Measure("precision", "differential"),
    "de_recall": Measure("recall", "differential"),
    "de_f1": Measure("F1 of the calls", "differential"),
    "de_down_up_ratio": Measure("down-to-up ratio", "differential"),
    "de_bulk_down_up_ratio": Measure("down-to-up ratio in bulk", "differential"),
    "pseudotime_pearson": Measure("pseudotime Pearson", "trajectory"),
    "pseudotime_spearman": Measure("pseudotime Spearman", "trajectory"),
    "pseudotime_pearson_components": Measure("pseudotime Pearson on components", "trajectory"),
    "likelihood_gain": Measure("likelihood gain", "molecules"),
    "openproblems_mse": Measure("Open Problems MSE", "molecules", lower_is_better=True),
    "false_signal": Measure("false signal", "false_signal", lower_is_better=True),
    "null_genes_rank": Measure("further null genes called by the rank test", "false_signal", lower_is_better=True),
    "null_genes_welch": Measure("further null genes called by Welch's test", "false_signal", lower_is_better=True),
    "false_pairs_pearson": Measure("further pairs by Pearson's r", "false_signal", lower_is_better=True),
    "false_pairs_spearman": Measure("further pairs by Spearman's", "false_signal", lower_is_better=True),
    "marker_leak": Measure("absent markers that leak", "false_signal", lower_is_better=True),
    "effect_kept": Measure("share of a planted effect kept", "false_signal"),
    "condition_effect_kept": Measure("share of a named condition's effect kept", "false_signal"),
    SECONDS: Measure("seconds", "", lower_is_better=True),
}


def measure(name: str) -> Measure:
    if name not in MEASURES:
        raise InputError(f"there is no measure {name!r}; choose from {', '.join(sorted(MEASURES))}")
    return MEASURES[name]


def check_claims(claims: Mapping[str, Entry | None]) -> None:
    """Refuse an unknown metric now, and not after all the training."""
    for claim in filter(None, claims.values()):
        for name in claim.get("metrics", ()):
            measure(name)


def applies(name: str, experiment: Entry) -> bool:
    """Whether the experiment is set up to give this measure."""
    if name == SECONDS:
        return experiment["timed"]
    return all(measure(part).scorer in experiment["scorers"] for part in measure(name).parts or (name,))
