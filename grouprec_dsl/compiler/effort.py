"""How much work an expression stands for, which can be far more than its length suggests."""

from grouprec_dsl.syntax import nodes

PIECES_PER_SPLIT = 20


def parts_of(node: nodes.Node, column: int = 1) -> int:
    """Counts each node once for each time that it is evaluated. A member's column counts as `column` parts."""
    if isinstance(node, nodes.Column):
        return column
    value, times = _repeated(node)
    parts = 1 + sum(parts_of(child, column) * (times if child is value else 1) for child in node.children())
    # One member's value in a list makes each member a copy of the whole list.
    return parts + column * len(node.elements) if isinstance(node, nodes.ListOf) and node.columns() else parts


def _repeated(node: nodes.Node) -> tuple[nodes.Node | None, int]:
    """The value that a range tests against both ends, a list against each element, or `split` cuts up."""
    match node:
        case nodes.Between(value) | nodes.Chain(middle=value):
            return value, 2
        case nodes.Compare(value, _, nodes.ListOf(options)) | nodes.Compare(nodes.ListOf(options), _, value):
            return value, max(1, len(options))
        case nodes.In(value, nodes.ListOf(options)) if not isinstance(value, nodes.Column):
            return value, max(1, len(options))
        case nodes.Split(value):
            return value, PIECES_PER_SPLIT
    return None, 1


def nested_ranges(node: nodes.Node) -> int:
    """How many ranges lie one inside another. Each doubles the work."""
    return isinstance(node, nodes.Between | nodes.Chain) + max(map(nested_ranges, node.children()), default=0)
