"""Which cases a page or a brief is about, in words."""

from datetime import date

from clustering.cases import Cases, Filters


def subject(name: str, cases: Cases, sheets: tuple[str, ...], filters: Filters) -> str:
    """Name the file, its categories and its days. `cases` are those before the filters."""
    parts = [name]
    for names, plural in ((sheets, "sheets or layers"), (filters.categories, "categories")):
        if names:
            parts.append(f"{len(names)} {plural}" if len(names) > 2 else " and ".join(names))
    if days := cases.date_range:
        parts.append(period(filters.start or days[0], filters.end or days[1], cases.time_precision))
    if filters.once_per_place:
        parts.append("each place counted once")
    if cases.summary:
        parts.append(f"summary in {cases.summary.resolution}")
    return " · ".join(parts)


def period(first: date, last: date, precision: str | None) -> str:
    """Spell a range of days no more finely than the file knows them."""
    form = {"year": "{0:%Y}", "month": "{0:%b %Y}"}.get(precision or "", "{0.day} {0:%b %Y}")
    return " to ".join(dict.fromkeys([form.format(first), form.format(last)]))
