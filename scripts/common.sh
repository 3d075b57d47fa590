# shellcheck shell=bash
# What the scripts share: finding the checkout, installing what is missing, and building.
# Progress goes to standard error, so that `scripts/run --json` prints only the report.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/build/tools

install_debian_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Make sure that the equivalents of these are installed: $*" >&2
    return
  fi
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -eq 0 ] && return
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Takes the name of a list in scripts/packages/.
install_list() {
  local packages
  mapfile -t packages < <(sed 's/ *#.*//; /^$/d' "$root/scripts/packages/$1.txt")
  install_debian_packages "${packages[@]}"
}

# pytest and the Python linters, in a venv of the build folder.
install_python_tools() {
  local wanted=$root/scripts/packages/python.txt
  cmp -s "$wanted" "$tools/installed.txt" && return
  install_debian_packages python3-venv
  /usr/bin/python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet -r "$wanted" >&2
  cp "$wanted" "$tools/installed.txt"
}

# Takes the build folder, then CMake's options.
configure() {
  local folder=$1
  shift
  cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING "$@" >/dev/null
}

build_stackmend() {
  install_list build
  [ -f "$root/build/build.ninja" ] || configure "$root/build"
  ninja -C "$root/build" stackmend | sed -u '/Entering dir\|Re-checking glob\|no work to do/d' >&2
}
