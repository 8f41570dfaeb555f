# The whole workflow in about a minute: both tasks, a download, and failures of each kind.
run: [mixing, filling, offline]
seeds: [0]
limits: {attempts: 1}

datasets:
  gone:
    title: a dataset whose server is down
    credit: Made by the tests
    standing: simulated
    size: [30, 20]
    files:
      counts: {name: gone/counts.csv, url: "http://127.0.0.1:9/counts.csv"}
    matrix: {file: counts}

variants:
  broken: {method: imaae, settings: {anchor: nowhere}}

experiments:
  mixing:
    task: integration
    dataset: pancreas_donors
    stands_for: pancreas
    cells: 200
    variable_genes: 100
    methods: [uncorrected, imaae, broken]
    protocols: [hidden, none]
    scorers: {paper: {}}
  filling:
    task: imputation
    dataset: splatter
    cells: 60
    random_genes: 600
    methods: [gene-mean, scmultigan]
    protocols: [none]
    scorers: {accuracy: {}}
  offline:
    task: imputation
    dataset: gone
    methods: [raw]
    protocols: [none]
    scorers: {molecules: {}}
    hold_out_molecules: 0.1
