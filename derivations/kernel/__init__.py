"""All that is trusted. A bug elsewhere may lose a proof; only a bug here can make one.

`scalars` and `matrices` are the normal form, `calculus` and `moments` work on it, `lowering` takes trees to
it, `rules` and `axioms.proof` say what follows from what, and `proof` checks a certificate.
"""
