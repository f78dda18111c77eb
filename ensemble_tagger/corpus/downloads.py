"""Fetching published files into the user's cache."""

import os
from pathlib import Path

from ensemble_tagger import files
from ensemble_tagger.errors import DataError


def cache_folder(kind: str) -> Path:
    """Where things of one kind are kept that are slow to download or build."""
    return files.cache_folder() / kind


def download(server: str, location: str, target: Path, sha256: str | None, if_missing: str = "") -> Path:
    """Fetch a file unless `target` has it already. Its folder bears the dataset's name."""
    import pooch

    url = f"{(os.environ.get('ENSEMBLE_TAGGER_MIRROR') or server).rstrip('/')}/{location}"
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, sha256 and f"sha256:{sha256}", target.name, target.parent))
    except OSError as error:  # which the errors of requests are too
        response = getattr(error, "response", None)
        reason = getattr(response, "reason", None) or error.strerror or type(error).__name__
        advice = (getattr(response, "status_code", None) == 404 and if_missing) or (
            f"Without a network, put the dataset's files in FOLDER/{target.parent.name}/ "
            "and set ENSEMBLE_TAGGER_DATA to FOLDER"
        )
        raise DataError(f"cannot download {url} ({reason}). {advice}") from error
    except ValueError as error:
        raise DataError(f"{url} is not the expected file: its SHA-256 differs, so it was deleted") from error
