"""Experiment 4, continued: 900 settings of the letters net, each tested at three levels of noise.

python examples/letters_sweep.py [FOLDER]
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

SWEEP = (
    "sweep letters --textbook --grid eta0=0.1,0.25,0.5,0.75,1 --grid theta=0,0.25,0.5,1,2,5,10,25,50 "
    "--grid init=zeros,random --grid seed=0..9 --test low.txt medium.txt high.txt --out sweep.csv"
)
picture = Path(*sys.argv[1:], "letters-sweep.png").resolve()

with TemporaryDirectory() as scratch:
    for arguments in (["noise", "letters", "--out", "."], [*SWEEP.split(), "--plot", picture]):
        subprocess.run([sys.executable, "-m", "linsep", *arguments], cwd=scratch, check=True)
