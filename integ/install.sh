#!/usr/bin/env bash
# Installs the programs that the tests of this directory run.
set -euo pipefail
cd "$(dirname "$0")"

npm ci --no-audit --no-fund

if [ ! -x ../.cache/conda/bin/moto_server ]; then
  micromamba create --quiet --yes --prefix "$PWD/../.cache/conda" --channel conda-forge moto=5.1.22 flask flask-cors
fi

if [ ! -x ../.cache/clients/bin/tofu ]; then
  micromamba create --quiet --yes --prefix "$PWD/../.cache/clients" --channel conda-forge awscli=2.36.47 opentofu=1.11.5 terraform-provider-aws=6.46.0
fi

if [ ! -x ../.cache/actionlint/bin/actionlint ]; then
  micromamba create --quiet --yes --prefix "$PWD/../.cache/actionlint" --channel conda-forge actionlint=1.7.12
fi
