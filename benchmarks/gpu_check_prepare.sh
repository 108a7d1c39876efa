#!/usr/bin/env bash
# Builds the programs that benchmarks/gpu_check runs, and packs them with their libraries and a graph.
# The machine with the GPU then needs no compiler and no network, only C and C++ libraries as new as this one's.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
command=build preset=release
if [[ ${1:-} == --simulator ]]; then
  command=sim preset=sim
  shift
fi
[[ ${1:-} != -* && $# -le 1 ]] || { echo "usage: benchmarks/gpu_check_prepare.sh [--simulator] [FOLDER]" >&2 && exit 2; }
kit=$(realpath -m "${1:-$root/build/gpu-kit}")
if [[ -e $kit && ! -f $kit/opweave-kit ]]; then
  echo "$kit exists and is no kit; name another folder" >&2
  exit 2
fi

"$root/dev" $command opweave opweave_cuda_tests
rm -rf "$kit"
mkdir -p "$kit"/{bin,lib}
echo "Made by benchmarks/gpu_check_prepare.sh for $(uname -m), $(getconf GNU_LIBC_VERSION)." >"$kit/opweave-kit"
install --strip -t "$kit/bin" "$root/build/$preset"/{opweave,tests/cuda/opweave_cuda_tests}
install -t "$kit" "$root/benchmarks/gpu_check"

# These two are opened at run time, and in turn load the machine's own OpenGL driver.
libraries=/usr/lib/$(g++ -print-multiarch)
cp --dereference -t "$kit/lib" "$libraries"/{libEGL.so.1,libOpenGL.so.0}
# The C and C++ runtimes must be the machine's own, and a simulator brings its CUDA runtime.
ldd "$kit"/{bin,lib}/* | awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | sort -u |
  grep -vE '/lib(c|m|dl|rt|pthread|resolv|stdc\+\+|gcc_s|cudart)\.so' | xargs cp --dereference -t "$kit/lib"

# Device code for three architectures is large, and shrinks well. The check unpacks the programs.
gzip "$kit"/bin/*

graph=$root/../shared/corpus/large/lstm3000_grad.jaxpr.zst
[[ ! -f $graph ]] || install -m644 -t "$kit" "$graph"

bytes=$(du -sb "$kit" | cut -f1)
echo "$kit: $(((bytes + 500000) / 1000000)) MB"
((bytes < 35000000)) || { echo "that is past the limit of 35 MB" >&2 && exit 1; }
