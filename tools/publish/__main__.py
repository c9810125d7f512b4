"""python -m tools.publish slides|book|student [--into FOLDER]"""

import argparse
from importlib import import_module
from pathlib import Path

from . import ROOT

parser = argparse.ArgumentParser(prog="python -m tools.publish")
parser.add_argument("what", choices=["slides", "book", "student"])
parser.add_argument("--into", type=Path, default=ROOT / "build", help="default: build/")
args = parser.parse_args()
try:
    print(import_module(f"tools.publish.{args.what}").build(args.into).as_uri())
except OSError as error:
    parser.exit(1, f"cannot build the {args.what} in {args.into}: {error}\n")
