#!/bin/bash
# Strong and weak scaling of 3D diffusion on 1, 2, 4, ... ranks, up to the allocation, into scaling_JOB.csv.
# From the top of the source tree:
#
#   sbatch runs/slurm/scaling.sbatch [SIDE [STEPS]]
#   sbatch --nodes=16 --ntasks-per-node=64 runs/slurm/scaling.sbatch 256 2000
#
# Strong scaling shares one cube of SIDE^3 cells. Weak scaling gives each rank such a cube, and each of its runs writes
# 16 bytes a cell, which are removed afterwards. Nodes are filled one after another.
#SBATCH --job-name=scaling
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --exclusive
#SBATCH --time=00:30:00
set -euo pipefail

halowave=${HALOWAVE:-build/bin/halowave}
side=${1:-128} steps=${2:-400}
table=scaling_$SLURM_JOB_ID.csv scratch=scaling_$SLURM_JOB_ID.h5

# Prints the seconds of computing for a rank count and the cells along x, y and z.
seconds() {
    srun --mpi="${HALOWAVE_PMI:-pmi2}" --export=ALL --ntasks="$1" --nodes=$((($1 - 1) / SLURM_NTASKS_PER_NODE + 1)) \
        --ntasks-per-node=$(($1 < SLURM_NTASKS_PER_NODE ? $1 : SLURM_NTASKS_PER_NODE)) --cpus-per-task=1 --cpu-bind=cores \
        "$halowave" run runs/heat3d.ini "grid.cells=$2 $3 $4" "time.steps=$steps" output.every= \
        -t 1 -o "$scratch" --json --quiet | sed -E 's/.*"compute_seconds": ([^,]+),.*/\1/' && rm "$scratch"
}

echo ranks,strong_seconds,strong_efficiency,weak_seconds,weak_efficiency | tee "$table"
cells=("$side" "$side" "$side")
for ((ranks = 1, axis = 2; ranks <= SLURM_NTASKS; ranks *= 2, cells[axis] *= 2, axis = (axis + 2) % 3)); do
    strong=$(seconds "$ranks" "$side" "$side" "$side")
    weak=$strong
    ((ranks == 1)) || weak=$(seconds "$ranks" "${cells[@]}")
    awk -v ranks="$ranks" -v alone="${alone:=$strong}" -v strong="$strong" -v weak="$weak" 'BEGIN {
        printf "%d,%.4g,%.2f,%.4g,%.2f\n", ranks, strong, alone / (ranks * strong), weak, alone / weak
    }' >>"$table"
    tail -n 1 "$table"
done
