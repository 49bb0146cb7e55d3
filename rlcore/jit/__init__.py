"""Three decorators that let one piece of Python serve both scripts and compiled loops.

A `kernel` is plain Python when Python calls it, and is inlined when compiled code does. A
`generic` is a kernel that depends on the class of its first argument. A `compiled` function is
the door from Python into machine code. Numba is imported only when the first door is opened.
"""

from rlcore.jit.doors import Compiled, compiled, one_signature
from rlcore.jit.kernels import generic, i64, kernel, u64
