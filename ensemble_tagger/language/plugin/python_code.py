"""Where a plugin's Python code comes from. A model file names that package, and holds no code."""

import inspect


def package_of(code: object) -> dict[str, str]:
    """The distribution that holds a function, or else its top-level module."""
    from importlib import metadata

    module = getattr(inspect.getmodule(getattr(code, "func", code)), "__name__", "__main__").partition(".")[0]
    for name in metadata.packages_distributions().get(module, ()):
        return {"name": name, "version": metadata.version(name)}
    return {"name": module, "version": "unpackaged"}
