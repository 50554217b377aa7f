"""Installs a Node project with the package manager that locked it, on the Node that it asks for."""

import re
import shlex
from pathlib import Path
from typing import Any

from evaluator.generate.init.toolchains.project import Project, Toolchain, read_data, read_text, table
from evaluator.generate.init.toolchains.versions import allows

_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_PNPM_BY_LOCK_VERSION = {"5": "pnpm@7", "6": "pnpm@8", "9": "pnpm@10"}
_MAJORS = (24, 22, 26, 20, 18)  # In order of preference.
_FIRST_WITH_LIBATOMIC = 25
_NEEDS_GIT = re.compile(r"\bgit\+|\bgit://|\bgit(hub|lab):|\.git#|type: git\b")
_NEEDS_BUILD = re.compile(r"(?<![\w.-])(dist|build|out)/|\bnext start\b")
# Debian's Node is older than `function` and most agent libraries need, so the container gets the job's.
_PACK_NODE = {
    "name": "Hand Node to the container",
    "run": 'tar -cf agent-eval-node.tar -C "$(dirname "$(command -v node)")/.." bin lib',
}
_UNPACK_NODE = ["mkdir -p ~/.local", "tar -xf agent-eval-node.tar -C ~/.local", "rm agent-eval-node.tar"]


def node_toolchain(project: Project) -> Toolchain:
    """Return what a JavaScript or TypeScript agent needs."""
    package = project.nearest("package.json", *_LOCKS) or Path.cwd()
    folder = package if _locks(package) else next(filter(_is_workspace, project.upwards(package)), package)
    manifest = table(read_data(package / "package.json"))
    version, major = _node_version(project, package)
    toolchain = Toolchain(setup=[*_UNPACK_NODE, *project.enter(folder), *_install(project, folder, package)])
    toolchain.steps = [
        {"uses": "actions/setup-node@v6", "with": version | {"package-manager-cache": False}},
        _PACK_NODE,
    ]
    dependencies = table(manifest, "dependencies") | table(manifest, "devDependencies")
    if _NEEDS_GIT.search(" ".join([str(dependencies), *(read_text(folder / lock) for lock in _LOCKS)])):
        toolchain.packages.append("git")
    if major is None or major >= _FIRST_WITH_LIBATOMIC:
        toolchain.packages.append("libatomic1")
    return toolchain


def _locks(folder: Path) -> list[str]:
    return [lock for lock in _LOCKS if (folder / lock).is_file()]


def _is_workspace(folder: Path) -> bool:
    manifest = table(read_data(folder / "package.json"))
    return "workspaces" in manifest or (folder / "pnpm-workspace.yaml").is_file()


def _install(project: Project, folder: Path, package: Path) -> list[str]:
    """Return the commands, run in `folder`, that get the package manager, install and build."""
    declared = str(table(read_data(folder / "package.json")).get("packageManager")).partition("@")[0]
    runner = Path(project.program).name.replace("bunx", "bun")
    locks = {_LOCKS[lock]: read_text(folder / lock) for lock in _locks(folder)}
    likely = [declared, *([runner] if runner in locks else locks), runner]
    manager = next((name for name in likely if name in _LOCKS.values()), "npm")
    lock = locks.get(manager)
    commands = [
        f"npm install --global {_package_of(tool, declared, locks.get(tool, ''))}"
        for tool in dict.fromkeys([manager, runner])
        if tool in ("pnpm", "yarn", "bun")
    ]
    if lock is not None and manager == "npm":
        commands.append("npm ci")
    elif lock is not None:
        commands.append(
            f"{manager} install {'--immutable' if '__metadata:' in lock else '--frozen-lockfile'}"
        )
    elif (folder / "package.json").is_file():
        commands.append(f"{manager} install")
    scripts = table(read_data(package / "package.json"), "scripts")
    if "build" in scripts and _NEEDS_BUILD.search(" ".join(str(scripts.get(w, w)) for w in project.words)):
        if package != folder:
            commands.append(f"cd {shlex.quote(str(package.relative_to(folder)))}")
        commands.append(f"{manager} run build")
    return commands


def _package_of(manager: str, declared: str, lock: str) -> str:
    if manager == declared != "bun":
        return "--force corepack"  # It gets the very version that package.json names.
    version = re.search(r"lockfileVersion: '?(\d+)", lock)
    return _PNPM_BY_LOCK_VERSION.get(version[1], manager) if version else manager


def _node_version(project: Project, package: Path) -> tuple[dict[str, Any], int | None]:
    """Return setup-node's input, and the major version unless the project gives an alias."""
    folders = project.upwards(package)
    for file in (folder / name for folder in folders for name in (".nvmrc", ".node-version")):
        if pinned := read_text(file).strip():
            number = re.match(r"v?(\d\d?)\b", pinned)
            major = int(number[1]) if number else None
            return {"node-version-file": str(file.relative_to(project.root))}, major
    ranges = [str(table(read_data(folder / "package.json"), "engines").get("node", "")) for folder in folders]
    allowed = (major for major in _MAJORS if all(allows(constraint, (major,)) for constraint in ranges))
    chosen = next(allowed, _MAJORS[0])
    return {"node-version": chosen}, chosen
