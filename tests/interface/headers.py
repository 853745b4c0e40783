"""What the public headers declare, as lines of the record."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pycparser
from pycparser import c_ast, c_generator

Node = Any
SYSTEM_HEADERS = ["stdbool.h", "stddef.h", "stdint.h", "stdio.h"]
SYSTEM_TYPES = ["bool", "size_t", "FILE", *(f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64))]
UMBRELLA = "#include <phorus/phorus.h>\n#include <phorus/kernel_definition.h>\n"

# A struct may grow only if it starts with its size, or if programs get it from the library, one at a time.
MADE_BY_THE_LIBRARY = """
    ph_aod_day ph_aod_match ph_aod_skipped_granule ph_aod_validation ph_cloud_result ph_model ph_pca ph_planned_dag
    ph_planned_task ph_recorded_attempt ph_recorded_run ph_recorded_task ph_run_progress ph_spectra
""".split()


def preprocess(compiler: str, include: Path, *options: str) -> str:
    """With empty system headers, since the real ones are not standard C."""
    with tempfile.TemporaryDirectory() as stubs:
        for name in SYSTEM_HEADERS:
            Path(stubs, name).touch()
        command = [compiler, "-E", "-P", "-nostdinc", f"-I{stubs}", f"-I{include}", "-DPH_NO_GENERIC=", *options, "-"]
        return subprocess.check_output([*command, "-D__attribute__(x)="], input=UMBRELLA, text=True)


def nodes_in(node: Node) -> list[Node]:
    return [node, *(inner for child in node for inner in nodes_in(child))]


def spelling(kind: Node) -> str:
    """Of a type, without the names of its parameters, which may change."""
    for node in nodes_in(kind):
        if isinstance(node, c_ast.TypeDecl):
            node.declname = None
    text = c_generator.CGenerator().visit(c_ast.Typename(None, [], None, kind))
    return " ".join(text.split())


def struct_facts(name: str, struct: Node) -> list[tuple[str, str]]:
    facts = [
        (
            f"field {name}.{field.name}: number {number} at %lld, {spelling(field.type)}",
            f"offsetof({name}, {field.name})",
        )
        for number, field in enumerate(struct.decls)
    ]
    if struct.decls[0].name == "size":
        facts.append((f"growing {name}: %lld", f"sizeof({name})"))
    elif name not in MADE_BY_THE_LIBRARY:
        facts.append((f"size {name}: %lld", f"sizeof({name})"))
    return facts


def evaluate(compiler: str, include: Path, facts: list[tuple[str, str]]) -> list[str]:
    """Each fact is a format and a number for it, which the compiler works out."""
    calls = "".join(f'printf("{text}\\n", (long long)({number}));\n' for text, number in facts)
    with tempfile.TemporaryDirectory() as folder:
        source = f"{UMBRELLA}#include <stdio.h>\nint main(void) {{\n{calls}}}\n"
        subprocess.run(
            [compiler, f"-I{include}", "-xc", "-", "-o", f"{folder}/facts"], input=source, text=True, check=True
        )
        return subprocess.check_output([f"{folder}/facts"], text=True).splitlines()


def describe(compiler: str, include: Path) -> list[str]:
    stand_ins = "".join(f"typedef int {name};" for name in SYSTEM_TYPES)
    tree = pycparser.CParser().parse(stand_ins + preprocess(compiler, include))
    facts = [(f"enum {n.name}: %lld", n.name) for n in nodes_in(tree) if isinstance(n, c_ast.Enumerator)]
    lines = [f"header {path.name}" for path in (include / "phorus").glob("*.h")]
    for top in tree.ext[len(SYSTEM_TYPES) :]:
        defined = getattr(top.type, "type", None)
        if isinstance(top, c_ast.Decl) and top.name:
            lines.append(f"symbol {top.name}: {spelling(top.type)}")
        elif isinstance(defined, c_ast.Struct) and defined.decls:
            facts += struct_facts(top.name, defined)
        elif isinstance(top.type, c_ast.Struct) and top.type.decls:
            facts += struct_facts(f"struct {top.type.name}", top.type)
        elif isinstance(defined, c_ast.Enum):
            lines.append(f"type {top.name}: enum")
        elif isinstance(top, c_ast.Typedef):
            lines.append(f"type {top.name}: {spelling(top.type)}")
    for name, value in re.findall(r"^#define (PH_\w+) ([-\d(].*)", preprocess(compiler, include, "-dM"), re.MULTILINE):
        lines.append(f"macro {name}: {value}")
    return lines + evaluate(compiler, include, facts)
