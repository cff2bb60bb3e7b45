"""Cost-complexity pruning (§3.17): a subtree stays only if it is worth the leaves that it adds.

    cost of a tree = Σ over its leaves of (the leaf's share of all rows × its impurity + α)

Working up from the leaves finds the cheapest subtree, the same that weakest-link pruning finds.
"""

from reference.splitter import ROUNDING
from reference.tree import Leaf, Node, NodeSummary, branches, join, walk


def leaf_cost(impurity: float, size: int, total: int, alpha: float) -> float:
    """What a node with `size` of the `total` rows costs as a leaf."""
    return size / total * impurity + alpha


def prune(tree: Node, alpha: float) -> Node:
    """The smallest of a grown tree's cheapest subtrees. As in scikit-learn, α = 0 cuts nothing."""
    if not alpha:
        return tree
    total = len(_sample(tree).rows)
    # In reverse order each node comes just after its subtrees, so they are on top of this stack.
    done: list[tuple[Node, float]] = []
    for node in reversed([node for _, node in walk(tree)]):
        sample = _sample(node)
        alone = leaf_cost(sample.impurity, len(sample.rows), total, alpha)
        below = {condition: done.pop() for condition, _ in branches(node)}
        together = sum(cost for _, cost in below.values())
        if not below:
            done.append((node, alone))
        elif node.label is not None and alone <= together * (1 + ROUNDING):
            done.append((Leaf(node.label, sample, "ccp_alpha"), alone))
        else:
            children = {condition: child for condition, (child, _) in below.items()}
            done.append((join(children, node.label, sample), together))
    return done[0][0]


def _sample(node: Node) -> NodeSummary:
    if node.sample is None:
        raise ValueError("Only a grown tree can be pruned: this one does not know its rows.")
    return node.sample
