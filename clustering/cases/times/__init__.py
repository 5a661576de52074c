"""When cases happened: which columns say so, and what they say as local clock time."""

from clustering.cases.times.column import TimeColumn, Times, read_times
from clustering.cases.times.proposals import add_clock, propose_closed, propose_time

__all__ = ["TimeColumn", "Times", "add_clock", "propose_closed", "propose_time", "read_times"]
