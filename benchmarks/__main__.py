"""Run the named benchmarks, or all of them, and print one table."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
NAMES = sorted(path.stem for path in HERE.glob("[a-z]*.py") if "def main(" in path.read_text())

if unknown := set(sys.argv[1:]).difference(NAMES):
    sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from {', '.join(NAMES)}.")
print("| work | caseheat | peer | ratio | target |\n|---|---|---|---|---|", flush=True)
for name in sys.argv[1:] or NAMES:
    # A process each, so that no peer's threads or memory weigh on the next benchmark.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
