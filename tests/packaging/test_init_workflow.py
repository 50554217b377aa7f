"""The workflow that `init` writes."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet

from evaluator.generate.init.toolchains import detect_toolchain
from evaluator.generate.init.toolchains.flat_layout import mistaken_for_package
from evaluator.generate.init.toolchains.versions import allows
from evaluator.generate.init.workflow import ACTION, WORKFLOW_FILE, workflow_yaml
from tests.support import ROOT, write

FLAT = {"pyproject.toml": "[build-system]", "bot/__init__.py": ""}
APP = "[project]\ndependencies = ['a>=1']\n"
POETRY = "[build-system]\nbuild-backend = 'poetry.core.masonry.api'\n[tool.poetry]\nname = 'My-Bot'\n"
REQUIRES = "[project]\nrequires-python = '>=3.10'"
UV_SYNC = "UV_PROJECT_ENVIRONMENT=~/.local /tmp/uv/bin/uv sync"
COMPOSER = "composer install --no-interaction --no-progress"


@pytest.fixture
def detect(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "active/bin"))

    def run(command, files, suite="tests/cases"):
        monkeypatch.chdir(write(tmp_path, files))
        return detect_toolchain(command, tmp_path / suite, tmp_path)

    return run


@pytest.mark.parametrize(
    ("command", "files", "ending"),
    [
        ("python a.py", FLAT, ["pip install -e ."]),
        ("a.py", {"setup.py": "setup()"}, ["pip install -e ."]),
        ("python a.py", {"pyproject.toml": APP}, [f"{UV_SYNC} --python python"]),
        ("python a.py", {"uv.lock": "", "requirements.txt": ""}, [f"{UV_SYNC} --frozen --python python"]),
        (
            "uv run --extra ai a.py",
            {"pyproject.toml": APP, "uv.lock": ""},
            ["pip install uv", "uv sync --frozen --extra ai"],
        ),
        (
            "uv run a.py",
            {"requirements.txt": ""},
            ["pip install uv", "python -m venv .venv", ".venv/bin/pip install -r requirements.txt"],
        ),
        (
            "python bot/a.py",
            {
                "pyproject.toml": "[tool.uv.workspace]",
                "uv.lock": "",
                "bot/pyproject.toml": APP,
                "bot/a.py": "",
            },
            [f"{UV_SYNC} --frozen --all-packages --python python"],
        ),
        ("python a.py", {"pyproject.toml": POETRY}, ["/tmp/poetry/bin/poetry install --no-root"]),
        ("poetry run bot", {"pyproject.toml": POETRY, "src/my_bot/a.py": ""}, ["poetry install"]),
        (
            "poetry run python my_bot.py",
            {"pyproject.toml": POETRY + "package-mode = false", "my_bot.py": ""},
            ["pip install poetry", "poetry install --no-root"],
        ),
        (
            "poetry run bot",
            {"pyproject.toml": POETRY + "readme = 'gone.md'", "my_bot.py": ""},
            ["poetry install --no-root"],
        ),
        (
            "env A=1 venv/bin/python a.py",
            {"venv/pyvenv.cfg": "", "poetry.lock": ""},
            ["python -m venv venv", "source venv/bin/activate", "/tmp/poetry/bin/poetry install --no-root"],
        ),
        ("pipenv run python a.py", {"Pipfile.lock": ""}, ["pip install pipenv", "pipenv sync"]),
        (
            "uvicorn bot.api:app",
            {"bot/api.py": "", "bot/requirements.txt": ""},
            ["pip install -r bot/requirements.txt"],
        ),
        (
            "bot/a.py:agent",
            {"uv.lock": "", "bot/a.py": "", "bot/requirements.txt": "-e ."},
            ["(cd bot && pip install -r requirements.txt)"],
        ),
        (
            "sh -c 'cd bot && python a.py'",
            {"bot/requirements.txt": "", "bot/setup.py": "setup()", "bot/src/a.py": ""},
            ["pip install -r bot/requirements.txt", "pip install -e ./bot"],
        ),
        ("node a/a.mjs", {"a/a.mjs": "", "a/package-lock.json": ""}, ["cd a", "npm ci"]),
        ("npx tsx a.ts", {"package.json": "not JSON"}, ["npm install"]),
        (
            "node a.js",
            {"pnpm-lock.yaml": "lockfileVersion: '6.0'"},
            ["npm install --global pnpm@8", "pnpm install --frozen-lockfile"],
        ),
        ("yarn start", {"yarn.lock": ""}, ["npm install --global yarn", "yarn install --frozen-lockfile"]),
        (
            "node a.js",
            {"yarn.lock": "__metadata:", "package.json": '{"packageManager": "yarn@4.9.1"}'},
            ["npm install --global --force corepack", "yarn install --immutable"],
        ),
        (
            "npm --prefix bot start",
            {
                "package.json": '{"workspaces": ["bot"]}',
                "package-lock.json": "",
                "bot/package.json": '{"scripts": {"build": "tsc", "start": "node dist/a.js"}}',
            },
            ["npm ci", "cd bot", "npm run build"],
        ),
        ("php bot/a.php", {"bot/a.php": "", "bot/composer.json": "{}"}, ["cd bot", COMPOSER]),
        (
            "php artisan chat",
            {"artisan": "", "composer.json": "{}", ".env.example": "DB_CONNECTION=mysql"},
            [COMPOSER, "test -f .env || cp .env.example .env", "php artisan key:generate --force"],
        ),
        (
            "php artisan chat",
            {"artisan": "", "composer.json": "{}", ".env.example": "DB_CONNECTION=sqlite"},
            ["php artisan migrate --force"],
        ),
    ],
)
def test_the_setup_follows_the_lock_and_the_command(detect, command, files, ending):
    toolchain = detect(command, files)
    assert (toolchain.setup[-len(ending) :], toolchain.host_reason) == (ending, None)


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({}, None),
        ({".python-version": "\ufeff# ours\r\n3.10.4\r\n"}, "3.10"),
        ({".python-version": "my-environment"}, None),
        ({".tool-versions": "nodejs 22.1.0\npython 3.12.1"}, "3.12"),
        ({".venv/pyvenv.cfg": "version_info = 3.11.2"}, "3.11"),
        ({"pyproject.toml": "[project]\nrequires-python = '>=3.9,<3.12'"}, "3.11"),
        ({"pyproject.toml": "[project]\nrequires-python = '>=3.14'", ".python-version": "3.12"}, "3.14"),
        ({"pyproject.toml": "[tool.poetry.dependencies]\npython = '~3.10'"}, "3.10"),
        (
            {"pyproject.toml": REQUIRES, "poetry.lock": '"a-1.0-cp312-cp312-any.whl" "b-1-py3-none-any.whl"'},
            "3.12",
        ),
        (
            {"pyproject.toml": REQUIRES, "uv.lock": "/a-1.0-cp312-cp312-any.whl /a-1.0-cp39-abi3-any.whl"},
            "3.13",
        ),
        ({"setup.py": "setup(python_requires='==3.12.*')"}, "3.12"),
    ],
)
def test_the_version_of_python(detect, files, version):
    assert detect("python a.py", files).python_version == version


def test_the_activated_environment_gives_its_version(detect, tmp_path):
    write(tmp_path, {"active/bin/python": "", "active/pyvenv.cfg": "version = 3.10.2"})
    (tmp_path / "active/bin/python").chmod(0o755)
    assert detect("python a.py", {}).python_version == "3.10"


@given(
    st.sampled_from([">=", "<", "~=", ">"]),
    st.integers(8, 15),
    st.sampled_from(["", ".0"]),
    st.integers(8, 15),
)
def test_a_range_means_what_it_does_to_pip(operator, bound, patch, minor):
    constraint = f"{operator}3.{bound}{patch}"
    assert allows(constraint, (3, minor)) == SpecifierSet(constraint).contains(f"3.{minor}.99")


@pytest.mark.parametrize(
    ("files", "inputs", "packages"),
    [
        ({"package.json": "{}"}, {"node-version": 24}, []),
        ({"package.json": '{"engines": {"node": "^18 || 20.x - 22"}}'}, {"node-version": 22}, []),
        ({".nvmrc": "v22.1.0"}, {"node-version-file": ".nvmrc"}, []),
        ({".node-version": "lts/*"}, {"node-version-file": ".node-version"}, ["libatomic1"]),
    ],
)
def test_the_version_of_node(detect, files, inputs, packages):
    toolchain = detect("node a.js", files)
    assert toolchain.steps[0]["with"] == inputs | {"package-manager-cache": False}
    assert toolchain.packages == packages


def test_php_gets_the_extensions_of_its_packages_or_else_the_host(detect):
    lock = {"packages": [{"require": {"php": "~8.1", "ext-dom": "*", "ext-json": "*"}}]}
    toolchain = detect("php a.php", {"composer.json": "{}", "composer.lock": json.dumps(lock)})
    assert toolchain.packages == ["php-cli", "php-curl", "composer", "unzip", "php-xml"]
    toolchain = detect("php a.php", {"composer.json": '{"require": {"php": "~8.2.0 || ~8.3.0"}}'})
    assert (toolchain.steps[0]["with"]["php-version"], toolchain.packages) == ("8.3", [])
    assert toolchain.host_reason


@pytest.mark.parametrize(
    ("command", "files", "needs_git"),
    [
        ("a.py", {"requirements.txt": "gitpython\n-r requirements.txt"}, False),
        ("a.py", {"requirements.txt": "-r more/a.txt", "more/a.txt": "a @ git+https://a.test/a"}, True),
        ("a.py", {"uv.lock": 'source = { git = "https://a.test/a" }'}, True),
        ("a.py", {"poetry.lock": '[package.source]\ntype = "git"'}, True),
        ("a.py", {"pyproject.toml": "[tool.setuptools_scm]"}, True),
        ("a.js", {"package.json": '{"repository": "git+https://a.test/a"}'}, False),
        ("a.js", {"package-lock.json": '{"resolved": "git+ssh://a.test/a"}'}, True),
        ("a.php", {"composer.json": "{}", "composer.lock": '{"packages": [{"source": {"url": "a"}}]}'}, True),
    ],
)
def test_git_is_there_for_what_comes_from_a_repository(detect, command, files, needs_git):
    assert ("git" in detect(command, files).packages) == needs_git


@pytest.mark.parametrize(
    ("files", "suite", "mistaken"),
    [
        (FLAT, "cases/travel", "cases"),
        ({"setup.py": "setup(name='a')"}, "evals", "evals"),
        (FLAT, "tests/cases", None),
        (FLAT, "bot/cases", None),
        (FLAT, "agent-cases", None),
        ({**FLAT, "src/a.py": ""}, "cases", None),
        ({"pyproject.toml": "[build-system]\n[tool.setuptools]\npackages = ['bot']"}, "cases", None),
        ({"setup.py": "setup(packages=['bot'])"}, "cases", None),
        ({"pyproject.toml": POETRY}, "cases", None),
        ({"pyproject.toml": APP}, "cases", None),
    ],
)
def test_which_folder_setuptools_takes_for_a_package(tmp_path, files, suite, mistaken):
    assert mistaken_for_package(write(tmp_path, files) / suite, tmp_path) == (
        mistaken and tmp_path / mistaken
    )


def test_such_a_folder_is_out_of_sight_during_the_build(detect, tmp_path):
    setup = detect("python a.py", {**FLAT, "cases/suite.yaml": ""}, suite="cases").setup
    assert [line.split()[:3] for line in setup] == [
        ["mv", "cases", ".cases"],
        ["pip", "install", "-e"],
        ["mv", ".cases", "cases"],
    ]


@pytest.mark.subprocess
def test_a_push_to_the_default_branch_runs_it(tmp_path, monkeypatch):
    def branches_after(*arguments):
        subprocess.run(["git", *arguments], check=True, capture_output=True)
        return yaml.safe_load(workflow_yaml("a.py", Path("cases"), tmp_path))[True]["push"]["branches"]

    monkeypatch.chdir(tmp_path)
    assert branches_after("init", "--initial-branch=c++") == [r"c\+\+"]
    branches_after("-c", "user.name=A", "-c", "user.email=a@a.test", "commit", "--allow-empty", "-m", "A")
    assert branches_after("branch", "master") == ["master"]
    assert branches_after("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/dev") == ["dev"]


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("command", "files", "inputs"),
    [
        ("python a.py", {}, set()),
        ("a.py", {"uv.lock": "git+", ".python-version": "3.10"}, {"packages", "setup"}),
        ("node a.mjs", {"package-lock.json": ""}, {"setup"}),
        ("python '${{ a }}/a.py'", {"${{ a }}/a.py": "", "${{ a }}/requirements.txt": ""}, set()),
        ("go run .", {}, {"runtime"}),
    ],
)
def test_workflows(tmp_path, monkeypatch, tool, command, files, inputs):
    monkeypatch.chdir(write(tmp_path, {**files, ".git/HEAD": ""}))
    text = workflow_yaml(command, Path("cases"), tmp_path)
    workflow = yaml.safe_load(text)
    assert "github.ref" in workflow["concurrency"]["group"]
    job = workflow["jobs"]["cases"]
    assert job["permissions"]["pull-requests"] == "write"
    assert job["steps"][-2]["with"].keys() | {"python-version"} == {"cases", "python-version", *inputs}
    # As a local action, so that its inputs are checked against ours.
    write(
        tmp_path,
        {WORKFLOW_FILE: text.replace(ACTION, "./"), "action.yml": (ROOT / "action.yml").read_bytes()},
    )
    linted = subprocess.run([tool("actionlint")], capture_output=True, text=True, timeout=60)
    assert linted.returncode == 0, linted.stdout
