#!/bin/sh
# Turns a title into the part of a URL that names it: "Hello World" becomes "hello-world".

printf '%s\n' "$1" |
  tr '[:upper:]' '[:lower:]' |
  tr ' ' '-'
