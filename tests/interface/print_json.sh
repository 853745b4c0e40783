#!/usr/bin/env bash
# Runs the commands so that each of their keys appears, and prints lines of "COMMAND: JSON": print_json.sh BUILD RETINA MPIEXEC
set -euo pipefail
tests=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tests/submitting/support.sh
source "$tests/submitting/support.sh"
export PHORUS_DEVICE=cpu PHORUS_CATALOG=catalog.db
python3 -B "$tests/manual/inputs.py" inputs "$build/make_manual_inputs"
cd inputs

show() { # show COMMAND ARGUMENT..., of which `status` and `ranks` may say more
  local words
  read -ra words <<<"$1"
  ends_with "${status:-0}" on "${ranks:-1}" "$phorus" "${words[@]}" "${@:2}" --json
  echo "$1: $(cat stdout)"
}

PHORUS_STATS=stats.json PHORUS_FORECAST=4 ranks=2 show doctor
echo "PHORUS_STATS: $(cat stats.json)"

# Wavelengths, names and a place on the map add keys.
echo "wavelength units = Nanometers
wavelength = {$(seq -s , 400 10 2090)}
band names = {$(seq -s , -f b%g 170)}" >>scene.hdr
show stats scene.hdr
show calc a a=scene.hdr -o out.tif
show calc 'mean(a)' a=in.tif -o out.tif
show lines in.tif out.tif --orientations 2 --scales 3x1
show ndvi red.tif nir.tif -o out.tif
show ndvi red_tiles nir_tiles -o tiles
show register july.tif november.tif --model translation -o out.tif
show warp MOD04_L2.*.hdf --subdataset Optical_Depth_Land_And_Ocean -o out.tif
show kernel-matrix a.npy b.npy -o out.npy
show bag-of-words codebook.npy sift/*.npy -o out.npy
show svd a.npy --pca

show amee scene.hdr -o out.csv
show vca scene.hdr -o out.csv
show atdca scene.hdr --targets 2 -o out.csv
show hysime scene.hdr
show pca scene.hdr --components 2 -o out.tif
show unmix scene.hdr --spectra library.csv --scale 10000 -o out.tif --residual residual.tif
show detect scene.hdr --spectra library.csv --scale 10000 -o out.tif

show cloud scene.SAFE -o out.tif
status=1 show cloud-batch scene.SAFE absent.SAFE -o masks

show 'catalog add' in.tif --sensor S --product P --time 2024 --quality 1
status=1 show 'catalog add' absent.tif
status=1 show 'catalog update' in.tif absent.tif --quality 0.5
show 'catalog find'
show 'catalog remove' in.tif

# One granule has lost its geolocation, and the second day has none at all.
region=(--region '114,37,115,38' --resolution 0.05)
show 'aod simulate' --from 2012-04-01 "${region[@]}" -o granules
rm granules/MOD03.A2012092.0400.*
status=1 show 'aod run' --from 2012-04-01 --to 2012-04-02 "${region[@]}" --granules granules -o maps
mapfile -t first_task < <(jq -r '.tasks[0].command[3:][]' maps/workflow.json)
(cd maps && mkdir -p work/2012-04-01 && show 'aod task' "${first_task[@]}")
show 'aod validate' maps ./*.lev20
show 'aod retrieve' terra.tif aqua.tif -o out.tif

show 'jobs plan' batch.json
show 'jobs run' batch.json
show 'jobs status' batch.json
show 'jobs profile' batch.json --cores 1
show 'jobs estimates'
stand_in sinfo 'echo "batch*|1|1000|infinite|(null)"'
stand_in sbatch 'echo 1'
stand_in squeue ''
PATH=$PWD/bin:$PATH
show 'jobs submit' flow.json --slurm --dry-run
show 'jobs submit' flow.json --slurm --detach
show 'jobs cancel' flow.json --forget
