"""ONNX Runtime gives what `sample --latent` gives, from the file that `export` writes."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from program import ROOT, error_of, run, run_json

COUNT = 24
QUICK = ("--steps", 3, "--batch", 8, "--threads", 1)
rng = np.random.default_rng(0)


def train(folder, data, *options, condition=None):
    np.save(folder / "data.npy", data)
    if condition is not None:
        np.save(folder / "condition.npy", condition)
        options = (*options, "--condition", folder / "condition.npy")
    run("--data", folder / "data.npy", "--out", folder / "run", *QUICK, *options)


def export(folder, model=None):
    path = folder / "model.onnx"
    run("export", model or folder / "run", "-o", path)
    onnx.checker.check_model(path, full_check=True)
    return onnxruntime.InferenceSession(path)


def compare(folder, spread, model=None, label=None):
    """Gives the session, its inputs and its samples, once they are like the program's."""
    session = export(folder, model)
    shapes = {port.name: port.shape[1:] for port in session.get_inputs()}
    inputs = {"latent": rng.normal(size=(COUNT, *shapes["latent"])).astype("f4")}
    np.save(folder / "latent.npy", inputs["latent"])
    given = ("--latent", folder / "latent.npy", *(("--label", label) if label else ()))
    run("sample", model or folder / "run", *given, "--seed", 1, "-o", folder / "s.npy")
    if "condition" in shapes:
        labels = np.load(label or folder / "s.labels.npy")
        inputs["condition"] = labels.reshape(COUNT, *shapes["condition"]).astype("f4")
    expected, (samples,) = np.load(folder / "s.npy"), session.run(["samples"], inputs)
    assert samples.shape == expected.shape and np.nan_to_num(expected).std(axis=0).any()
    np.testing.assert_array_equal(np.isnan(samples), np.isnan(expected))
    errors = np.nan_to_num(abs(samples - expected))
    if expected.dtype.kind == "f":
        assert (errors <= 1e-4 * spread).all(), (errors / spread).max()
    else:
        assert errors.max() <= 1 and errors.mean() < 0.01
    return session, inputs, samples


def showers():
    energy = 10 ** rng.uniform(3, 6, 400)
    cells = rng.gamma(0.4, 1, (400, 4 * 4 * 9)) * energy[:, None] / 100
    return np.where(cells < 5, 0, cells).astype("f4"), energy.astype("f4")


def periodic_maps(count=200, side=16):
    white = np.fft.rfft2(rng.normal(size=(count, side, side)))
    wavenumber = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    maps = np.exp(np.fft.irfft2(white / (1 + 20 * wavenumber)) * 4)
    return (maps / maps.mean((1, 2), keepdims=True)).astype("f4")


def sparse_maps():
    maps = periodic_maps()
    maps[maps < 0.9] = 0
    return maps / maps.mean((1, 2), keepdims=True)


def mixed_columns():
    columns = [rng.normal(1e9, 1, 500), rng.lognormal(0, 3, 500), rng.standard_cauchy(500)]
    columns += [np.maximum(rng.normal(size=500), 0), rng.normal(size=500).round() * 1.5]
    return np.stack([*columns, np.full(500, 7.0)], axis=1)


def masked_planes():
    planes = rng.normal(size=(40, 2, 10, 14)).astype("f4") * np.float32([1, 100])[:, None, None]
    planes[:, :, :2, :3] = np.nan
    return planes


CASES = {
    "showers": (*showers(), ()),
    "showers with axes": (showers()[0].reshape(-1, 4, 4, 9), showers()[1], ("--layout", "ndhw")),
    "maps": (periodic_maps(), None, ()),
    "maps with parameters": (periodic_maps(), rng.uniform(1, 2, (200, 2)).astype("f4"), ()),
    "showers with a --shape": (*showers(), ("--shape", "4x4x9")),
    "open maps": (periodic_maps(side=24)[:, :15, :16], np.arange(200) % 2, ("--arch", "field")),
    "sparse maps": (sparse_maps(), None, ()),
    "two channels": (np.stack([sparse_maps(), periodic_maps() - 1], axis=1), None, ()),
    "photographs": (rng.integers(0, 256, (40, 32, 32, 3), dtype="u1"), np.arange(40) % 4, ()),
    "residual images": (
        rng.integers(0, 256, (40, 14, 14), dtype="u1"),
        np.arange(40) % 4,
        ("--arch", "resnet", "--width", 8),
    ),
    "points of every scale": (mixed_columns(), None, ()),
    "masked planes": (masked_planes(), None, ()),
    "signals": (rng.normal(size=(40, 64, 2)).astype("f4"), None, ("--layout", "nwc")),
    "counts": (rng.poisson(2000, (200, 5)).astype("i2"), None, ()),
    "single numbers": (rng.normal(size=200).astype("f4"), None, ()),
}


@pytest.mark.parametrize("name", CASES)
def test_the_runtime_agrees_with_the_program(name, tmp_path):
    data, condition, options = CASES[name]
    train(tmp_path, data, *options, condition=condition)
    is_points = name.startswith("points")
    spread = np.ptp(data, axis=0) if is_points else float(np.nanmax(data)) - np.nanmin(data)
    compare(tmp_path, spread)


@pytest.mark.parametrize("fixture", ["format-1/images", "format-1/field", "format-2/graph"])
def test_older_checkpoints(fixture, tmp_path):
    folder = ROOT / "tests/fixtures" / fixture
    compare(tmp_path, np.ptp(np.load(folder / "data.npy")), model=folder)


@pytest.mark.parametrize("make", [periodic_maps, sparse_maps])
def test_a_field_as_the_condition(make, tmp_path):
    maps = np.stack([make(), periodic_maps()], axis=1)
    coarse = maps.reshape(-1, 2, 8, 2, 8, 2).mean((3, 5))
    train(tmp_path, maps, condition=coarse)
    np.save(tmp_path / "label.npy", coarse[:COUNT])
    _, _, samples = compare(tmp_path, np.ptp(maps), label=tmp_path / "label.npy")
    means = samples.reshape(-1, 2, 8, 2, 8, 2).mean((3, 5))
    np.testing.assert_allclose(means[:, 1], coarse[:COUNT, 1], rtol=1e-3)


@pytest.mark.parametrize("shape", [(256,), (32, 32)])
def test_a_steep_spectrum_is_made_by_a_filter(shape, tmp_path):
    axes = range(1, len(shape) + 1)
    wavenumbers = np.sqrt(sum(k**2 for k in np.meshgrid(*map(np.fft.fftfreq, shape))))
    white = np.fft.fftn(rng.normal(size=(2, 100, *shape)), axes=[axis + 1 for axis in axes])
    steep = [white[0] / (1 + (20 * wavenumbers) ** 3), white[1] / (1 + (9 * wavenumbers) ** 4)]
    data = np.stack([np.fft.ifftn(each, axes=axes).real for each in steep], axis=-1).astype("f4")
    train(tmp_path, data, "--layout", "nwc" if len(shape) == 1 else "nhwc")
    networks = run_json("info", tmp_path / "run")["networks"]
    assert "= colour" in networks and "= retouch" in networks
    compare(tmp_path, np.ptp(data))


def test_counts_keep_their_exact_total(tmp_path):
    shares = periodic_maps().reshape(-1, 256).astype(float)
    counts = rng.multinomial(5000, shares / shares.sum(1, keepdims=True))
    train(tmp_path, counts.reshape(-1, 16, 16).astype("i2"))
    assert (compare(tmp_path, np.ptp(counts))[2].sum((1, 2)) == 5000).all()


OTHER_OPERATIONS = """
[generator]
z = latent grid=3x2x2 channels=5
k = classes
n = numbers
told = concat z k
big = deconv grid=7x5x4 channels=4 kernel=4 stride=2 wrap=dw gain=2 bias
normed = batchnorm leaky-relu
style = dense n channels=8 bias
styled = modulate normed style tanh
grain = noise grid=7x5x4 channels=1
rough = inject styled grain
small = downsample grid=3x2x2
average = mean
mixed = add small average sigmoid
turned = reshape grid=4x3 channels=4
spread = dense grid=2x2x2 channels=3 gain=2 bias
wide = upsample grid=sample
joined = concat rough wide
again = conv channels=7 kernel=5x3x1 wrap=dh gain=2 skip=joined
out = conv channels=sample kernel=3 bias tanh

[critic]
x = sample
c = condition
both = concat x c
score = dense channels=1
"""


def test_the_other_operations_and_a_class_with_numbers(tmp_path):
    (tmp_path / "networks.txt").write_text(OTHER_OPERATIONS)
    rows = [f"{(11, 22, 211)[i % 3]},{2.0 ** (i % 7)},{i % 5 - 1.5}" for i in range(105)]
    (tmp_path / "labels.csv").write_text("\n".join(["particle,energy,angle", *rows]))
    data = rng.normal(size=(105, 7, 5, 4, 2)).astype("f4")
    options = ("--networks", tmp_path / "networks.txt", "--columns", "particle=category")
    train(tmp_path, data, "--layout", "ndhwc", "--condition", tmp_path / "labels.csv", *options)
    session, inputs, samples = compare(tmp_path, np.ptp(data))

    note = json.loads(session.get_modelmeta().custom_metadata_map["condition"])
    assert note["names"] == ["particle", "energy", "angle"]
    assert (note["low"], note["high"]) == ([11, 1, -1.5], [211, 64, 2.5])
    assert dict(zip(note["classes"], note["class_values"], strict=True))["211"] == 211
    inputs["condition"][0, 0] = 13
    (changed,) = session.run(None, inputs)
    assert np.isnan(changed[0]).all() and (changed[1:] == samples[1:]).all()
    (alone,) = session.run(None, {name: values[1:2] for name, values in inputs.items()})
    np.testing.assert_allclose(alone, samples[1:2], atol=1e-4)


def test_named_classes_go_by_their_index(tmp_path):
    (tmp_path / "labels.csv").write_text("\n".join(["tree", *["oak", "ash"] * 50]))
    train(tmp_path, rng.normal(size=(100, 3)), "--condition", tmp_path / "labels.csv")
    session = export(tmp_path)
    classes = run_json("info", tmp_path / "run")["data"]["condition"]["classes"]
    latent = rng.normal(size=(1, session.get_inputs()[0].shape[1])).astype("f4")
    np.save(tmp_path / "z.npy", latent)
    given = ("--latent", tmp_path / "z.npy", "--label", "oak")
    run("sample", tmp_path / "run", *given, "-o", tmp_path / "s.npy")
    inputs = {"latent": latent, "condition": np.float32([[classes.index("oak")]])}
    np.testing.assert_allclose(session.run(None, inputs)[0], np.load(tmp_path / "s.npy"), atol=1e-5)


def test_what_cannot_be_exported_is_refused_with_the_way_out(tmp_path):
    output = ("-o", tmp_path / "model.onnx")
    table = ROOT / "tests/fixtures/format-2/table"
    assert "libwgan" in error_of("export", table, *output, status=2, ranks=2)
    assert ".onnx" in error_of("export", table, "-o", tmp_path / "model.h5", status=2)
    generator = "z = latent channels=4\nwaves = fourier\nout = dense channels=sample"
    critic = "x = sample\nscore = dense channels=1"
    (tmp_path / "n.txt").write_text(f"[generator]\n{generator}\n[critic]\n{critic}\n")
    train(tmp_path, rng.normal(size=(50, 2)), "--networks", tmp_path / "n.txt")
    assert "layer waves is 'fourier'" in error_of("export", tmp_path / "run", *output, status=2)
    assert not list(tmp_path.glob("*onnx*"))
