"""The standard's functions of whole arrays, against array-api-strict. Some axes and shapes are wrong on purpose."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from strict import ALL, BOOL, COMPLEXES, FLOATS, INTEGERS, NUMERIC, ORDERED, REALS, agree, arrays, partners, shapes

small = st.integers(-5, 5)
sizes = st.integers(0, 6)


def dtypes(names=ALL):
    return st.sampled_from(names).map(np.dtype)


def axis_of(x, extra=0):
    """One in a few is out of range."""
    return st.integers(-x.ndim - extra, x.ndim + extra)


def axes_of(x):
    return st.none() | axis_of(x) | npst.valid_tuple_axes(x.ndim) if x.ndim else st.none()


def like(draw, x, shape, tame=False):
    return draw(arrays(partners(x.dtype), shape, tame))


# Each case draws the arguments of the function of its name, and gives them with the keywords for `agree`.
CASES = {}


def case(*names):
    def register(function):
        CASES.update(dict.fromkeys(names, function))
        return function

    return register


@case("zeros", "ones")
def constants(draw):
    return [draw(shapes() | small)], {"dtype": draw(st.none() | dtypes())}


@case("zeros_like", "ones_like")
def constants_like(draw):
    return [draw(arrays())], {"dtype": draw(st.none() | dtypes())}


@case("full")
def full(draw):
    value = draw(arrays([name for name in ALL if name != "uint64"], ()))
    return [draw(shapes()), value.item()], {"dtype": draw(st.sampled_from([None, value.dtype]))}


@case("full_like")
def full_like(draw):
    x = draw(arrays())
    return [x, draw(arrays([x.dtype], ())).item()], {}


@case("asarray")
def asarray(draw):
    x = draw(arrays())
    data = x if x.dtype == "uint64" else draw(st.sampled_from([x, x.tolist()]))
    return [data], {"dtype": draw(st.sampled_from([None, x.dtype])), "copy": draw(st.sampled_from([None, True]))}


@case("from_dlpack", "unique_values", "unique_counts", "unique_inverse", "unique_all", "nonzero")
def any_array(draw):
    return [draw(arrays(tame=True))], {}


@case("astype")
def astype(draw):
    x = draw(arrays(tame=True))
    allowed = COMPLEXES if x.dtype.kind == "c" else [name for name in ALL if x.dtype.kind != "f" or name[0] != "u"]
    return [x, draw(dtypes(allowed))], {}


@case("arange")
def arange(draw):
    numbers = draw(st.sampled_from([st.integers(-40, 40), st.integers(-40, 40).map(lambda n: n / 8)]))
    start, stop, step = draw(numbers), draw(st.none() | numbers), draw(numbers.filter(bool))
    allowed = REALS if isinstance(start, float) else ["int8", "int32", "int64", *REALS]
    return [start, stop, step], {"dtype": draw(st.none() | dtypes(allowed))}


@case("linspace")
def linspace(draw):
    ends = draw(arrays(["float64", "complex128"], 2, tame=True))
    dtype = draw(st.none() | dtypes(COMPLEXES if ends.dtype.kind == "c" else FLOATS))
    return [*ends.tolist(), draw(st.integers(-1, 9))], {
        "dtype": dtype,
        "endpoint": draw(st.booleans()),
        "ulps": 2,
        "scale": 3,
    }


@case("eye")
def eye(draw):
    return [draw(sizes), draw(st.none() | sizes)], {
        "k": draw(small | st.integers()),
        "dtype": draw(st.none() | dtypes()),
    }


@case("tril", "triu")
def triangle(draw):
    return [draw(arrays())], {"k": draw(small)}


@case("meshgrid")
def meshgrid(draw):
    vectors = st.lists(arrays([draw(st.sampled_from(ALL))], shapes(1, 1)), max_size=4)
    return draw(vectors), {"indexing": draw(st.sampled_from(["xy", "ij"]))}


@case("broadcast_arrays")
def broadcast_arrays(draw):
    return draw(st.lists(arrays(shape=shapes(max_side=2)), max_size=3)), {}


@case("broadcast_shapes")
def broadcast_shapes(draw):
    return draw(st.lists(shapes(max_side=2), max_size=3)), {}


@case("broadcast_to")
def broadcast_to(draw):
    return [draw(arrays(shape=shapes(max_dims=2, max_side=2))), draw(shapes(max_side=2))], {}


@case("concat")
def concat(draw):
    x = draw(arrays(shape=shapes(1)))
    axis = draw(st.none() | axis_of(x))
    changed = (axis or 0) % x.ndim
    shape = st.builds(lambda n: (*x.shape[:changed], n, *x.shape[changed + 1 :]), sizes)
    return [[x, like(draw, x, shape | shapes())]], {"axis": axis}


@case("stack")
def stack(draw):
    x = draw(arrays(shape=shapes(max_dims=3)))
    return [[x, like(draw, x, st.just(x.shape) | shapes(max_dims=3)), x]], {"axis": draw(axis_of(x, 1))}


@case("unstack")
def unstack(draw):
    x = draw(arrays(shape=shapes(1)))
    return [x], {"axis": draw(st.integers(-x.ndim, x.ndim - 1))}


@case("expand_dims")
def expand_dims(draw):
    x = draw(arrays(shape=shapes(max_dims=2)))
    return [x], {"axis": draw(axis_of(x, 2) | st.tuples(axis_of(x, 2), axis_of(x, 1)))}


@case("squeeze")
def squeeze(draw):
    x = draw(arrays(shape=shapes(1, max_side=2)))
    return [x], {"axis": draw(axis_of(x) | npst.valid_tuple_axes(x.ndim))}


@case("flip")
def flip(draw):
    x = draw(arrays())
    return [x], {"axis": draw(axes_of(x))}


@case("moveaxis")
def moveaxis(draw):
    x = draw(arrays(shape=shapes(1)))
    return [x, *draw(st.tuples(axis_of(x), axis_of(x)) | st.tuples(*[npst.valid_tuple_axes(x.ndim)] * 2))], {}


@case("permute_dims")
def permute_dims(draw):
    x = draw(arrays())
    return [x, tuple(draw(st.permutations(range(x.ndim)) | st.lists(axis_of(x), max_size=4)))], {}


@case("matrix_transpose")
def matrix_transpose(draw):
    return [draw(arrays())], {}


@case("reshape")
def reshape(draw):
    x = draw(arrays())
    return [x, tuple(draw(st.permutations(x.shape) | st.lists(st.integers(-1, 4), max_size=4)))], {}


@case("roll")
def roll(draw):
    x = draw(arrays(shape=shapes(1)))
    several = st.tuples(st.tuples(small, small) | small, st.tuples(axis_of(x), axis_of(x)))
    shift, axis = draw(st.tuples(small, st.none() | axis_of(x)) | several)
    return [x, shift], {"axis": axis}


@case("repeat")
def repeat(draw):
    x = draw(arrays(shape=shapes(1)))
    axis = draw(st.none() | st.integers(-x.ndim, x.ndim - 1))
    length = st.sampled_from([(1,), (x.size if axis is None else x.shape[axis],)])
    counts = npst.arrays(dtypes(INTEGERS[:-1]), length, elements=st.integers(0, 3))
    return [x, draw(st.integers(0, 3) | counts)], {"axis": axis}


@case("tile")
def tile(draw):
    return [draw(arrays()), tuple(draw(st.lists(st.integers(0, 3), max_size=4)))], {}


def reduction(draw, names, **keywords):
    x = draw(arrays(names, tame=True))
    return [x], {"axis": draw(axes_of(x)), "keepdims": draw(st.booleans()), **keywords}


@case("all", "any", "count_nonzero")
def truths(draw):
    return reduction(draw, ALL)


@case("min", "max")
def extremes(draw):
    x = draw(arrays(ORDERED))
    return [x], {"axis": draw(axes_of(x)), "keepdims": draw(st.booleans())}


@case("argmin", "argmax")
def positions_of_extremes(draw):
    x = draw(arrays(ORDERED, shapes(1)))
    return [x], {"axis": draw(st.none() | axis_of(x)), "keepdims": draw(st.booleans())}


@case("sum", "prod")
def totals(draw):
    x = draw(arrays(NUMERIC, shapes(max_side=2), tame=True))
    dtype = draw(st.none() | dtypes([name for name in NUMERIC if np.dtype(name).kind == x.dtype.kind]))
    return [x], {"axis": draw(axes_of(x)), "keepdims": draw(st.booleans()), "dtype": dtype, "ulps": 16}


@case("mean")
def mean(draw):
    return reduction(draw, FLOATS, ulps=2)


@case("std", "var")
def spreads(draw):
    (x,), keywords = reduction(draw, REALS, correction=draw(st.sampled_from([0, 0.5, 1])), ulps=16)
    assume(x.size > 0)
    return [x], keywords


@case("cumulative_sum", "cumulative_prod")
def scans(draw):
    x = draw(arrays(NUMERIC, shapes(1), tame=True))
    dtype = draw(st.sampled_from([None, x.dtype]))
    axis = draw(st.none() | st.integers(-x.ndim, x.ndim - 1))
    return [x], {"axis": axis, "dtype": dtype, "include_initial": draw(st.booleans())}


@case("diff")
def diff(draw):
    x = draw(arrays(NUMERIC, shapes(1)))
    ends = st.none() | arrays([x.dtype], x.shape)
    return [x], {"axis": draw(axis_of(x)), "n": draw(st.integers(1, 3)), "prepend": draw(ends), "append": draw(ends)}


@case("sort", "argsort")
def sorts(draw):
    x = draw(arrays(ORDERED, shapes(1)))
    return [x], {"axis": draw(axis_of(x)), "descending": draw(st.booleans())}


@case("searchsorted")
def searchsorted(draw):
    table = draw(arrays(ORDERED, shapes(1, 1, max_side=9)))
    values = draw(st.just(table) | arrays([table.dtype]))
    sorter = draw(st.sampled_from([None, np.argsort(table)]))
    side = draw(st.sampled_from(["left", "right"]))
    return [np.sort(table) if sorter is None else table, values], {"side": side, "sorter": sorter}


@case("isin")
def isin(draw):
    """array-api-strict ignores `invert`, so test_arrays.py has that."""
    x = draw(arrays(INTEGERS))
    return [x, draw(st.just(x[::2] if x.ndim else x) | arrays(partners(x.dtype)))], {}


@case("where")
def where(draw):
    test, yes, no = draw(npst.mutually_broadcastable_shapes(num_shapes=3, max_dims=4, min_side=0)).input_shapes
    x = draw(arrays(shape=yes))
    return [draw(arrays(BOOL, test)), x, like(draw, x, st.just(no) | shapes(max_dims=1))], {}


@case("take")
def take(draw):
    x = draw(arrays(shape=shapes(1, min_side=1)))
    indices = npst.arrays(dtypes(["int8", "int64"]), shapes(1, 1), elements=st.integers(-2, 1))
    return [x, draw(indices)], {"axis": draw(st.none() | axis_of(x))}


@case("take_along_axis")
def take_along_axis(draw):
    x = draw(arrays(shape=shapes(1, min_side=1)))
    axis = draw(st.integers(0, x.ndim - 1))
    shape = (*x.shape[:axis], draw(sizes), *x.shape[axis + 1 :])
    return [x, draw(npst.arrays("int64", shape, elements=st.integers(-x.shape[axis], x.shape[axis])))], {"axis": axis}


def factors(draw, signature):
    a, b = draw(npst.mutually_broadcastable_shapes(signature=signature, max_dims=2, min_side=0)).input_shapes
    x = draw(arrays(NUMERIC, a, tame=True))
    return [x, like(draw, x, b, tame=True)]


@case("matmul")
def matmul(draw):
    x = draw(arrays(NUMERIC, shapes(max_dims=2), tame=True))
    return factors(draw, np.matmul.signature) if draw(st.integers(0, 4)) else [x, x], {}


@case("vecdot")
def vecdot(draw):
    return factors(draw, "(n),(n)->()"), {}


@case("tensordot")
def tensordot(draw):
    shared, left, right = (draw(shapes(max_dims=2, max_side=3)) for _ in range(3))
    x = draw(arrays(NUMERIC, left + shared, tame=True))
    listed = tuple(range(len(left), x.ndim))[::-1], tuple(range(len(shared)))[::-1]
    return [x, like(draw, x, shared + right, tame=True)], {"axes": draw(st.sampled_from([len(shared), listed]))}


def transform(draw, names, is_one_axis):
    x = draw(arrays(names, shapes(1, min_side=1, max_side=5), tame=True))
    keywords = {"norm": draw(st.sampled_from(["backward", "ortho", "forward"])), "ulps": 16, "scale": 3 * x.size}
    if is_one_axis:
        return [x], {
            "n": draw(st.none() | st.integers(1, 9)),
            "axis": draw(st.integers(-x.ndim, x.ndim - 1)),
            **keywords,
        }
    axes = draw(st.none() | npst.valid_tuple_axes(x.ndim, min_size=1))
    lengths = st.none() if axes is None else st.none() | st.tuples(*[st.integers(1, 6)] * len(axes))
    return [x], {"s": draw(lengths), "axes": axes, **keywords}


case("fft.fft", "fft.ifft", "fft.irfft", "fft.hfft")(lambda draw: transform(draw, COMPLEXES, True))
case("fft.fftn", "fft.ifftn", "fft.irfftn")(lambda draw: transform(draw, COMPLEXES, False))
case("fft.rfft", "fft.ihfft")(lambda draw: transform(draw, REALS, True))
case("fft.rfftn")(lambda draw: transform(draw, REALS, False))


@case("fft.fftfreq", "fft.rfftfreq")
def frequencies(draw):
    return [draw(st.integers(1, 9))], {"d": draw(st.floats(0.1, 5)), "dtype": draw(st.none() | dtypes(REALS))}


@case("fft.fftshift", "fft.ifftshift")
def fftshift(draw):
    x = draw(arrays(FLOATS, shapes(1)))
    return [x], {"axes": draw(st.none() | npst.valid_tuple_axes(x.ndim, min_size=1))}


def in_ascending_order(name):
    """The standard leaves the order of `unique_values` open, and NumPy's depends on its version."""
    return lambda xp, x: xp.asarray(np.sort(np.from_dlpack(getattr(xp, name)(x))))


@pytest.mark.parametrize("name", CASES)
@given(data=st.data())
def test_function(name, data):
    arguments, keywords = CASES[name](data.draw)
    agree(in_ascending_order(name) if name == "unique_values" else name, *arguments, **keywords)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "std", "var", "min", "max", "cumulative_sum", "unique_all"])
@pytest.mark.parametrize("values", [[], [math.nan], [1.0, math.nan, math.nan], [math.inf, 1.0], [-0.0, 0.0]])
def test_special_values_in_whole_arrays(name, values):
    agree(name, np.array(values))
