# The paper preset's IMAAE, on simulations shaped like the two full datasets. Give it after config/paper.yaml.
run: [pancreas, pbmc]
seeds: [0]

datasets:
  pancreas_shaped: &shaped
    title: Splat simulation, shaped like the full pancreas
    credit: Splat model of Zappia et al. 2017, Genome Biology 18:174
    standing: simulated
    size: [14890, 19093]
    splat:
      <<: &sparse {library_location: 8.3, library_scale: 0.4, batch_location: 0.3, batch_scale: 0.3, de_probability: 0.2}
      batches: [8569, 2394, 2285, 1004, 638]
      groups: [31, 25, 13, 12.5, 6.8, 4.2, 3.2, 2, 1, 0.5, 0.35, 0.2, 0.15, 0.1]
  pbmc_shaped:
    <<: *shaped
    title: Splat simulation, shaped like the full PBMCs
    size: [15745, 33694]
    splat: {<<: *sparse, batches: [1, 1], groups: [30, 25, 15, 14, 8, 4, 2, 1, 1]}

experiments:
  pancreas: &rehearsed
    dataset: pancreas_shaped
    methods: [uncorrected, imaae, imaae-graph]
    protocols: [all]
    scorers: {scib: null, markers: null}
    layouts: []
  pbmc: {<<: *rehearsed, dataset: pbmc_shaped, methods: [uncorrected, imaae]}
