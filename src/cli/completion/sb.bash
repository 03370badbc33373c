# Completion for bash. sb itself says what fits; where nothing does, bash offers file names.
_sb() {
  mapfile -t COMPREPLY < <(sb --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f 1)
}
complete -o default -F _sb sb
