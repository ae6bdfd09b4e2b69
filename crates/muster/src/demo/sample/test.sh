#!/bin/sh
tests=0 failures=0

expect() {
  tests=$((tests + 1))
  actual=$(sh ./slug.sh "$2")
  if [ "$actual" = "$3" ]; then
    echo "ok $tests - $1"
  else
    echo "not ok $tests - $1"
    echo "# expected $3, got $actual"
    failures=$((failures + 1))
  fi
}

echo "TAP version 13"
expect "joins words" "Hello World" hello-world
expect "keeps digits" "Release 2" release-2
expect "drops punctuation" "Ready, set, go!" ready-set-go
expect "trims spaces" "  Mind   the gap  " mind-the-gap
echo "1..$tests"
[ "$failures" -eq 0 ]
