import subprocess
import sys
from pathlib import Path


def test_a_program_written_against_the_first_release_still_works(skeleton):
    program, models = Path(__file__).with_name("released.py"), skeleton("Qwen3.5-35B-A3B-Q4_K_M").parent
    assert subprocess.check_output([sys.executable, program, models], text=True) == "the released program works\n"
