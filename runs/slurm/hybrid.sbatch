#!/bin/bash
# One run on MPI ranks with OpenMP threads. From the top of the source tree:
#
#   sbatch runs/slurm/hybrid.sbatch [FILE.ini [section.key=value ...]]
#   sbatch --nodes=8 --ntasks-per-node=8 --cpus-per-task=16 runs/slurm/hybrid.sbatch
#
# It stops with a checkpoint before the time limit. To go on, submit it again with --resume after the run file.
#SBATCH --job-name=hybrid
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=2
#SBATCH --time=00:30:00
#SBATCH --signal=USR1@120

halowave=${HALOWAVE:-build/bin/halowave}
(($#)) || set -- runs/heat3d.ini

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
# Threads are pinned only if Slurm gives each rank cores of its own.
scontrol show config | grep -q '^TaskPlugin .*affinity' && export OMP_PLACES=cores OMP_PROC_BIND=close
# Without --export=ALL, a site's SBATCH_EXPORT would keep these variables, and any modules, from the ranks.
srun --mpi="${HALOWAVE_PMI:-pmi2}" --export=ALL --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=cores \
    "$halowave" run "$@"
