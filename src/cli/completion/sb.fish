# Completion for fish. sb itself says what fits; where nothing does, file names are offered.
function __sb_candidates
    set -l word (commandline --current-token --cut-at-cursor)
    sb --complete (commandline --current-process --cut-at-cursor --tokenize)[2..] "$word" 2>/dev/null
end
complete --command sb --condition '__sb_candidates | string length --quiet' --no-files --arguments '(__sb_candidates)'
