# For any scheduler with a submit command. Copy this folder and rewrite the command; this one is for PBS Pro.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -q {resources.queue}
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb:ngpus={resources.gpu}
  -l walltime=00:{resources.runtime}:00
cluster-generic-cancel-cmd: qdel
jobs: 100
latency-wait: 60
rerun-incomplete: true
default-resources:
  queue: cpu
  gpu: 0
  mem_mb: 4000
  runtime: 30
set-resources:
  train:
    queue: gpu
