"""Copy the modules of civiq that a task imports, so that it runs where civiq is not installed."""

import re
from importlib.resources import files

# The copies have a package of their own, since an installed one may be called `llms` or `scoring`.
PACKAGE = "civiq_code"
# Only imports at a module's top level are followed. Beyond these, they may need NumPy alone.
_IMPORT = re.compile(r"^from ((?:llms|scoring|tabular)\.[\w.]+) import", re.M)


def with_imports(path: str, source: str) -> dict[str, str]:
    """Return a script and all that it imports from civiq, by their paths in the task's folder."""
    copies = {f"{PACKAGE}/__init__.py": '"""Copies of modules of civiq."""\n'}
    waiting = [(path, source)]
    while waiting:
        path, source = waiting.pop()
        if path not in copies:
            copies[path] = _IMPORT.sub(rf"from {PACKAGE}.\1 import", source)
            for module in _IMPORT.findall(source):
                package, *inner = f"{module.replace('.', '/')}.py".split("/")
                text = files(package).joinpath(*inner).read_text("utf-8")
                waiting.append(("/".join([PACKAGE, package, *inner]), text))
    return copies
