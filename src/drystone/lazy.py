"""Public names that are imported on first use, so that importing a package costs nothing."""

import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Any


def offer(package: str, modules: Mapping[str, str]) -> None:
    """Give a package the names that each of its modules lists, parted by spaces."""
    homes = {name: module for module, names in modules.items() for name in names.split()}
    own = vars(sys.modules[package])

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module '{package}' has no attribute '{name}'")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    own.update(__all__=sorted(homes), __getattr__=find, __dir__=lambda: sorted({*homes, *own}))
