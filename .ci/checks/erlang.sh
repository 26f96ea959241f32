#!/usr/bin/env bash
# The Erlang example compiles without warnings, passes Dialyzer, and is recorded as it ran.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/debian.sh

need dialyzer erlang-base erlang-dialyzer

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
erlc -Werror +warn_missing_spec_all +debug_info -o "$work" probe/erlang/*.erl
# Only the modules that the example calls: all of OTP would take minutes.
used=$(erl -noshell -eval '[io:format("~s~n", [filename:join([code:lib_dir(App), ebin, Module])])
    || {App, Module} <- [{erts, "erlang.beam"}, {stdlib, "lists.beam"}, {stdlib, "maps.beam"},
        {stdlib, "timer.beam"}]], halt().')
options=(--quiet)
# From release 26, calls to the other modules would count as warnings.
release=$(erl -noshell -eval 'io:format("~s", [erlang:system_info(otp_release)]), halt().')
[ "$release" -lt 26 ] || options+=(-Wno_unknown)
# shellcheck disable=SC2086 # One path a line, without spaces.
dialyzer --build_plt --output_plt "$work/otp.plt" "${options[@]}" $used
dialyzer --plt "$work/otp.plt" "${options[@]}" -Wunmatched_returns "$work"/*.beam

scripts/cargo.sh test --locked --workspace --test end_to_end -- --ignored with_erlang
