"""Compares what users rely on with its record, or adds to the record."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import headers
import json_keys

HEADING = "# What users rely on. scripts/record-interface adds to it, and the tests fail if a line stops being true."
PRIVATE_SETTINGS = r"PHORUS_TEST_|PHORUS_RANK_TAKEN"

# The names that users write in formulas, --parameter and --threshold, by the table that has a row for each.
NAME_TABLES = {"expr_functions.def": "function", "parameters.def": "parameter", "thresholds.def": "threshold"}


def describe_command(tool: Path, words: list[str]) -> list[str]:
    text = subprocess.check_output([tool, *words, "--help"], text=True)
    heading, table = text.split("\n\n")[:2]
    if heading.endswith("COMMAND [ARGUMENT]..."):
        return [line for row in table.splitlines() for line in describe_command(tool, [*words, row.split()[0]])]
    name = " ".join(words)
    needed = re.sub(r"(\[| -o ).*", "", heading.splitlines()[0]).split()[2 + len(words) :]
    lines = [f"command {name}: operands {len(needed)}"]
    for short, option, value in re.findall(r"^  (?:(-\w), )?(--\S+) (\S*)", table, re.MULTILINE):
        lines += [f"option {name} {flag}: {'value' if value else 'switch'}" for flag in (short, option) if flag]
        if re.fullmatch(r"[a-z\d-]+(\|[a-z\d-]+)+", value):
            lines += [f"choice {name} {option} {choice}" for choice in value.split("|")]
    return lines


def describe_settings(source: Path) -> list[str]:
    names = {name for path in source.rglob("*.c") for name in re.findall(r'"(PHORUS_\w+)(?:"|=%)', path.read_text())}
    return [f"setting {name}" for name in names if not re.match(PRIVATE_SETTINGS, name)]


def describe_names(source: Path) -> list[str]:
    return [
        f"{kind} {name}"
        for table, kind in NAME_TABLES.items()
        for path in source.rglob(table)
        for name in re.findall(r'^(?:\w+\(|\{)"?(\w+)"?,', path.read_text(), re.MULTILINE)
    ]


def export_faults(library: Path, lines: set[str]) -> list[str]:
    table = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    exported = {row.split()[-1] for row in table.splitlines()}
    declared = {line.split()[1].rstrip(":") for line in lines if line.startswith("symbol ")}
    return [f"exported, but in no public header: {name}" for name in sorted(exported - declared)] + [
        f"declared, but not exported: {name}" for name in sorted(declared - exported)
    ]


def fields_in_padding(recorded: set[str], present: set[str]) -> list[str]:
    """An older program's size covers the padding at its struct's end, which may hold anything."""
    sizes = dict(re.findall(r"^growing (\w+): (\d+)$", "\n".join(recorded), re.MULTILINE))
    fields = re.findall(r"^field (\w+)\.(\w+): number \d+ at (\d+)", "\n".join(present - recorded), re.MULTILINE)
    return [
        f"within the old size: {struct}.{field} is at {offset}, but must be at {sizes[struct]} or beyond"
        for struct, field, offset in sorted(fields)
        if int(offset) < int(sizes.get(struct, 0))
    ]


def broken_promises(recorded: set[str], present: set[str]) -> list[str]:
    by_name = {line.split(":")[0]: line for line in present}
    faults = fields_in_padding(recorded, present)
    for line in sorted(recorded - present):
        now = by_name.get(line.split(":")[0])
        if not (now and line.startswith("growing ")):
            faults.append(f"changed: {line}\n     to: {now}" if now else f"removed: {line}")
    return faults


def in_order(line: str) -> tuple[str, int, str]:
    """Fields stay in their struct's order."""
    field = re.match(r"(field [\w ]+)\.\w+: number (\d+)", line)
    return (field[1], int(field[2]), "") if field else (line.split(":")[0], 0, line)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--source", type=Path, default=Path(__file__).resolve().parents[2])
    parser.add_argument("--compiler", default="cc")
    parser.add_argument("--mpiexec", default="mpiexec")
    parser.add_argument("--allow-additions", action="store_true", help="pass even if the record lacks something")
    parser.add_argument("--record", action="store_true", help="add what it lacks")
    options = parser.parse_args()

    record = options.source / "tests/interface/record.txt"
    recorded = {line for line in record.read_text().splitlines() if line and not line.startswith("#")}
    present = {
        *headers.describe(options.compiler, options.source / "include"),
        *describe_command(options.build.resolve() / "phorus", []),
        *describe_settings(options.source / "src"),
        *describe_names(options.source / "src"),
        *json_keys.describe(options.source.resolve(), options.build.resolve(), options.mpiexec, recorded),
    }
    faults = broken_promises(recorded, present) + export_faults(options.build / "libphorus.so", present)
    if faults := faults + json_keys.commands_not_run(present):
        print(*faults, sep="\n")
        print(f"What has been released must stay. If it has not been released, delete its line from {record}.")
        return 1
    for line in sorted(present - recorded, key=in_order):
        print(f"new: {line}")
    if options.record:
        record.write_text("\n".join([HEADING, *sorted(present, key=in_order), ""]))
    elif present != recorded:
        print("These will be kept for ever. If they are right, run scripts/record-interface and commit the record.")
        return 0 if options.allow_additions else 1
    print(f"All {len(present)} lines hold")
    return 0


if __name__ == "__main__":
    sys.exit(main())
