import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from trodden_service.engine.streams import Stream, Streams
from trodden_service.store import patches

writes = st.tuples(st.sampled_from(["a", "b", "c", "d", "é" * 40]), st.none() | st.binary())


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(writes, max_size=30))
def test_the_latest_streams_are_remembered_exactly_across_restarts(history):
    streams, expected, journal = Streams(None, limit=3), {}, []
    for number, (name, cursor) in enumerate(history):
        expected.pop(name, None)
        streams[name] = expected[name] = Stream(number + 1, cursor, 0.5)
        journal.append(patches.decode(patches.encode({"streams": streams.take_patch()})))
        if number % 3 == 0:
            streams = Streams(patches.assembled(journal)["streams"], limit=3)
    assert len(streams.array()) == min(3, len(expected))
    for age, (name, stream) in enumerate(reversed(expected.items())):
        assert streams[name] == (stream if age < 3 else Stream(0, None, np.nan))
