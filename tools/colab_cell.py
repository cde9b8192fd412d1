# @title On Colab, fetch the book's package and data. Anywhere else, do nothing.
import os
import subprocess
import sys

REPOSITORY = ""

if "google.colab" in sys.modules:
    book = os.environ["LINKML_BOOK"] = os.path.expanduser("~/linkml-book")
    if not os.path.exists(book):
        if not REPOSITORY:
            raise RuntimeError("Put the book's git URL in REPOSITORY above, and run this again.")
        subprocess.run(["git", "clone", "--quiet", "--depth=1", "--", REPOSITORY, book], check=True)
    install = [sys.executable, "-m", "pip", "install", "--quiet", f"{book}[learn,lammps]"]
    subprocess.run(install, check=True)
