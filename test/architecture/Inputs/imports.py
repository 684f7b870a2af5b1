"""Looks for import cycles in the given source folders of Rust crates.

An import counts against the file that defines the name, wherever it is re-exported. In each folder, the
files and subfolders must then form no cycle.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# The path of a module inside its crate.
Module = tuple[str, ...]


def expand(tree: str) -> Iterator[list[str]]:
    """The paths in a `use` tree: `a::{b, c::d}` has `a::b` and `a::c::d`."""
    prefix, brace, rest = tree.partition("{")
    segments = [word.strip() for word in prefix.split(" as ")[0].split("::") if word.strip()]
    if not brace:
        yield segments
        return
    depth, start, inner = 0, 0, rest.rpartition("}")[0] + ","
    for position, character in enumerate(inner):
        depth += (character == "{") - (character == "}")
        if character == "," and depth == 0:
            yield from (segments + path for path in expand(inner[start:position]) if path)
            start = position + 1


class Crate:
    def __init__(self, folder: Path) -> None:
        self.imports: dict[Module, list[list[str]]] = defaultdict(list)
        self.exports: dict[Module, list[list[str]]] = defaultdict(list)
        self.modules: set[Module] = set()
        for file in folder.rglob("*.rs"):
            module = file.relative_to(folder).with_suffix("").parts
            self.read(module[:-1] if module[-1] in ("lib", "main", "mod") else module, file.read_text())

    def read(self, module: Module, text: str) -> None:
        self.modules.add(module)
        code = re.sub(r"//.*", "", text.partition("#[cfg(test)]\nmod tests")[0])
        use = re.compile(r"\b(pub(?:\(\w+\))? )?use ([^;<]*);")
        for is_public, tree in use.findall(code):
            (self.exports if is_public else self.imports)[module] += expand(tree)
        self.imports[module] += (path.split("::") for path in re.findall(r"\b\w+(?:::\w+)+", use.sub("", code)))

    def resolve(self, module: Module, path: list[str]) -> Module | None:
        """The module that defines what `path` names from inside `module`; None for another crate's."""
        if path[0] not in ("crate", "super", "self") and (*module, path[0]) not in self.modules:
            return None
        for segment in path:
            if segment in ("crate", "super"):
                module = module[:-1] if segment == "super" else ()
            elif (*module, segment) in self.modules:
                module = (*module, segment)
            elif segment != "self":
                exported = next((path for path in self.exports[module] if path[-1] == segment), None)
                return self.resolve(module, exported) if exported else module
        return module

    def edges(self) -> set[tuple[Module, Module]]:
        resolved = ((user, self.resolve(user, path)) for user in self.modules for path in self.imports[user])
        return {(user, used) for user, used in resolved if used is not None and used != user}


def cycles(edges: set[tuple[Module, Module]]) -> Iterator[tuple[Module, list[str]]]:
    """Each edge belongs to the innermost folder that has both of its ends."""
    graphs: dict[Module, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for user, used in edges:
        ends = [(*module, "mod.rs") for module in (user, used)]
        depth = next(depth for depth, (left, right) in enumerate(zip(*ends, strict=False)) if left != right)
        graphs[user[:depth]][ends[0][depth]].add(ends[1][depth])

    for folder, graph in sorted(graphs.items()):
        reach = {node: set(targets) for node, targets in graph.items()}
        for middle in reach:
            for targets in reach.values():
                targets |= reach[middle] if middle in targets else set()
        groups = {frozenset(other for other in reach[node] if node in reach.get(other, ())) for node in reach}
        yield from ((folder, sorted(group)) for group in groups if group)


files = imports = found = 0
for source in map(Path, sys.argv[1:]):
    crate = Crate(source)
    files, imports = files + len(crate.modules), imports + len(crate.edges())
    for folder, members in cycles(crate.edges()):
        print(f"cycle in {source.joinpath(*folder)}: {', '.join(members)}")
        found += 1
print(f"{files} files, {imports} imports, {found} cycles")
sys.exit(1 if found else 0)
