"""Tell the user's own modules from installed ones, which are known by name and version alone."""

import functools
import os
import site
import sys
import sysconfig
from collections.abc import Mapping
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

PRODUCT = __name__.partition(".")[0]


def is_local_file(path: str) -> bool:
    real = os.path.realpath(path)
    among_packages = {"site-packages", "dist-packages"}.intersection(real.split(os.sep))
    return not real.startswith(_libraries()) and not among_packages


def is_local_spec(spec: ModuleSpec) -> bool:
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return spec.name.partition(".")[0] != PRODUCT and any(is_local_file(str(place)) for place in places)


def is_local_module(module: ModuleType | None) -> bool:
    """Code with no module, or with a module made on the spot, is the user's too."""
    if module is None or module.__name__ == "__main__":
        return True
    top = module.__name__.partition(".")[0]
    if top == PRODUCT:
        return False
    if file := vars(module).get("__file__"):
        return is_local_file(file)
    if spec := vars(module).get("__spec__"):
        return is_local_spec(spec)
    return top == module.__name__ or is_local_module(sys.modules.get(top))


def find_spec(name: str, path: list[str]) -> ModuleSpec | None:
    """Where `import name` would lead with this `path`, whatever has been imported already."""
    for finder in sys.meta_path:
        if spec := finder.find_spec(name, path if finder is PathFinder else None):
            return spec
    return None


def version(package: str) -> str:
    if package in sys.stdlib_module_names:
        return "Python {}.{}".format(*sys.version_info)
    if package == PRODUCT:
        return ""
    from importlib import metadata

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return " ".join(sorted(map(metadata.version, _distributions().get(package, []))))


@functools.cache
def _libraries() -> tuple[str, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    return tuple(os.path.realpath(folder) + os.sep for folder in [*folders, site.getusersitepackages()])


@functools.cache
def _distributions() -> Mapping[str, list[str]]:
    from importlib import metadata

    return metadata.packages_distributions()
