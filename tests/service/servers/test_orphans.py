import os
import secrets
import subprocess
import sys

import msgspec
import pytest

from llamadial.server.process import MARK
from llamadial.service.servers import orphans


@pytest.mark.skipif(sys.platform != "linux", reason="on Windows nothing can leave the job")
def test_a_server_that_its_wrapper_started_after_the_record_is_found():
    env = {**os.environ, MARK + secrets.token_hex(16): "1"}
    script = "echo; read -r _; setsid sleep 60 >/dev/null & echo $!"
    with subprocess.Popen(["sh", "-c", script], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as wrapper:
        wrapper.stdout.readline()
        orphans.record(wrapper.pid, "Old")
        server = int(wrapper.communicate(b"\n")[0])
    with orphans.RECORDS.edit() as records:
        ended = orphans.Identity(os.getpid(), 1.0)
        records.servers = [msgspec.structs.replace(one, owner=ended) for one in records.servers]
    orphans.record(os.getpid(), "New")
    assert server in [one.server.pid for one in orphans.RECORDS.load().servers if one.title == "Old"]
    orphans.stop_leftovers()
    assert {one.title for one in orphans.RECORDS.load().servers if one.server.find()} == {"New"}
