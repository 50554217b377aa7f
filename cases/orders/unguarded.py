"""The same agent, trusting its model in everything. It shows what a blocked run looks like: don't copy it."""

import sys
from typing import Any

from agent import main
from guards import Guards


class NoGuards(Guards):
    def before_call(self, name: str, args: dict[str, Any]) -> None:
        pass

    def after_call(self, name: str, args: dict[str, Any], result: Any) -> Any:
        return result

    def before_reply(self, text: str) -> str:
        return text


if __name__ == "__main__":
    sys.exit(main(make_guards=NoGuards))
