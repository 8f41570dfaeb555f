# What scripts/gpu-check runs, on the GPU and on the CPU: both models at their papers' sizes.
run: [atlas, splatter_whole]
seeds: [0]

experiments:
  atlas:
    task: integration
    dataset: splat_atlas
    min_genes: 0
    min_cells: 0
    methods: [imaae, imaae-published]
    scorers: {paper: {}}
    layouts: []
    timed: true
  splatter_whole:
    task: imputation
    dataset: splatter
    methods: [scmultigan, scmultigan-published, deepimpute]
    protocols: [all]
    scorers: {accuracy: {}}
    slow: true
    timed: true
