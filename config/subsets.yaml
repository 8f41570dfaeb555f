# Every experiment of both papers, on small public subsets of their data or on stand-ins.
one_seed: [imaae-published, scgen, scvi, scanvi]
variants:
  scmultigan-published: {settings: {cpu_minutes: 60}}
  scalex: {method: scalex, slow: true} # 2 to 4 minutes a run on one core, even on the smallest data.
run:
  - pancreas
  - pbmc
  - pbmc_subset1
  - pbmc_subset2
  - pbmc_subset3
  - pancreas_subset
  - pancreas_settings
  - pancreas_code
  - integration_time
  - splatter
  - splatter_networks
  - cellbench_masked
  - visium_masked
  - cellbench_bulk
  - cidr
  - cidr_paper
  - brain
  - breast_cancer
  - esc
  - time_course
  - platform_10x
  - platform_celseq2
  - platform_dropseq
  - platform_rhapsody
  - platform_fb5p_seq
  - platform_mas_iso_seq
  - part_trained
  - imputation_time
  - molecules_pancreas
  - molecules_pbmc
  - ranking_pancreas
  - ranking_pbmc
