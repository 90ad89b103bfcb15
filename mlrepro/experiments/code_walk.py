"""A hash of an object together with all the code that it can reach.

The walk follows live classes and functions, and not their files. So it sees a class from a notebook
cell, and is not fooled by a file that was edited after its import. Comments and docstrings do not
count. It stops at installed libraries, which count as a whole.
"""

import copyreg
import dis
import hashlib
import sys
import sysconfig
from functools import cache, cached_property, reduce
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

#: The libraries that take part in every fit: the name of each distribution, and of its package.
CORE = {
    "numpy": "numpy",
    "scipy": "scipy",
    "scikit-learn": "sklearn",
    "scikit-multilearn": "skmultilearn",
}
PLAIN = (type(None), bool, int, float, complex, str, type(...))


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in CORE}


class CodeWalk:
    """Walks `root` when it is made, and raises if it meets something that it cannot describe.

    `package_code` lists the classes and functions of mlrepro that it met, and `user_modules` the
    other modules that are not installed libraries.
    """

    def __init__(self, root: Any) -> None:
        self.package_code: list[Any] = []
        self.user_modules: set[str] = set()
        self._hash = hashlib.sha256(repr((sys.version_info[:2], library_versions())).encode())
        self._seen: dict[int, tuple[int, Any]] = {}  # holds each thing, so that no id is reused
        self._visit(root)
        self.digest = self._hash.hexdigest()

    def _write(self, *words: Any) -> None:
        self._hash.update(ascii(words).encode())

    def _visit(self, thing: Any) -> None:
        kind = type(thing)
        if kind in PLAIN:
            self._write(thing)
        elif kind is bytes:
            self._write(hashlib.sha256(thing).digest())
        elif kind in (tuple, list, set, frozenset):
            self._write(kind.__name__, len(thing))
            for item in thing if kind in (tuple, list) else sorted(thing, key=repr):
                self._visit(item)
        elif kind in (dict, MappingProxyType):
            self._visit(list(thing.items()))
        elif isinstance(thing, type | FunctionType | ModuleType):
            self._visit_definition(thing)
        elif isinstance(thing, property):
            self._visit((thing.fget, thing.fset))
        elif isinstance(thing, cached_property):
            self._visit(thing.func)
        elif isinstance(thing, staticmethod | classmethod):
            self._visit(thing.__func__)
        else:
            self._visit_as_pickled(thing)

    def _visit_as_pickled(self, thing: Any) -> None:
        special = copyreg.dispatch_table.get(type(thing))
        recipe: Any = special(thing) if special else thing.__reduce_ex__(4)
        if not isinstance(recipe, str):
            self._visit((*recipe[:3], *(list(items or ()) for items in recipe[3:5])))
        elif hasattr(thing, "__wrapped__"):  # such as a cached function
            self._visit(thing.__wrapped__)
        elif library := _library_stamp(
            getattr(thing, "__module__", None) or type(thing).__module__
        ):
            self._write(library, getattr(thing, "__module__", None), recipe)
        else:
            raise ValueError(f"{recipe} is compiled code")

    def _visit_definition(self, thing: Any) -> None:
        if id(thing) in self._seen:
            self._write("again", self._seen[id(thing)][0])
            return
        self._seen[id(thing)] = len(self._seen), thing
        is_module = isinstance(thing, ModuleType)
        home = thing.__name__ if is_module else str(thing.__module__)
        library, importable = _library_stamp(home), is_module or _is_importable(thing)
        if library and importable:
            self._write(library, home, getattr(thing, "__qualname__", ""))
            return
        if _is_package(home):
            self.package_code += [thing] if importable and not is_module else []
        elif not library:
            self.user_modules.add(home)
            if str(getattr(sys.modules.get(home), "__file__", "")).endswith((".so", ".pyd")):
                raise ValueError(f"{home} is compiled code")

        if isinstance(thing, FunctionType):
            self._visit_function(thing)
        elif is_module:  # any of its names may be looked up
            self._visit({name: value for name, value in vars(thing).items() if name[:2] != "__"})
        else:
            members = sorted(item for item in vars(thing).items() if _is_behaviour(*item))
            self._visit((thing.__name__, thing.__bases__, members))

    def _visit_function(self, function: Any) -> None:
        steps = _instructions(function.__code__)
        self._write(_code_digest(function.__code__))
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        self._visit((function.__defaults__, function.__kwdefaults__, closure))
        scope = function.__globals__
        if _library_stamp(scope.get("__name__", "")) and "__spec__" in scope:
            return  # a library's wrapper: what it wraps is in its closure
        attributes = [value for action, value in steps if action in ("LOAD_ATTR", "LOAD_METHOD")]
        attributes += [value for action, value in steps if action == "IMPORT_FROM"]
        for position, (action, name) in enumerate(steps):
            if action in ("LOAD_GLOBAL", "LOAD_NAME") and name in scope and name[:2] != "__":
                self._visit_used(scope[name], attributes)
            elif action == "IMPORT_NAME":
                (_, level), (_, names) = steps[position - 2 : position]
                if not level and (library := _library_stamp(name)):
                    self._write(library)
                elif level or find_spec(name.partition(".")[0]):
                    self._visit_used(__import__(name, scope, None, names, level), attributes)

    def _visit_used(self, thing: Any, attributes: list[str]) -> None:
        """Of one of mlrepro's modules, only the names that the function mentions count."""
        if isinstance(thing, ModuleType) and _is_package(thing.__name__):
            for name in filter(vars(thing).__contains__, attributes):
                self._visit_used(vars(thing)[name], attributes)
        else:
            self._visit(thing)


def _is_package(module: str) -> bool:
    return module.partition(".")[0] == "mlrepro"


def _is_importable(thing: Any) -> bool:
    path, module = thing.__qualname__.split("."), sys.modules.get(thing.__module__)
    return reduce(lambda owner, name: getattr(owner, name, None), path, module) is thing


def _is_behaviour(name: str, member: Any) -> bool:
    """Whether a class's member is its own, and not Python's bookkeeping."""
    if name == "_abc_impl" or name.startswith("__annotate"):
        return False
    return callable(member) or not (name.startswith("__") and name.endswith("__"))


@cache
def _instructions(code: CodeType) -> list[tuple[str, Any]]:
    """What a function does, nested functions included, with no line number or docstring."""
    arguments = code.co_argcount + code.co_kwonlyargcount
    steps: list[tuple[str, Any]] = [("ARGUMENTS", code.co_varnames[:arguments])]
    steps.append(("HANDLERS", code.co_exceptiontable))
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            steps += _instructions(step.argval)
        elif isinstance(step.argval, frozenset):  # whose order differs between processes
            steps.append((step.opname, sorted(step.argval, key=repr)))
        elif step.opname not in ("NOP", "EXTENDED_ARG"):
            steps.append((step.opname, step.arg if step.argval is dis.UNKNOWN else step.argval))  # type: ignore[attr-defined]
    return steps


@cache
def _code_digest(code: CodeType) -> str:
    return hashlib.sha256(ascii(_instructions(code)).encode()).hexdigest()


def _library_stamp(module: str) -> str | None:
    return _stamp(module.partition(".")[0])


@cache
def _stamp(package: str) -> str | None:
    """What identifies an installed library or a part of Python; None for any other package."""
    if package in CORE.values():
        return package
    try:
        spec = None if package in ("mlrepro", "__main__") else find_spec(package)
    except ValueError:  # a module that was made in memory
        return None
    if spec is None:
        return None
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    if not all({"site-packages", "dist-packages"} & set(place.parts) for place in places):
        python = Path(sysconfig.get_path("stdlib")).parent
        is_pythons = not spec.has_location or places[0].is_relative_to(python)
        return package if package in sys.stdlib_module_names and is_pythons else None
    # By content: a user's own package is often installed again under the same version.
    digest = hashlib.sha256()
    for place in places:
        for file in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            digest.update(file.read_bytes())
    return digest.hexdigest()
