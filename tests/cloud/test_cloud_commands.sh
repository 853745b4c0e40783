#!/usr/bin/env bash
# phorus cloud and cloud-batch, as users run it: test_cloud_commands.sh BUILD RETINA MPIEXEC
set -euo pipefail
# shellcheck source=tests/commands_support.sh
source "$(dirname "$0")/../commands_support.sh"

# scene FOLDER CLOUDY VALID: of 60 columns, the first are cloud, the next forest, and the rest no data.
printf 'P5 60 48 255\n%2880s' '' >fine.pgm
scene() {
  local band names=(B02 B03 B04 B08 B11 B12) cloud=(6200 6000 6100 6500 4800 3500) forest=(900 800 500 3500 1600 700)
  mkdir -p "$1"
  for band in "${!names[@]}"; do
    "$phorus" calc "x(a) < $2 ? ${cloud[band]} : x(a) < $3 ? ${forest[band]} : 0" a=fine.pgm --type u16 -o "$1/${names[band]}.tif"
  done
}
tile=S2A_MSIL1C_20200101T101010_N0208_R000_T32AAA
scene $tile 10 40
"$phorus" calc 'a * 0' a=fine.pgm --type u16 -o zeros.tif

"$phorus" cloud $tile -o 1.tif --preview overlay.png --fill-holes --json >cover.json
check test "$(number cloud_cover cover.json) $(number valid cover.json)" = "0.25 1920"
check grep -qF '"box": {"x": 0, "y": 0, "width": 40, "height": 48}' cover.json
check test -s overlay.png -a ! -e overlay.png.aux.xml
on 3 "$phorus" cloud $tile -o 3.tif --fill-holes >printed
check cmp 1.tif 3.tif
check test "$(cat printed)" = "cloud cover 25.00%, ambiguous 0.00%, of 1920 valid pixels"
"$phorus" cloud $tile -o mask.png --dilate 2 --box 4,0,16,9 --crop --json >cover.json
check test "$(number cloud_cover cover.json) $(number width cover.json)" = "0.5 16"
"$phorus" cloud $tile --threshold red_min=0.7 --profile acca --json >cover.json
check test "$(number ambiguous_cover cover.json)" = 0.25

# A compressed raster whose bands are interleaved is not decoded again for each of them.
"$phorus" calc 'stack(a, b, c, d, e, f)' a=$tile/B02.tif b=$tile/B03.tif c=$tile/B04.tif d=$tile/B08.tif \
  e=$tile/B11.tif f=$tile/B12.tif --co COMPRESS=LZW --co INTERLEAVE=PIXEL -o six.tif
PHORUS_EXPLAIN=1 "$phorus" cloud six.tif -o 6.tif --offset 0 --fill-holes --box 0,0,40,48 >printed 2>plans
check cmp 1.tif 6.tif
check test "$(grep -o 'streams from' plans | wc -l)" = 2

refused 2 'one of red_min=0.08' 1 "$phorus" cloud $tile -o out.tif --threshold red=1
refused 1 'would replace the input' 1 "$phorus" cloud $tile -o $tile/B04.tif
cp -r $tile loose
refused 1 'loose holds unscaled numbers' 1 "$phorus" cloud loose -o out.tif
rm loose/B08.tif
refused 1 'lacks band B08 (nir)' 1 "$phorus" cloud loose -o out.tif --offset 0

# Batches: two good scenes, one with an awkward name, an empty one, a refused one, and one that fails as it runs.
export PHORUS_HISTORY=$work/history.sqlite
# shellcheck disable=SC2016
odd='=a "b", $c'
mkdir -p twin "$odd" empty cut
cp -r $tile twin/
cp $tile/* "$odd"
cp $tile/* cut
for band in "$tile"/*; do cp zeros.tif "empty/${band##*/}"; done
truncate -s 1000 cut/B03.tif
batch() { "$phorus" cloud-batch $tile ./$tile/ twin/$tile "$odd" empty loose cut -o 'out put' --offset 0 "$@"; }
statuses() { grep -oE ',(done|empty|failed|waiting),[0-9.]*' 'out put/cloud_cover.csv' | tr -d , | paste -sd ' '; }
status=0
batch --overlays >printed 2>stderr || status=$?
check test $status = 1
check grep -q '^6 scenes: 3 done, 1 empty, 2 failed' printed
check test "$(statuses)" = "done0.250000 done0.250000 done0.250000 empty failed failed"
check grep -q '^loose failed: .*lacks band B08' stderr
check grep -q '^cut,.*B03.tif' 'out put/cloud_cover.csv'
check grep -qF "\"'=a \"\"b\"\"" 'out put/cloud_cover.csv'
"$phorus" cloud $tile -o alone.tif >printed
check cmp alone.tif "out put/$odd.tif"
check test -s "out put/$odd.png" -a "$(find 'out put' -name '*.tif' | wc -l)" = 3
status=0
batch --overlays --no-run >printed 2>stderr || status=$?
check test "$status $(statuses)" = "1 done0.250000 done0.250000 done0.250000 empty failed failed"

before=$(stat -c '%i %y' "out put/$odd.tif")
cp $tile/B03.tif cut
cp $tile/B08.tif loose
batch --overlays --json >batch.json
check test "$(number 'done' batch.json) $(stat -c '%i %y' "out put/$odd.tif")" = "5 $before"
batch --dilate 2 --no-run >printed
check test "$(statuses)" = "waiting waiting waiting empty waiting waiting"

# From a catalogue, and through the job commands.
"$phorus" catalog add $tile --valid-box 0,0,20,48 2>stderr
"$phorus" catalog add loose --sensor other 2>stderr
search=("$phorus" cloud-batch --sensor sentinel --date 2020 -o 'out put' --no-run)
"${search[@]}" >printed
check grep -qE '"work": 960(\.0)?\b' 'out put/workflow.json'
"$phorus" jobs run 'out put/workflow.json' >printed
"${search[@]}" >printed
check test "$(statuses)" = done0.500000
refused 1 'no scene in the catalogue matches' 1 "$phorus" cloud-batch --date 1999 -o out.tif
refused 2 'give products, or else' 1 "$phorus" cloud-batch -o out.tif
echo "$checks checks passed"
