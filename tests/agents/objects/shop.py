"""What the agents of this folder share: the type of their context, and a client of the mock tools."""

import json
import os
import urllib.request
from dataclasses import dataclass

from pydantic import BaseModel


class Client:
    def __init__(self, path: str = "tools"):
        self.path = path

    def call(self, name, **args):
        url = f"{os.environ['AGENT_EVAL_TOOLS_URL']}/{self.path}/{name}"
        request = urllib.request.Request(url, json.dumps(args).encode(), {"content-type": "application/json"})
        with urllib.request.urlopen(request) as response:
            return json.load(response)["content"]


@dataclass
class Customer:
    number: int
    client: Client


class Rating(BaseModel):
    risk: int
