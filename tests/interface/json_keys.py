"""The keys that the commands really print, as lines of the record."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

SKIPPED = 77
KINDS = {dict: "object", list: "list", str: "text", bool: "boolean", int: "number", float: "number", type(None): "null"}


def keys_in(value: object, path: str) -> Iterator[tuple[str, str]]:
    """Each is a path as jq writes it, and the kind of its value."""
    if isinstance(value, list):
        for item in value:
            yield from keys_in(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}", KINDS[type(item)]
            yield from keys_in(item, f"{path}.{key}")


def describe(source: Path, build: Path, mpiexec: str, recorded: set[str]) -> set[str]:
    """A null stands for the recorded kind, since whether a figure is known may depend on timing."""
    known = {line.split(":")[0]: line for line in recorded if line.startswith("key ")}
    script, retina = source / "tests/interface/print_json.sh", source / "examples/data/retina.jpg"
    done = subprocess.run([script, build, retina, mpiexec], stdout=subprocess.PIPE, text=True)
    if done.returncode == SKIPPED:
        print("The JSON keys were not checked")
        return set(known.values())
    done.check_returncode()
    outputs = [line.split(": ", 1) for line in done.stdout.splitlines()]
    found = {(f"key {name} {path}", kind) for name, text in outputs for path, kind in keys_in(json.loads(text), "")}
    valued = {key for key, kind in found if kind != "null"}
    return {f"{key}: {kind}" for key, kind in found if kind != "null"} | {
        known.get(key, f"{key}: null") for key, _ in found if key not in valued
    }


def commands_not_run(lines: set[str]) -> list[str]:
    commands = {line.split(":")[0].removeprefix("command ") for line in lines if line.startswith("command ")}
    printing = {line.split(" .")[0].removeprefix("key ") for line in lines if line.startswith("key ")}
    return [f"not run by print_json.sh: {name}" for name in sorted(commands - printing)]
