#compdef trnav
# Completion of trnav for zsh. The program itself says what may come next.

local line result=1
local -a before=("${(@)words[2,CURRENT-1]}") offers

compset -P 1 '--*=' && before+=("${IPREFIX%=}")
for line in "${(@f)$(${~words[1]} --complete "${before[@]}" "$PREFIX" 2>/dev/null)}"; do
	case $line in
	FILE) _files && result=0 ;;
	DIR) _files -/ && result=0 ;;
	?*) offers+=("${${line%$'\t'}/$'\t'/:}") ;;
	esac
done
_describe trnav offers && result=0
return result
