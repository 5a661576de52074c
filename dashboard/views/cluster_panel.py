"""The figures, the ranked table and the downloads of the Clusters view."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from clustering.analysis import Analysis
from clustering.clusters.certainty import Borders
from clustering.clusters.quality import Quality
from clustering.clusters.summary import Clusters
from clustering.outputs.geojson import centres_geojson, outlines_geojson
from clustering.outputs.tables import cases_csv
from dashboard.maps.layers import MAX_MARKED, colour
from dashboard.widgets.ranking import Row, ranking
from dashboard.widgets.text import Figure, counted, figures

TOP = 10
MAX_ROWS = 100


def finding(clusters: Clusters) -> str:
    """The view's title."""
    if not len(clusters):
        return "No clusters with these settings"
    if len(clusters) == 1:
        return f"One cluster holds {_percent(clusters.share[0])} of the cases"
    largest = f"The {TOP} largest of " if len(clusters) > TOP else ""
    share = _percent(clusters.share[:TOP].sum())
    return f"{largest}{len(clusters):,} clusters hold {share} of the cases"


def one_place(analysis: Analysis) -> str:
    """A sentence if no method could split these cases, or nothing."""
    if analysis.cases.count() == 1:
        return "There is only one case, so there is nothing to group."
    if len(analysis.cases) and len(analysis.index.points) == 1:
        return "All cases lie on one point, so there is nothing to tell apart."
    return ""


def remark(clusters: Clusters) -> str:
    """A sentence on a result that might puzzle, or nothing."""
    if not len(clusters):
        return "No place has enough cases close together. Loosen the method's settings."
    if len(clusters) > MAX_MARKED:
        return f"The map shows the {MAX_MARKED:,} largest clusters. The downloads have them all."
    if clusters.empty:
        return f"Left out: {counted(clusters.empty, 'centre')} that no case is nearest to."
    return ""


def draw_totals(analysis: Analysis, clusters: Clusters) -> None:
    """Cases, clusters, the top clusters' share and the time taken."""
    audit = analysis.all_cases.audit
    reasons = [f"{reason}: {count:,}" for reason, count in audit.excluded.items() if count]
    notes = [f"{audit.rows_read - audit.rows_used:,} left out"]
    if filtered := audit.rows_used - analysis.cases.count():
        notes.append(f"{filtered:,} filtered out")
    top = min(TOP, len(clusters)) or TOP
    figures(
        [
            Figure(
                "Cases used",
                f"{analysis.cases.count():,}",
                ", ".join(notes),
                "\n".join([f"{counted(audit.rows_read, 'row')} read", *reasons]),
            ),
            Figure(
                "Clusters",
                f"{len(clusters):,}",
                f"{counted(clusters.noise, 'case')} in none"
                if clusters.noise
                else "all cases in one of them",
            ),
            Figure(f"Top {top} share", _percent(clusters.share[:top].sum()), "of the cases used"),
            Figure("Time taken", _duration(clusters.seconds), "to find the clusters"),
        ]
    )


def draw_certainty(clusters: Clusters) -> None:
    """How sure a rough or a fuzzy method is."""
    if not (certainty := clusters.certainty):
        return
    unsure, total = certainty.unsure, int(clusters.cases.sum())
    if isinstance(certainty, Borders):
        items = [
            Figure("In a sure core", f"{total - unsure:,}", f"{_percent(certainty.mean)} of cases"),
            Figure("Borderline", f"{unsure:,}", "between clusters"),
        ]
    else:
        items = [
            Figure("Mean certainty", _percent(certainty.mean), "of a case's cluster"),
            Figure("Unsure cases", f"{unsure:,}", "under 50% certain"),
        ]
    figures(items, "small")


def draw_ranking(clusters: Clusters, chosen: int | None, on_choose: Callable[[int], None]) -> None:
    """The largest clusters, and the chosen one if it lies further down."""
    ranks = list(range(1, min(len(clusters), MAX_ROWS) + 1))
    if chosen and chosen > MAX_ROWS:
        ranks.append(chosen)
    most = clusters.cases.max(initial=1)
    rows = [
        Row(
            rank,
            colour(clusters.anchors[rank - 1]),
            round(float(clusters.cases[rank - 1] / most), 3),
            [f"{clusters.cases[rank - 1]:,.0f}", f"{clusters.share[rank - 1]:.1%}"],
        )
        for rank in ranks
    ]
    first = f"Largest {MAX_ROWS} clusters" if len(clusters) > MAX_ROWS else "Clusters by cases"
    ranking([first, "Cases", "Share"], rows, chosen=chosen, on_choose=on_choose, key="ranking")


def draw_quality(quality: Quality | None) -> None:
    """How well the clusters are separated. None stands for "when the slider rests"."""

    def shown(name: str, pattern: str) -> str:
        if quality is None:
            return "…"
        value = getattr(quality, name)
        return "–" if value is None else pattern.format(value)

    sample = (
        f"on {counted(quality.silhouette_sample, 'case')}"
        if quality and quality.silhouette_sample
        else ""
    )
    figures(
        [
            Figure(
                "Silhouette",
                shown("silhouette", "{:.2f}"),
                sample,
                "From −1 to 1. Higher means that cases lie nearer their own cluster than the next.",
            ),
            Figure(
                "Davies-Bouldin",
                shown("davies_bouldin", "{:.2f}"),
                "lower is better",
                "Each cluster's spread, against the distance to the cluster most like it.",
            ),
            Figure("Within clusters", shown("within_metres", "{:,.0f} m"), "mean, case to centre"),
            Figure(
                "Between clusters", shown("between_metres", "{:,.0f} m"), "mean, centre to centre"
            ),
        ],
        "small",
    )


def draw_downloads(analysis: Analysis | None) -> None:
    """Each file is made only when its button is pressed."""
    with st.popover("Download", icon=":material/download:", type="primary", disabled=not analysis):
        if not analysis:
            return
        for label, make, name, kind in (
            ("Centres (GeoJSON)", centres_geojson, "centres.geojson", "application/geo+json"),
            ("Outlines (GeoJSON)", outlines_geojson, "outlines.geojson", "application/geo+json"),
            ("Cases with their cluster (CSV)", cases_csv, "clustered-cases.csv", "text/csv"),
        ):
            if make is cases_csv and analysis.cases.summary:
                label, name = "Summary's rows with their cluster (CSV)", "clustered-summary.csv"
            st.download_button(
                label, partial(make, analysis), name, kind, on_click="ignore", width="stretch"
            )


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.1 <= share < 0.995 or share >= 0.9995 else f"{share:.1%}"


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{max(1, 1000 * seconds):.0f} ms"
