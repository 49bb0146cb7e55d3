"""Numba's pipeline with two passes changed, for functions that are only ever inlined."""

# mypy: allow-subclassing-any, allow-untyped-decorators

from __future__ import annotations

from typing import Any

from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering, NopythonTypeInference

from rlcore.jit.users import RuleError, bad_function, is_ours


@register_pass(mutates_CFG=True, analysis_only=False)
class TypingWithViews(NopythonTypeInference):
    """Let a kernel without reference counts return a row of a table, which outlives the call."""

    _name = "rlcore_typing_with_views"

    def run_pass(self, state: Any) -> bool:
        context = state.targetctx
        state.targetctx = context.subtarget(enable_nrt=True)  # Only that one check reads it.
        try:
            return super().run_pass(state)
        finally:
            state.targetctx = context


class LowerSmall(Lower):
    def setup_function(self, fndesc: Any) -> None:
        super().setup_function(fndesc)
        self.function.attributes.add("optsize")


@register_pass(mutates_CFG=True, analysis_only=False)
class LoweringWithPlainLoops(NativeLowering):
    """Leave loops alone until they are inlined, when their lengths may be known.

    A loop that LLVM has once unrolled for an unknown length is never unrolled again.
    """

    _name = "rlcore_lowering_with_plain_loops"
    lowering_class = LowerSmall


class KernelCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        changes = {NopythonTypeInference: TypingWithViews, NativeLowering: LoweringWithPlainLoops}
        pipeline.passes = [(changes.get(step, step), name) for step, name in pipeline.passes]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, func: Any) -> Any:
        if is_ours(func):
            return super().compile_extra(func)
        try:
            return super().compile_extra(func)
        except RuleError:
            raise
        except Exception as error:  # Numba's own errors have no one base class.
            # Numba passes on an error that is not its own, instead of wrapping it at each call.
            raise bad_function(func, error) from None
