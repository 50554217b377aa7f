ARG BASE_IMAGE=python:3.13-slim
FROM ${BASE_IMAGE}

# The official images ship their standard library without bytecode, and a user other than root
# can't save any: every start of the evaluator and of a Python agent would compile it again.
RUN python -m compileall -q -x '/(test|tests|idlelib|tkinter|turtledemo|site-packages)/' \
      "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"

# This environment is not on PATH, so an agent's `python` is the base's and sees none of our packages.
COPY requirements/runtime.txt /opt/agent-eval/requirements.txt
RUN python -m venv --without-pip /opt/agent-eval \
 && python -m pip --python /opt/agent-eval/bin/python install --quiet --no-cache-dir \
      --disable-pip-version-check --no-deps --require-hashes --only-binary :all: \
      -r /opt/agent-eval/requirements.txt

# Where it can't write, pip installs under HOME and leaves the base's packages alone. This makes it do
# so for root without capabilities too; root in a Dockerfile is not held back.
RUN python -c 'import os, site, sysconfig; folder = sysconfig.get_path("purelib"); \
os.makedirs(folder, exist_ok=True); site.ENABLE_USER_SITE and os.chmod(folder, 0o555)'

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
WORKDIR /repo
ENTRYPOINT ["agent-eval"]
CMD ["--help"]
