#!/bin/sh
failures=0

expect() {
  actual=$(sh ./slug.sh "$1")
  if [ "$actual" = "$2" ]; then
    echo "ok      $1"
  else
    echo "FAILED  $1: expected $2, got $actual"
    failures=$((failures + 1))
  fi
}

expect "Hello World" hello-world
expect "Release 2" release-2
expect "Ready, set, go!" ready-set-go
expect "  Mind   the gap  " mind-the-gap

echo "$failures of 4 tests failed"
[ "$failures" -eq 0 ]
