"""Navigation maps behind the protocol."""

from trodden_service.kinds.navigation.model import NavigationModel

__all__ = ["NavigationModel"]
