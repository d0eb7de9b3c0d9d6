"""LaTeX to the tokens of the one grammar. Nothing here is imported until a backslash is met."""
