"""What SymPy cannot say of matrices, as unevaluated SymPy objects.

SymPy's own `Limit` is a scalar, so `Eq(Limit(matrix, ...), M)` turns into `False` as it is built.
"""

from __future__ import annotations

from typing import Any

from sympy import Basic, ImmutableMatrix, MatrixExpr, MatrixSymbol, limit
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement


class _Unevaluated(MatrixExpr):
    @property
    def shape(self) -> Any:
        return self.args[0].shape

    def _entry(self, i: Any, j: Any, **hints: Any) -> Any:
        return MatrixElement(self, i, j)


class MatrixLimit(_Unevaluated):
    """`MatrixLimit(matrix, variable, target)`. Once the matrix is explicit, `doit` takes the limit."""

    @property
    def free_symbols(self) -> Any:
        matrix, variable, target = self.args
        return (matrix.free_symbols - {variable}) | target.free_symbols

    def _eval_subs(self, old: Any, new: Any) -> Any:
        return self if old == self.args[1] else None

    def doit(self, **hints: Any) -> Any:
        matrix, variable, target = self.args
        if matrix.has(MatrixSymbol) or not all(
            isinstance(size, int) or size.is_Integer for size in self.shape
        ):
            return self
        side = "+" if target.is_infinite or (target.is_zero and variable.is_nonnegative) else "+-"
        entries = ImmutableMatrix(matrix.doit(**hints))
        return entries.applyfunc(lambda entry: limit(entry.together(), variable, target, side))

    def _latex(self, printer: Any) -> str:
        matrix, variable, target = map(printer._print, self.args)
        return rf"\lim_{{{variable} \to {target}}} \left({matrix}\right)"


class ConditionalMean(_Unevaluated):
    """`ConditionalMean(matrix, *given)`. With nothing given it is the mean."""

    def _latex(self, printer: Any) -> str:
        operand, *given = map(printer._print, self.args)
        condition = r" \mid " + ", ".join(given) if given else ""
        return rf"\mathbb{{E}}\left[{operand}{condition}\right]"


class _Applied:
    """Printed as its name, the first argument, applied to its operands."""

    args: Any
    operands: Any

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0]}({', '.join(map(printer._print, self.operands))})"

    def _latex(self, printer: Any) -> str:
        inside = ", ".join(map(printer._print, self.operands))
        return rf"\operatorname{{{self.args[0]}}}\left({inside}\right)"


class Operation(_Applied, _Unevaluated):
    """`Operation(name, shape, *operands)`: any other operator of the language, such as `Var` or `argmin`."""

    @property
    def shape(self) -> Any:
        return tuple(self.args[1])

    @property
    def operands(self) -> Any:
        return self.args[2:]


class Statement(_Applied, Boolean):
    """`Statement(name, *operands)`: a property, a law or the order of matrices."""

    def __new__(cls, *arguments: Any) -> Any:
        return Basic.__new__(cls, *arguments)

    @property
    def operands(self) -> Any:
        return self.args[1:]
