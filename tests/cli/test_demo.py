import socket
import subprocess
import sys
from itertools import takewhile


def demo(db):
    """What the demo prints until it names the viewer. By then it must still be serving."""
    command = [sys.executable, "-m", "trodden_service.cli", "demo", "--db", db, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = "".join(takewhile(lambda line: "http://" not in line, process.stdout))
            assert process.poll() is None
        finally:
            process.terminate()
    return printed


def test_the_agent_reaches_its_goal_and_does_so_again_on_the_same_database(tmp_path):
    first, second = demo(tmp_path / "demo.db"), demo(tmp_path / "demo.db")
    assert "reached the goal" in first
    assert "reached the goal" in second
    assert "earlier run" in second


def test_a_taken_port_is_named(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = cli("demo", "--db", tmp_path / "demo.db", "--port", port)
    assert outcome.status == 1
    assert f"cannot listen on 127.0.0.1:{port}" in outcome.err
