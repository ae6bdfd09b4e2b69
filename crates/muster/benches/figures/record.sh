# record.sh FOLDER PROGRAM ARG...: runs the program, and keeps what is needed to run it again.
folder=$1
shift
call=$(mktemp -d "$folder/XXXXXX")
echo "$call" >>"$folder/order"
printf '%s\0' "$PWD" "${GIT_INDEX_FILE:-}" "${GIT_OBJECT_DIRECTORY:-}" "$@" >"$call/words"
export -p | grep '^export GIT_' >"$call/environment"
if [ -f "${GIT_INDEX_FILE:-}" ]; then cp -p "$GIT_INDEX_FILE" "$call/index"; fi
if [ -d "${GIT_OBJECT_DIRECTORY:-}" ]; then cp -R "$GIT_OBJECT_DIRECTORY/.." "$call/objects"; fi
tee "$call/input" | "$@"
status=$?
echo $status >"$call/status"
exit $status
