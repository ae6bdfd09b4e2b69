# Reads `go test -json`. Prints it in the STYLE that was asked for, and keeps in EVENTS the
# results, with the start of the output of what failed.

function field(name) {
  if (!match($0, "\"" name "\":\"")) return ""
  rest = substr($0, RSTART + RLENGTH)
  match(rest, /^([^"\\]|\\.)*/)
  return substr(rest, 1, RLENGTH)
}

function unescaped(text,    plain, at, letter, code) {
  plain = ""
  while ((at = index(text, "\\")) > 0) {
    plain = plain substr(text, 1, at - 1)
    letter = substr(text, at + 1, 1)
    code = letter == "u" ? substr(text, at + 1, 5) : letter
    plain = plain (code in ESCAPES ? ESCAPES[code] : letter == "u" ? "?" : letter)
    text = substr(text, at + 1 + length(code))
  }
  return plain text
}

function keep(lines) {
  printf "%s", lines >> EVENTS
  fflush(EVENTS)
}

function forget(key) {
  delete shown[key]
  delete kept[key]
  delete has_passed[key]
}

BEGIN {
  EVENTS = ENVIRON["EVENTS"]
  STYLE = ENVIRON["STYLE"]
  split("n \n t \t r \r u003c < u003e > u0026 & u001b \033 ufffd ?", pairs, /[ ]/)
  for (i = 1; i in pairs; i += 2) ESCAPES[pairs[i]] = pairs[i + 1]
}

STYLE == "json" { print }

!/^\{"/ {
  if (STYLE != "json") print
  if (/^FAIL\t/) keep($0 "\n")
  next
}

{
  action = field("Action")
  package = field("Package") field("ImportPath")
  test = field("Test")
  key = package " " test
}

action ~ /output$/ {
  text = field("Output")
  is_framing = text ~ /^=== [A-Z]+ /
  if (text ~ /--- PASS: /) has_passed[key] = 1
  # A test binary that got to its end says PASS before go says ok.
  if (text ~ /PASS\\n$/) has_ended[package] = 1
  if (text ~ /^ok  \\t/ && !(package in has_ended)) {
    keep("{\"Action\":\"cut-short\",\"Package\":\"" package "\"}\n")
  }
  if (action == "build-output" || (test == "" && text ~ /^FAIL\\t/)) {
    if (++build_lines[package] <= 20) keep($0 "\n")
  } else if (!is_framing && length(kept[key]) < 4000) {
    kept[key] = kept[key] $0 "\n"
  }
  if (STYLE == "json") next
  if (STYLE == "verbose" || (test == "" && text != "PASS\\n")) {
    printf "%s", unescaped(text)
  } else if (test != "" && !is_framing) {
    if (text ~ /^ *--- FAIL: /) shown[key] = unescaped(text) shown[key]
    else if (length(shown[key]) < 65536) shown[key] = shown[key] unescaped(text)
  }
  next
}

action == "fail" {
  keep(kept[key] $0 "\n")
  printf "%s", shown[key]
  # A package that crashed or timed out says why in the test that was running.
  if (test == "") for (other in shown) if (index(other, key) == 1) printf "%s", shown[other]
}

# Old versions credit a package's "ok" to a test that was still running when the process ended.
action == "skip" || (action == "pass" && (test == "" || key in has_passed)) { keep($0 "\n") }

action ~ /^(pass|fail|skip)$/ {
  forget(key)
  fflush()
}
