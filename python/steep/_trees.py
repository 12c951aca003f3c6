"""Takes the arrays out of nested tuples, lists, dicts and dataclasses, and puts others in their places."""

import copy
import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any


def _branches(tree: Any) -> dict[Any, Any] | None:
    """None for a leaf."""
    if isinstance(tree, tuple | list):
        return dict(enumerate(tree))
    if isinstance(tree, dict):
        return tree
    if dataclasses.is_dataclass(tree):
        return {field.name: getattr(tree, field.name) for field in dataclasses.fields(tree)}
    return None


def leaves(tree: Any) -> list[Any]:
    return leaves_like(tree, tree)


def leaves_like(model: Any, tree: Any) -> list[Any]:
    """The leaves of a tree in the order of a model, which has the same branches."""
    expected, found = _branches(model), _branches(tree)
    if expected is None and found is None:
        return [tree]
    if expected is None or found is None or expected.keys() != found.keys():
        raise TypeError(f"a body must give its state in the same form: {_outline(model)}, and not {_outline(tree)}")
    return [leaf for key, branch in expected.items() for leaf in leaves_like(branch, found[key])]


def _outline(tree: Any) -> str:
    branches = _branches(tree)
    if branches is None:
        return "None" if tree is None else "an array"
    return f"a {type(tree).__name__} of {len(branches) if isinstance(tree, tuple | list) else list(branches)}"


def rebuilt(model: Any, new_leaves: Iterable[Any]) -> Any:
    """A tree like the model, with these leaves."""
    return _rebuilt(model, iter(new_leaves))


def _rebuilt(model: Any, new_leaves: Iterator[Any]) -> Any:
    old = _branches(model)
    if old is None:
        return next(new_leaves)
    new = {key: _rebuilt(branch, new_leaves) for key, branch in old.items()}
    if isinstance(model, tuple | list):
        return getattr(model, "_make", type(model))(new.values())
    if isinstance(model, dict):
        return new
    # Its own constructor may check or derive fields, and it may be frozen.
    tree = copy.copy(model)
    for name, branch in new.items():
        object.__setattr__(tree, name, branch)
    return tree
