# record.sh FOLDER PROGRAM ARG...: runs the program, and keeps what is needed to run it again.
folder=$1
shift
call=$(mktemp -d "$folder/XXXXXX")
echo "$call" >>"$folder/order"
printf '%s\0' "$PWD" "${GIT_INDEX_FILE:-}" "$@" >"$call/words"
export -p | grep '^export GIT_' >"$call/environment"
if [ -f "${GIT_INDEX_FILE:-}" ]; then cp -p "$GIT_INDEX_FILE" "$call/index"; fi
tee "$call/input" | "$@"
status=$?
echo $status >"$call/status"
exit $status
