defaults:
  - submitit_slurm

cpus_per_task: 1
mem_gb: 8
timeout_min: 720
max_num_timeout: 100  # a task that meets its time limit is requeued and goes on
array_parallelism: 256  # the size of the array: each task takes jobs until none is left
