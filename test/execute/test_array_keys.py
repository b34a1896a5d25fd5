"""The keys and counts that `run` takes."""

import numpy as np
import pytest
from executor_shaders import outputs, shader

import dxpass

WORDS = np.zeros(8, np.uint32)


@pytest.mark.parametrize(
    "arrays", [{"Out": WORDS, "u0": WORDS}, {"Out": [WORDS, WORDS], "u1": WORDS}]
)
def test_a_register_is_bound_once(arrays):
    with pytest.raises(ValueError, match=r"u[01] is bound twice, by 'Out' and by 'u[01]'"):
        dxpass.run(shader("  emit %t", outputs=2), arrays)


def test_numpy_integers_count_groups():
    assert outputs(shader("  emit %t"), 17, groups=np.int64(2)) == [*range(16), 99]


def test_numpy_integers_index_the_heap():
    with pytest.raises(ValueError, match=r"ResourceDescriptorHeap\[3\] is bound twice"):
        dxpass.run(shader("  emit %t"), {2: [WORDS, WORDS], np.int64(3): WORDS})
