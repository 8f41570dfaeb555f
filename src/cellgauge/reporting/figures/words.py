"""What figures call the metrics, protocols and layouts."""

METRICS = {
    "asw_batch": "Batch ASW ↓",
    "asw_type": "Type ASW",
    "asw_f1": "ASW F1",
    "ari_batch": "Batch ARI ↓",
    "ari_type": "Type ARI",
    "ari_f1": "ARI F1",
    "nmi_batch": "Batch NMI ↓",
    "nmi_type": "Type NMI",
    "nmi_f1": "NMI F1",
    "ari_all_types": "ARI, all types",
    "nmi_all_types": "NMI, all types",
    "batch_mixing": "Batch mixing in types",
    "distance_correlation": "Distances kept",
    "variance_kept": "Variance kept",
    "integration_total": "Total",
    "unlabelled_total": "Label-free total",
    "molecule_gain": "Molecules predicted",
    "protein_gain": "Proteins predicted",
    "transfer_f1": "Transfer F1",
    "leiden_ari": "Leiden ARI",
    "type_mixing": "Mixing within types",
    "overall_mixing": "Mixing, all cells",
    "batch_left_in_genes": "Batch left in genes ↓",
    "condition_kept": "Condition, embedding",
    "condition_kept_in_genes": "Condition, genes",
    "scib_batch": "scIB batch",
    "scib_biology": "scIB biology",
    "scib_total": "scIB total",
    "separation_asw": "ASW of the two types",
    "separation_accuracy": "Neighbour vote, two types",
    "removed_type_distance": "Distance to removed cells ↓",
    "mse": "MSE ↓",
    "pearson": "Pearson r",
    "pearson_masked": "Pearson r, masked values",
    "sc3_ari": "SC3 ARI",
    "sc3_acc": "SC3 ACC",
    "sc3_auc": "SC3 AUC",
    "sc3_fscore": "SC3 F-score",
    "likelihood_gain": "Likelihood gain",
    "openproblems_mse": "Open Problems MSE ↓",
    "false_signal": "Share of null genes called ↓",
    "null_genes_rank": "More nulls, rank test ↓",
    "null_genes_welch": "More nulls, Welch's ↓",
    "false_pairs_pearson": "More pairs, Pearson ↓",
    "false_pairs_spearman": "More pairs, Spearman ↓",
    "marker_leak": "Markers leaking ↓",
    "effect_kept": "Planted effect kept",
    "condition_effect_kept": "Named effect kept",
    "pseudotime_pearson": "Pearson r with hour",
    "pseudotime_spearman": "Spearman's with hour",
    "pseudotime_pearson_components": "Pearson r, on components",
    "seconds": "Seconds",
}
LABELS_GIVEN = {
    "all": "with labels",
    "hidden": "some labels",
    "spoiled": "spoiled labels",
    "random": "random labels",
    "none": "no labels",
}
PROTOCOLS = {
    "all": "All labels given\nthe papers' protocol",
    "hidden": "Some hidden\nscored on those",
    "spoiled": "Some wrong or hidden\nscored on those",
    "none": "No labels\nscored on the truth",
    "random": "Random labels\nabove 0 is copying",
}
LAYOUTS = {"umap": "UMAP", "tsne": "t-SNE", "umap_code": "UMAP"}
COLOURINGS = {"batch": "Batch", "celltype": "Cell type"}
STANDINGS = {
    "paper": "the paper's own data",
    "subset": "a subset",
    "stand-in": "a stand-in for the paper's data",
    "simulated": "simulated",
}


def metric_title(metric: str) -> str:
    return METRICS.get(metric, metric.replace("_", " "))


def metric_name(metric: str) -> str:
    """For running text, without the arrow that says lower is better."""
    return metric_title(metric).removesuffix(" ↓")


def number(value: float) -> str:
    decimals = 0 if abs(value) >= 100 else 3 if abs(value) < 0.1 else 2
    return f"{value:z,.{decimals}f}".replace("-", "−")
