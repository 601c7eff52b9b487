"""The limits past which a request is refused."""

# One body
BODY_BYTES = 256 * 2**20
FRAME_BYTES = 16 * 2**20  # on a WebSocket
BODY_VALUES = 20_000_000  # in lists, as opposed to msgpack's raw arrays
BODY_LISTS = 4_000_000
BODY_FIELDS = 65_536
AHEAD = 4096  # batches in one frame
SILENT_SECONDS = 60  # in the middle of a body, or after a ping

# What a server holds at once, running or waiting
HELD_CALLS = 4096
HELD_SLOW_CALLS = 64
HELD_BYTES = 2**30
SOCKETS = 8192

# Every map
BATCH_ROWS = 1_000_000
DIM = 256
MAGNITUDE = 1e15  # of any coordinate or reward
K = 1024
RESULT_VALUES = 20_000_000  # numbers in one reply
WORK = 10**11  # operations in one request, such as rows × nodes × dim on a lattice
NODES = 20_000_000
ARCHIVE_BYTES = 4 * 2**30  # once unpacked
STREAMS = 65_536  # that one map remembers. Past it, the longest silent is forgotten
SENDERS = 4096  # likewise, of receipts
ACTIONS = 1024

# Som and dsom maps
LATTICE_AXES = 8
LATTICE_NODES = 1_000_000
LATTICE_VALUES = 50_000_000  # nodes × dim × actions

# Control maps
CONTROL_DIM = 32
CONTROL_ACTIONS = 128
CONTROL_NODES = 50_000
CONTROL_VALUES = 16_000_000  # nodes × actions × (dim + 1) × (dim + 2)

# Navigation maps
RADII_FROM_ORIGIN = 1e12  # farther out, float64 no longer resolves a fraction of the radius
RADII_WALKED = 2_000_000  # by one batch
RADII_IN_A_STEP = 10_000  # or in an edge of a network on trodden ground
ROUTES = 10_000  # in one request
WALLS = 2_000_000  # segments or triangles
GRID_CELLS = 100_000_000
GOALS = 1024
ZONES = 4096
EPISODES = 1_000_000  # in one request
DECISIONS = 200_000_000  # in one request: episodes × max_decisions
EXPLORERS = 256  # in one request
