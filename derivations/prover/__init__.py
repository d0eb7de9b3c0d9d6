"""The search for certificates. Nothing here is trusted: the kernel checks all that it finds."""

from derivations.prover.meaning import impossible_inverse, taken_for_granted, why_meaningless
from derivations.prover.strategy import prove

__all__ = ["impossible_inverse", "prove", "taken_for_granted", "why_meaningless"]
