# Completion for ogive(1). The program itself says what may come next.
function __ogive_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    for line in ($words[1] --complete $words[2..] "$typed" 2>/dev/null)
        if test "$line" = :files
            set -l flag (string match --regex -- '^--[^=]*=' "$typed")
            set -l path (string replace --regex -- '^--[^=]*=' '' "$typed")
            printf '%s\n' "$flag"(__fish_complete_path "$path")
        else
            printf '%s\n' $line
        end
    end
end
complete --command ogive --no-files --arguments '(__ogive_complete)'
