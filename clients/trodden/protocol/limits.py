"""The limits past which a request is refused."""

BODY_BYTES = 256 * 2**20
BATCH_ROWS = 1_000_000
DIM = 256
MAGNITUDE = 1e15  # of any coordinate or reward
K = 1024
RESULT_VALUES = 20_000_000  # numbers in one reply
NODES = 20_000_000

# Navigation maps
RADII_FROM_ORIGIN = 1e12  # farther out, float64 no longer resolves a fraction of the radius
RADII_WALKED = 2_000_000  # by one batch
ROUTES = 10_000  # in one request
WALLS = 2_000_000  # segments or triangles
GRID_CELLS = 100_000_000
GOALS = 1024
ZONES = 4096
EPISODES = 1_000_000  # in one request
