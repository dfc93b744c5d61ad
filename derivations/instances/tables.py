"""The kind of table through which the modules of `fragments` add to the evaluator."""

from collections.abc import Callable
from typing import Any, TypeVar

Entry = TypeVar("Entry", bound=Callable[..., Any])


class OperatorTable(dict[str, Entry]):
    """Functions by operator. The table itself is the decorator that enters one."""

    def __call__(self, *ops: str) -> Callable[[Entry], Entry]:
        def enter(entry: Entry) -> Entry:
            self.update(dict.fromkeys(ops, entry))
            return entry

        return enter
