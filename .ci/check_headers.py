"""check_headers.py JOBS CLANG [FLAG...]: compiles each of firn's headers alone.

Parsing the same standard headers for each would take minutes. So each header is precompiled on top of the largest
header that it includes itself, which has passed already. It thus sees nothing that its own includes do not give it.
"""

import graphlib
import subprocess
import sys
import tempfile
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from pathlib import Path

from include_graph import HEADERS, cycle_in, include_graph


def choose_bases(graph):
    """Maps each header to the one of its includes that brings in most headers, or to None."""
    reached = {}
    for header in graphlib.TopologicalSorter(graph).static_order():
        reached[header] = {header}.union(*(reached[included] for included in graph[header]))
    return {header: max(sorted(graph[header]), key=lambda h: len(reached[h]), default=None) for header in graph}


def compile_alone(compiler, folder, header, base):
    """Returns the compiler's errors, or None if `header` compiles."""
    source = folder / header
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(f"#include <firn/{header}>\n")
    command = [*compiler, f"-I{HEADERS.parent}", "-xc++-header", source]
    if base and (precompiled := folder / f"{base}.pch").exists():
        command += ["-include-pch", precompiled]
    result = subprocess.run(
        [*command, "-fpch-instantiate-templates", "-o", f"{source}.pch"], capture_output=True, text=True
    )
    return None if result.returncode == 0 else result.stderr


def failures(bases, compiler, jobs):
    order = graphlib.TopologicalSorter({header: [base] if base else [] for header, base in bases.items()})
    order.prepare()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(jobs) as pool:
        running = {}
        while order.is_active():
            for header in order.get_ready():
                running[pool.submit(compile_alone, compiler, Path(folder), header, bases[header])] = header
            for job in wait(running, return_when=FIRST_COMPLETED).done:
                header = running.pop(job)
                order.done(header)
                if (errors := job.result()) is not None:
                    yield f"firn/{header} does not compile alone:\n{errors}"


if __name__ == "__main__":
    graph = include_graph(conditional=False)
    if cycle := cycle_in(graph):
        sys.exit(f"headers include each other: {cycle}")
    faults = list(failures(choose_bases(graph), sys.argv[2:], int(sys.argv[1])))
    print(*faults, f"{len(graph)} headers, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults))
