"""Proofs as plain data, which the kernel can check again without the prover.

`statements` gives a goal as text, `values` the arguments of rules as a table, and `replaying` checks a whole
file. A replay trusts these three, the reader and the kernel. `saving` writes the data, and is not trusted.
"""
