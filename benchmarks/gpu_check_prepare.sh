#!/usr/bin/env bash
# Gathers the headers, libraries and tools that benchmarks/gpu_check needs on a machine without a network.
# Run it on Debian or Ubuntu, with a C library no newer than that machine's.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
kit=$(realpath -m "${1:-$root/build/gpu-kit}")
[[ ${1:-} != -* ]] || { echo "usage: benchmarks/gpu_check_prepare.sh [FOLDER]" >&2 && exit 2; }
if [[ -e $kit && ! -f $kit/opweave-kit ]]; then
  echo "$kit exists and is no kit; name another folder" >&2
  exit 2
fi
"$root/dev" install build library draw
rm -rf "$kit"
mkdir -p "$kit"/{bin,fonts,usr/lib}
echo "Made by benchmarks/gpu_check_prepare.sh for $(uname -m), $(getconf GNU_LIBC_VERSION)." >"$kit/opweave-kit"

libraries=/usr/lib/$(g++ -print-multiarch)
# The check builds no viewer and no microbenchmarks. The rest are what those packages' headers include.
mapfile -t packages < <(awk '$1 == "library" && $2 !~ /imgui|glfw|benchmark/ { print $2 }' "$root/packages.txt")
mapfile -t files < <(dpkg -L "${packages[@]}" | grep -E '^/usr/(include/|lib/.*(\.so|\.a|/cmake/.*)$)' |
  grep -vE '/libharfbuzz-(cairo|gobject|icu)')

copy_library() { [[ -e $kit$libraries/${1##*/} ]] || install -D -m644 "$1" "$kit$libraries/${1##*/}"; }

# With all that it loads, but for the C and C++ runtimes, which must be the machine's own.
copy_with_dependencies() {
  local dependency
  for dependency in $(ldd "$1" | awk '$2 == "=>" { print $3 }' | grep -vE '/lib(c|m|dl|rt|pthread|resolv|stdc\+\+|gcc_s)\.so'); do
    copy_library "$dependency"
  done
}

for file in "${files[@]}"; do
  if [[ $file == *.so ]]; then
    # A linker script stands in for the link, which not every way of copying a folder keeps.
    soname=$(objdump -p "$file" | awk '$1 == "SONAME" { print $2 }')
    copy_library "$libraries/$soname"
    copy_with_dependencies "$file"
    [[ $soname == "${file##*/}" ]] || echo "INPUT($soname)" >"$kit$libraries/${file##*/}"
  elif [[ -f $file && ($file != *.a || ! -e ${file%.a}.so) ]]; then
    echo "$file"
  fi
done | xargs cp --dereference --parents --target-directory="$kit"

# CMake's package files name libraries by their full version.
grep -rhoE 'lib[A-Za-z0-9_-]+\.so[.0-9]+' "$kit$libraries/cmake" | sort -u | while read -r name; do
  if [[ -e $libraries/$name ]]; then copy_library "$libraries/$name"; fi
done
# These load the machine's own OpenGL driver.
for name in libEGL.so.1 libOpenGL.so.0; do
  copy_library "$libraries/$name"
  copy_with_dependencies "$libraries/$name"
done
for tool in ninja pkg-config; do
  install "$(command -v $tool)" "$kit/bin/$tool"
  copy_with_dependencies "$kit/bin/$tool"
done
mkdir "$kit/pkgconfig"
cp --dereference "$libraries"/pkgconfig/*.pc /usr/share/pkgconfig/*.pc "$kit/pkgconfig"
# CMake wants every include folder that pkg-config names to exist, even those that nothing is read from.
for flag in $(dpkg -L "${packages[@]}" | grep '\.pc$' | xargs -n1 pkg-config --cflags-only-I); do
  install -D -m644 /dev/null "$kit${flag#-I}/.keep"
done
dpkg -L fonts-liberation2 fonts-liberation 2>/dev/null | grep -E '/LiberationSans-(Regular|Bold)\.ttf$' | xargs cp -t "$kit/fonts" || true
echo '<fontconfig><dir prefix="relative">fonts</dir></fontconfig>' >"$kit/fonts.conf"

megabytes=$(du -sm --apparent-size "$kit" | cut -f1)
echo "$kit: $megabytes MB"
((megabytes < 60)) || { echo "that is past the limit of 60 MB" >&2 && exit 1; }
