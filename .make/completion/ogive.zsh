#compdef ogive
# Completion for ogive(1). The program itself says what may come next.
local -a lines offers
local line result=1
lines=(${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
for line in ${lines:#:files}; do
    offers+=("${${${line%$'\t'}//:/\\:}/$'\t'/:}")
done
_describe ogive offers && result=0
if ((${lines[(Ie):files]})); then
    compset -P 1 '--*='
    _files && result=0
fi
return result
