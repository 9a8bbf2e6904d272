"""No person's values reach samples, checkpoints or logs, and honest categories stay."""

import json
import uuid

import h5py
import numpy as np
import pandas as pd
import pytest
from program import checkpoint_of, error_of, run, run_json, scores

QUICK = ("--steps", 2, "--width", 8, "--batch", 16, "--loss", "wgan-gp", "--threads", 1)
PEOPLE, VISITS = 40, 12
PERSON = np.repeat(np.arange(PEOPLE), VISITS)
GIVEN = ["Mary", "Xolani", "José", "Ottoline", "Wei", "Priya", "Tevita", "John"]
FAMILY = ["Okoro", "Müller", "Quispe", "Nguyen", "Lindqvist"]
SOUNDS = ["ka", "lo", "mi", "ru", "te", "zo", "vi"]


def word(i):
    return (SOUNDS[i % 7] + SOUNDS[i // 7] + "n").title()


def digits(i, count):
    return "".join(map(str, np.random.default_rng(i).integers(1, 10, count)))


def full_name(i):
    return f"{GIVEN[i % 8]} {FAMILY[i // 8]}"


def visits(columns, people=PEOPLE):
    """A row for each visit, with a value of each column for each person."""
    table = pd.DataFrame(
        {name: [make(i % people) for i in PERSON] for name, make in columns.items()}
    )
    return table.assign(pulse=np.random.default_rng(0).integers(50, 99, len(PERSON)))


def saved(path, table, **options):
    table.to_csv(path, index=False, **options)
    return path


def kinds_of(data, *options):
    return {
        column["name"]: column["kind"] for column in run_json("info", data, *options)["columns"]
    }


def kinds_apart(tmp_path, columns, people):
    """No column follows from another, so that each is judged by itself."""
    rng = np.random.default_rng(0)
    table = visits(columns, people).apply(lambda column: rng.permutation(column))
    kinds = kinds_of(saved(tmp_path / "t.csv", table))
    return {name: kinds[name] for name in columns}


def trained(folder, data, *options, ranks=None):
    """What training prints, and the checkpoint's description of the data."""
    done = run("--data", data, "--out", folder, *QUICK, *options, ranks=ranks)
    with h5py.File(checkpoint_of(folder)) as file:
        return done.stdout + done.stderr, file["data/codec"][()].decode()


def drawn(folder, name="s.csv"):
    run("sample", folder, "-n", 1000, "--seed", 1, "-o", folder / name)
    return folder / name


def numbers_in(codec):
    found = []
    json.loads(codec, parse_float=lambda text: found.append(float(text)))
    return np.array(found)


def listed(values, codec):
    """The values that a checkpoint holds, to a cent."""
    numbers = numbers_in(codec)
    return [value for value in set(values) if np.abs(numbers - value).min() < 0.005]


LOOKS = {
    "full names": full_name,
    "family name first": lambda i: f"{FAMILY[i // 8]}, {GIVEN[i % 8]}".upper(),
    "Russian": lambda i: f"{'БВГДКЛМН'[i % 8]}{'аоуиы'[i // 8]}тов Пётр",  # noqa: RUF001
    "Chinese": lambda i: "王李张刘陈杨黄赵"[i % 8] + "伟芳娜敏静"[i // 8],
    "initials": lambda i: f"{'ABCDEFGH'[i % 8]}. {word(i)}",
    "e-mail": lambda i: f"{word(i)}@mail.example",
    "telephone": lambda i: f"({digits(i, 3)}) 555-{digits(i, 4)}",
    "international": lambda i: f"+49 30 {digits(i, 7)}",
    "plain telephone": lambda i: f"+4917{digits(i, 8)}",
    "dashed": lambda i: f"{digits(i, 3)}-{digits(i, 2)}-{digits(i, 4)}",
    "dotted": lambda i: f"{digits(i, 3)}.{digits(i, 3)}.{digits(i, 3)}-{digits(i, 2)}",
    "lettered": lambda i: f"QQ {digits(i, 2)} {digits(i, 2)} {digits(i + 1, 2)} C",
    "card": lambda i: " ".join(digits(i + k, 4) for k in range(4)),
    "plain card": lambda i: "4" + digits(i, 15),
    "bank": lambda i: f"DE{digits(i, 2)} {digits(i, 4)} {digits(i + 1, 4)} {digits(i + 2, 4)} 00",
    "version 4": lambda i: f"192.0.2.{i + 1}",
    "version 6": lambda i: f"2001:db8::{i + 1:x}",
    "random": lambda i: str(uuid.uuid5(uuid.NAMESPACE_OID, str(i))),
    "house": lambda i: f"{i + 3} {word(i)} Road",
    "German house": lambda i: f"{word(i)}straße {i + 3}",
    "prefixed": lambda i: f"MR{digits(i, 7)}",
    "long number": lambda i: int(digits(i, 8)),
}


@pytest.mark.parametrize("people", [8, PEOPLE])
def test_identifiers_are_known_by_their_look(tmp_path, people):
    columns = {f"v{index}": make for index, make in enumerate(LOOKS.values())}
    found = dict(zip(LOOKS, kinds_apart(tmp_path, columns, people).values(), strict=True))
    assert found == dict.fromkeys(LOOKS, "identifier")


NAME_HEADERS = """Surname|first_name|LastName|FULL NAME|patientname|Name of patient
attending_doctor_name|Nachname|Kundenname|Prénom|nom_du_client|Apellidos|nombre_paciente
cognome|Фамилия|姓名|user_name"""
NUMBER_HEADERS = """patient_id|PatientID|customer no.|Account Number|acct#|MRN|employee_nr
Kundennummer|id_cliente|N° client|Téléphone|phone2|SSN|social_security_number|subject
Sozialversicherungsnummer"""


@pytest.mark.parametrize("people", [8, PEOPLE])
def test_identifiers_are_known_by_their_header(tmp_path, people):
    columns = dict.fromkeys(NAME_HEADERS.replace("\n", "|").split("|"), word)
    columns |= dict.fromkeys(NUMBER_HEADERS.replace("\n", "|").split("|"), lambda i: 4000 + 7 * i)
    columns |= {"Name": lambda i: f"{word(i)} {word(i + 1)}", "patient": lambda i: f"P{i:02}"}
    assert kinds_apart(tmp_path, columns, people) == dict.fromkeys(columns, "identifier")


def one_of(*texts):
    return lambda i: texts[i % len(texts)]


HONEST_TEXTS = {
    "Name": one_of("Iris-setosa", "Iris-virginica", "Iris-versicolor"),
    "product_name": full_name,
    "city": one_of("Charlotte", "Lawrence", "Eugene", "Alice"),
    "v1": one_of("San Jose", "Saint Paul", "New York", "Jackson Heights", "Santa Maria"),
    "v2": one_of("White", "Black", "Brown", "Green"),
    "v3": one_of("10000-19999", "20000-49999", "50000-99999"),
    "v4": one_of("2019-2020", "2020-2021", "2021-2022"),
    "v5": one_of("E. coli", "S. aureus", "B. subtilis"),
    "v6": one_of("2.7.11.1", "3.4.21.5", "1.1.1.1"),
    "v7": one_of("Spring 2020", "Spring 2021", "Spring 2022", "Fall 2022"),
    "v8": lambda i: f"Lane {i}",
    "phone": one_of("yes", "no"),
    "Street": one_of("Pave", "Grvl"),
    "customer": one_of("new", "returning"),
    "owner": one_of("First Owner", "Second Owner", "Third Owner"),
    "email_type": word,
    "customer_town": word,
    "sku": lambda i: f"SKU-{digits(i, 8)}",
    "store_id": lambda i: f"S{i:03}",
    "start station": lambda i: f"{word(i)} St & {i + 1} Ave",
}
HONEST_NUMBERS = {
    "number_of_patients": lambda i: 3 * i,
    "patient_7": lambda i: 90 * i,
    "visit_number": lambda i: i % 12,
    "emails": lambda i: i,
    "whole number": lambda i: 4000 + 7 * i,
    "address": lambda i: i,  # years at it
    "n1": lambda i: 1_600_000_000 + 86_413 * i,
    "n2": lambda i: 20200101 + i % 28,
    "population": lambda i: int(digits(i, 7)),
    "shop_no": lambda i: int(digits(i, 8)),
}


def test_honest_columns_stay(tmp_path):
    expected = dict.fromkeys(HONEST_TEXTS, "category") | dict.fromkeys(HONEST_NUMBERS, "integer")
    expected["n2"] = "date"
    assert kinds_apart(tmp_path, HONEST_TEXTS | HONEST_NUMBERS, PEOPLE) == expected


def test_samples_have_only_shops_that_exist(tmp_path):
    table = visits({"store_id": lambda i: 1001 + 17 * i})
    trained(tmp_path / "run", saved(tmp_path / "t.csv", table))
    shops = set(pd.read_csv(drawn(tmp_path / "run")).store_id)
    assert len(shops) > 1 and shops <= set(table.store_id)


PATIENTS = visits(
    {
        "name": full_name,
        "v1": LOOKS["e-mail"],
        "mrn": lambda i: 770_001 + 13 * i,
        "alias": lambda i: word(i) + "x",
        "salary": lambda i: int(digits(i, 7)) / 100,
        "ward": lambda i: "ABCD"[i % 4],
        "history": lambda i: f"told us about {word(i)}y" if i < 3 else "healthy",
    }
)
SECRETS = {str(value) for name in ("name", "v1", "mrn", "alias") for value in PATIENTS[name]}


@pytest.mark.parametrize("form", ["t.csv", "t.h5:/group"])
def test_patients_stay_out_of_everything(tmp_path, form):
    saved(tmp_path / "t.csv", PATIENTS)
    with h5py.File(tmp_path / "t.h5", "w") as file:
        for name, values in PATIENTS.items():
            file[f"group/{name}"] = values.tolist()
    folder = tmp_path / "run"
    log, codec = trained(folder, tmp_path / form, ranks=2 if form == "t.csv" else None)
    everything = log + codec + drawn(folder).read_text() + run("info", folder).stdout
    assert [secret for secret in SECRETS | {"told us"} if secret in everything] == []
    assert listed(PATIENTS.salary, codec) == []
    assert '"healthy"' in codec and '["A","B","C","D"]' in codec
    withheld = {line.split()[0] for line in log.splitlines() if "withheld" in line}
    assert withheld == {"name", "v1", "mrn", "alias", "history"}
    run("--out", folder, "--steps", 3)  # it is still the same data


def test_a_dropped_identifier_still_tells_who_is_who(tmp_path):
    data = saved(tmp_path / "t.csv", PATIENTS[["mrn", "salary", "pulse"]])
    _, codec = trained(tmp_path / "run", data, "--columns", "mrn=drop")
    assert listed(PATIENTS.salary, codec) == []


def test_the_first_person_does_not_become_the_header(tmp_path):
    table = visits({"v1": LOOKS["e-mail"], "v2": word}).drop(columns="pulse")[::VISITS]
    data = saved(
        tmp_path / "t.csv", table.assign(v3=["first"] + ["a", "b", "c"] * 13), header=False
    )
    assert list(kinds_of(data)) == ["column1", "column2", "column3"]


def test_an_identifier_is_a_condition_only_if_the_user_says_so(tmp_path):
    data = saved(tmp_path / "t.csv", PATIENTS)
    message = error_of("info", data, "--condition", "name")
    assert "people's names" in message and "name=category" in message
    assert kinds_of(data, "--condition", "name", "--columns", "name=category")["name"] == "category"


def test_label_files_are_held_to_the_same(tmp_path):
    np.save(data := tmp_path / "x.npy", np.random.default_rng(0).normal(size=(len(PERSON), 3)))
    alone = saved(tmp_path / "alone.csv", PATIENTS[["v1"]])
    assert "e-mail addresses" in error_of("info", data, "--condition", alone)
    with h5py.File(tmp_path / "l.h5", "w") as file:
        file["patient_id"] = PATIENTS.mrn
    assert "identifiers" in error_of("info", data, "--condition", f"{tmp_path}/l.h5:/patient_id")

    labels = saved(tmp_path / "labels.csv", PATIENTS[["name", "history", "salary"]])
    log, codec = trained(tmp_path / "run", data, "--condition", labels)
    drawn(tmp_path / "run")
    everything = log + codec + next((tmp_path / "run").glob("s.labels.*")).read_text()
    assert [secret for secret in SECRETS | {"told us"} if secret in everything] == []
    assert listed(PATIENTS.salary, codec) == []
    assert "people's names in 'name'" in log
    run("--out", tmp_path / "run", "--steps", 3)
    assert np.isfinite(scores(tmp_path / "run", data, "--condition", labels)).all()


def staff(rows=250):
    rng = np.random.default_rng(0)
    grade = np.append(rng.integers(0, 4, rows - 1), 4)
    remarks = [
        "Has asked for sick leave twice",
        "divorcing",
        "call 030 5550 1234",
        "left in a rage",
    ]
    return pd.DataFrame(
        {
            "salary": rng.lognormal(11, 0.5, rows).round(2),
            "born": pd.Timestamp("1950-01-01") + pd.to_timedelta(rng.permutation(rows) * 61, "D"),
            "bonus": np.where(np.arange(rows) < 2, 73519.25 + np.arange(rows), 0),
            "payout": np.where(np.arange(rows) == 7, 912_347, np.nan),
            "grade": np.array(list("abcde"))[grade],
            "base": np.array([100.5, 200.5, 300.5, 400.5, 987_654.5])[grade],
            "v1": remarks + ["fine", "on leave"] * ((rows - len(remarks)) // 2),
            "town": ["Saint Just in Roseland"] + ["Oslo", "Lima", "Pune"] * ((rows - 1) // 3),
        }
    )


@pytest.mark.parametrize("condition", ["none", "salary", "grade,salary,born"])
def test_a_small_tables_values_and_extremes_stay_out(tmp_path, condition):
    table, folder = staff(), tmp_path / "run"
    log, codec = trained(folder, saved(tmp_path / "t.csv", table), "--condition", condition)
    assert listed([*table.salary, 73519.25, 73520.25, 912_347, 987_654.5], codec) == []
    assert listed([table.born.min().timestamp(), table.born.max().timestamp()], codec) == []
    assert not any(text in codec + log for text in ("sick leave", "divorcing", "5550", "rage"))
    assert "Saint Just in Roseland" in codec and "on leave" in codec
    samples = pd.read_csv(drawn(folder), parse_dates=["born"])
    for name in "salary", "born":
        assert samples[name].between(table[name].min(), table[name].max(), "neither").all()
    assert (
        "outside"
        not in run("sample", folder, "-o", folder / "a.csv", *labels_of(condition, tmp_path)).stderr
    )


def labels_of(condition, tmp_path):
    return () if condition == "none" else ("--label", tmp_path / "t.csv")


def test_made_up_conditions_are_distributed_like_the_real_ones(tmp_path):
    rng = np.random.default_rng(0)
    kind, mass = rng.integers(0, 3, 1500), rng.normal(size=1500)
    table = pd.DataFrame(
        {
            "kind": np.array(["p", "q", "r"])[kind],
            "energy": 2.5 ** (kind + rng.integers(0, 3, 1500)),
            "mass": mass.round(6),
            "size": np.exp(mass + rng.normal(0, 0.5, 1500)).round(6),
        }
    )
    np.save(data := tmp_path / "x.npy", rng.normal(size=(1500, 2)))
    _, codec = trained(tmp_path / "run", data, "--condition", saved(tmp_path / "l.csv", table))
    examples = np.reshape(json.loads(codec)["condition"]["examples"], (-1, 4))
    assert set(map(tuple, examples[:, :2])) == set(zip(kind, table.energy, strict=True))
    assert len(set(examples[:, 2]) & set(table.mass)) < 5
    shares = np.linspace(0.02, 0.98, 25)
    np.testing.assert_allclose(
        np.quantile(examples[:, 2], shares), np.quantile(mass, shares), atol=0.03
    )
    real = np.corrcoef(mass, np.log(table["size"]))[0, 1]
    assert np.corrcoef(examples[:, 2], np.log(examples[:, 3]))[0, 1] == pytest.approx(
        real, abs=0.03
    )
