"""Checks that includes only go down the layers, that only os/ calls the system, and that examples use public names."""

import re
import sys
from collections import defaultdict

from include_graph import HEADERS, ROOT, cycle_in, include_graph

FRONT = "the headers in include/firn itself"

# From the top down. The parts of one layer may include each other, as long as that makes no cycle.
LAYERS = [
    ["sql"],
    [FRONT, "frame"],
    ["iceberg", "laws"],
    ["load"],
    ["infer", "store", "write", "expr"],
    ["stream"],
    ["structs"],
    ["convert"],
    ["plan"],
    ["scan"],
    ["read", "evolution"],
    ["lattice", "sampling", "matching"],
    ["column", "io"],
    ["text"],
    ["simd"],
    ["os"],
    ["core"],
    ["version.hpp"],
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


def part_of(header):
    if header.parts in (("frame.hpp",), ("sql.hpp",)):  # Each is the front of its folder.
        return header.stem
    return header.parts[0] if len(header.parts) > 1 or header.name in DEPTH else FRONT


def layer_faults(graph):
    beside = defaultdict(set)
    for header, includes in graph.items():
        part = part_of(header)
        if part not in DEPTH:
            yield f"{header}: the folder {part} has no layer in .ci/check_layers.py"
            continue
        for included in sorted(includes):
            other = part_of(included)
            if DEPTH.get(other, len(LAYERS)) < DEPTH[part]:
                yield f"{header} includes {included}, which is in a layer above it"
            elif DEPTH.get(other) == DEPTH[part] and other != part:
                beside[part].add(other)
    if cycle := cycle_in(beside):
        yield f"folders include each other: {cycle}"
    if cycle := cycle_in(graph):
        yield f"headers include each other: {cycle}"


def system_faults(graph):
    system = re.compile(r"^#include <(sys/\w+|unistd|fcntl|dirent|glob|fnmatch|ftw|poll|signal)\.h>", re.MULTILINE)
    for header in graph:
        if part_of(header) != "os" and (found := system.search((HEADERS / header).read_text(encoding="utf-8"))):
            yield f"{header} includes <{found[1]}.h>, but system calls belong in os/"


def example_faults():
    for path in sorted((ROOT / "examples").rglob("*.[ch]pp")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if re.search(r"\bdetail::|firn::detail\b", line.split("//")[0]):
                yield f"{path.relative_to(ROOT)}:{number}: an example uses firn::detail"


if __name__ == "__main__":
    graph = include_graph()
    faults = [*layer_faults(graph), *system_faults(graph), *example_faults()]
    print(*faults, f"{len(graph)} headers, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults))
