# Completion of trnav for bash. The program itself says what may come next.

_trnav() {
	local word words=() current=$2
	# bash cuts --format=csv into three words.
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $word == = ]] || words+=("$word")
	done
	[[ $current != = ]] || current=

	COMPREPLY=()
	while IFS=$'\t' read -r word _; do
		case $word in
		FILE | DIR)
			local kind=file
			[[ $word == FILE ]] || kind=directory
			compopt -o filenames
			mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -A $kind -- "$current")
			;;
		"$current"*) COMPREPLY+=("$word") ;;
		esac
	done < <("${1/#\~\//$HOME/}" --complete "${words[@]}" "$current" 2>/dev/null)
}

complete -F _trnav trnav
