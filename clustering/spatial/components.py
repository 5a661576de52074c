"""Groups the points that are chained together by steps of at most a given reach."""

import numpy as np

from clustering.spatial.kernels import Floats, Ints, kernel, run_each
from clustering.spatial.tree import MAX_DEPTH, Tree, branches


def squared_diagonals(tree: Tree) -> Floats:
    """Return, for each node, a bound on the squared distance between two of its points."""
    squares = ((tree.high[:, axis] - tree.low[:, axis]) ** 2 for axis in tree.axes)
    return sum(squares, np.zeros(len(tree.mass)))


def connected_groups(tree: Tree, reach: float) -> Ints:
    """Return each point's group, numbered in order of first appearance. Memory is linear."""
    parents = np.arange(len(tree.points), dtype=np.int32)
    diagonals = squared_diagonals(tree)
    whole = np.zeros(len(diagonals), np.bool_)
    done = np.zeros(len(diagonals), np.bool_)

    def join_below(root: int) -> None:
        _join_below(tree, root, float(reach) ** 2, diagonals, parents, whole, done)

    # A branch touches only its own points, so branches can be joined at the same time.
    run_each(join_below, branches(tree, 32768))
    join_below(0)
    return number_groups(parents)


@kernel
def find_root(parents: Ints, member: int) -> int:
    """Return the first member of `member`'s group, in a union-find forest."""
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@kernel
def number_groups(parents: Ints) -> Ints:
    """Number the groups of a forest in which no member comes before its parent."""
    groups = np.empty(len(parents), np.int32)
    count = 0
    for member in range(len(parents)):
        if parents[member] == member:
            groups[member] = count
            count += 1
        else:
            groups[member] = groups[parents[member]]
    return groups


@kernel
def _join_below(
    tree: Tree,
    root: int,
    limit: float,
    diagonals: Floats,
    parents: Ints,
    whole: np.ndarray,
    done: np.ndarray,
) -> None:
    """Join bottom-up. A node is `whole` once all its points are known to be in one group."""
    start, stop, right = tree.start, tree.stop, tree.right
    pairs = np.empty((2 * MAX_DEPTH, 2), np.uint32)
    last = root
    while right[last]:
        last = right[last]
    for node in range(last, root - 1, -1):
        if done[node]:
            continue
        done[node] = True
        first, other = start[node], start[right[node]]
        if diagonals[node] <= limit:
            whole[node] = True
            if right[node]:
                parents[other] = first
            else:
                for point in range(first, stop[node]):
                    parents[point] = first
        elif right[node]:
            pairs[0, 0], pairs[0, 1] = node + 1, right[node]
            _join_pair(tree, pairs, limit, diagonals, parents, whole)
            if whole[node + 1] and whole[right[node]]:
                whole[node] = find_root(parents, first) == find_root(parents, other)
        else:
            pairs[0, 0], pairs[0, 1] = node, node
            _join_pair(tree, pairs, limit, diagonals, parents, whole)
            whole[node] = True
            for point in range(first, stop[node]):
                whole[node] &= find_root(parents, point) == first


@kernel
def _join_pair(
    tree: Tree, pairs: Ints, limit: float, diagonals: Floats, parents: Ints, whole: np.ndarray
) -> None:
    """Make every link between the two nodes in `pairs[0]`. The other rows are a stack."""
    axes, points, _, _, _, start, stop, right, low, high, _, _, _ = tree
    waiting = 1
    while waiting:
        waiting -= 1
        a, b = pairs[waiting, 0], pairs[waiting, 1]
        gap = 0.0
        for axis in range(len(axes)):
            gap += max(max(low[a, axis] - high[b, axis], low[b, axis] - high[a, axis]), 0.0) ** 2
        if gap > limit:
            continue
        one_link = whole[a] and whole[b]
        if one_link and find_root(parents, start[a]) == find_root(parents, start[b]):
            continue
        if right[b] and (not right[a] or diagonals[b] > diagonals[a]):
            a, b = b, a
        if right[a]:
            pairs[waiting, 0], pairs[waiting, 1] = right[a], b
            pairs[waiting + 1, 0], pairs[waiting + 1, 1] = a + 1, b
            waiting += 2
            continue
        linked = False
        for point in range(start[a], stop[a]):
            for other in range(point + 1 if a == b else start[b], stop[b]):
                square = 0.0
                for axis in range(len(axes)):
                    square += (points[point, axis] - points[other, axis]) ** 2
                if square <= limit:
                    one, two = find_root(parents, point), find_root(parents, other)
                    parents[max(one, two)] = min(one, two)
                    linked = True
                    if whole[b]:
                        break
            if linked and one_link:
                break
