# Part of shim.sh. Makes `cargo test` and `cargo nextest run` name every test and run them all.

_words= _skip=
for _arg; do
  case $_skip$_arg in
    --color | --config | -Z | -C) _skip=value ;;
    --) break ;;
    value* | [-+]*) _skip= ;;
    *) _words="$_words $_arg" ;;
  esac
done
case "$_words " in
  " test "* | " t "*) _runner=test ;;
  " nextest run "* | " nextest r "*) _runner=nextest ;;
  *) exec cargo "$@" ;;
esac
claim

_has_targets= _has_dashes= _skip=
for _arg; do
  shift
  case $_skip$_arg in
    value*) _skip= && continue ;;
    -q | --quiet | --format=terse | --fail-fast | --ff | --no-fail-fast | --nff) continue ;;
    --max-fail=*) continue ;;
    --max-fail) _skip=value && continue ;;
    terse) [ "$_last" = --format ] && _arg=pretty ;;
    --no-run | --list | -h | --help) _runner=idle ;;
    --lib | --bin* | --test | --test=* | --tests | --example* | --bench* | --all-targets | --doc)
      _has_targets=1
      ;;
    --) [ -z "$_has_dashes" ] && _has_dashes=1 && _arg=--muster-flags ;;
  esac
  set -- "$@" "$_arg"
  _last=$_arg
done
[ -n "$_has_dashes" ] || set -- "$@" --muster-flags

# Runs cargo with the flags $1, which hold no spaces, where its own flags end.
cargo_with() {
  _flags=$1
  shift
  for _arg; do
    shift
    if [ "$_arg" = --muster-flags ]; then set -- "$@" $_flags --; else set -- "$@" "$_arg"; fi
  done
  cargo "$@"
}

if [ "$_runner" = idle ]; then
  cargo_with "" "$@"
  exit
fi
pwd -P >>"$_scratch/cargo-folders"
_targets=
if [ -n "$_only_name" ]; then
  [ -n "$_has_targets" ] || _targets=$_only_target
  set -- "$@" "$_only_name"
  export NEXTEST_NO_TESTS=pass
fi
if [ "$_runner" = nextest ]; then
  export NEXTEST_STATUS_LEVEL=skip
  # Only its output tells a test that passed from one that called exit(0).
  if [ -z "${NEXTEST_SUCCESS_OUTPUT-}" ]; then
    export NEXTEST_SUCCESS_OUTPUT=immediate
    : >"$_scratch/nextest-is-loud"
  fi
fi

cargo_with "$_targets --no-fail-fast" "$@" && exit
_status=$?
[ "$_status" = 101 ] && [ -z "$_only_name" ] || exit "$_status"

# Cargo runs nothing if one target does not compile. Build again with stand-ins for those.
_stand_ins=$_scratch/stand-ins-$$
mkdir "$_stand_ins" || exit "$_status"
(
  export MUSTER_STAND_INS="$_stand_ins" MUSTER_RUSTC_WRAPPER="${RUSTC_WRAPPER-}"
  export RUSTC_WRAPPER="$_scratch/shell/rustc.sh"
  cargo_with --no-run "$@"
) >/dev/null 2>&1 && [ -e "$_stand_ins/stand_in.rs" ] && cargo_with --no-fail-fast "$@"
# Without their source, the stand-ins are out of date for any later build.
rm -rf "$_stand_ins"
exit "$_status"
