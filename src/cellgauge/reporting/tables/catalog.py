"""Which tables there are, and which of them a preset gets. Cheap to import, since the workflow is planned from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cellgauge.reporting.measures import Entry, applies

FORMATS = ("tsv", "md", "tex")
PRINTED = Path(__file__).with_name("printed")

NINE_COLUMNS = tuple(f"{score}_{part}" for score in ("asw", "ari", "nmi") for part in ("batch", "type", "f1"))
SC3 = ("sc3_ari", "sc3_acc", "sc3_auc", "sc3_fscore")
PLATFORMS = tuple(f"platform_{name}" for name in ("10x", "celseq2", "dropseq", "rhapsody", "fb5p_seq", "mas_iso_seq"))
EVERY_PROTOCOL = ("all", "hidden", "spoiled", "none", "random")


@dataclass(frozen=True)
class Layout:
    """A table's contents. With no `experiments`, it takes each that has one of its measures and a fair protocol."""

    title: str
    experiments: tuple[str, ...]
    metrics: tuple[str, ...]
    protocols: tuple[str, ...] = ("all", "none")

    def chosen(self, experiments: Mapping[str, Entry]) -> list[str]:
        if self.experiments:
            return [name for key in self.experiments for name, e in experiments.items() if e["stands_for"] == key]
        return [
            name
            for name, entry in experiments.items()
            if set(entry["protocols"]) != {"all"} and any(applies(metric, entry) for metric in self.metrics)
        ]


TABLES = {
    "imaae_table1": Layout(
        "IMAAE, Table 1: batch correction", ("pancreas", "pbmc", "pbmc_subset2"), NINE_COLUMNS, ("all",)
    ),
    "imaae_table2": Layout("IMAAE, Table 2: the anchor batch", ("pancreas_settings",), NINE_COLUMNS, ("all",)),
    "scmultigan_table_fig03": Layout(
        "scMultiGAN, Figure 3: accuracy",
        ("splatter", "cellbench_masked", "visium_masked"),
        ("mse", "pearson", "pearson_masked"),
    ),
    "scmultigan_networks": Layout(
        "scMultiGAN: the published networks against the compact ones",
        ("splatter_networks",),
        ("mse", "pearson", "sc3_ari", "seconds"),
    ),
    "scmultigan_table_fig04": Layout(
        "scMultiGAN, Figure 4: likeness to bulk",
        ("cellbench_bulk",),
        ("pseudobulk_pearson", "cell_bulk_pearson", "lfc_pearson"),
    ),
    "scmultigan_table_fig05": Layout(
        "scMultiGAN, Figures 5 and S9: clusters", ("cidr", "cidr_paper", "brain", "breast_cancer", "melanoma"), SC3
    ),
    "scmultigan_table_fig06": Layout(
        "scMultiGAN, Figure 6: differential expression against bulk",
        ("esc",),
        ("de_called", "de_shared", "de_precision", "de_recall", "de_f1", "de_down_up_ratio", "de_bulk_down_up_ratio"),
    ),
    "scmultigan_table_fig07": Layout(
        "scMultiGAN, Figure 7: pseudotime",
        ("time_course",),
        ("pseudotime_pearson", "pseudotime_spearman", "pseudotime_pearson_components"),
    ),
    "scmultigan_table_fig08": Layout(
        "scMultiGAN, Figures 8 and S13: platforms, training on part of the cells, and running time",
        (*PLATFORMS, "part_trained", "imputation_time"),
        (*SC3, "seconds"),
    ),
    "fair_integration": Layout(
        "Batch correction under every protocol",
        (),
        (
            *("integration_total", "unlabelled_total", "molecule_gain", "transfer_f1", "leiden_ari", "type_mixing"),
            *("overall_mixing", "batch_left_in_genes"),
            *("mean_f1", "ari_type", "batch_mixing", "distance_correlation", "variance_kept"),
            *("scib_batch", "scib_biology", "scib_total"),
        ),
        EVERY_PROTOCOL,
    ),
    "fair_imputation": Layout(
        "Imputation under every protocol",
        (),
        ("likelihood_gain", "openproblems_mse", "false_signal", "sc3_ari"),
        EVERY_PROTOCOL,
    ),
}


def planned_tables(experiments: Mapping[str, Entry]) -> list[str]:
    return [name for name, layout in TABLES.items() if layout.chosen(experiments)]


def printed_files() -> list[str]:
    """The values that the papers print, a file for each table that has any."""
    return sorted(map(str, PRINTED.glob("*.tsv")))
