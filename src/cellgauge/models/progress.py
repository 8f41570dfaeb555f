"""The hook by which a caller watches training, with no argument passed down to the loop."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar

# It is given the numbers of the steps, and gives them back one by one, as tqdm does.
watcher: ContextVar[Callable[[range], Iterable[int]]] = ContextVar("watcher", default=iter)
