#!/bin/bash
# Fine against coarse wavefronts over the cluster's own network: a table in the log, and wavefronts_JOB.{h5,csv,png}.
# From the top of the source tree:
#
#   sbatch runs/slurm/wavefronts.sbatch [FILE.ini [section.key=value ...]]
#SBATCH --job-name=wavefronts
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=00:10:00

halowave=${HALOWAVE:-build/bin/halowave}
(($#)) || set -- runs/paths.ini

srun --mpi="${HALOWAVE_PMI:-pmi2}" --export=ALL --cpus-per-task=1 --cpu-bind=cores \
    "$halowave" compare "$@" -t 1 -o "wavefronts_$SLURM_JOB_ID.h5"
