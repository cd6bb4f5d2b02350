import _runtime


class PackageNotFoundError(ModuleNotFoundError):
    pass


def version(distribution_name: str) -> str:
    found = _runtime.distribution(distribution_name)
    if found is None:
        raise PackageNotFoundError(distribution_name)
    return found
