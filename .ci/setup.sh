# shellcheck shell=bash
# shellcheck disable=SC2034 # The scripts that source this file read its variables.
# Shared by the run scripts: installs what is missing, and configures and builds with it.
# docs/contributing.md lists the environment variables.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${FIRN_BUILD_DIR:-$root/build}")
cache=$(realpath -m "${FIRN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/firn}")
jobs=${FIRN_JOBS:-$(nproc)}
shopt -s inherit_errexit nullglob globstar

debian_packages=(g++-12 cmake ninja-build libboost1.81-dev libfmt-dev libsimdjson-dev libfast-float-dev libxxhash-dev
  libutf8proc-dev libre2-dev libssl-dev libabsl-dev doctest-dev libbenchmark-dev)

say() { echo "firn: $*" >&2; }

die() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

# locked FOLDER COMMAND...: two scripts at once, as in a pipe, take turns in FOLDER.
locked() {
  mkdir -p "$1"
  (
    flock 9
    "${@:2}"
  ) 9>"$1/.lock"
}

route() {
  case ${FIRN_SETUP:-} in
    conda | debian) echo "$FIRN_SETUP" ;;
    "") if [[ -n ${FIRN_ENV:-} ]] || have micromamba; then echo conda; else echo debian; fi ;;
    *) die "FIRN_SETUP is '$FIRN_SETUP'; it takes conda or debian" ;;
  esac
}

install_debian_packages() {
  have apt-get || die "this needs micromamba, or Debian 12 with the packages $*"
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    have sudo || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  quietly "${as_root[@]}" apt-get update
  quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

create_environment() {
  local prefix=$1 file=$2
  [[ ! -e $prefix/.complete ]] || return 0
  have micromamba || die "micromamba is needed to install the packages in $file"
  say "installing the packages in ${file#"$root/"} into $prefix"
  rm -rf "$prefix"
  quietly micromamba create --yes --prefix "$prefix" --file "$file" --override-channels --channel conda-forge "${@:3}"
  touch "$prefix/.complete"
}

# conda_environment NAME [MICROMAMBA ARGS...]: prints the folder that holds the packages of .ci/NAME.yml.
conda_environment() {
  local file=$root/.ci/$1.yml prefix
  prefix=$cache/$1-$(sha256sum <"$file" | cut -c1-12)
  locked "$cache" create_environment "$prefix" "$file" "${@:2}"
  echo "$prefix"
}

# Each use_... function installs a set of tools and adds to `toolchain` or `test_tools`, which are CMake arguments.

use_build_tools() {
  chosen_route=$(route)
  if [[ $chosen_route == conda ]]; then
    libraries=${FIRN_ENV:-$(conda_environment environment)}
    [[ -x $libraries/bin/g++ ]] || die "$libraries has no bin/g++; FIRN_ENV takes the folder of a conda environment"
    libraries=$(realpath "$libraries")
    PATH=$libraries/bin:$PATH
    toolchain=("-DCMAKE_CXX_COMPILER=$libraries/bin/g++" "-DCMAKE_PREFIX_PATH=$libraries")
  else
    install_debian_packages "${debian_packages[@]}"
    toolchain=(-DCMAKE_CXX_COMPILER=g++-12)
  fi
}

use_test_tools() {
  have git || install_debian_packages git
  have pkg-config || install_debian_packages pkgconf
  if [[ $chosen_route == conda ]]; then
    local prefix
    prefix=${FIRN_TEST_ENV:-$(conda_environment environment-test)}
    test_tools=("-DFIRN_TEST_PYTHON=$prefix/bin/python" "-DFIRN_TEST_WEED=$prefix/bin/weed"
      "-DFIRN_TEST_POSTGRES=$prefix/bin/postgres")
  else
    install_debian_packages python3
    test_tools=(-DFIRN_TEST_PYTHON=/usr/bin/python3)
  fi
}

use_spark() {
  FIRN_SPARK_ENV=$(realpath "${FIRN_SPARK_ENV:-$(conda_environment environment-spark)}")
  [[ -x $FIRN_SPARK_ENV/bin/spark-submit ]] || die "$FIRN_SPARK_ENV has no bin/spark-submit"
  export FIRN_SPARK_ENV
}

use_check_tools() {
  [[ $chosen_route == conda ]] || die "the linters, sanitizers and fuzzers come from conda-forge: install micromamba"
  checkers=${FIRN_CHECK_ENV:-$(conda_environment environment-check)}/bin
  export ASAN_SYMBOLIZER_PATH=$checkers/llvm-symbolizer-22 UBSAN_OPTIONS=print_stacktrace=1:exitcode=99
  export ASAN_OPTIONS=exitcode=99 # Not 1, which a test of the command may expect.
}

use_clang() {
  use_check_tools
  toolchain=("-DCMAKE_CXX_COMPILER=$checkers/clang++-22" "-DCMAKE_PREFIX_PATH=$libraries")
}

configure_unlocked() {
  local folder=$1 fresh=()
  shift
  # CMake's cache would keep the libraries that another toolchain found.
  if [[ ! -e $folder/build.ninja || $(cat "$folder/.toolchain" 2>/dev/null) != "$root ${toolchain[*]}" ]]; then
    fresh=(--fresh)
  elif (($# == 0)); then
    return 0
  fi
  rm -f "$folder/.toolchain"
  quietly cmake "${fresh[@]}" -S "$root" -B "$folder" -G Ninja "${toolchain[@]}" "$@"
  echo "$root ${toolchain[*]}" >"$folder/.toolchain"
}

# configure FOLDER [CMAKE ARGS...]
configure() { locked "$1" configure_unlocked "$@"; }

# compile FOLDER [NINJA ARGS...]
compile() { locked "$1" ninja -C "$1" -j "$jobs" "${@:2}"; }

# run_ctest FOLDER [CTEST ARGS...]
run_ctest() { ctest --test-dir "$1" --parallel "$jobs" --output-on-failure --no-tests=error "${@:2}"; }
