# Set ACCELERATE_USE_CPU=true as well. Without MPI, MULTI_CPU starts one process, so this borrows the GPUs' launcher.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: "no"
num_machines: 1
num_processes: 2
use_cpu: false
