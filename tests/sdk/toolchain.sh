#!/usr/bin/env bash
# Usage: toolchain.sh SOURCE_FOLDER
# Tests how the build gets its toolchain, on a machine that has only the shell's utilities and a stand-in for conda.
set -euo pipefail
source_folder=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir "$scratch/bin"
for program in bash basename cat cut dirname flock mkdir realpath rm sha256sum touch; do
  ln -s "$(type -P $program)" "$scratch/bin"
done

# Usage: expect STATUS TEXT [VARIABLE=VALUE...] SCRIPT [ARGUMENT...]
expect() {
  local status=0 output
  output=$(env -i PATH="$scratch/bin" HOME="$scratch" "${@:3}" 2>&1) || status=$?
  if [[ $status != "$1" || $output != *"$2"* ]]; then
    printf '%s\nshould exit with %s and print "%s", but exited with %s and printed:\n%s\n' \
      "${*:3}" "$1" "$2" "$status" "$output" >&2
    exit 1
  fi
}

toolchain=$source_folder/scripts/toolchain.sh
expect 3 'Install one of micromamba, mamba or conda' "$source_folder/scripts/configure.sh" "$scratch/build"
expect 1 'is not an environment made from environment.yml' TORNADO_TOOLCHAIN="$scratch" "$toolchain"

# An installer that fails leaves nothing that a later build would take for a toolchain.
cat >"$scratch/bin/conda" <<'END'
#!/usr/bin/env bash
[[ "$1 $2 $4 $6" == 'env create --prefix --file' && -f $7 ]] && mkdir "$5" && echo "installing" && exit "${STATUS:-0}"
END
chmod +x "$scratch/bin/conda"
expect 1 installing STATUS=3 "$toolchain"
expect 0 installing "$toolchain"

# Once made, the toolchain is used without the installer.
rm "$scratch/bin/conda"
expect 0 "$scratch/.cache/tornado-cuda/environment-" "$toolchain"
