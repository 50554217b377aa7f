"""Installs a PHP project with Composer, on Debian's PHP with the extensions that its packages require."""

import re
from pathlib import Path
from typing import Any

from evaluator.generate.init.toolchains.project import Project, Toolchain, read_data, read_text, table
from evaluator.generate.init.toolchains.versions import allows

_DEBIAN_PHP = (8, 4)
_OTHER_PHP = ((8, 5), (8, 3), (8, 2), (8, 1), (8, 0), (7, 4))
# Each Debian package, with the extensions that it holds. php-cli has the usual others.
_EXTENSIONS = {
    "php-xml": ("dom", "simplexml", "xml", "xmlreader", "xmlwriter", "xsl"),
    "php-sqlite3": ("sqlite3", "pdo_sqlite"),
    "php-mysql": ("mysqli", "pdo_mysql"),
    "php-pgsql": ("pgsql", "pdo_pgsql"),
    **{
        f"php-{name}": (name,)
        for name in "bcmath bz2 gd gmp imagick intl ldap mbstring mongodb redis soap yaml zip".split()  # noqa: SIM905
    },
}
_OTHER_DATABASE = re.compile(r"^DB_CONNECTION=(?!\W?sqlite)", re.MULTILINE)


def php_toolchain(project: Project) -> Toolchain:
    """Return what a PHP agent needs."""
    toolchain = Toolchain(packages=["php-cli", "php-curl"])
    folder = project.nearest("composer.json")
    if folder is None:
        toolchain.packages.append("php-mbstring")
        return toolchain
    manifest = table(read_data(folder / "composer.json"))
    locked = _locked_packages(folder)
    required = [table(manifest, "require-dev"), *(table(each, "require") for each in (manifest, *locked))]
    extensions = {name.removeprefix("ext-") for each in required for name in each if name.startswith("ext-")}
    toolchain.setup = [*project.enter(folder), "composer install --no-interaction --no-progress"]
    if (folder / "artisan").is_file():
        extensions |= {"dom", "mbstring", "pdo_sqlite"}
        toolchain.setup += _laravel_setup(folder)
    ranges = [str(each["php"]) for each in required if "php" in each]
    series = next((each for each in (_DEBIAN_PHP, *_OTHER_PHP) if _meets_all(each, ranges)), _DEBIAN_PHP)
    if series != _DEBIAN_PHP:
        wanted = {"php-version": ".".join(map(str, series)), "extensions": ", ".join(sorted(extensions))}
        return Toolchain(
            steps=[{"uses": "shivammathur/setup-php@v2", "with": wanted}],
            setup=toolchain.setup,
            host_reason="The project's packages don't allow the version of PHP that the container can have.",
        )
    toolchain.packages += ["composer", "unzip"]
    toolchain.packages += (name for name, held in _EXTENSIONS.items() if extensions.intersection(held))
    has_repository = re.search(r"'type': '(vcs|git)", str(manifest.get("repositories")))
    if has_repository or any(table(each, "source") and not table(each, "dist") for each in locked):
        toolchain.packages.append("git")
    return toolchain


def _locked_packages(folder: Path) -> list[Any]:
    lock = table(read_data(folder / "composer.lock"))
    groups = (lock.get("packages"), lock.get("packages-dev"))
    return [package for group in groups if isinstance(group, list) for package in group]


def _meets_all(series: tuple[int, int], ranges: list[str]) -> bool:
    # Composer's "~" is pip's "~=".
    return all(allows(constraint.replace("~", "~="), series) for constraint in ranges)


def _laravel_setup(folder: Path) -> list[str]:
    """Return the commands that make what a Laravel application keeps out of its repository."""
    example = read_text(folder / ".env.example")
    if not example:
        return []
    commands = ["test -f .env || cp .env.example .env", "php artisan key:generate --force"]
    if not _OTHER_DATABASE.search(example):
        commands += ["touch database/database.sqlite", "php artisan migrate --force"]
    return commands
