import numpy as np
import pytest
from scipy import stats

import rlcore as rl
from rlcore.random import draws

N, ROOT, LEVEL = 20_000, rl.key(0), 1e-4
FAMILIES = {
    "neighbouring seeds": lambda: [rl.key(i) for i in range(N)],
    "seeds a power of two apart": lambda: [rl.key(i << 40) for i in range(N)],
    "split siblings": lambda: rl.split(ROOT, N),
    "folded indices": lambda: [rl.fold_in(ROOT, i) for i in range(N)],
    "children of neighbouring seeds": lambda: [
        k for i in range(N // 2) for k in rl.split(rl.key(i))
    ],
    "steps of a run": lambda: [k for i in range(N // 4) for k in rl.split(rl.fold_in(ROOT, i), 4)],
}


def assert_jointly_uniform(first, second, cells=8):
    counts = np.bincount(np.array(first) * cells + np.array(second), minlength=cells**2)
    assert stats.chisquare(counts).pvalue > LEVEL


@pytest.fixture(params=FAMILIES, scope="module")
def family(request):
    return FAMILIES[request.param]()


def test_draws_are_uniform(family):
    assert len(set(family)) == N
    assert stats.kstest([rl.uniform(key) for key in family], "uniform").pvalue > LEVEL
    assert stats.chisquare(np.bincount([rl.randint(key, 7) for key in family])).pvalue > LEVEL


@pytest.mark.parametrize("lag", [1, 2, 3, 4])
def test_neighbours_are_independent(family, lag):
    for cells in [rl.randint(k, 8) for k in family], [draws.below(k.bits, 8) for k in family]:
        assert_jointly_uniform(cells[: -lag : 2 * lag], cells[lag :: 2 * lag])


def test_each_bit_is_fair_and_flips_half_the_time(family):
    bits = np.unpackbits(np.array([key.bits for key in family], np.uint64).view(np.uint8))
    bits = bits.reshape(N, 64)
    for coins in bits, bits[1:] ^ bits[:-1]:
        assert abs(coins.mean(axis=0) - 0.5).max() < 4.5 * 0.5 / N**0.5


def test_the_draws_that_share_a_key_are_independent():
    keys = [key.bits for key in rl.split(ROOT, N)]
    sources = [
        [draws.below(key, 8) for key in keys],
        [draws.below(draws.high_half(key), 8) for key in keys],
        [draws.below(draws.stir(key), 8) for key in keys],
        [int(8 * draws.uniform(draws.stir(key))) for key in keys],
        [draws.below(draws.fold_in(key, 0), 8) for key in keys],
    ]
    for i, first in enumerate(sources):
        for second in sources[:i]:
            assert_jointly_uniform(first, second)


def test_split_and_fold_in_share_no_key():
    folded = {rl.fold_in(ROOT, i) for i in range(1000)}
    assert not folded & {ROOT, *rl.split(ROOT, 1000)}
    assert rl.split(ROOT) == rl.split(ROOT, 5)[:2]


def test_the_stream_is_splitmix64():
    """The reference implementation's first outputs for the state 1234567."""
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [rl.fold_in(rl.Key(1234567), i).bits for i in range(3)] == expected


def test_randint_is_fair_for_a_range_near_the_key_s_own():
    """Without rejection, multiples of 3 would come up half the time."""
    values = [rl.randint(key, 3 << 62) % 3 for key in rl.split(ROOT, 3000)]
    assert stats.chisquare(np.bincount(values)).pvalue > LEVEL


def test_normal_numbers_are_normal():
    assert stats.kstest([draws.normal(k.bits) for k in rl.split(ROOT, 5000)], "norm").pvalue > LEVEL


@pytest.mark.parametrize("size", [1, 2, 5, 6, 40])
def test_categorical_inverts_the_cumulative_sums(size):
    cumulative = np.concatenate([[9.0], np.random.default_rng(0).dirichlet(np.ones(size)).cumsum()])
    for key in rl.split(ROOT, 300):
        expected = 1 + np.searchsorted(cumulative[1:-1], rl.uniform(key), side="right")
        assert draws.categorical(key.bits, cumulative, 1, size) == expected


def test_happens_is_the_comparison_with_uniform():
    for key in rl.split(ROOT, 100):
        u = rl.uniform(key)
        assert not draws.happens(key.bits, u)
        assert draws.happens(key.bits, np.nextafter(u, 1))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: rl.split(7), TypeError, r"call rl\.key"),
        (lambda: rl.fold_in(7, 0), TypeError, r"call rl\.key"),
        (lambda: rl.uniform(np.random.default_rng(0)), TypeError, r"call rl\.key"),
        (lambda: rl.key(-1), ValueError, "seed must be from 0"),
        (lambda: rl.key(2**64), ValueError, "seed must be from 0"),
        (lambda: rl.key(1.5), TypeError, "seed must be an integer"),
        (lambda: rl.fold_in(ROOT, -1), ValueError, "i must be"),
        (lambda: rl.split(ROOT, 10**12), ValueError, "n must be from 0"),
        (lambda: rl.randint(ROOT, 0), ValueError, "n must be from 1"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
