#!/usr/bin/env bash
# Puts the programs that `npm run test:real` needs into .cache/tools, as far as this machine allows.
# The tests name whatever is still missing.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.cache/tools
mkdir -p "$tools/bin"
PATH=$tools/bin:$PATH

have() { command -v "$1" >/dev/null; }
link() { ln -sf "$1" "$tools/bin/${2:-$(basename "$1")}"; }

# A prefix each: side by side, Ollama loads llama.cpp's ggml libraries and crashes.
from_conda() {
  have micromamba && ! [ -e "$tools/bin/$1" ] || return 0
  echo "Installing $1..."
  micromamba create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "$2" >/dev/null
  link "$tools/$1/bin/$1"
}
from_conda llama-server 'llama.cpp=*=cpu*'
from_conda ollama 'ollama=*=cpu*'
from_conda docker-compose docker-compose

# A browser and bubblewrap are installed for the whole system, and a Docker engine runs only as root.
have apt-get && [ "$(id -u)" = 0 ] || exit 0

if ! have chromium && ! have google-chrome; then
  echo 'Installing Chromium...'
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq --no-install-recommends chromium >/dev/null
fi

if ! have bwrap; then
  echo 'Installing bubblewrap...'
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq --no-install-recommends bubblewrap >/dev/null
fi

if ! have ss; then
  echo 'Installing iproute2...'
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq --no-install-recommends iproute2 >/dev/null
fi

if ! have dockerd; then
  echo 'Unpacking a Docker engine...'
  apt-get update -qq
  mkdir -p "$tools/debian"
  cd "$tools/debian"
  apt-get -qq -o APT::Sandbox::User=root download docker.io containerd runc tini
  for package in *.deb; do dpkg-deb --extract "$package" .; done
  link "$PWD/usr/bin/tini-static" docker-init
  have docker || link "$PWD/usr/bin/docker"
  for program in runc containerd containerd-shim-runc-v2 docker-proxy dockerd; do
    link "$(find "$PWD/usr/bin" "$PWD/usr/sbin" -type f -name "$program")"
  done
fi

# Unpacked and not installed, since their packages would start them as services.
if ! [ -e "$tools/bin/freeradius" ]; then
  echo 'Unpacking slapd and FreeRADIUS...'
  apt-get update -qq
  mkdir -p "$tools/directories"
  cd "$tools/directories"
  apt-get install --simulate --no-install-recommends slapd freeradius ldap-utils | awk '/^Inst/ { print $2 }' |
    xargs apt-get -qq -o APT::Sandbox::User=root download slapd freeradius ldap-utils
  for package in *.deb; do dpkg-deb --extract "$package" .; done
  libraries=$(printf '%s:' "$PWD"/usr/lib/*-linux-gnu "$PWD"/lib/*-linux-gnu)$PWD/usr/lib/freeradius
  for program in sbin/slapd bin/ldapadd sbin/freeradius; do
    printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$libraries" "$PWD/usr/$program" >"$tools/bin/${program#*/}"
    chmod +x "$tools/bin/${program#*/}"
  done
fi
