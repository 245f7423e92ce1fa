# Types its argument and a Tab into an interactive zsh, and prints the line that results.
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell 'autoload -U compinit; compinit -u; show() { print "<$BUFFER>"; exit }; zle -N show; bindkey "^T" show; print READY$?'
zpty -r shell seen '*READY0*'
zpty -wn shell "$1"$'\t\C-t'
zpty -r shell seen '*<*>*'
print -r -- $seen
