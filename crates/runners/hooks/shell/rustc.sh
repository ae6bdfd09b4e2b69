#!/bin/sh
# Wraps rustc. It notes each target that does not compile, and builds a failing stand-in for one
# that nothing depends on, so that cargo goes on to run the others.

${MUSTER_RUSTC_WRAPPER:+"$MUSTER_RUSTC_WRAPPER"} "$@" && exit
_status=$?
# Build scripts try things out with rustc, and expect some to fail.
[ -n "${CARGO_CRATE_NAME-}" ] && [ -n "${CARGO_PRIMARY_PACKAGE-}" ] || exit "$_status"

_stand_in=$MUSTER_STAND_INS/stand_in.rs _is_leaf=
for _arg; do
  shift
  case $_arg in
    --test) _is_leaf=1 ;;
    -*) ;;
    *.rs)
      case /$_arg in */tests/* | */examples/* | */benches/*) _is_leaf=1 ;; esac
      case $_arg in /*) _source=$_arg ;; *) _source=$(pwd -P)/$_arg ;; esac
      printf '%s\n' "$_source" >>"${MUSTER_STAND_INS%/*}/cargo-unbuilt"
      _arg=$_stand_in
      ;;
  esac
  set -- "$@" "$_arg"
done
[ -n "$_is_leaf" ] || exit "$_status"

cat >"$_stand_in.$$" <<'RUST'
#![allow(warnings)]
fn main() { std::process::exit(101) }
#[test]
fn this_target_does_not_compile() { panic!("see the compiler's errors above") }
RUST
# Cargo takes a source that is newer than the start of the build for changed.
touch -t 200001010000 "$_stand_in.$$" && mv "$_stand_in.$$" "$_stand_in" && exec "$@"
