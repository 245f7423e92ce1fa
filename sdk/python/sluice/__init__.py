"""A typed client of the Sluice job scheduler. Start with `Client()`."""
from . import models
from .client import Client
from .link import Error, Link, Outage, Refusal, Reply

__all__ = ["Client", "Error", "Link", "Outage", "Refusal", "Reply", "models"]
