import { isShellName, quoteForShell } from '../../sandbox/quote-for-shell.js';
import type { SessionJob } from '../language.js';

const INITIALS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_';
/** The shell's own variables, and ours. */
const UNSAVED =
  '_|__tool_*|BASH|BASH_[!E]*|BASH_EX*|BASHOPTS|BASHPID|COMP_WORDBREAKS|DIRSTACK|EPOCH*|EUID|FUNCNAME|GROUPS|HISTCMD|LINENO|' +
  'PIPESTATUS|PPID|PWD|RANDOM|SECONDS|SHELLOPTS|SHLVL|SRANDOM|UID';
/** Undoes what would disturb our own commands. In a function, a trap could not be taken back. */
const CALM = '{ __tool_status=$? __tool_flags=$-; builtin set +aeuvx; builtin trap - ERR DEBUG RETURN; } 2>/dev/null';
/** No record is made inside a function, as its own variables could not be told from the shell's. */
const LEAVE = `${CALM}; if builtin local &>/dev/null; then __tool_end inside; else __tool_end exiting; fi`;

/**
 * One shell sources each call, so that jobs and open descriptors last. `exit` and `set -e` end a shell, so it also
 * writes down its state after each call and as it exits, and the next shell starts from that. It takes two files in
 * turn, since it may be killed while it writes one. Its own descriptors lie where no script looks.
 */
export const SESSION_RUNNER = String.raw`if (($# == 2)); then
  # Only job control gives a shell a process group of its own, so that "kill 0" reaches no other language.
  exec 9>&2 2>/dev/null
  trap : HUP INT TERM
  set -m
  "$BASH" "$0" "$@" inner 2>&9 9>&-
  exit
fi
__tool_job=$1 __tool_state=$2/bash __tool_call=0 __tool_slot=0 __tool_open=
exec 250<&3 251>&4 252>&1 253>&2 3<&- 4>&-

__tool_save() {
  __tool_names=()
  builtin shopt -q nocasematch && __tool_case=-s || __tool_case=-u
  builtin shopt -u nocasematch
  for __tool_name in ${[...INITIALS].map((initial) => `"\${!${initial}@}"`).join(' ')}; do
    case $__tool_name in ${UNSAVED}) ;; *) __tool_names+=("$__tool_name") ;; esac
  done
  builtin shopt "$__tool_case" nocasematch
  builtin printf 'builtin unset %s\n' "$__tool_inherited"
  builtin printf 'builtin cd -- %q\n' "$PWD"
  for ((__tool_name = ${'$'}{#DIRSTACK[@]}; --__tool_name > 0; )); do
    builtin printf 'builtin pushd -n -- %q >/dev/null\n' "${'$'}{DIRSTACK[__tool_name]}"
  done
  builtin declare -p -- "${'$'}{__tool_names[@]}"
  # A function may have been read with it on.
  builtin echo 'builtin shopt -s extglob'
  builtin declare -f
  builtin shopt -p
  builtin shopt -po braceexpand errtrace functrace noclobber noglob physical pipefail posix
  builtin umask -p
  builtin alias -p
}

__tool_record() {
  __tool_slot=$((1 - __tool_slot))
  __tool_save >|"$__tool_state.$__tool_slot" 2>/dev/null
  builtin echo "$__tool_call $__tool_slot" >|"$__tool_state"
}

# Puts our EXIT trap back. If the call had set one, that is left in __tool_line, to run with the call's status and options.
__tool_take_trap() {
  builtin trap -p EXIT >|"$__tool_state.trap"
  IFS= builtin read -rd '' __tool_line <"$__tool_state.trap"
  builtin eval "builtin set -- $__tool_line"
  __tool_line=
  [[ $3 == "$__tool_on_exit" || $3 == - ]] || __tool_line=${'$'}{3//"$__tool_on_exit"/:}
  builtin trap "$__tool_on_exit" EXIT
  [[ $__tool_flags != *e* ]] || builtin set -e
  [[ $__tool_flags != *u* ]] || builtin set -u
  builtin return "$__tool_status"
}

__tool_give() { builtin return "$1"; }

__tool_end() {
  [[ $__tool_open ]] || builtin return 0
  builtin trap : INT
  __tool_open=
  builtin eval "$__tool_undo"
  [[ $1 == inside ]] || __tool_record
  [[ $1 ]] || builtin printf '{"type":"done","call":%d,"status":%d,"atMs":%se-3}\n' \
    "$__tool_call" "$__tool_status" "$(( ${'$'}{EPOCHREALTIME/[.,]/} + 0 ))" >&251
}

# Exports a variable until the call ends.
__tool_lend() {
  if [[ ${'$'}{!1+set} ]]; then builtin printf -v __tool_undo '%s builtin export %s=%q;' "$__tool_undo" "$1" "${'$'}{!1}"
  else __tool_undo="$__tool_undo builtin unset $1;"; fi
  builtin export "$1=$2"
}

__tool_next() {
  until IFS= builtin read -r __tool_line <&250; do (($? > 128)) || builtin exit; done
  __tool_call=$__tool_line __tool_undo= __tool_open=1
  builtin . "$__tool_job/start.sh"
  builtin trap "$__tool_on_exit" EXIT
  BASH_ARGV0=$__tool_file OPTIND=1
  builtin trap '${LEAVE}; builtin exit 130' INT
  builtin echo "{\"type\":\"started\",\"call\":$__tool_call}" >&251
}

__tool_inherited=
compgen -e >|"$__tool_state.trap"
while read -r __tool_name; do
  case $__tool_name in ${UNSAVED}) ;; *) __tool_inherited+=" $__tool_name" ;; esac
done <"$__tool_state.trap"
if [[ -s $__tool_state ]]; then
  read -r __tool_call __tool_slot <"$__tool_state"
  # A record that ends the shell is not tried again.
  : >|"$__tool_state"
  . "$__tool_state.$__tool_slot" 2>/dev/null
  builtin echo "$__tool_call $__tool_slot" >|"$__tool_state"
fi
__tool_on_exit='${LEAVE}'
builtin trap "$__tool_on_exit" EXIT
builtin trap : INT
builtin echo "{\"type\":\"up\",\"runner\":\"bash\",\"after\":$__tool_call,\"pids\":[$$,$PPID]}" >&251
while ${CALM}; __tool_end; __tool_next; do
  builtin set -- "${'$'}{__tool_args[@]}"
  {
    for __tool_name in once; do . "$__tool_file"; done
    ${CALM}
    __tool_take_trap && builtin :
    builtin eval "$__tool_line"
    { builtin set +eu; } 2>/dev/null
    __tool_give "$__tool_status"
  } <"$__tool_stdin" >&252 2>&253 250<&- 251>&- 252>&- 253>&-
done
`;

export function writeSessionStart({ file, stdinFile, args, env, workingDir }: SessionJob): string {
  const [code, stdin, home] = [file, stdinFile, workingDir].map(quoteForShell) as [string, string, string];
  const variables = Object.entries(env).filter(([name]) => isShellName(name));
  return [
    `__tool_file=${code} __tool_stdin=${stdin} __tool_args=(${args.map(quoteForShell).join(' ')})`,
    // The folder may have been taken back, or made anew.
    `[[ $PWD == /?* && . -ef $PWD ]] || { [[ $PWD == /?* ]] && builtin cd -- "$PWD" 2>/dev/null; } || builtin cd -- ${home}`,
    ...variables.map(([name, value]) => `__tool_lend ${name} ${quoteForShell(value)}`),
  ].join('\n');
}
