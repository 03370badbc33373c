#compdef sb
# Completion for zsh. sb itself says what fits; where nothing does, file names are offered.
local -a candidates=(${(f)"$(sb --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
candidates=("${(@)candidates/$'\t'/:}")
_describe sb candidates || _files
