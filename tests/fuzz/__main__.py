import argparse
import sys
from pathlib import Path

from tests.fuzz.engine import TARGETS, fuzz

parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description="Exits 1 if it finds a fault.")
parser.add_argument("target", choices=TARGETS)
parser.add_argument("seconds", type=float, help="of processor time")
parser.add_argument("--start", type=int, default=0, help="the number of the first input, which is its seed")
parser.add_argument("--keep", type=Path, help="a folder for the files of each distinct fault")
args = parser.parse_args()
tally = fuzz(args.target, args.seconds, args.start, args.keep)
print(f"{args.target}: {tally}")
sys.exit(bool(tally.defects))
