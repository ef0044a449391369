"""Hands the extension the Python functions that do its rare or slow work."""

from . import _config, _core, _errors
from ._algorithms import results
from ._array import array
from ._interop import devices, libraries, memory
from ._lowering import inputs
from ._operators import bindings
from ._types import dtypes

_core.set_hooks(
    describe_dtype=dtypes.describe,
    dtype_from_dlpack=dtypes.from_dlpack,
    empty_for_node=results.empty_for_node,
    empty_numpy=libraries.empty_numpy,
    error_for=_errors.error_for,
    find_binding=bindings.find_binding,
    lazy_capture=inputs.lazy_capture,
    library_for=libraries.library_for,
    locate_library=_config.locate_library,
    new_array=array.new_array,
    other_input=inputs.other_input,
    other_output=inputs.other_output,
    parse_options=devices.parse_options,
    refuse_mix=devices.refuse_mix,
    temporary_copy=memory.temporary_copy,
    view_by_interface=inputs.view_by_interface,
)
