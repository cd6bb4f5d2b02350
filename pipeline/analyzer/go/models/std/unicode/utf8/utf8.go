package utf8

const RuneError = '\uFFFD'

func RuneCountInString(text string) int { return len([]rune(text)) }

func DecodeRuneInString(text string) (rune, int) {
	for _, r := range text {
		return r, len(string(r))
	}
	return RuneError, 0
}
