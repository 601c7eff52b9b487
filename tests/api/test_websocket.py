import json

from websockets.sync.client import connect


def test_json_frames_are_answered_in_order_and_errors_leave_the_socket_open(server, name):
    frames = [
        {"call": "create", "body": {"kind": "navigation", "dim": 2, "radius": 1}},
        {"call": "observe", "body": {"positions": [[0, 0]]}},
        {"call": "fly"},
        [],
        {"call": "set_goal", "body": {"position": [0, 0]}},
        {"call": "nearest", "body": {"positions": [[3, 4]]}},
        {"call": "delete"},
        {"call": "stats"},
    ]
    with connect(f"ws://127.0.0.1:{server.port}/v1/maps/{name}/stream") as socket:
        for frame in frames:
            socket.send(json.dumps(frame))
        answers = [json.loads(socket.recv()) for _ in frames]
    assert [answer.get("status") for answer in answers] == [
        None,
        None,
        422,
        422,
        422,
        None,
        None,
        404,
    ]
    assert answers[5]["reply"]["distances"] == [[5]]
