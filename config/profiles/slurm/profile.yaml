# Copy this folder and put in your site's names. Do not add `resources: gpu=1`: it would hold for the whole cluster.
executor: slurm
jobs: 100
latency-wait: 60
rerun-incomplete: true
default-resources:
  slurm_partition: cpu
  # slurm_account: my-lab
  mem_mb: 4000
  runtime: 30
set-resources:
  train:
    slurm_partition: gpu
