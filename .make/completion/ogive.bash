# Completion for ogive(1). The program itself says what may come next.
_ogive() {
    local words=() i candidate typed=${COMP_WORDS[COMP_CWORD]}
    # Bash splits --model=rasch into three words, and replaces only the last.
    for ((i = 1; i <= COMP_CWORD; i++)); do
        if ((i > 1)) && [[ ${COMP_WORDS[i]} == = || ${COMP_WORDS[i - 1]} == = ]]; then
            words[-1]+=${COMP_WORDS[i]}
        else
            words+=("${COMP_WORDS[i]}")
        fi
    done
    [[ $typed == = ]] && typed=
    COMPREPLY=()
    while IFS=$'\t' read -r candidate _; do
        if [[ $candidate == :files ]]; then
            compopt -o filenames 2>/dev/null
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
        else
            COMPREPLY+=("${candidate#*=}")
        fi
    done < <("${1/#\~\//$HOME/}" --complete "${words[@]}" 2>/dev/null)
}
complete -F _ogive ogive
