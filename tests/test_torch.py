"""PyTorch tensors, in and out. test_libraries.py has their streams and graphs."""

import numpy as np
import pytest

import swath as sw
from samples import Pixel, greener


@pytest.fixture(params=["cpu", "cuda"])
def torch_device(request):
    if request.param == "cuda":
        request.getfixturevalue("real_gpu")
    return pytest.importorskip("torch"), request.param


def test_torch_in_and_out(torch_device):
    torch, device = torch_device
    x = torch.arange(12, device=device).reshape(3, 4).T
    assert torch.equal(sw.scan(x, sw.add), x.flatten().cumsum(0))
    assert torch.equal(sw.transform(lambda v: v / 2, x, dtype=torch.float32), x / 2)
    halves = sw.scan(torch.ones(1000, dtype=torch.bfloat16, device=device), sw.add)
    assert torch.equal(halves, torch.arange(1, 1001, device=device).bfloat16())
    total = sw.reduce(x, sw.add)
    assert total == 66 and isinstance(total, np.int64 if device == "cpu" else torch.Tensor)
    pairs = sw.transform(lambda v: (v, -v), x[0])
    assert isinstance(pairs, sw.Array) and pairs.get().tolist() == [(0, 0), (4, -4), (8, -8)]
    pixels = sw.asarray(x.T[:, :3].int().contiguous()).view(Pixel)
    assert sw.asarray(sw.reduce(pixels, greener)).item() == (8, 9, 10)


def test_torch_bfloat16(torch_device):
    torch, device = torch_device
    x = torch.tensor([1.5, -2, 0.25, 256, -2], dtype=torch.bfloat16, device=device)
    for ours, theirs in [
        (sw.select(x, lambda v: v > 0), x[x > 0]),
        (sw.transform(lambda v: v * 3 + x[0], x), (x.float() * 3 + 1.5).bfloat16()),
        (sw.sort(x, less=lambda a, b: a < b), x.sort().values),
        (sw.reduce(x[None], sw.add, 0.25, axis=1), torch.full_like(x[:1], 254)),
    ]:
        assert ours.dtype == torch.bfloat16 and torch.equal(ours, theirs)
    assert sw.argmin(x) == 1


def test_a_tensor_that_requires_grad_is_refused_in_every_place(torch_device):
    torch, device = torch_device
    x = torch.ones(3, device=device)
    weights = torch.nn.Parameter(torch.ones(3, device=device))
    for call in [
        lambda: sw.reduce(weights, sw.add),
        lambda: sw.reduce(x, sw.add, weights[0]),
        lambda: sw.scan(x, sw.add, out=weights),
        lambda: sw.zip(x, weights),
        lambda: sw.asarray(weights),
        lambda: sw.transform(lambda v: v * weights[0], x),
    ]:
        with pytest.raises(TypeError, match="detach"):
            call()
    assert sw.reduce(weights.detach(), sw.add) == 3

    def scaled(v):
        return v * x[0]

    sw.transform(scaled, weights.detach())
    x.requires_grad_()
    with pytest.raises(TypeError, match="detach"):
        sw.transform(scaled, weights.detach())


def test_tensors_that_would_mislead_are_refused(torch_device):
    torch, device = torch_device
    with pytest.raises(TypeError, match="resolve_conj"):
        sw.reduce(torch.ones(3, device=device, dtype=torch.complex64).conj(), sw.add)
    with pytest.raises(TypeError, match="cannot read this tensor"):
        sw.reduce(torch.ones(3, device=device).to_sparse(), sw.add)


def test_autograd_learns_that_an_output_changed(torch_device):
    torch, device = torch_device
    weights, x = torch.ones(3, device=device, requires_grad=True), torch.ones(3, device=device)
    total = (weights * x).sum()
    sw.transform(lambda v: v * 5, x, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        total.backward()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_tensors_with_no_plain_items_are_refused(torch_device):
    torch, device = torch_device
    from torch._subclasses.fake_tensor import FakeTensorMode

    x = torch.arange(8.0, device=device)
    for odd, cause in [
        (FakeTensorMode().from_tensor(x)[2:], "a FakeTensor"),
        (torch.masked.masked_tensor(x, x > 2), "a MaskedTensor"),
        (x.to("meta")[2:], "this tensor"),
        (x[None].to_sparse_csr(), "this tensor"),
        (torch.nested.nested_tensor([x, x[1:]]), "this tensor"),
        (torch._efficientzerotensor(8, device=device)[2:], "this tensor"),
    ]:
        with pytest.raises(TypeError, match=f"argument 'x': swath cannot read {cause}"):
            sw.reduce(odd, sw.add)
        with pytest.raises(TypeError, match=f"argument 'out': swath cannot read {cause}"):
            sw.scan(x, sw.add, out=odd)
    with pytest.raises(TypeError, match="resolve_neg"):
        sw.reduce((x * 1j).conj().imag, sw.add)
    for transform in (torch.vmap, torch.func.functionalize):
        with pytest.raises(TypeError, match="cannot read this tensor"):
            transform(lambda rows: sw.scan(rows[1:], sw.add))(x.reshape(2, 4))


def test_a_subclass_with_its_own_storage_is_read(torch_device):
    torch, device = torch_device
    labelled = torch.arange(4, device=device).as_subclass(type("Labelled", (torch.Tensor,), {}))
    assert sw.scan(labelled, sw.add).tolist() == [0, 1, 3, 6]
    assert sw.scan(sw.reverse(labelled), sw.add).tolist() == [3, 5, 6, 6]


def test_a_dtensor_is_refused():
    torch = pytest.importorskip("torch")
    from torch.distributed.tensor import DeviceMesh, DTensor, Shard
    from torch.testing._internal.distributed.fake_pg import FakeStore

    torch.distributed.init_process_group("fake", rank=0, world_size=1, store=FakeStore())
    try:
        x = DTensor.from_local(torch.arange(8.0), DeviceMesh("cpu", [0]), [Shard(0)])
        with pytest.raises(TypeError, match=r"cannot read a DTensor.*to_local"):
            sw.reduce(x[2:], sw.add)
        assert sw.reduce(x.to_local(), sw.add) == 28
    finally:
        torch.distributed.destroy_process_group()


@pytest.mark.parametrize("size", [0, 16])
def test_freed_or_shrunk_storage_is_refused(torch_device, size):
    torch, device = torch_device
    x = torch.ones(8, device=device)
    tail = x[2:]
    x.untyped_storage().resize_(size)
    for tensor in (x, tail):
        with pytest.raises(ValueError, match=r"argument 'x'.*freed or shrunk"):
            sw.reduce(tensor, sw.add)


def uses_of(x):
    """Calls through each kind of object that keeps a view of `x`. Each gives the items' sum."""
    doubled, array, flipped = sw.map(sw.add, x, x), sw.asarray(x)[:], sw.reverse(x)
    lookup = sw.c_op("float at(int64_t i, Table table) { return sw_at(table, i); }", x)
    indices = sw.arange(len(x))
    return [
        lambda: sw.reduce(doubled, sw.add) / 2,
        lambda: sw.reduce(array, sw.add),
        lambda: array.get().sum(),
        lambda: sw.transform(lambda v: v, flipped).sum(),
        lambda: sw.reduce(sw.map(lookup, indices), sw.add, device=x.device),
    ]


def test_a_kept_view_has_the_old_items_once_a_tensor_gets_others(torch_device):
    torch, device = torch_device
    module = torch.nn.Module()
    module.weight = torch.nn.Parameter(torch.ones(1000, device=device), requires_grad=False)
    x = torch.ones(1000, device=device)
    uses = [*uses_of(module.weight)[1:], *uses_of(x)[1:]]
    target, mapped = sw.reverse(x), sw.map(sw.add, module.weight, module.weight)
    module.half()
    x.data = torch.zeros(3, device=device)
    others = [torch.full((1000,), 7.0, device=device) for _ in range(8)]
    assert [float(use()) for use in uses] == [1000] * len(uses)
    assert sw.scan(mapped, sw.add).dtype == torch.float32
    sw.transform(lambda v: v, mapped, out=target)
    assert all(bool((other == 7).all()) for other in others)


@pytest.mark.parametrize("change", ["grow", "free"])
def test_a_kept_view_is_refused_once_its_storage_moves(torch_device, change):
    torch, device = torch_device
    x = torch.ones(1000, device=device)
    array = sw.asarray(x)
    uses = [
        *uses_of(x),
        lambda: array.__setitem__(..., 0),
        lambda: torch.from_dlpack(array),
        lambda: sw.transform(lambda i: array[i], sw.arange(3), device=device),
    ]
    x.resize_(10**5) if change == "grow" else x.untyped_storage().resize_(0)
    for use in uses:
        with pytest.raises(ValueError, match="resized, moved or freed"):
            use()


def test_a_named_stream_holds_storage_that_a_tensor_lets_go(real_gpu, driver):
    torch = pytest.importorskip("torch")
    stream = driver.stream()
    x, sums = torch.ones(1000, device="cuda"), torch.empty(1000, device="cuda")
    sw.scan(x, sw.add, out=sums)
    stream.stall()
    sw.scan(x, sw.add, out=sums, stream=stream)
    x.data = torch.empty(0, device="cuda")
    torch.zeros(1000, device="cuda")
    sw.synchronize()
    assert sums[-1] == 1000


def tracers(torch):
    """Functions that trace another on one argument. PyTorch 2.16 has no torch.jit.trace."""
    from torch.fx.experimental.proxy_tensor import make_fx

    yield lambda function, x: make_fx(function)(x)
    if hasattr(torch.jit, "trace"):
        yield torch.jit.trace


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_tracing_is_refused(torch_device):
    torch, device = torch_device
    from torch.fx.experimental.proxy_tensor import make_fx

    x = torch.ones(4, device=device)
    flipped = sw.reverse(x)
    for function in (lambda t: sw.scan(t, sw.add), lambda t: t + sw.scan(flipped, sw.add)):
        for trace in (*tracers(torch), lambda f, t: make_fx(f, pre_dispatch=True)(t)):
            with pytest.raises(TypeError, match="is tracing"):
                trace(function, x)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_a_custom_op_can_be_traced(torch_device):
    torch, device = torch_device

    @torch.library.custom_op(f"swath_test::sums_{device}", mutates_args=())
    def sums(x: torch.Tensor) -> torch.Tensor:
        return sw.scan(x, sw.add)

    x = torch.ones(3, device=device)
    for trace in tracers(torch):
        assert trace(lambda t: sums(t), x)(x * 2).tolist() == [2, 4, 6]


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_a_dual_tensor_is_refused(torch_device):
    torch, device = torch_device
    x, forward = torch.ones(3, device=device), torch.autograd.forward_ad
    with forward.dual_level():
        dual = forward.make_dual(x, x)
        with pytest.raises(TypeError, match="does not record gradients"):
            sw.scan(dual, sw.add)
        assert sw.scan(dual.detach(), sw.add).tolist() == sw.scan(x, sw.add).tolist() == [1, 2, 3]
