"""The charts of docs/performance.md. Each function gives a figure, or None if it has no results to draw."""
from matplotlib.figure import Figure

from tables import JOBS, TITLES, under

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00"]


def panels(count, height):
    figure = Figure(figsize=(10, height), layout="constrained")
    axes = figure.subplots(1, count, sharey=True, squeeze=False)[0]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def speeds(results, *parts):
    found = {job: {name: each for part in parts for name, each in under(results, f"{part}/{job}").items()}
             for job in JOBS}
    jobs = {job: own for job, own in found.items() if own}
    if not jobs:
        return None
    names = list(dict.fromkeys(name for own in jobs.values() for name in own))
    figure, axes = panels(len(jobs), 1.2 + 0.72 * len(names))
    legend = {}
    for panel, (job, own) in zip(axes, jobs.items(), strict=True):
        for place, (who, title) in enumerate(TITLES.items()):
            if bars := {names.index(name) + 0.17 * (place - 2): result["speed"][who]
                        for name, result in own.items() if who in result["speed"]}:
                legend[title] = panel.barh(list(bars), list(bars.values()), 0.17, color=COLOURS[place])
                panel.bar_label(legend[title], fmt="%.0f", fontsize=7, padding=2)
        panel.set(title=JOBS[job], xlabel="MB/s")
        panel.margins(x=0.12)
    axes[0].set_yticks(range(len(names)), names)
    axes[0].invert_yaxis()
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=len(legend), frameon=False)
    return figure


def study(results):
    curves = {}
    for trial in results.get("study/sampling", {}).get("trials", []):
        point = float(trial["milliseconds"]), 100 * float(trial["share_right"])
        curves.setdefault(trial["surprise"], {}).setdefault(trial["strategy"], []).append(point)
    if not curves:
        return None
    figure, axes = panels(len(curves), 3.6)
    for panel, (surprise, strategies) in zip(axes, curves.items(), strict=True):
        panel.set_prop_cycle(color=COLOURS, marker=list("*os^D"))
        for strategy, points in strategies.items():
            panel.plot(*zip(*points, strict=True), label=strategy, markersize=11 if len(points) == 1 else 4)
        panel.set(title=f"{surprise.capitalize()} surprises", xlabel="Milliseconds a file", xscale="log")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.tick_params(which="minor", labelbottom=False)
    axes[0].set(ylabel="Columns typed as by a full scan, %", ylim=(-4, 104))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return figure


# By name: the text for readers who cannot see it, and what draws it.
CHARTS = {
    "peers": ("Speed of firn and its peers on each input", lambda results: speeds(results, "peers", "everyday")),
    "variants": ("The same on other kinds of data", lambda results: speeds(results, "variants")),
    "study": ("Share of columns typed right against time, for each sampling strategy", study),
}
