from tests.models.conftest import rows, simulated

__all__ = ["rows", "simulated"]
