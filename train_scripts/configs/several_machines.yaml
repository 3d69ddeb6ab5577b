# Run it on each machine, adding `--machine_rank R --main_process_ip ADDRESS_OF_MACHINE_0` to `accelerate launch`.
# `num_processes` counts the GPUs of all machines. Every machine must see the same data and --output_dir.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
gpu_ids: all
machine_rank: 0
main_process_port: 29500
mixed_precision: bf16
num_machines: 2
num_processes: 16
rdzv_backend: static
same_network: true
use_cpu: false
