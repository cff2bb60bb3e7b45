"""The Gini impurity of one node (§3.11), on the same nodes as `entropy`."""

from dataclasses import replace

from exercises.kind import template_beside
from exercises.kinds import entropy
from exercises.steps import NAMES, impurity_part

KIND = replace(
    entropy.KIND,
    name="gini",
    version=1,
    section="3.11",
    title=NAMES["gini"],
    solve=lambda data: [impurity_part("gini", data.counts, "gini")],
    template=template_beside(__file__),
)
