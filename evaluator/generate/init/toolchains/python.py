"""Installs a Python project with the tool that locked it, where the agent's command will look."""

import os
import re
import shlex
import shutil
from pathlib import Path

from evaluator.generate.init.toolchains.flat_layout import is_package, mistaken_for_package
from evaluator.generate.init.toolchains.project import Project, Toolchain, read_data, read_text, table
from evaluator.generate.init.toolchains.versions import allows

_LOCKS = {"uv": "uv.lock", "poetry": "poetry.lock", "pdm": "pdm.lock", "pipenv": "Pipfile.lock"}
_MANIFESTS = ("requirements.txt", "pyproject.toml", "setup.py", "Pipfile")
# In order of preference. The first is the container's own, and the action has none before 3.9.
_MINORS = (13, 12, 11, 10, 9, 14, 15)
_PINNED = re.compile(r"^(?:c?python[-@ ]*)?3\.(\d\d?)\b", re.MULTILINE)
_VENV_VERSION = re.compile(r"^version(?:_info)? = 3\.(\d\d?)\b", re.MULTILINE)
_RANGE = re.compile(r"""python_requires\s*=\s*["']?([^"'\n]+)|python_version = "(.+)\"""")
_WHEEL = re.compile(r'[/"]([\w.]+)-[\w.+!]+-(?:cp3(\d+)-cp3\d+|[\w.]+-(?:none|abi3))-[\w.]+\.whl')
_INCLUDE = re.compile(r"^(?:-[rc]|--requirement|--constraint)[ =]*(\S+)", re.MULTILINE)
# A requirement from a repository, or a build that takes its version from one.
_NEEDS_GIT = re.compile(r"""\bgit\+|\bgit"?\s*[=:]|type = "git"|setuptools[-_]scm|hatch-vcs|-versioning""")
_UV_SELECTION = re.compile(r"--(?:extra|group)[ =][\w.-]+|--all-(?:extras|groups)")


def python_toolchain(project: Project) -> Toolchain:
    """Return what a Python agent needs."""
    folder = _project_folder(project)
    manager = _manager(project, folder)
    runner = Path(project.program).name
    venv = _named_venv(project)
    if manager == "pip":
        if runner == "uv":
            venv = Path.cwd() / ".venv"
        setup = _pip_install(project, folder, venv)
    else:
        setup = [*project.enter(folder), *_managed_install(project, folder, manager, venv)]
    if runner in _LOCKS:
        setup.insert(0, f"pip install {runner}")
    if mistaken := mistaken_for_package(project.suite, project.root):
        shown, hidden = project.path(mistaken), project.path(mistaken.with_name(f".{mistaken.name}"))
        back = ["cd - >/dev/null"] if manager != "pip" and folder != project.root else []
        setup = [
            f"mv {shown} {hidden}  # setuptools would take it for a package",
            *setup,
            *back,
            f"mv {hidden} {shown}",
        ]
    files = [*_with_includes(folder / "requirements.txt"), *(folder / name for name in _MANIFESTS)]
    files += (folder / lock for lock in _LOCKS.values())
    return Toolchain(
        python_version=_python_version(project, folder, venv),
        packages=["git"] if any(_NEEDS_GIT.search(read_text(file)) for file in files) else [],
        setup=setup,
    )


def _project_folder(project: Project) -> Path:
    """Return the folder of the agent's project, or of the uv workspace that it is a member of."""
    folder = project.nearest(*_MANIFESTS, *_LOCKS.values()) or Path.cwd()
    if (folder / "pyproject.toml").is_file() and not _lockers(folder):
        return next(filter(_is_uv_workspace, project.upwards(folder)), folder)
    return folder


def _lockers(folder: Path) -> list[str]:
    return [manager for manager, lock in _LOCKS.items() if (folder / lock).is_file()]


def _is_uv_workspace(folder: Path) -> bool:
    return "workspace" in table(read_data(folder / "pyproject.toml"), "tool", "uv")


def _manager(project: Project, folder: Path) -> str:
    pyproject = table(read_data(folder / "pyproject.toml"))
    runner = Path(project.program).name
    if runner in _LOCKS and (runner != "uv" or "project" in pyproject):
        return runner
    if lockers := _lockers(folder):
        return lockers[0]
    if (folder / "requirements.txt").is_file():
        return "pip"
    if table(pyproject, "tool", "poetry"):
        return "poetry"
    if (folder / "Pipfile").is_file():
        return "pipenv"
    # pip can't install what an application depends on without building it.
    is_application = table(pyproject, "project").get("dependencies") and not is_package(folder)
    return "uv" if is_application or _is_uv_workspace(folder) else "pip"


def _named_venv(project: Project) -> Path | None:
    """Return the virtual environment in the repository that the command names by its path."""
    # Not resolved: a virtual environment's Python is a link.
    venv = Path(os.path.normpath(Path(project.program).absolute())).parent.parent
    is_named = "/" in project.program and venv.is_relative_to(project.root)
    return venv if is_named and (venv / "pyvenv.cfg").is_file() else None


def _pip_install(project: Project, folder: Path, venv: Path | None) -> list[str]:
    commands = [f"python -m venv {project.path(venv)}"] if venv else []
    pip = project.path(venv / "bin/pip") if venv else "pip"
    requirements = folder / "requirements.txt"
    if requirements.is_file():
        install = f"{pip} install -r {project.path(requirements)}"
        # pip reads a path in the file, such as "-e .", from the current folder.
        if folder != project.root and re.search(r"(?m)^(-e\s*)?\.", read_text(requirements)):
            pip_there = shlex.quote(os.path.relpath(venv / "bin/pip", folder)) if venv else pip
            install = f"(cd {project.path(folder)} && {pip_there} install -r requirements.txt)"
        commands.append(install)
    if is_package(folder) and ((folder / "src").is_dir() or not requirements.is_file()):
        # Editable, so that the files which the suite names under `function` are those that run.
        place = "." if folder == project.root else f"./{project.path(folder)}"
        commands.append(f"{pip} install -e {place}")
    return commands


def _managed_install(project: Project, folder: Path, manager: str, venv: Path | None) -> list[str]:
    install = _install_command(project, folder, manager)
    if Path(project.program).name == manager:
        return [install]
    # A virtual environment isn't on PATH in the run, but ~/.local is both that and Python's user site.
    target = shlex.quote(os.path.relpath(venv, folder)) if venv else "~/.local"
    remark = "" if venv else "  # where the container's python finds packages"
    # The manager gets an environment of its own, so that its packages don't mix with the agent's.
    commands = [
        f"python -m venv /tmp/{manager}",
        f"/tmp/{manager}/bin/pip install {manager}",
        f"python -m venv {target}{remark}",
    ]
    if manager == "uv":
        return [*commands, f"UV_PROJECT_ENVIRONMENT={target} /tmp/uv/bin/{install} --python python"]
    return [*commands, f"source {target}/bin/activate", f"/tmp/{manager}/bin/{install}"]


def _install_command(project: Project, folder: Path, manager: str) -> str:
    is_locked = manager in _lockers(folder)
    if manager == "uv":
        options = ["--frozen"] if is_locked else []
        options += ["--all-packages"] if _is_uv_workspace(folder) else []
        if project.program == "uv":
            options += _UV_SELECTION.findall(" ".join(project.words))
        return " ".join(["uv sync", *options])
    if manager == "poetry":
        return "poetry install" if _is_poetry_package(folder) else "poetry install --no-root"
    return f"{manager} {'sync' if is_locked else 'install'}"


def _is_poetry_package(folder: Path) -> bool:
    """False for an application, on which a plain `poetry install` fails for lack of a package or a README."""
    pyproject = read_data(folder / "pyproject.toml")
    settings = table(pyproject, "project") | table(pyproject, "tool", "poetry")
    name = re.sub(r"[-.]", "_", str(settings.get("name")).lower())
    places = (parent / f"{name}{suffix}" for parent in (folder, folder / "src") for suffix in ("", ".py"))
    readme = settings.get("readme")
    return (
        settings.get("package-mode") is not False
        and ("packages" in settings or any(map(os.path.exists, places)))
        and (not isinstance(readme, str) or os.path.exists(folder / readme))  # noqa: PTH110 (never raises)
    )


def _with_includes(requirements: Path) -> list[Path]:
    files = [requirements]
    for file in files:
        included = (Path(os.path.normpath(file.parent / name)) for name in _INCLUDE.findall(read_text(file)))
        files += [path for path in included if path not in files]
    return files


def _python_version(project: Project, folder: Path, venv: Path | None) -> str | None:
    """Return the version that is pinned or in use, if the project allows it, or else one that it does."""
    named = re.findall(r"^python3\.(\d\d?)$", Path(project.program).name)
    pinned = [
        minor
        for parent in project.upwards(folder)
        for name in (".python-version", ".tool-versions", "runtime.txt")
        for minor in _PINNED.findall(read_text(parent / name))
    ]
    active = Path(shutil.which("python") or "").parent.parent
    in_use = [
        minor
        for environment in (venv or folder / ".venv", active)
        for minor in _VENV_VERSION.findall(read_text(environment / "pyvenv.cfg"))
    ]
    pyproject = read_data(folder / "pyproject.toml")
    ranges = [
        table(pyproject, "project").get("requires-python", ""),
        table(pyproject, "tool", "poetry", "dependencies").get("python", ""),
    ]
    for name in ("setup.py", "setup.cfg", "Pipfile"):
        ranges += map("".join, _RANGE.findall(read_text(folder / name)))
    stated = [int(minor) for minor in (*named, *pinned, *in_use) if int(minor) >= min(_MINORS)]
    for minor in (*stated, *_by_wheels(folder)):
        if all(allows(str(constraint), (3, minor)) for constraint in ranges):
            return f"3.{minor}" if stated or any(ranges) else None
    return None


def _by_wheels(folder: Path) -> list[int]:
    """Return the minor versions, first those for which the fewest locked packages would need a compiler."""
    built_for: dict[str, set[int]] = {}
    for lock in _LOCKS.values():
        for package, minor in _WHEEL.findall(read_text(folder / lock)):
            built_for.setdefault(package.lower(), set()).update([int(minor)] if minor else _MINORS)
    return sorted(_MINORS, key=lambda minor: sum(minor not in minors for minors in built_for.values()))
