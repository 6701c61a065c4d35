"""`cached_property` as Python 3.12 has it.

Before that, all the instances of a class share one lock for each property, and two threads can wait on each other.
"""

import sys
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property"]

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property:
        def __init__(self, find: Any) -> None:
            self._find, self.__doc__ = find, find.__doc__

        def __get__(self, instance: object, owner: object = None) -> Any:
            return self if instance is None else vars(instance).setdefault(self._find.__name__, self._find(instance))
