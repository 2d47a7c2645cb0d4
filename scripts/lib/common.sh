# shellcheck shell=bash
# What all the scripts share. Sourcing it checks the tools and sets `root` and `target`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
target=$root/target
export CARGO_TARGET_DIR=$target

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 2
}

require_tools() {
  local missing=()
  command -v cargo >/dev/null || missing+=("Rust (no cargo on the PATH)")
  command -v "${CC:-cc}" >/dev/null || missing+=("a C compiler (no ${CC:-cc} on the PATH)")
  command -v "${JAVA_HOME:+$JAVA_HOME/bin/}javac" >/dev/null ||
    missing+=("a JDK, 17 or later (no ${JAVA_HOME:+$JAVA_HOME/bin/}javac)")
  command -v mvn >/dev/null || missing+=("Maven (no mvn on the PATH)")
  if ((${#missing[@]})); then
    printf '%s\n' "${missing[@]/#/${0##*/}: missing }" >&2
    exit 2
  fi
}
require_tools

# The mini cluster's containers need it.
JAVA_HOME=${JAVA_HOME:-$(java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')}
export JAVA_HOME

# Prints the comment at the top of the calling script if --help is among the arguments.
offer_help() {
  local argument
  for argument; do
    if [[ $argument == --help || $argument == -h ]]; then
      sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
      exit 0
    fi
  done
}

maven() {
  mvn --batch-mode --no-transfer-progress --file "$root/java/pom.xml" "$@"
}

# Copies one artifact (group:name:version[:jar:classifier]) into a folder.
fetch_artifact() {
  maven --quiet dependency:copy "-Dartifact=$1" "-DoutputDirectory=$2" >&2
}

# Builds the test classes on the jar that scripts/build has made, and sets `classpath` to them and
# their dependencies.
build_harness() {
  maven --quiet compiler:testCompile resources:testResources dependency:build-classpath \
    "-Dmdep.outputFile=$target/java/classpath" >&2
  classpath=$target/java/test-classes:$(<"$target/java/classpath")
}

# Runs a main class of the test tree, on the JVM in JAVA_HOME and the jars in `classpath`. Some of
# Hadoop's test classes delete their temporary folders whole, so each run has folders of its own.
run_harness() {
  local work status=0
  mkdir -p "$target/runs"
  work=$(mktemp -d "$target/runs/XXXXXX")
  (
    cd "$work" &&
      CLASSPATH=$target/spillway.jar:$classpath "$JAVA_HOME/bin/java" -Xmx2g \
        -XX:+IgnoreUnrecognizedVMOptions --add-opens=java.base/java.lang=ALL-UNNAMED \
        "-Djava.io.tmpdir=$work" "-Dhadoop.tmp.dir=$work/hadoop" "-Dtest.build.data=$work/data" \
        "-Dtest.build.dir=$work/dir" "-Dspillway.test.log=$work/hadoop.log" "$@"
  ) || status=$?
  if ((status == 0)); then
    rm -rf "$work"
  elif [[ -s $work/hadoop.log ]]; then
    echo "Hadoop's logs are in $work" >&2
  fi
  return "$status"
}

# Runs the JUnit tests on the jar that scripts/build has made.
java_tests() {
  rm -rf "$target/test-tmp"
  mkdir -p "$target/test-tmp"/{1,2}
  maven resources:testResources compiler:testCompile surefire:test "-Dtest.tmp=$target/test-tmp" "$@"
}

# Usage: conda_install FOLDER PACKAGE...
conda_install() {
  [[ ! -d $1/bin ]] || return 0
  command -v micromamba >/dev/null || fail "missing micromamba, which fetches ${*:2} from conda-forge"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# Prints the folder of a release of Java: the one in JAVA8_HOME or the like, or else conda-forge's.
java_home() {
  local variable=JAVA$1_HOME prefix=$target/tools/java-$1
  if [[ -n ${!variable:-} ]]; then
    echo "${!variable}"
  else
    conda_install "$prefix" "openjdk=$1"
    dirname "$(dirname "$(realpath "$prefix/bin/java")")"
  fi
}
