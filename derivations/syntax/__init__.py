"""The `.proof` language: text to a tree with shapes, and back."""
