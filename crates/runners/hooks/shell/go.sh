# Part of shim.sh. Runs `go test -json`, and turns its output back into what was asked for.

if [ "${1-}" = -C ] && [ "${3-}" = test ]; then
  cd "$2" || exit
  shift 2
fi
[ "${1-}" = test ] || exec go "$@"
shift
if [ "${1-}" = -C ] && [ $# -gt 1 ]; then
  cd "$2" || exit
  shift 2
fi
claim

_style=brief _folder=$(pwd -P)
for _arg in ${GOFLAGS-} "$@"; do
  case ${_arg#-} in
    args | -args) break ;;
    c | h | -help | n | C=* | list | list=* | fuzz | fuzz=*) exec go test "$@" ;;
    json | -json | json=true) _style=json ;;
    v | -v | v=true | test.v | bench | bench=*) [ "$_style" = json ] || _style=verbose ;;
  esac
done

# Of two equal flags the later counts, and those after -args belong to the test binary.
_last="-failfast=false${_only_name:+ -run=$_only_name}"
for _arg; do
  shift
  case $_arg in
    -args | --args) set -- "$@" $_last && _last= ;;
    ./...)
      case $_only_package/ in
        "$_folder"/*) case $_folder/ in "$_only_module"/*) _arg=$_only_package ;; esac ;;
      esac
      ;;
  esac
  set -- "$@" "$_arg"
done

_events=$(mktemp "$_scratch/go/XXXXXX") || exec go test "$@"
{
  go test -json -count=1 "$@" $_last
  echo $? >"$_events.status"
} | EVENTS=$_events STYLE=$_style LC_ALL=C awk -f "$_scratch/shell/go.awk"
read -r _status <"$_events.status"
exit "${_status:-1}"
