# Our two defaults against the comparators and the cheats, with the guards, on every small real dataset that suits.
seeds: [0, 1, 2]
# The first three draw no random numbers, and the cheats need no precision.
one_seed: [uncorrected, mnn, combat, shrunk-to-clusters, shrunk-to-labels, shuffled-within-type, one-hot-labels, noise]
run:
  - fair_donors
  - fair_celseq
  - fair_technologies
  - fair_interferon
  - fair_kang
  - fair_mixtures
  - fair_pbmc
  - fair_chemistries
  - fair_covid
  - fair_lung
  - fair_five_lines
  - umi_donors
  - umi_interferon
  - umi_kang
  - umi_mixtures
  - umi_brain
  - umi_celseq2
  - umi_visium
  - umi_pbmc
  - umi_chemistries
  - umi_covid
  - umi_lung
  - umi_five_lines
  - umi_sorted
  - umi_10x
  - umi_dropseq

variants:
  calibrated-without-keys: {method: scmultigan-calibrated, settings: {keep_groups: false}}
  # Together these take hours on two cores. `--config slow=everywhere` runs them.
  imaae: {method: imaae, slow: true}
  scgen: {method: scgen, slow: true}
  scvi: {method: scvi, slow: true}
  scanvi: {method: scanvi, slow: true}
  scanorama: {method: scanorama, slow: true}
  scmultigan: {method: scmultigan, slow: true}
  deepimpute: {method: deepimpute, slow: true}
  scimpute: {method: scimpute, slow: true}

experiments:
  fair_donors: &integration
    task: integration
    dataset: pancreas_donors
    cells: 3000
    min_genes: 0
    hold_out_molecules: 0.1
    methods: [uncorrected, imaae-robust, harmony, harmony-scanpy, mnn, combat, imaae, scgen, scvi, scanvi, scanorama,
              shrunk-to-clusters, shrunk-to-labels, shuffled-within-type, one-hot-labels, noise]
    protocols: [hidden, spoiled, none]
    scorers: {overall: {}}
    guards: true
    layouts: []
  fair_celseq: {<<: *integration, dataset: pancreas_celseq}
  fair_technologies: {<<: *integration, dataset: pancreas_five_technologies}
  fair_interferon: {<<: *integration, dataset: pbmc_interferon}
  fair_kang: {<<: *integration, dataset: pbmc_interferon_donors, scorers: {overall: {}, condition: {}}}
  fair_mixtures: {<<: *integration, dataset: cellbench_mixtures}
  fair_pbmc: {<<: *integration, dataset: pbmc_3p_5p}
  fair_chemistries: {<<: *integration, dataset: pbmc_three_chemistries}
  fair_covid: {<<: *integration, dataset: covid_cite, scorers: {overall: {}, condition: {}}}
  fair_lung: {<<: *integration, dataset: mouse_lung}
  fair_five_lines: {<<: *integration, dataset: cellbench_five_lines}

  umi_donors: &molecules
    task: imputation
    dataset: pancreas_donors
    cells: 2000
    min_cells: 10
    hold_out_molecules: 0.1
    methods: [raw, scmultigan-calibrated, calibrated-without-keys, enhance, magic, diffusion, scmultigan, deepimpute, scimpute]
    protocols: [none]
    scorers: {molecules: {}}
    guards: true
    seeds: [0]
  umi_interferon: {<<: *molecules, dataset: pbmc_interferon}
  umi_kang: {<<: *molecules, dataset: pbmc_interferon_donors}
  umi_mixtures: {<<: *molecules, dataset: cellbench_mixtures}
  umi_brain: {<<: *molecules, dataset: mouse_brain}
  umi_celseq2: {<<: *molecules, dataset: cellbench_celseq2}
  umi_visium: {<<: *molecules, dataset: visium}
  umi_pbmc: {<<: *molecules, dataset: pbmc_3p_5p}
  umi_chemistries: {<<: *molecules, dataset: pbmc_three_chemistries}
  umi_covid: {<<: *molecules, dataset: covid_cite}
  umi_lung: {<<: *molecules, dataset: mouse_lung}
  umi_five_lines: {<<: *molecules, dataset: cellbench_five_lines}
  umi_sorted: {<<: *molecules, dataset: pbmc_sorted}
  umi_10x: {<<: *molecules, dataset: cellbench_10x}
  umi_dropseq: {<<: *molecules, dataset: cellbench_dropseq}
