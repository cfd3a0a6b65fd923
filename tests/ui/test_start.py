import subprocess
import sys


def test_the_first_page_does_not_wait_for_the_importers():
    program = "import sys, llamadial.ui.application; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "llamadial.ui.tune.page" in loaded and "llamadial.zoo.importers" not in loaded
