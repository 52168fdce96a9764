"""The tables of docs/performance.md. Each function gives rows, the header first, from the results that exist."""
import itertools
import statistics

from comparison import COSTS, PEERS, SETS, reads
from keys import WAYS

TITLES = {"firn": "firn", "arrow": "Arrow", "polars": "Polars", "duckdb": "DuckDB", "fread": "fread"}
KINDS = {"peers": "machine-written", "everyday": "everyday"}
JOBS = {"infer": "Infer from every row", "load": "Load into memory", "store": "Store durably on disk"}
# What a ratio says, and the cases whose times are its numerator and denominator.
RATIOS = [
    ("Splitting: scalar over SIMD", "stage/split/scalar", "stage/split/simd"),
    ("Inference: scalar over SIMD", "stage/check/scalar", "stage/check/simd"),
    ("Inference over splitting alone", "stage/check/simd", "stage/split/simd"),
    ("Loading over inference", "stage/convert/simd", "stage/check/simd"),
    ("Inference: `snowflake` lattice over `lossless`", "lattice/snowflake/infer", "lattice/lossless/infer"),
    ("A load that adds a column over one that fits", "evolution/widening/new_column", "evolution/widening/fits"),
    ("A load that widens a column over one that fits", "evolution/widening/wider_column", "evolution/widening/fits"),
    ("JSON: keys in changing order over a fixed order", "json_split/shuffled_keys_for_types",
     "json_split/lines_for_types"),
]
# What a ratio says, how the name of the case that measures it starts, and its counter there.
COUNTED_RATIOS = [
    ("Detecting the dialect, in percent of inferring 200 MB", "sniff_share_of_infer", "percent"),
    ("A store with 10,000 commits over one with 1,000", "store/10000_commits", "ratio"),
    ("A store with 10,000 files over one with 1,000", "store/10000_files", "ratio"),
    *((f"A million rows of {kind.upper()} to {place}: one load over a channel's 100 commits",
       f"channel/{kind}/{place}", "share") for kind in ("csv", "json") for place in ("memory", "disk")),
    ("Filter and sum: a shredded path over a plain column", "shredding/", "shredded_over_plain"),
    ("Filter and sum: an unshredded path over a shredded one", "shredding/", "unshredded_over_shredded"),
]


def under(results, prefix):
    return {key.removeprefix(f"{prefix}/"): result for key, result in results.items() if key.startswith(f"{prefix}/")}


def figure(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def speed_of(name, result, who):
    if not reads(who, name):
        return ""
    if who in result["speed"]:
        return figure(result["speed"][who])
    return "fails" if who in result["failed"] else "stopped"


def machine(results):
    yield "", ""
    yield from results.get("machine", {}).items()


def summary(results):
    yield "Job", "Inputs", "Times the fastest peer (geometric mean)", "Worst input", "Cost (geometric mean)"
    for (part, kind), (job, title) in itertools.product(KINDS.items(), JOBS.items()):
        if own := under(results, f"{part}/{job}"):
            worst = min(own, key=lambda name, own=own: own[name]["ratio"])
            mean = statistics.geometric_mean(result["ratio"] for result in own.values())
            yield (title, f"{len(own)} {kind}", f"{mean:.2f}", f"{own[worst]['ratio']:.2f} ({worst})",
                   mean_cost(job, own.values()))


def mean_cost(job, own):
    if job not in COSTS:
        return ""
    cost, rival = COSTS[job]
    shares = [result[cost]["firn"] / result[cost][rival] for result in own if result[cost].get(rival)]
    return f"{cost} {statistics.geometric_mean(shares):.2f} times {TITLES[rival]}'s" if shares and min(shares) else ""


def job_table(job):
    def rows(results):
        cost, rival = COSTS.get(job, (None, None))
        spenders, contenders = (rival, "firn") if cost else (), [*PEERS[job], "firn"]
        yield ("Input", "MB", *(f"{TITLES[who]} MB/s" for who in contenders), "Ratio", "Share of only reading",
               *(f"{TITLES[who]} {cost} MB" for who in spenders))
        measured = [(part, *each) for part in SETS for each in under(results, f"{part}/{job}").items()]
        for part, name, result in measured:
            reading = results.get(f"{part}/read/{name}")
            yield (name, figure(result["megabytes"]), *(speed_of(name, result, who) for who in contenders),
                   f"{result['ratio']:.2f}", f"{result['speed']['firn'] / reading['speed']:.0%}" if reading else "",
                   *(figure(result[cost][who]) if who in result[cost] else "" for who in spenders))
    return rows


def variants(results):
    contenders = [*PEERS["load"], "firn"]
    yield "Job", "Input", "MB", *(f"{TITLES[who]} MB/s" for who in contenders), "Ratio"
    for job in JOBS:
        for name, result in under(results, f"variants/{job}").items():
            yield (job, name, figure(result["megabytes"]), *(speed_of(name, result, who) for who in contenders),
                   f"{result['ratio']:.2f}")


def threads(results):
    yield "Job", "Input", "One thread, MB/s", "Two threads, MB/s", "Speed-up", "Serial share"
    for key, result in under(results, "scaling/threads").items():
        gain = result["two"] / result["one"]
        yield (*key.split("/"), figure(result["one"]), figure(result["two"]), f"{gain:.2f}",
               f"{min(1, max(0, 2 / gain - 1)):.0%}")


def scaling(results):
    yield "Measurement", "Result"
    if own := results.get("scaling/evolution"):
        yield (f"A load to disk that makes {own['changes']} schema changes, against one that makes none",
               f"{own['evolves']:.3f} s against {own['fits']:.3f} s: {own['evolves'] / own['fits']:.2f} times")
    if own := results.get("scaling/files"):
        yield (f"Loading {own['files']:,} files of 10 rows to disk, against a tenth as many",
               f"{own['many']:.3f} s against {own['few']:.3f} s: {own['many'] / own['few']:.1f} times")
    if own := results.get("scaling/watch"):
        first, *_, last = own["tenths"]
        yield (f"Watching {own['files']:,} such files arrive: CPU time for each, in the last tenth against the first",
               f"{last['milliseconds']:.3f} ms against {first['milliseconds']:.3f} ms")
        yield ("The watcher's memory after them, against after the first tenth",
               f"{last['memory']:.1f} MB against {first['memory']:.1f} MB")
    for job, own in under(results, "scaling/memory").items():
        doing = "inferring" if job == "infer" else "loading to disk"
        yield f"Peak memory of {doing}, {own['megabytes'] / 1000:.1f} GB of CSV", f"{own['memory']:.0f} MB"


def structs(results):
    yield "Measurement", "Result"
    if own := results.get("rows/speed"):
        yield "fast-cpp-csv-parser, one thread", f"{figure(own['peer'])} MB/s"
        for who, used in (("one", "one thread"), ("all", "all cores")):
            yield f"`read_rows`, {used}", f"{figure(own[who])} MB/s, {own[who] / own['peer']:.1f} times the peer"
    for own in under(results, "rows/pipe").values():
        yield f"Peak memory for {own['megabytes']:,.0f} MB through a pipe", f"{own['memory']:.0f} MB"


def build(results):
    speeds, base = under(results, "build/speed"), results.get("build/compile/fmt_only")
    yield "Program", "Compile time, s", "Times `fmt_only`", "Size, kB", *(f"{name}, MB/s" for name in speeds)
    for name, own in under(results, "build/compile").items():
        yield (f"`{name}`", f"{own['seconds']:.1f}", f"{own['seconds'] / base['seconds']:.1f}" if base else "",
               figure(own["kilobytes"]), *(figure(each[name]) if name in each else "" for each in speeds.values()))


def micro_cases(results):
    return {name: case for group in under(results, "micro").values() for name, case in group.items()}


def ratios(results):
    yield "Ratio of times", "Value"
    cases = micro_cases(results)
    for title, above, below in RATIOS:
        if above in cases and below in cases:
            yield title, f"{cases[above]['milliseconds'] / cases[below]['milliseconds']:.2f}"
    for title, start, counter in COUNTED_RATIOS:
        for name, case in cases.items():
            if name.startswith(start):
                yield title, figure(case["counters"][counter])


def micro(results):
    yield "Case", "ms", "MB/s", "Counters"
    for name, case in micro_cases(results).items():
        yield (f"`{name}`", figure(case["milliseconds"]), figure(case["speed"]) if case["speed"] else "",
               ", ".join(f"{counter} {figure(value)}" for counter, value in case["counters"].items()))


def formats(results):
    yield "Measurement", "Result"
    yield from (line.split(": ", 1) for line in results.get("scripts/formats", []))


def queries(results):
    yield "Query", "firn, ms", "DuckDB, ms", "firn's time over DuckDB's"
    ours = {name.split("/")[1]: case["milliseconds"] for name, case in results.get("micro/query", {}).items()}
    for name, theirs, *_ in map(str.split, results.get("scripts/frame", [])):
        if name in ours:
            yield f"`{name}`", figure(ours[name]), theirs, f"{ours[name] / float(theirs):.2f}"


def study(results):
    trials = results.get("study/sampling", {}).get("trials", [])
    surprises, samples = list(dict.fromkeys(trial["surprise"] for trial in trials)), {}
    yield "Strategy", "Records", *(f"Right, {surprise}" for surprise in surprises), "ms"
    for trial in trials:
        samples.setdefault((trial["strategy"], int(trial["records"])), []).append(trial)
    for (strategy, records), own in sorted(samples.items()):
        yield (f"`{strategy}`", f"{records:,}", *(f"{float(trial['share_right']):.0%}" for trial in own),
               figure(statistics.mean(float(trial["milliseconds"]) for trial in own)))


def spark(results):
    yield "200 files of", "MB", "Spark's inference, s", "The job's, s", "Faster by"
    for name, own in results.get("spark/infer", {}).items():
        yield (f"`{name}`", figure(own["megabytes"]), figure(own["spark"]), figure(own["firn"]),
               f"{own['spark'] / own['firn']:.1f}")


def keys(results):
    yield "Key", "firn, ms", "firn, MB", "DuckDB's quickest way", "DuckDB, ms", "DuckDB, MB"
    for name, own in under(results, "keys").items():
        way = min(WAYS, key=lambda each, own=own: own[each]["seconds"])
        yield (name, figure(1000 * own["firn"]["seconds"]), figure(own["firn"]["memory"]), way,
               figure(1000 * own[way]["seconds"]), figure(own[way]["memory"]))


TABLES = {table.__name__: table for table in (machine, summary, variants, threads, scaling, build, ratios, micro,
                                              formats, queries, study, spark, structs, keys)}
TABLES |= {job: job_table(job) for job in JOBS}
