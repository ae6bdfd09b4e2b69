#!/bin/sh
# Stands in for a program on PATH. It is called as SCRATCH/shims/GROUP/PROGRAM.
# Its own variables start with an underscore, so that it overwrites none that is exported.

_program=${0##*/}
_shims=${0%/*}
_scratch=${_shims%/shims/*}
. "$_scratch/settings.sh"

# Removes the entries in the folder $2 from the list $1, into $_kept.
without() {
  _kept= _rest=$1:
  while [ -n "$_rest" ]; do
    _entry=${_rest%%:*} _rest=${_rest#*:}
    case $_entry/ in "$2"/*) ;; *) _kept=$_kept:$_entry ;; esac
  done
  _kept=${_kept#:}
}

# Removes the text $2 from the variable named $1, and the variable if that empties it.
take_back() {
  eval "_kept=\${$1-}"
  case $_kept in *"$2"*) _kept=${_kept%%"$2"*}${_kept#*"$2"} ;; *) return ;; esac
  _kept=${_kept# }
  if [ -n "$_kept" ]; then export "$1=$_kept"; else unset "$1"; fi
}

# This is the outermost runner: what it starts gets the plain environment.
claim() {
  without "$PATH" "$_scratch"
  PATH=$_kept
  without "${PYTHONPATH-}" "$_scratch"
  if [ -n "$_kept" ]; then PYTHONPATH=$_kept; else unset PYTHONPATH; fi
  take_back NODE_OPTIONS "$_node_options"
  take_back PYTEST_ADDOPTS "$_pytest_options"
}

# A version manager's own shim searches PATH again, and must not come back here.
without "$PATH" "$_shims"
PATH=$_kept

case $_program in
  cargo | go) . "$_scratch/shell/$_program.sh" ;;
  # The command has set the variable for itself, as in `PYTHONPATH=src pytest`.
  node)
    case ${NODE_OPTIONS-} in
      *"$_node_options"*) ;;
      *) export NODE_OPTIONS="$_node_options${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
    esac
    ;;
  *)
    without "${PYTHONPATH-}" "$_scratch"
    export PYTHONPATH="$_scratch/python${_kept:+:$_kept}"
    ;;
esac
exec "$_program" "$@"
