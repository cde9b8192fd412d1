"""Read polymers from the files that people have, and write files that other programs open."""

from linkml_utils.files.dataset import read_record
from linkml_utils.files.frames import ReadError
from linkml_utils.files.reading import read, stream
from linkml_utils.files.saving import save

__all__ = ["ReadError", "read", "read_record", "save", "stream"]
