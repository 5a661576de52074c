"""Rerun each paper's comparison."""

from benchmarks.papers import blocks, cuckoo, ef_means, fruit_fly

for paper in (ef_means, cuckoo, fruit_fly, blocks):
    print(f"\n## {paper.__doc__.splitlines()[0]}\n", flush=True)
    paper.main()
