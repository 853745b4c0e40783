"""The small, made-up files that the manual's examples name. make_inputs.c writes the rasters."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

SENTINEL_METADATA = """<Level-1C_User_Product>
<SPACECRAFT_NAME>Sentinel-2A</SPACECRAFT_NAME><PRODUCT_TYPE>S2MSI1C</PRODUCT_TYPE>
<PRODUCT_START_TIME>2024-04-01T10:10:10Z</PRODUCT_START_TIME><QUANTIFICATION_VALUE>10000</QUANTIFICATION_VALUE>
</Level-1C_User_Product>
"""
LANDSAT_METADATA = """GROUP = LANDSAT_METADATA_FILE
  SPACECRAFT_ID = "LANDSAT_8"
  DATE_ACQUIRED = 2024-03-09
  FILE_NAME_BAND_4 = "scene_B4.TIF"
END_GROUP = LANDSAT_METADATA_FILE
END
"""


def write_products(folder: Path) -> None:
    (folder / "scene.SAFE/MTD_MSIL1C.xml").write_text(SENTINEL_METADATA)
    shutil.copytree(folder / "scene.SAFE", folder / "archive/scene.SAFE")
    for name in ["S2A_MSIL1C_20180629T000241", "archive/first", "archive/second"]:
        shutil.make_archive(str(folder / name), "zip", folder, "scene.SAFE")
    (folder / "archive/scene_MTL.txt").write_text(LANDSAT_METADATA)
    shutil.copy(folder / "red.tif", folder / "archive/scene_B4.TIF")


def write_photometer(folder: Path) -> None:
    header = "Date(dd:mm:yyyy),Time(hh:mm:ss),AOD_675nm,AOD_500nm,Site_Latitude(Degrees),Site_Longitude(Degrees)"
    rows = [f"01:04:2012,{minute // 60}:{minute % 60}:00,0.3,0.4,37.5,114.5" for minute in range(0, 480, 10)]
    (folder / "20120401_20120430_Beijing.lev20").write_text("\n".join([header, *rows, ""]))


def write_workflows(folder: Path) -> None:
    flow = [
        {"id": "copy", "command": ["cp", "in.tif", "copy.tif"], "inputs": "in.tif", "outputs": "copy.tif"},
        {"id": "stats", "command": ["phorus", "stats", "copy.tif"], "inputs": "copy.tif"},
    ]
    batch = [{"id": f"task{work}", "type": "nothing", "work": work, "command": ["true"]} for work in range(1, 5)]
    (folder / "flow.json").write_text(json.dumps({"tasks": flow}))
    (folder / "batch.json").write_text(json.dumps({"tasks": batch}))
    for band in ["red", "nir"]:
        (folder / band).mkdir()
        for day in range(1, 8):
            shutil.copy(folder / f"{band}.tif", folder / band / f"2024-06-{day:02}.tif")
    (folder / "results").mkdir()


def write_inputs(folder: Path, make_inputs: Path) -> int:
    """Returns a test's exit status, and says why if that is not 0."""
    folder.mkdir()
    made = subprocess.run([make_inputs], cwd=folder, capture_output=True, text=True)
    if made.returncode:
        lacking = "without the HDF4" in made.stderr
        trouble = made.stderr or f"{make_inputs} ended with {made.returncode}"
        print(f"{'SKIPPED' if lacking else 'FAILED'}: {trouble}", file=sys.stderr)
        return 77 if lacking else 1
    write_products(folder)
    write_photometer(folder)
    write_workflows(folder)
    return 0


if __name__ == "__main__":
    sys.exit(write_inputs(Path(sys.argv[1]), Path(sys.argv[2])))
