"""Unlike those of `Path` before Python 3.14, these never raise for a closed folder or a name that is too long."""

from os.path import isdir as is_dir
from os.path import isfile as is_file

__all__ = ["is_dir", "is_file"]
