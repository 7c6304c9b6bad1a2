import contextlib
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import seint_core as sc
from tests.strict_gpu import DeviceArray, install_stand_in

torch = pytest.importorskip("torch")

from seint_core import torch as wrapper  # noqa: E402
from seint_core.torch import SEINTLoss  # noqa: E402


@pytest.fixture
def clouds(rng):
    return [torch.tensor(rng.normal(size=shape), requires_grad=True) for shape in ((3, 6, 3), (3, 5, 2))]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"power": 0.7, "reduce": "mean", "size": "ignore"},
        {"references": sc.References.random(5, 6), "power": 2, "size": "ignore"},
        {"references": sc.References.random(5, 4), "power": 2, "reduce": "mean"},
    ],
)
def test_gradcheck_in_both_arguments(clouds, options):
    masks = torch.arange(6) < torch.tensor([[6], [3], [5]]), torch.arange(5) >= torch.tensor([[1], [0], [2]])
    criterion = SEINTLoss(reduction="none", **options)
    assert torch.autograd.gradcheck(lambda x, y: criterion(x, y, *masks), clouds)


def test_gradcheck_with_one_cloud_and_weights(clouds):
    x, y = clouds[0][0].detach().requires_grad_(), clouds[1]
    weights = torch.arange(1.0, 7)
    assert torch.autograd.gradcheck(lambda *pair: SEINTLoss()(*pair, x_weights=weights), (x, y))


def test_reductions(clouds):
    x, y = clouds
    expected = [sc.distance(*pair, dtype="float64") ** 2 for pair in zip(x.tolist(), y.tolist(), strict=True)]
    assert SEINTLoss(reduction="none")(x, y).tolist() == pytest.approx(expected)
    assert SEINTLoss(reduction="sum")(x, y).item() == pytest.approx(sum(expected))
    assert SEINTLoss()(x, y).item() == pytest.approx(np.mean(expected))
    assert SEINTLoss(reduction="none")(x[0], y[0]).shape == ()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_is_measured_in_float32(clouds, dtype):
    # The loss is far beyond float16's 65,504.
    x, y = (
        (scale * cloud).detach().to(dtype).requires_grad_()
        for scale, cloud in zip((900, 1), clouds, strict=True)
    )
    with torch.autocast("cpu", dtype=dtype):
        loss = SEINTLoss()(x, y)
    loss.backward()
    values, gradient = sc.loss_and_gradient(x.tolist(), y.tolist())
    assert (loss.dtype, x.grad.dtype) == (torch.float32, dtype)
    assert loss.item() == pytest.approx(values.mean(), rel=1e-5)
    assert x.grad.double().numpy() == pytest.approx(gradient / 3, rel=1e-2)


def test_nan_spoils_only_its_own_cloud_and_nothing_in_padding(clouds):
    x, y = clouds
    mask = torch.arange(6).expand(3, 6) < 5
    spoilt = x.detach().clone()
    spoilt[0, 5], spoilt[1, 0] = torch.nan, torch.inf
    values = SEINTLoss(reduction="none")(spoilt.requires_grad_(), y, mask)
    values.sum().backward()
    assert values.isnan().tolist() == spoilt.grad.isnan().any(dim=(1, 2)).tolist() == [False, True, False]
    assert values[0].item() == pytest.approx(SEINTLoss()(x[0, :5], y[0]).item())


def test_it_runs_inside_a_compiled_function(clouds):
    criterion = SEINTLoss()

    def doubled(x, y):
        return criterion(2 * x, y)

    gradients = [
        torch.autograd.grad(f(*clouds), clouds) for f in (doubled, torch.compile(doubled, backend="eager"))
    ]
    torch.testing.assert_close(*gradients)


def test_the_snippet_in_the_docs_trains():
    page = (Path(__file__).parents[1] / "docs/loss.md").read_text(encoding="utf-8")
    exec(page.split("```py\n")[1].split("```")[0], names := {})
    assert names["predicted"].grad[names["mask"]].all()


def test_a_second_derivative_is_refused(clouds):
    with pytest.raises(sc.SeintError, match="second derivative"):
        torch.autograd.grad(SEINTLoss()(*clouds), clouds[0], create_graph=True)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x, y: SEINTLoss(reduction="max"), "reduction"),
        (lambda x, y: SEINTLoss(samples=100), "every point"),
        (lambda x, y: SEINTLoss(ground="geodesic"), "euclidean"),
        (lambda x, y: SEINTLoss()(x, y.tolist()), "y is a list"),
        (lambda x, y: SEINTLoss()(x * 1j, y), "real numbers"),
        (lambda x, y: SEINTLoss()(x, y.to("meta")), "one device"),
        (lambda x, y: SEINTLoss()(x, y[:2]), "3 clouds"),
        (lambda x, y: SEINTLoss()(x, y, x_weights=x[..., 0] ** 2), "detach"),
        (lambda x, y: SEINTLoss()(x, y, torch.zeros(3, 6, dtype=torch.bool)), "no real point"),
    ],
)
def test_bad_input_is_named(clouds, call, cause):
    with pytest.raises(sc.SeintError, match=cause):
        call(*clouds)


@pytest.fixture
def as_if_on_cuda(monkeypatch):
    """Sends CPU tensors down the path of the second GPU's. Gives that GPU's current stream."""
    stream, share = object(), wrapper._shared_memory
    monkeypatch.setattr(torch.cuda, "current_stream", {torch.device("cuda:1"): stream}.__getitem__)
    monkeypatch.setattr(wrapper, "_shared_memory", lambda _, backend: share(torch.device("cuda:1"), backend))
    return stream


def test_cuda_tensors_are_shared_with_cupy_on_their_own_stream(clouds, monkeypatch, request):
    mask = torch.arange(6).expand(3, 6) < 5
    expected = torch.autograd.grad(SEINTLoss()(*clouds, mask), clouds)
    stream = request.getfixturevalue("as_if_on_cuda")
    cupy = install_stand_in(monkeypatch)
    monkeypatch.setattr(wrapper, "gpu_problem", lambda: None)
    current, crossings, shared = [], [], []

    @contextlib.contextmanager
    def entering(value):
        current.append(value)
        yield
        current.pop()

    def from_dlpack(tensor):
        crossings.append(tuple(current))
        shared.append(tensor.data_ptr())
        return DeviceArray(np.from_dlpack(tensor))

    def to_dlpack(array, **arguments):
        crossings.append(tuple(current))
        return array._values.__dlpack__(**arguments)

    cupy.from_dlpack = from_dlpack
    monkeypatch.setattr(cupy.cuda, "Device", entering, raising=False)
    monkeypatch.setattr(cupy.cuda, "Stream", SimpleNamespace(from_external=entering), raising=False)
    monkeypatch.setattr(DeviceArray, "__dlpack__", to_dlpack, raising=False)
    monkeypatch.setattr(
        DeviceArray, "__dlpack_device__", lambda a: a._values.__dlpack_device__(), raising=False
    )
    monkeypatch.setattr(DeviceArray, "get", lambda _: pytest.fail("an array was copied to the host"))
    torch.testing.assert_close(torch.autograd.grad(SEINTLoss()(*clouds, mask), clouds), expected)
    assert shared == [clouds[0].data_ptr(), mask.data_ptr(), clouds[1].data_ptr()]
    assert crossings == [(1, stream)] * 6


def test_cuda_tensors_go_through_the_cpu_without_cupy(clouds, monkeypatch, request):
    expected = SEINTLoss()(*clouds)
    request.getfixturevalue("as_if_on_cuda")
    monkeypatch.setattr(wrapper, "gpu_problem", lambda: "CuPy is not installed")
    with pytest.warns(UserWarning, match="CuPy is not installed"):
        assert SEINTLoss()(*clouds) == expected


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_side_stream_gives_the_cpus_answer(clouds):
    expected = torch.autograd.grad(SEINTLoss()(*clouds), clouds)
    with torch.cuda.stream(torch.cuda.Stream()):
        found = torch.autograd.grad(SEINTLoss()(*(cloud.cuda() for cloud in clouds)), clouds)
    torch.testing.assert_close(found, expected)


def test_only_this_module_needs_pytorch():
    code = (
        "import sys; sys.modules['torch'] = None; import seint_core as sc;"
        "print(sc.loss_and_gradient([[0], [2]], [[0], [4]])[0]); import seint_core.torch"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert float(result.stdout) == pytest.approx(1)
    assert "'torch' extra" in result.stderr.splitlines()[-1]
