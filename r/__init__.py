"""The R sources, shipped as the package ``pcalg_bridge.r``."""
