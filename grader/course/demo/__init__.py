"""The synthetic class of `treegrade demo`."""
