package main

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/heapsh/heapsh/repl"
)

// In each script, {main}, {capture} and {watch} stand for lists of options.
var completionScripts = map[string]string{
	"bash": `_heapsh() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  case ${COMP_WORDS[1]} in
    capture) [[ $word == -* ]] && choices='{capture}' ;;
    watch) [[ $word == -* ]] && choices='{watch}' ;;
    *) [[ $word == -* ]] && choices='{main}' ;;
  esac
  case ${COMP_WORDS[COMP_CWORD-1]} in
    --format) choices='text json csv' ;;
    --completion) choices='bash zsh fish' ;;
  esac
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
  if [[ $COMP_CWORD == 1 && $word != -* ]]; then
    compopt -o filenames 2>/dev/null
    local IFS=$'\n'
    COMPREPLY=($(compgen -W $'capture\nwatch' -- "$word") $(compgen -f -- "$word"))
  fi
}
complete -o default -F _heapsh heapsh
`,
	"zsh": `#compdef heapsh
_heapsh() {
  case $words[CURRENT-1] in
    --format) compadd text json csv; return ;;
    --completion) compadd bash zsh fish; return ;;
  esac
  if [[ $PREFIX == -* ]]; then
    case $words[2] in
      capture) compadd -- {capture} ;;
      watch) compadd -- {watch} ;;
      *) compadd -- {main} ;;
    esac
  else
    (( CURRENT == 2 )) && compadd capture watch
    _files
  fi
}
if [[ $funcstack[1] == _heapsh ]]; then _heapsh; else compdef _heapsh heapsh; fi
`,
	"fish": `complete -c heapsh -n __fish_is_first_token -a 'capture watch'
for option in {main}
    complete -c heapsh -n 'not __fish_seen_subcommand_from capture watch' -l (string sub -s 3 -- $option)
end
for option in {capture}
    complete -c heapsh -n '__fish_seen_subcommand_from capture' -l (string sub -s 3 -- $option)
end
for option in {watch}
    complete -c heapsh -n '__fish_seen_subcommand_from watch' -l (string sub -s 3 -- $option)
end
complete -c heapsh -l format -x -a 'text json csv'
complete -c heapsh -l completion -x -a 'bash zsh fish'
`,
}

func (line *commandLine) setCompletion(shell string) error {
	line.completion = shell
	if completionScripts[shell] == "" {
		return errors.New("the shells are bash, zsh and fish")
	}
	return nil
}

// completion is the script for a shell, with the options that the program has now.
func completion(shell string) string {
	main := "--help"
	new(commandLine).flags().VisitAll(func(flag *pflag.Flag) { main += " --" + flag.Name })
	return strings.NewReplacer("{main}", main, "{capture}", liveOptions("capture"), "{watch}", liveOptions("watch")).Replace(completionScripts[shell])
}

func liveOptions(command string) string {
	return "--help --format --strict " + strings.Join(repl.OptionNames(command), " ")
}
