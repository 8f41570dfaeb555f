# Our two variants against the comparators on every small real dataset, and what each of their parts adds.
seeds: [0, 1, 2, 3, 4]
one_seed: [imaae]
run:
  - fair_pancreas
  - fair_pbmc
  - fair_chemistries
  - fair_donors
  - fair_interferon
  - robust_parts_donors
  - robust_parts_interferon
  - robust_discovery_donors
  - robust_discovery_interferon
  - umi_pbmc
  - umi_brain
  - umi_celseq2
  - umi_dropseq
  - umi_five_lines
  - umi_10x
  - umi_chemistries
  - umi_visium
  - umi_donors
  - umi_interferon
  - null_pbmc
  - null_brain
  - null_celseq2
  - null_dropseq
  - null_five_lines
  - null_10x
  - null_chemistries
  - null_visium
  - null_donors
  - null_interferon
  - calibrated_parts_donors
  - calibrated_parts_interferon
  - calibrated_null_donors
  - calibrated_null_interferon

variants:
  robust-whole-spread: {method: imaae-robust, settings: {spread: 1, cluster_spread: 1}}
  robust-no-network: {method: imaae-robust, settings: {network: false}}
  robust-longer-training: {method: imaae-robust, settings: {schedule: short}}
  robust-no-revision: {method: imaae-robust, settings: {revise: false}}
  robust-no-discovery: {method: imaae-robust, settings: {discover: false}}
  robust-one-aligned-view: {method: imaae-robust, settings: {scaled_view: false}}
  robust-no-unaligned-view: {method: imaae-robust, settings: {unaligned_view: false}}
  robust-with-strays: {method: imaae-robust, settings: {drop_strays: false}}
  robust-no-recentring: {method: imaae-robust, settings: {recentre: false}}
  robust-no-residuals: {method: imaae-robust, settings: {residuals: false}}
  robust-no-matching: {method: imaae-robust, settings: {match: false}}
  robust-on-a-sample: {method: imaae-robust, settings: {max_cells: 500}}
  calibrated-no-shared-levels: {method: scmultigan-calibrated, settings: {shared_levels: false}}
  calibrated-no-network: {method: scmultigan-calibrated, settings: {network_weight: 0}}
  calibrated-no-own-counts: {method: scmultigan-calibrated, settings: {own_counts: false}}
  calibrated-one-dispersion: {method: scmultigan-calibrated, settings: {dispersion: 0.333}}
  calibrated-few-clusters: {method: scmultigan-calibrated, settings: {least_clusters: 1, clusters: 3}}
  calibrated-as-dropouts: {method: scmultigan-calibrated, settings: {zeros: dropouts}}
  calibrated-with-gans: {method: scmultigan-calibrated, settings: {adversarial_steps: 120}}

experiments:
  fair_pbmc: &integration
    task: integration
    dataset: pbmc_3p_5p
    methods: [uncorrected, imaae, imaae-robust, scgen, mnn, harmony, combat, scanorama, scvi, scanvi, label-transfer]
    protocols: [hidden, spoiled, none]
    scorers: {paper: {}, within_type: {}, scib: {protocols: [none]}}
    layouts: []
  fair_pancreas: {<<: *integration, dataset: pancreas_five_technologies, min_genes: 0}
  fair_chemistries: {<<: *integration, dataset: pbmc_three_chemistries, min_genes: 0}
  fair_donors: {<<: *integration, dataset: pancreas_donors}
  fair_interferon: {<<: *integration, dataset: pbmc_interferon}

  robust_parts_donors: &robust_parts
    task: integration
    dataset: pancreas_donors
    methods:
      - imaae-robust
      - robust-whole-spread
      - robust-no-network
      - robust-longer-training
      - robust-no-revision
      - robust-one-aligned-view
      - robust-no-unaligned-view
      - robust-with-strays
      - robust-no-recentring
      - robust-no-residuals
      - robust-no-matching
      - robust-on-a-sample
    protocols: [spoiled]
    layouts: []
    seeds: [0]
  robust_parts_interferon: {<<: *robust_parts, dataset: pbmc_interferon}
  robust_discovery_donors: &robust_discovery
    {<<: *robust_parts, methods: [imaae-robust, robust-no-discovery], protocols: [none]}
  robust_discovery_interferon: {<<: *robust_discovery, dataset: pbmc_interferon}

  umi_pbmc: &molecules
    task: imputation
    dataset: pbmc_3p_5p
    cells: 800
    min_cells: 20
    hold_out_molecules: 0.1
    methods: [raw, scmultigan, scmultigan-calibrated, enhance, deepimpute, scimpute, magic, diffusion]
    protocols: [none]
    scorers: {molecules: {}, sc3: {}}
    seeds: [0]
  umi_brain: {<<: *molecules, dataset: mouse_brain}
  umi_celseq2: {<<: *molecules, dataset: cellbench_celseq2}
  umi_dropseq: {<<: *molecules, dataset: cellbench_dropseq}
  umi_five_lines: {<<: *molecules, dataset: cellbench_five_lines}
  umi_10x: {<<: *molecules, dataset: cellbench_10x}
  umi_chemistries: {<<: *molecules, dataset: pbmc_three_chemistries}
  umi_visium: {<<: *molecules, dataset: visium}
  umi_donors: {<<: *molecules, dataset: pancreas_donors}
  umi_interferon: {<<: *molecules, dataset: pbmc_interferon}

  null_pbmc: &false_signal
    task: imputation
    dataset: pbmc_3p_5p
    cells: 800
    random_genes: 6000
    min_cells: 20
    permute_genes: true
    methods: [raw, scmultigan-calibrated, enhance, magic, diffusion]
    protocols: [none]
    scorers: {false_signal: {}}
    seeds: [0]
  null_brain: {<<: *false_signal, dataset: mouse_brain}
  null_celseq2: {<<: *false_signal, dataset: cellbench_celseq2}
  null_dropseq: {<<: *false_signal, dataset: cellbench_dropseq}
  null_five_lines: {<<: *false_signal, dataset: cellbench_five_lines}
  null_10x: {<<: *false_signal, dataset: cellbench_10x}
  null_chemistries: {<<: *false_signal, dataset: pbmc_three_chemistries}
  null_visium: {<<: *false_signal, dataset: visium}
  null_donors: {<<: *false_signal, dataset: pancreas_donors}
  null_interferon: {<<: *false_signal, dataset: pbmc_interferon}

  calibrated_parts_donors: &calibrated_parts
    <<: *molecules
    dataset: pancreas_donors
    methods: &calibrated_variants
      - scmultigan-calibrated
      - calibrated-no-shared-levels
      - calibrated-no-network
      - calibrated-no-own-counts
      - calibrated-one-dispersion
      - calibrated-few-clusters
      - calibrated-with-gans
      - calibrated-as-dropouts
    scorers: {molecules: {}}
  calibrated_parts_interferon: {<<: *calibrated_parts, dataset: pbmc_interferon}
  calibrated_null_donors: {<<: *false_signal, dataset: pancreas_donors, methods: *calibrated_variants}
  calibrated_null_interferon: {<<: *false_signal, dataset: pbmc_interferon, methods: *calibrated_variants}
