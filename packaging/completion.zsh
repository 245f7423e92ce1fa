#compdef sluice
# The first Tab loads the script, which takes over from this function.
source <(sluice completion zsh)
_bash_complete -o default -F _sluice
