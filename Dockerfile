ARG BASE_IMAGE=python:3.13-slim
FROM ${BASE_IMAGE}

# The official images ship their standard library without bytecode, and a user other than root
# can't save any: every start of the evaluator and of a Python agent would compile it again.
RUN python -m compileall -q -x '/(test|tests|idlelib|tkinter|turtledemo|site-packages)/' \
      "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"

# This environment is not on PATH, so an agent's `python` is the base's and sees none of our packages.
# Where that Python is too old for the evaluator, the environment is made from Debian's.
COPY requirements/runtime.txt /opt/agent-eval/requirements.txt
RUN if python -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then \
      python -m venv --without-pip /opt/agent-eval && pip='python -m pip --python /opt/agent-eval/bin/python'; \
    else \
      apt-get update -qq \
      && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends python3-venv \
      && rm -rf /var/lib/apt/lists/* \
      && /usr/bin/python3 -m venv /opt/agent-eval && pip=/opt/agent-eval/bin/pip; \
    fi \
 && $pip install --quiet --no-cache-dir --disable-pip-version-check --no-deps --require-hashes \
      --only-binary :all: -r /opt/agent-eval/requirements.txt

# Where it can't write, pip installs under HOME and leaves the base's packages alone. This makes it do
# so for root without capabilities too; root in a Dockerfile is not held back.
RUN python -c 'import os, site, sysconfig; folder = sysconfig.get_path("purelib"); \
os.makedirs(folder, exist_ok=True); site.ENABLE_USER_SITE and os.chmod(folder, 0o555)'

# Pattern-Only keeps apt from reading a misspelt name with a dot in it as a regular expression.
ARG PACKAGES=
RUN [ -z "$PACKAGES" ] || { \
      apt-get update -qq \
      && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o APT::Cmd::Pattern-Only=true -- $PACKAGES \
      && rm -rf /var/lib/apt/lists/*; }

# -I makes the evaluator ignore PYTHONPATH and the current folder, but leaves both to the agent.
COPY evaluator /opt/agent-eval/src/evaluator
RUN cd /opt/agent-eval \
 && echo "$PWD/src" > "$(bin/python -c 'import site; print(site.getsitepackages()[0])')/evaluator.pth" \
 && bin/python -m compileall -q "$PWD/src" \
 && chmod -R a+rX src \
 && printf '%s\n' "#!$PWD/bin/python -I" 'from evaluator.cli import main' 'main()' > /usr/local/bin/agent-eval \
 && chmod 755 /usr/local/bin/agent-eval \
 && mkdir -p /home/agent && chmod 1777 /home/agent

# Any user id may run the image, also one that /etc/passwd doesn't know.
ENV HOME=/home/agent USER=agent PATH=$PATH:/home/agent/.local/bin
# `npm install --global` needs a folder that it can write, and Composer drops its plugins for root.
ENV NPM_CONFIG_PREFIX=/home/agent/.local COMPOSER_ALLOW_SUPERUSER=1
WORKDIR /repo
ENTRYPOINT ["agent-eval"]
CMD ["--help"]
